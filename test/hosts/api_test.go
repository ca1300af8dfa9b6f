//go:build hosts && linux

package hosts_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// api is one maker's way of talking to a model.
type api struct {
	read func(request []byte) (turn, error)
	// stream is the server-sent events that make a move.
	stream func(next move, id string) []string
}

type object = map[string]any

func asJSON(value any) string { return string(text.JSON(value)) }

func event(data object) string { return "data: " + asJSON(data) + "\n\n" }

func (m move) name(prefix string) string {
	if m.ours {
		return prefix + m.tool
	}
	return m.tool
}

func textsIn(request []byte) string {
	var parts map[string]json.RawMessage
	_ = json.Unmarshal(request, &parts) // api.read has reported a fault
	delete(parts, "tools")
	var texts strings.Builder
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		tokens := json.NewDecoder(bytes.NewReader(parts[name]))
		for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
			if text, ok := token.(string); ok {
				fmt.Fprintln(&texts, text)
			}
		}
	}
	return texts.String()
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
		for _, offered := range body.Tools {
			if offered.Tools == nil {
				shown.hostTools = append(shown.hostTools, offered.Name)
			}
			for _, tool := range offered.Tools {
				shown.offer(offered.Name+"."+tool.Name, "mcp__planstep.")
			}
		}
		for _, item := range body.Input {
			if strings.HasSuffix(item.Type, "_call_output") {
				shown.replies = append(shown.replies, string(item.Output))
			}
		}
		return shown, err
	},
	stream: func(next move, id string) []string {
		item := object{"type": "function_call", "name": next.tool, "call_id": id, "arguments": next.arguments}
		if next.tool == "" {
			item = object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": next.text}}}
		} else if next.ours {
			item["namespace"] = "mcp__planstep"
		}
		return []string{
			event(object{"type": "response.created", "response": object{"id": id}}),
			event(object{"type": "response.output_item.done", "item": item}),
			event(object{"type": "response.completed", "response": object{"id": id}}),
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
	stream: func(next move, _ string) []string {
		part := object{"text": next.text}
		if next.tool != "" {
			part = object{"functionCall": object{"name": next.name("mcp_planstep_"), "args": json.RawMessage(next.arguments)}}
		}
		content := object{"role": "model", "parts": []object{part}}
		return []string{event(object{"candidates": []object{{"content": content, "finishReason": "STOP"}}})}
	},
}

// chatAPI is OpenAI's Chat Completions API, for a host that puts prefix before planstep's tools.
func chatAPI(prefix string) api {
	return api{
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
				shown.offer(tool.Function.Name, prefix)
			}
			for _, message := range body.Messages {
				if message.Role == "tool" {
					shown.replies = append(shown.replies, string(message.Content))
				}
			}
			return shown, err
		},
		stream: func(next move, id string) []string {
			delta, reason := object{"role": "assistant", "content": next.text}, "stop"
			if next.tool != "" {
				function := object{"name": next.name(prefix), "arguments": next.arguments}
				calls := []object{{"index": 0, "id": id, "type": "function", "function": function}}
				delta, reason = object{"role": "assistant", "tool_calls": calls}, "tool_calls"
			}
			choices := []object{{"index": 0, "delta": delta, "finish_reason": reason}}
			return []string{
				event(object{"id": id, "object": "chat.completion.chunk", "model": "scripted", "choices": choices}),
				"data: [DONE]\n\n",
			}
		},
	}
}

// messagesAPI is Anthropic's Messages API, for a Claude Code that puts prefix before planstep's tools.
func messagesAPI(prefix string) api {
	return api{
		read: func(request []byte) (shown turn, err error) {
			var body struct {
				Tools    []struct{ Name string }
				Messages []struct{ Content json.RawMessage }
			}
			err = json.Unmarshal(request, &body)
			for _, tool := range body.Tools {
				shown.offer(tool.Name, prefix)
			}
			for _, message := range body.Messages {
				var blocks []struct {
					Type    string
					Content json.RawMessage
				}
				_ = json.Unmarshal(message.Content, &blocks) // else it is plain text
				for _, block := range blocks {
					if block.Type == "tool_result" {
						shown.replies = append(shown.replies, string(block.Content))
					}
				}
			}
			return shown, err
		},
		stream: func(next move, id string) []string {
			block, delta := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": next.text}
			reason, usage := "end_turn", object{"input_tokens": 1, "output_tokens": 1}
			if next.tool != "" {
				block = object{"type": "tool_use", "id": id, "name": next.name(prefix), "input": object{}}
				delta, reason = object{"type": "input_json_delta", "partial_json": next.arguments}, "tool_use"
			}
			message := object{
				"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted",
				"content": []object{}, "usage": usage,
			}
			var events []string
			for _, data := range []object{
				{"type": "message_start", "message": message},
				{"type": "content_block_start", "index": 0, "content_block": block},
				{"type": "content_block_delta", "index": 0, "delta": delta},
				{"type": "content_block_stop", "index": 0},
				{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage},
				{"type": "message_stop"},
			} {
				events = append(events, fmt.Sprintf("event: %s\n%s", data["type"], event(data)))
			}
			return events
		},
	}
}
