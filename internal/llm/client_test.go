package llm_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
)

var (
	hello  = llm.Request{Messages: []llm.Message{llm.User("hello")}}
	shaped = llm.Request{Messages: hello.Messages, Shape: &llm.Shape{Name: "plan", Schema: []byte(`{"type":"object"}`)}}
)

func start(t *testing.T, script mt.Script, adjust ...func(*llm.Settings)) (*llm.Team, *mt.Endpoint) {
	endpoint := mt.Start(t, script)
	settings := endpoint.Settings(llm.Planning)
	for _, change := range adjust {
		change(&settings)
	}
	team, err := llm.NewTeam(map[llm.Role]llm.Settings{llm.Planning: settings})
	require.NoError(t, err)
	return team, endpoint
}

func ask(t *testing.T, team *llm.Team, request llm.Request) llm.Reply {
	t.Helper()
	reply, err := team.Ask(t.Context(), llm.Planning, request)
	require.NoError(t, err)
	return reply
}

func TestFaultsEndInBoundedRetriesAndAClearError(t *testing.T) {
	for name, tc := range map[string]struct {
		response mt.Response
		requests int
		says     string
	}{
		"429":               {mt.Fail(429, "slow down", "Retry-After: 0"), 4, "429 Too Many Requests (slow down) (tried 4 times)"},
		"429, long wait":    {mt.Fail(429, "slow down", "Retry-After: 3600"), 1, "asks for a wait of 1h0m0s"},
		"429, dated wait":   {mt.Fail(429, "slow down", "Retry-After: "+time.Now().Add(48*time.Hour).UTC().Format(http.TimeFormat)), 1, "asks for a wait of 4"},
		"429, no credit":    {mt.Raw(429, `{"error":{"message":"pay up","code":"insufficient_quota"}}`), 1, "pay up"},
		"500":               {mt.Raw(500, "<html>\n oops </html>"), 4, "500 Internal Server Error (<html> oops </html>)"},
		"token limit":       {mt.Finish("length", llm.Message{Content: "half"}), 1, "cut off at the token limit; raise max_tokens"},
		"content filter":    {mt.Finish("content_filter", llm.Message{Content: "half"}), 1, "content filter"},
		"context limit":     {mt.Finish("model_length", llm.Message{Content: "half"}), 1, "cut off at the token limit"},
		"no resources":      {mt.Finish("insufficient_system_resource", llm.Message{Content: "half"}), 4, "part of the way"},
		"aborted":           {mt.Finish("aborted", llm.Message{Content: "half"}), 4, "part of the way"},
		"unknown finish":    {mt.Finish("RECITATION", llm.Message{Content: "half"}), 1, "finish reason (recitation)"},
		"refusal":           {mt.Finish("stop", llm.Message{Refusal: "no"}), 1, "declined to answer (no)"},
		"broken connection": {mt.Broken(), 4, "cut off the reply"},
		"200 with error":    {mt.Fail(200, "upstream is down"), 4, "200 OK with no completion (upstream is down)"},
		"200 with 401":      {mt.Raw(200, `{"error":{"message":"who?","code":401}}`), 1, "API key was refused"},
		"200, error text":   {mt.Raw(200, `{"error":"loading"}`), 4, "(loading)"},
		"empty":             {mt.Text("<think>and on and on"), 4, "reply was empty"},
		"wrong key":         {mt.Fail(401, "Incorrect API key provided: "+mt.Key), 1, "provided: [redacted-by-planstep]); the API key was refused"},
		"key at the cut":    {mt.Fail(401, strings.Repeat("x", 285)+mt.Key), 1, "x[redacted"},
		"wrong path":        {mt.Raw(404, ""), 1, "ends in /v1"},
		"redirect":          {mt.Raw(307, "", "Location: /elsewhere"), 1, "redirects are not followed"},
		"endless body":      {mt.Raw(200, strings.Repeat(" ", 9<<20)), 1, "larger than 8 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			team, endpoint := start(t, mt.InTurn(tc.response))
			var notes []string
			_, err := team.Notifying(func(note string) { notes = append(notes, note) }).Ask(t.Context(), llm.Planning, hello)

			require.ErrorAs(t, err, new(*llm.Error))
			assert.ErrorContains(t, err, "the planning model planning at 127.0.0.1")
			assert.ErrorContains(t, err, tc.says)
			assert.Len(t, endpoint.Requests(), tc.requests)
			assert.Len(t, notes, tc.requests-1)
			assert.NotContains(t, err.Error()+strings.Join(notes, ""), mt.Key[:10])
		})
	}
}

func TestAHangIsTriedTwice(t *testing.T) {
	team, _ := start(t, mt.InTurn(mt.Hang()), func(s *llm.Settings) { s.Timeout = 50 * time.Millisecond })
	_, err := team.Ask(t.Context(), llm.Planning, hello)
	assert.ErrorContains(t, err, "no reply in 50ms")
	assert.ErrorContains(t, err, "tried 2 times")
}

func TestAnEndpointThatIsDownIsNamedWithoutItsSecrets(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	team, _ := start(t, nil, func(s *llm.Settings) {
		s.BaseURL = "http://me:hunter2@" + closed.Listener.Addr().String() + "/v1?token=hunter2"
	})
	_, err := team.Ask(t.Context(), llm.Planning, hello)
	require.ErrorContains(t, err, closed.Listener.Addr().String()+": cannot be reached")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestRetryWaitsAsLongAsAsked(t *testing.T) {
	team, endpoint := start(t, mt.InTurn(mt.Fail(429, "later", "Retry-After: 0.2"), mt.Text("ok")))
	meter := llm.NewMeter(llm.Budget{})
	assert.Equal(t, "ok", ask(t, team.Metered(meter), hello).Text)

	requests := endpoint.Requests()
	assert.GreaterOrEqual(t, requests[1].At.Sub(requests[0].At), 200*time.Millisecond)
	assert.Equal(t, 1, meter.Total().Calls)
}

func TestCancellingEndsTheWaitForARetry(t *testing.T) {
	team, _ := start(t, mt.InTurn(mt.Fail(429, "later", "Retry-After: 59")))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := team.Notifying(func(string) { cancel() }).Ask(ctx, llm.Planning, hello)
	assert.ErrorIs(t, err, context.Canceled)
}

func formats(endpoint *mt.Endpoint) []string {
	var asked []string
	for _, request := range endpoint.Requests() {
		format := "none"
		if request.ResponseFormat != nil {
			format = string(request.ResponseFormat.Type)
		}
		asked = append(asked, format)
	}
	return asked
}

func TestStructuredOutputFallsBackAndStaysThere(t *testing.T) {
	team, endpoint := start(t, func(r mt.Request) mt.Response {
		if r.ResponseFormat != nil {
			return mt.Fail(400, "unknown parameter")
		}
		return mt.Text("{}")
	})
	ask(t, team, shaped)
	ask(t, team, shaped)
	assert.Equal(t, []string{"json_schema", "json_object", "none", "none"}, formats(endpoint))
}

func TestAnUnrelatedBadRequestDoesNotCostStructuredOutput(t *testing.T) {
	tooLong := mt.Fail(400, "context too long")
	team, endpoint := start(t, mt.InTurn(tooLong, tooLong, tooLong, mt.Text("{}")))
	_, err := team.Ask(t.Context(), llm.Planning, shaped)
	require.ErrorContains(t, err, "context too long")
	ask(t, team, shaped)
	assert.Equal(t, "json_schema", formats(endpoint)[3])
}

func TestToolsGoWithoutAShape(t *testing.T) {
	team, endpoint := start(t, mt.InTurn(mt.CallTool("look", "")))
	request := shaped
	request.Tools = []llm.Tool{{Name: "look", Parameters: []byte(`{"type":"object"}`)}}
	assert.Equal(t, []llm.Call{{ID: "call_look", Tool: "look", Arguments: "{}"}}, ask(t, team, request).Calls)
	assert.Equal(t, []string{"none"}, formats(endpoint))
}

func TestSettingsAreSentOnlyWhenSet(t *testing.T) {
	for name, tc := range map[string]struct {
		adjust func(*llm.Settings)
		want   string
	}{
		"nothing":          {func(*llm.Settings) {}, `"model":"planning"`},
		"zero temperature": {func(s *llm.Settings) { s.Temperature = new(0.0) }, `"model":"planning","temperature":0`},
		"both":             {func(s *llm.Settings) { s.Temperature, s.MaxTokens = new(0.7), 9 }, `"model":"planning","temperature":0.7,"max_tokens":9`},
		"reasoning model":  {func(s *llm.Settings) { s.Model, s.MaxTokens, s.ReasoningEffort = "o3", 9, "low" }, `"model":"o3","max_completion_tokens":9,"reasoning_effort":"low"`},
	} {
		t.Run(name, func(t *testing.T) {
			team, endpoint := start(t, mt.InTurn(mt.Text("ok")), tc.adjust)
			ask(t, team, hello)
			request := endpoint.Requests()[0]
			assert.JSONEq(t, `{"messages":[{"role":"user","content":"hello"}],"stream":false,`+tc.want+`}`, request.Body)
			assert.Equal(t, "Bearer "+mt.Key, request.Header.Get("Authorization"))
		})
	}
}

func TestTheTokenLimitIsRenamedWhenTheEndpointAsks(t *testing.T) {
	team, endpoint := start(t, mt.InTurn(mt.Fail(400, "Use 'max_completion_tokens' instead."), mt.Text("{}")),
		func(s *llm.Settings) { s.MaxTokens = 9 })
	ask(t, team, shaped)
	assert.Equal(t, 9, endpoint.Requests()[1].MaxCompletionTokens)
	assert.Equal(t, []string{"json_schema", "json_schema"}, formats(endpoint))
}

func TestAzureDeployment(t *testing.T) {
	team, endpoint := start(t, mt.InTurn(mt.Text("ok")), func(s *llm.Settings) {
		s.BaseURL = strings.TrimSuffix(s.BaseURL, "/v1") + "/openai/deployments/mine/chat/completions?api-version=2024-10-21"
	})
	ask(t, team, hello)
	request := endpoint.Requests()[0]
	assert.Equal(t, "/openai/deployments/mine/chat/completions?api-version=2024-10-21", request.URL.String())
	assert.Equal(t, mt.Key, request.Header.Get("api-key"))
	assert.Empty(t, request.Header.Get("Authorization"))
}

func TestReplyText(t *testing.T) {
	for sent, want := range map[string]string{
		"<think>{\"a\":1}</think>\n\nanswer":         "answer",
		" <reasoning>a</reasoning><think>b</think>c": "c",
		"opened in the prompt\n</think>\nanswer":     "answer",
		`{"result":"ends with </think> always"}`:     `{"result":"ends with </think> always"}`,
		"Write <think>x</think>\nto reason.":         "Write <think>x</think>\nto reason.",
		"your key is " + mt.Key:                      "your key is [redacted-by-planstep]",
	} {
		team, _ := start(t, mt.InTurn(mt.Text(sent)))
		assert.Equal(t, want, ask(t, team, hello).Text)
	}
}

func TestAStandInKeyIsLeftInReplies(t *testing.T) {
	team, _ := start(t, mt.InTurn(mt.Text("install ollama")), func(s *llm.Settings) { s.APIKey = "ollama" })
	assert.Equal(t, "install ollama", ask(t, team, hello).Text)
}

func TestBudgets(t *testing.T) {
	uncounted := mt.Raw(200, `{"choices":[{"message":{"content":[{"type":"text","text":"ok"}]}}]}`)
	for name, tc := range map[string]struct {
		budget   llm.Budget
		response mt.Response
		calls    int
		summary  string
	}{
		"call budget of 3":    {llm.Budget{Calls: 3}, mt.Text("ok"), 3, "3 calls, 360 tokens (300 in, 60 out)"},
		"token budget of 121": {llm.Budget{Tokens: 121}, mt.Text("ok"), 2, "2 calls, 240 tokens"},
		"token budget of 5":   {llm.Budget{Tokens: 5}, uncounted, 1, "1 call, about "},
	} {
		t.Run(name, func(t *testing.T) {
			team, endpoint := start(t, mt.InTurn(tc.response))
			meter := llm.NewMeter(tc.budget)
			var err error
			for range 5 {
				_, err = team.Metered(meter).Ask(t.Context(), llm.Planning, hello)
			}
			require.ErrorAs(t, err, new(*llm.BudgetError))
			assert.ErrorContains(t, err, name)
			assert.Len(t, endpoint.Requests(), tc.calls)
			assert.Contains(t, meter.Summary(), tc.summary)
		})
	}
}

func TestARoleWithoutAModel(t *testing.T) {
	team, _ := start(t, nil)
	_, err := team.Ask(t.Context(), llm.Execution, hello)
	assert.ErrorContains(t, err, "[models.execution]")
}

func TestACompletionIsReadHoweverItsOtherFieldsAreWritten(t *testing.T) {
	team, _ := start(t, mt.InTurn(mt.Raw(200, `{"id":7,"created":1.5,"usage":{"prompt_tokens":3.0,"completion_tokens":null},"choices":[{"message":{
		"content":[{"type":"reasoning","text":"hm"},{"type":"text","text":"Looking."}],
		"tool_calls":[{"id":"a","function":{"name":"look","arguments":{"at":1}}},{"id":"b","function":{"name":"look","arguments":null}}]}}]}`)))
	meter := llm.NewMeter(llm.Budget{})
	reply := ask(t, team.Metered(meter), hello)
	assert.Equal(t, "Looking.", reply.Text)
	assert.Equal(t, []llm.Call{{ID: "a", Tool: "look", Arguments: `{"at":1}`}, {ID: "b", Tool: "look", Arguments: "{}"}}, reply.Calls)
	assert.Equal(t, llm.Usage{Calls: 1, InputTokens: 3}, meter.Total())
}

func TestToolCallsGoBackAsEndpointsNeedThem(t *testing.T) {
	team, endpoint := start(t, mt.InTurn(
		mt.CallTool("look", `{"cut":`),
		mt.Raw(200, `{"choices":[{"message":{"tool_calls":[{"function":{"name":"look","arguments":"{\"at\":1}"},"extra_content":{"signature":"S"}}]}}]}`),
	))
	request := hello
	for range 3 {
		request.Add(ask(t, team, request))
	}
	assert.JSONEq(t, `{"model":"planning","stream":false,"messages":[{"role":"user","content":"hello"},
		{"role":"assistant","tool_calls":[{"id":"call_look","type":"function","function":{"name":"look","arguments":"{}"}}]},
		{"role":"assistant","tool_calls":[{"id":"call_1","type":"function","function":{"name":"look","arguments":"{\"at\":1}"},"extra_content":{"signature":"S"}}]}]}`,
		endpoint.Requests()[2].Body)
}
