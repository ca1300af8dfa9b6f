package llm

import (
	"net/http"
	"strings"
	"testing"

	openai "github.com/sashabaranov/go-openai"
	"github.com/stretchr/testify/require"
)

// FuzzResponses holds that any body is a reply with something in it, or a
// failure that is one short line without the key.
func FuzzResponses(f *testing.F) {
	const key = "sk-fuzz/0123456789"
	for _, body := range []string{
		`{"choices":[{"message":{"content":"<think>hm</think>\n<thought>so</thought>42"},"finish_reason":"stop"}]}`,
		`{"choices":[{"message":{"content":[{"type":"text","text":"hm</think>\n42"}]}}],"usage":{"total_tokens":-1}}`,
		`{"choices":[{"message":{"tool_calls":[{"function":{"name":"read","arguments":" "}}]}}],"usage":{"prompt_tokens":7}}`,
		`{"choices":[{"message":{"tool_calls":[{"function":{"name":"read","arguments":{"a":1}},"extra_content":{}}]}}]}`,
		`{"choices":[{"message":{"refusal":"not with ` + key + `"}}]}`,
		`{"choices":[{"message":{}}],"usage":{"prompt_tokens":9223372036854775807,"completion_tokens":1}}`,
		`{"choices":[{"message":{}}],"usage":{"prompt_tokens":2,"total_tokens":-9223372036854775807}}`,
		`{"error":{"message":"bad key sk-fuzz\/0123456789","code":"401"}}`,
		"<html>\n" + key + "\x1b[2J</html>",
	} {
		f.Add(body)
	}
	c, err := newClient(Settings{APIKey: key})
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, body string) {
		fault := c.diagnoseResponse(&exchange{status: http.StatusOK, body: []byte(body)})
		if response, ok := readCompletion([]byte(body)); ok {
			used := usageOf(openai.ChatCompletionRequest{}, response)
			require.GreaterOrEqual(t, used.plus(used).Tokens(), used.Tokens(), "a budget must not be refilled")
			require.GreaterOrEqual(t, used.Tokens(), 0)

			var reply Reply
			if reply, fault = c.read(response.Choices[0]); fault == nil {
				require.True(t, reply.Text != "" || len(reply.Calls) > 0)
				require.False(t, strings.HasPrefix(reply.Text, "<think>"))
				for _, call := range reply.Calls {
					require.True(t, call.ID != "" && call.Arguments != "")
				}
				return
			}
		}
		require.NotContains(t, fault.Error(), key)
		require.False(t, strings.ContainsAny(fault.Error(), "\n\x1b"))
		require.Less(t, len(fault.Error()), 1500)
	})
}
