//go:build hosts && linux

package hosts_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// api is one maker's way of talking to a model.
type api struct {
	// replies picks the tool replies out of a request, as the model would read them.
	replies func(request []byte) ([]string, error)
	// stream is the events that make a call, or say the last word if there is none.
	stream func(next *call, id string) []string
}

// model plays the script on loopback, and keeps what the host showed it.
type model struct {
	url string

	mu      sync.Mutex
	request string // the one with the most tool replies
	replies []string
}

func startModel(t *testing.T, api api) *model {
	m := &model{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			http.NotFound(w, r)
			return
		}
		request, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		replies, err := api.replies(request)
		assert.NoError(t, err)
		var next *call
		// Hosts also ask for titles and summaries, and offer no tools then.
		if bytes.Contains(request, []byte("create_plan")) {
			m.record(request, replies)
			next = nextCall(replies)
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range api.stream(next, fmt.Sprint("call_", len(replies))) {
			fmt.Fprintf(w, "data: %s\n\n", bytes.Join(bytes.Fields([]byte(event)), []byte(" ")))
		}
	}))
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) record(request []byte, replies []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(replies) >= len(m.replies) {
		m.request, m.replies = string(request), replies
	}
}

func (m *model) shown() (request string, replies []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.request, m.replies
}

// responsesAPI is OpenAI's Responses API, as Codex uses it.
var responsesAPI = api{
	replies: func(request []byte) (replies []string, err error) {
		var body struct {
			Input []struct {
				Type   string
				Output json.RawMessage
			}
		}
		err = json.Unmarshal(request, &body)
		for _, item := range body.Input {
			if item.Type == "function_call_output" {
				replies = append(replies, string(item.Output))
			}
		}
		return replies, err
	},
	stream: func(next *call, id string) []string {
		item := fmt.Sprintf(`{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": %q}]}`, lastWord)
		if next != nil {
			item = fmt.Sprintf(`{"type": "function_call", "namespace": "mcp__planstep", "name": %q, "call_id": %q, "arguments": %q}`,
				next.tool, id, next.arguments)
		}
		return []string{
			fmt.Sprintf(`{"type": "response.created", "response": {"id": %q}}`, id),
			fmt.Sprintf(`{"type": "response.output_item.done", "item": %s}`, item),
			fmt.Sprintf(`{"type": "response.completed", "response": {"id": %q}}`, id),
		}
	},
}

var geminiAPI = api{
	replies: func(request []byte) (replies []string, err error) {
		var body struct {
			Contents []struct {
				Parts []struct {
					FunctionResponse *struct{ Response json.RawMessage }
				}
			}
		}
		err = json.Unmarshal(request, &body)
		for _, content := range body.Contents {
			for _, part := range content.Parts {
				if part.FunctionResponse != nil {
					replies = append(replies, string(part.FunctionResponse.Response))
				}
			}
		}
		return replies, err
	},
	stream: func(next *call, _ string) []string {
		part := fmt.Sprintf(`{"text": %q}`, lastWord)
		if next != nil {
			part = fmt.Sprintf(`{"functionCall": {"name": "mcp_planstep_%s", "args": %s}}`, next.tool, next.arguments)
		}
		return []string{fmt.Sprintf(`{"candidates": [{"content": {"role": "model", "parts": [%s]}, "finishReason": "STOP"}]}`, part)}
	},
}

// chatAPI is OpenAI's Chat Completions API, as opencode uses it.
var chatAPI = api{
	replies: func(request []byte) (replies []string, err error) {
		var body struct {
			Messages []struct {
				Role    string
				Content json.RawMessage
			}
		}
		err = json.Unmarshal(request, &body)
		for _, message := range body.Messages {
			if message.Role == "tool" {
				replies = append(replies, string(message.Content))
			}
		}
		return replies, err
	},
	stream: func(next *call, id string) []string {
		delta, reason := fmt.Sprintf(`"content": %q`, lastWord), "stop"
		if next != nil {
			delta = fmt.Sprintf(`"tool_calls": [{"index": 0, "id": %q, "type": "function", "function": {"name": "planstep_%s", "arguments": %q}}]`,
				id, next.tool, next.arguments)
			reason = "tool_calls"
		}
		return []string{
			fmt.Sprintf(`{"choices": [{"index": 0, "delta": {"role": "assistant", %s}, "finish_reason": %q}]}`, delta, reason),
			"[DONE]",
		}
	},
}
