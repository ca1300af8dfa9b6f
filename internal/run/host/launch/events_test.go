package launch

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/plan"
)

func replay(k kind, lines ...string) (end Ending, gaveUp bool) {
	t := newTranscript(k, func() { gaveUp = true })
	t.readFrom(strings.NewReader(strings.Join(lines, "\n")))
	return t.ending(), gaveUp
}

const (
	claudeSays    = `{"type":"assistant","message":{"id":"m1","content":[{"type":"text","text":"Done."}],"usage":{"input_tokens":5,"output_tokens":1}}}`
	claudeLimited = `{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1800000000}}`
)

func TestOutagesComeFromEventsAlone(t *testing.T) {
	for name, c := range map[string]struct {
		host  kind
		lines []string
		want  OutageKind
	}{
		"Claude's limit":           {claudeCode, []string{`{"type":"result","subtype":"success","is_error":true,"terminal_reason":"api_error","api_error_status":429}`}, Limit},
		"Claude's lost network":    {claudeCode, []string{`{"type":"result","is_error":true,"terminal_reason":"api_error","api_error_status":null}`}, Network},
		"Claude's empty account":   {claudeCode, []string{`{"type":"assistant","error":"billing_error","message":{"content":[{"text":"Low"}]}}`, `{"type":"result","is_error":true,"terminal_reason":"api_error","api_error_status":400,"result":"Low"}`}, Limit},
		"Claude, ended in a retry": {claudeCode, []string{claudeSays, `{"type":"system","subtype":"api_retry","error_status":529}`}, Overload},
		"a retry that worked":      {claudeCode, []string{`{"type":"system","subtype":"api_retry","error_status":529}`, claudeSays}, ""},
		"a limit that was passed":  {claudeCode, []string{claudeLimited, claudeSays, `{"type":"result","result":"Done."}`}, ""},
		"a prompt that's too long": {claudeCode, []string{`{"type":"result","is_error":true,"terminal_reason":"api_error","api_error_status":400}`}, ""},
		"too many turns":           {claudeCode, []string{`{"type":"result","is_error":true,"subtype":"error_max_turns"}`}, ""},
		"Codex's limit":            {codex, []string{`{"type":"turn.failed","error":{"message":"You’ve hit your usage limit."}}`}, Limit},
		"Codex's key":              {codex, []string{`{"type":"turn.failed","error":{"message":"unexpected status 401 Unauthorized"}}`}, SignIn},
		"Codex, retrying":          {codex, []string{`{"type":"error","message":"Reconnecting... (error sending request)"}`}, Network},
		"Codex's warning":          {codex, []string{`{"type":"error","message":"status 500"}`, `{"type":"turn.completed"}`}, ""},
		"an agent that quotes one": {codex, []string{`{"type":"item.completed","item":{"type":"agent_message","text":"status 429: usage limit"}}`}, ""},
		"a tool that prints one":   {codex, []string{`{"type":"item.completed","item":{"type":"command_execution","command":"x","aggregated_output":"{\"type\":\"turn.failed\"}"}}`}, ""},
		"opencode's limit":         {opencode, []string{`{"type":"error","error":{"name":"APIError","data":{"statusCode":429}}}`}, Limit},
		"opencode's own fault":     {opencode, []string{`{"type":"error","error":{"name":"UnknownError"}}`}, ""},
		"Copilot's limit":          {copilot, []string{`{"type":"session.error","data":{"errorType":"rate_limit","statusCode":429}}`}, Limit},
	} {
		end, _ := replay(c.host, c.lines...)
		if c.want == "" {
			assert.Nil(t, end.Outage, name)
		} else if assert.NotNil(t, end.Outage, name) {
			assert.Equal(t, c.want, end.Outage.Kind, name)
		}
	}
}

func TestALimitSaysWhenItIsLifted(t *testing.T) {
	end, gaveUp := replay(claudeCode, claudeLimited,
		`{"type":"assistant","error":"rate_limit","message":{"content":[{"text":"Limit reached"}]}}`,
		`{"type":"result","is_error":true,"terminal_reason":"api_error","api_error_status":429,"result":"Limit reached"}`)
	assert.Equal(t, &Outage{Limit, time.Unix(1800000000, 0), "Limit reached"}, end.Outage)
	assert.False(t, end.Answered)
	assert.False(t, gaveUp)

	now := time.Date(2026, 12, 31, 1, 0, 0, 0, time.FixedZone("", 3600))
	for words, want := range map[string]string{
		"or try again at 4:12 AM.":             "2026-12-31T04:13:00+01:00",
		"Try again at Jan 2nd, 2027 12:05 PM.": "2027-01-02T12:06:00+01:00",
		"try again later":                      "0001-01-01T00:00:00Z",
	} {
		assert.Equal(t, want, codexReset(words, now).Format(time.RFC3339))
	}
}

func TestARefusedKeyIsNotRetried(t *testing.T) {
	end, gaveUp := replay(claudeCode, `{"type":"system","subtype":"api_retry","error_status":401,"error":"authentication_failed"}`)
	assert.True(t, gaveUp)
	require.NotNil(t, end.Outage)
	assert.Equal(t, SignIn, end.Outage.Kind)
	assert.Contains(t, end.LastWords, "401")
}

func TestUsageIsUnknownUntilAHostTellsIt(t *testing.T) {
	usage := func(k kind, lines ...string) plan.Usage {
		end, _ := replay(k, lines...)
		return end.Usage
	}
	tokens := func(input, output int64, cost *float64) plan.Usage {
		return plan.Usage{InputTokens: &input, OutputTokens: &output, CostUSD: cost}
	}
	assert.Zero(t, usage(codex, "not an event"))
	assert.Equal(t, tokens(5, 1, nil), usage(claudeCode, claudeSays, claudeSays), "ended before its result")
	assert.Equal(t, tokens(111, 7, new(0.25)), usage(claudeCode, claudeSays,
		`{"type":"result","total_cost_usd":0.25,"usage":{"input_tokens":1,"cache_read_input_tokens":10,"cache_creation_input_tokens":100,"output_tokens":7}}`))
	assert.Equal(t, tokens(9, 2, nil), usage(codex, `{"type":"turn.completed","usage":{"input_tokens":9,"cached_input_tokens":4,"output_tokens":2}}`))
	assert.Equal(t, tokens(3, 4, nil), usage(gemini, `{"type":"result","stats":{"input_tokens":3,"output_tokens":4}}`))
	step := `{"type":"step_finish","part":{"cost":0.5,"tokens":{"input":1,"output":2,"reasoning":3,"cache":{"read":10,"write":100}}}}`
	assert.Equal(t, tokens(222, 10, new(1.0)), usage(opencode, step, step))
}

func TestTheLogIsShortAndMasked(t *testing.T) {
	end, _ := replay(gemini,
		`{"type":"tool_result","output":"`+strings.Repeat("x", longestEvent+99999)+`"}`,
		`{"type":"tool_use","tool_name":"read_file","parameters":{"path":"a"}}`,
		`{"type":"message","role":"assistant","content":"Use postgres://app:hunt"}`,
		`{"type":"message","role":"assistant","content":"er2222@db/x"}`,
		"\x1b[31ma warning\x1b[0m")
	const said = "Use postgres://app:[redacted-by-planstep]@db/x"
	assert.Equal(t, "> read_file {\"path\":\"a\"}\n"+said+"\na warning", end.Log)
}

func TestAPlainHostAnswersAProbeOnlyWithTheWord(t *testing.T) {
	for output, want := range map[string]bool{
		"OK": true, "ok.": true, "Starting\n**OK**\n": true, "assistant: OK": true,
		"": false, ProbePrompt: false, "Usage limit reached": false, "status 200 OK": false, "not OK": false,
	} {
		assert.Equal(t, want, saysOK().MatchString(output), output)
	}
}
