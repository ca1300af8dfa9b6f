package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// Reply is what a model answered: text, tool calls, or both.
type Reply struct {
	// Text is without the reasoning block that some models start with.
	Text  string
	Calls []Call
	// reasoning goes back with tool calls, as some endpoints demand.
	reasoning string
	// thoughts are the same, under names that the library does not have.
	thoughts fields
}

// Call is a model's request to run a tool.
type Call struct {
	ID        string
	Tool      string
	Arguments string
	// extra goes back with the call. Gemini signs its reasoning there, and
	// refuses a conversation without.
	extra json.RawMessage
}

// HasObject reports whether the arguments are one JSON object, as they must be.
func (c Call) HasObject() bool {
	return strings.HasPrefix(c.Arguments, "{") && json.Valid([]byte(c.Arguments))
}

// Answer returns the message that gives the model the call's result.
func (c Call) Answer(result string) Message {
	// The library omits empty content, and endpoints refuse a message without.
	return Message{Role: openai.ChatMessageRoleTool, ToolCallID: c.ID, Content: cmp.Or(result, "(no output)")}
}

// wholeFinishes are the finish reasons of a reply that the model itself ended. Some endpoints give none.
var wholeFinishes = []string{
	"", "stop", "tool_calls", "function_call", "tool_call", "tool_use", "end_turn", "stop_sequence", "eos", "eos_token",
	"complete",
}

func (c *client) read(choice choice) (Reply, *failure) {
	message, finish := choice.Message, strings.ToLower(string(choice.FinishReason))
	switch {
	case finish == "length", finish == "model_length", finish == "max_tokens":
		return Reply{}, &failure{what: "the reply was cut off at the token limit", advice: "raise max_tokens, or the model's context length"}
	case finish == "content_filter":
		return Reply{}, &failure{what: "the endpoint's content filter cut off the reply"}
	case finish == "error", finish == "insufficient_system_resource", finish == "aborted":
		return Reply{}, &failure{what: "the endpoint failed part of the way through the reply", transient: true}
	case message.Refusal != "":
		return Reply{}, &failure{what: "the model declined to answer", said: c.quote(message.Refusal)}
	case !slices.Contains(wholeFinishes, finish):
		return Reply{}, &failure{what: "the reply may be cut off, by its finish reason", said: c.quote(finish)}
	}

	reply := Reply{Text: withoutReasoning(string(message.Content)), reasoning: message.Reasoning}
	reply.thoughts = fields{"reasoning": message.Thoughts, "reasoning_details": message.ThoughtDetails}
	maps.DeleteFunc(reply.thoughts, func(_ string, value json.RawMessage) bool {
		return value == nil || string(value) == "null"
	})
	for i, call := range message.ToolCalls {
		reply.Calls = append(reply.Calls, Call{
			ID:        cmp.Or(call.ID, fmt.Sprintf("call_%d", i+1)),
			Tool:      call.Function.Name,
			Arguments: cmp.Or(strings.TrimSpace(string(call.Function.Arguments)), "{}"),
			extra:     call.Extra,
		})
	}
	if reply.Text == "" && len(reply.Calls) == 0 {
		return Reply{}, &failure{what: "the reply was empty", transient: true}
	}
	return reply, nil
}

// withoutReasoning drops the reasoning blocks that text starts with.
func withoutReasoning(text string) string {
	text = strings.TrimSpace(text)
	for _, tag := range []string{"think", "thinking", "reasoning", "thought"} {
		if strings.HasPrefix(text, "<"+tag+">") {
			_, rest, _ := strings.Cut(text, "</"+tag+">")
			return withoutReasoning(rest)
		}
	}
	// Some chat templates put the opening tag in the prompt. A closing tag
	// that ends a line cannot be inside a JSON string.
	if thought, rest, ok := strings.Cut(text, "</think>\n"); ok && !strings.Contains(thought, "<think>") {
		return strings.TrimSpace(rest)
	}
	return text
}
