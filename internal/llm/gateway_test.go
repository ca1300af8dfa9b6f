package llm_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
)

func TestReasoningGoesBackWithItsOwnTurn(t *testing.T) {
	turn := func(reasoning string) mt.Response {
		return mt.Raw(200, `{"choices":[{"message":{`+reasoning+`,"tool_calls":[{"function":{"name":"look"}}]}}]}`)
	}
	const details = `[{"type":"reasoning.encrypted","data":"c2ln","index":0}]`
	team, endpoint := start(t, mt.InTurn(
		turn(`"reasoning":null`), turn(`"reasoning":"hmm","reasoning_details":`+details), mt.Text("done")))
	request := llm.Request{Messages: []llm.Message{llm.User("hello")}}
	for range 2 {
		reply := ask(t, team, request)
		request.Add(reply)
		request.Messages = append(request.Messages, reply.Calls[0].Answer("seen"))
	}
	ask(t, team, request)

	var sent struct{ Messages []map[string]json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(endpoint.Requests()[2].Body), &sent))
	assert.NotContains(t, sent.Messages[1], "reasoning")
	assert.Equal(t, `"hmm"`, string(sent.Messages[3]["reasoning"]))
	assert.JSONEq(t, details, string(sent.Messages[3]["reasoning_details"]))
}

func TestTheCauseAndTheWaitAreReadFromTheBody(t *testing.T) {
	const quota = `{"error":{"code":429,"message":"Quota","details":[{"@type":"Help"},{"retryDelay":"120.2s"}]}}`
	wrapped := func(raw string) string {
		return `{"error":{"message":"Provider failed","metadata":{"raw":` + raw + `}}}`
	}
	for body, want := range map[string]string{
		quota:                             "(Quota); it asks for a wait of 2m0s",
		"[" + quota + "]":                 "(Quota); it asks for a wait of 2m0s",
		wrapped(quota):                    "(Provider failed: Quota); it asks for a wait of 2m0s",
		wrapped(fmt.Sprintf("%q", quota)): "(Provider failed: Quota); it asks for a wait of 2m0s",
		wrapped(`"busy upstream"`):        "(Provider failed: busy upstream) (tried 4 times)",
		wrapped(`null`):                   "(Provider failed) (tried 4 times)",
	} {
		team, _ := start(t, mt.InTurn(mt.Raw(429, body)))
		_, err := team.Ask(t.Context(), llm.Planning, hello)
		assert.ErrorContains(t, err, want, body)
	}
}
