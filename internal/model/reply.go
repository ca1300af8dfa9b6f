package model

import (
	"cmp"
	"fmt"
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
}

// Call is a model's request to run a tool.
type Call struct {
	ID        string
	Tool      string
	Arguments string
}

// Message returns the reply as a turn of the conversation.
func (r Reply) Message() Message {
	message := Message{Role: openai.ChatMessageRoleAssistant, Content: r.Text}
	for _, call := range r.Calls {
		message.ReasoningContent = r.reasoning
		message.ToolCalls = append(message.ToolCalls, openai.ToolCall{
			ID:       call.ID,
			Type:     openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: call.Tool, Arguments: call.Arguments},
		})
	}
	return message
}

// Answer returns the message that gives the model the call's result.
func (c Call) Answer(result string) Message {
	// The library omits empty content, and endpoints refuse a message without.
	return Message{Role: openai.ChatMessageRoleTool, ToolCallID: c.ID, Content: cmp.Or(result, "(no output)")}
}

func (c *client) read(choice openai.ChatCompletionChoice) (Reply, *failure) {
	message := choice.Message
	switch {
	case choice.FinishReason == openai.FinishReasonLength:
		return Reply{}, &failure{what: "the reply was cut off at the token limit", advice: "raise max_tokens, or the model's context length"}
	case choice.FinishReason == openai.FinishReasonContentFilter:
		return Reply{}, &failure{what: "the endpoint's content filter cut off the reply"}
	case choice.FinishReason == "error":
		return Reply{}, &failure{what: "the endpoint failed part of the way through the reply", transient: true}
	case message.Refusal != "":
		return Reply{}, &failure{what: "the model declined to answer", said: c.quote(message.Refusal)}
	}

	text := message.Content
	for _, part := range message.MultiContent {
		text += part.Text
	}
	reply := Reply{Text: withoutReasoning(text), reasoning: message.ReasoningContent}
	for i, call := range message.ToolCalls {
		reply.Calls = append(reply.Calls, Call{
			ID:        cmp.Or(call.ID, fmt.Sprintf("call_%d", i+1)),
			Tool:      call.Function.Name,
			Arguments: cmp.Or(strings.TrimSpace(call.Function.Arguments), "{}"),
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
