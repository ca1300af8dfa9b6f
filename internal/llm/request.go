package llm

import (
	"encoding/json"

	openai "github.com/sashabaranov/go-openai"
)

// Message is one turn of a conversation.
type Message = openai.ChatCompletionMessage

// System returns a system message.
func System(text string) Message { return Message{Role: openai.ChatMessageRoleSystem, Content: text} }

// User returns a user message.
func User(text string) Message { return Message{Role: openai.ChatMessageRoleUser, Content: text} }

// Request is one question to a model.
type Request struct {
	Messages []Message
	Tools    []Tool
	// Shape asks for structured output. It is not sent beside Tools, because
	// endpoints that enforce it by a grammar then never call a tool.
	Shape *Shape

	extras []extra
}

// extra is what goes back with an assistant's message, and has no place in the library's type.
type extra struct {
	// position is the message's in Messages.
	position int
	thoughts fields
	// calls has the extra content of each of its tool calls.
	calls []json.RawMessage
}

// Add makes a reply the next turn of the conversation.
func (r *Request) Add(reply Reply) {
	message := Message{Role: openai.ChatMessageRoleAssistant, Content: reply.Text}
	more := extra{position: len(r.Messages), thoughts: reply.thoughts}
	for _, call := range reply.Calls {
		if !call.HasObject() {
			// Endpoints parse earlier calls, and refuse the request if they cannot.
			call.Arguments = "{}"
		}
		message.ReasoningContent = reply.reasoning
		message.ToolCalls = append(message.ToolCalls, openai.ToolCall{
			ID:       call.ID,
			Type:     openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: call.Tool, Arguments: call.Arguments},
		})
		more.calls = append(more.calls, call.extra)
	}
	if len(reply.Calls) > 0 {
		r.extras = append(r.extras, more)
	}
	r.Messages = append(r.Messages, message)
}

// Tool is a function that the model may call.
type Tool struct {
	Name        string
	Description string
	Parameters  json.RawMessage
}

// Shape is a named JSON Schema for a reply.
type Shape struct {
	Name   string
	Schema json.RawMessage
}
