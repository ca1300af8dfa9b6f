//go:build hosts && linux

package hosts_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// turn is what a host shows the model in one request.
type turn struct {
	tools   []string // planstep's, without the host's prefix
	replies []string
}

func (t *turn) offer(name, prefix string) {
	if tool, ours := strings.CutPrefix(name, prefix); ours {
		t.tools = append(t.tools, tool)
	}
}

// api is one maker's way of talking to a model.
type api struct {
	read func(request []byte) (turn, error)
	// stream is the events that make a call, or say the last word if there is none.
	stream func(next *call, id string) []string
}

// model plays the script on loopback, and keeps what the host showed it.
type model struct {
	url string

	mu     sync.Mutex
	latest turn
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
		shown, err := api.read(request)
		assert.NoError(t, err)
		var next *call
		// Hosts also ask for titles and summaries, and offer no tools then.
		if len(shown.tools) > 0 {
			m.record(shown)
			next = nextCall(shown.replies)
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range api.stream(next, fmt.Sprint("call_", len(shown.replies))) {
			fmt.Fprintf(w, "data: %s\n\n", strings.Join(strings.Fields(event), " "))
		}
	}))
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) record(shown turn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.latest = shown
}

func (m *model) shown() turn {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.latest
}

// responsesAPI is OpenAI's Responses API, as Codex uses it.
var responsesAPI = api{
	read: func(request []byte) (shown turn, err error) {
		var body struct {
			Tools []struct {
				Name  string
				Tools []struct{ Name string }
			}
			Input []struct {
				Type   string
				Output json.RawMessage
			}
		}
		err = json.Unmarshal(request, &body)
		for _, namespace := range body.Tools {
			for _, tool := range namespace.Tools {
				shown.offer(namespace.Name+"."+tool.Name, "mcp__planstep.")
			}
		}
		for _, item := range body.Input {
			if item.Type == "function_call_output" {
				shown.replies = append(shown.replies, string(item.Output))
			}
		}
		return shown, err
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
	read: func(request []byte) (shown turn, err error) {
		var body struct {
			Tools    []struct{ FunctionDeclarations []struct{ Name string } }
			Contents []struct {
				Parts []struct {
					FunctionResponse *struct{ Response json.RawMessage }
				}
			}
		}
		err = json.Unmarshal(request, &body)
		for _, group := range body.Tools {
			for _, tool := range group.FunctionDeclarations {
				shown.offer(tool.Name, "mcp_planstep_")
			}
		}
		for _, content := range body.Contents {
			for _, part := range content.Parts {
				if part.FunctionResponse != nil {
					shown.replies = append(shown.replies, string(part.FunctionResponse.Response))
				}
			}
		}
		return shown, err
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
	read: func(request []byte) (shown turn, err error) {
		var body struct {
			Tools    []struct{ Function struct{ Name string } }
			Messages []struct {
				Role    string
				Content json.RawMessage
			}
		}
		err = json.Unmarshal(request, &body)
		for _, tool := range body.Tools {
			shown.offer(tool.Function.Name, "planstep_")
		}
		for _, message := range body.Messages {
			if message.Role == "tool" {
				shown.replies = append(shown.replies, string(message.Content))
			}
		}
		return shown, err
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
