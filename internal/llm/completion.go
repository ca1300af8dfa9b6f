package llm

import (
	"encoding/json"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// completion is the part of a response that is used. The library's own type
// fails whole on any field that an endpoint writes differently, and drops
// those that it does not know.
type completion struct {
	Choices []choice `json:"choices"`
	Usage   struct {
		Prompt     float64 `json:"prompt_tokens"`
		Completion float64 `json:"completion_tokens"`
		Total      float64 `json:"total_tokens"`
	} `json:"usage"`
}

type choice struct {
	FinishReason openai.FinishReason `json:"finish_reason"`
	Message      struct {
		Content   content    `json:"content"`
		Refusal   string     `json:"refusal,omitempty"`
		Reasoning string     `json:"reasoning_content,omitempty"`
		ToolCalls []toolCall `json:"tool_calls,omitempty"`
		// OpenRouter gives reasoning under these names.
		Thoughts       json.RawMessage `json:"reasoning,omitempty"`
		ThoughtDetails json.RawMessage `json:"reasoning_details,omitempty"`
	} `json:"message"`
}

type toolCall struct {
	ID       string `json:"id"`
	Function struct {
		Name      string    `json:"name"`
		Arguments arguments `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

func readCompletion(body []byte) (response completion, ok bool) {
	err := json.Unmarshal(body, &response)
	return response, err == nil && len(response.Choices) > 0
}

// content is a string, or the text among a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Type, Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	var text strings.Builder
	for _, part := range parts {
		if !strings.HasPrefix(part.Type, "reasoning") && part.Type != "thinking" {
			text.WriteString(part.Text)
		}
	}
	*c = content(text.String())
	return nil
}

// arguments are JSON in a string or, from some endpoints, the JSON itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) != nil {
		*a = arguments(data)
	}
	return nil
}
