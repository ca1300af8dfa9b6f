package llm

import (
	"errors"
	"net/http"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// dialect is the way of asking that an endpoint accepts. A client starts with
// the richest, and keeps a plainer one once that has worked.
type dialect struct {
	format format
	// completionTokens sends the limit as max_completion_tokens. Reasoning
	// models insist on that name, and Ollama ignores it.
	completionTokens bool
}

type format int

const (
	bySchema format = iota
	asObject
	byPromptAlone
)

func (r Request) structured() bool { return r.Shape != nil && len(r.Tools) == 0 }

// after returns the dialect to try when the failure may be a refusal of this one.
func (d dialect) after(fault *failure, request Request) (dialect, bool) {
	said := strings.ToLower(fault.said)
	if !d.completionTokens && strings.Contains(said, "max_completion_tokens") {
		d.completionTokens = true
		return d, true
	}
	// Endpoints word this refusal in many ways, so any bad request counts.
	refused := fault.status == http.StatusBadRequest || fault.status == http.StatusUnprocessableEntity ||
		fault.status == http.StatusNotImplemented ||
		strings.Contains(said, "response_format") || strings.Contains(said, "json_schema") || strings.Contains(said, "grammar")
	if refused && request.structured() && d.format < byPromptAlone {
		d.format++
		return d, true
	}
	return d, false
}

//nolint:staticcheck // MaxTokens is deprecated, but it is the name that Ollama reads
func (d dialect) encode(settings Settings, request Request) openai.ChatCompletionRequest {
	body := openai.ChatCompletionRequest{
		Model:           settings.Model,
		Messages:        request.Messages,
		MaxTokens:       settings.MaxTokens,
		ReasoningEffort: settings.ReasoningEffort,
	}
	if d.completionTokens || errors.Is(openai.NewReasoningValidator().Validate(body), openai.ErrReasoningModelMaxTokensDeprecated) {
		body.MaxTokens, body.MaxCompletionTokens = 0, settings.MaxTokens
	}
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, openai.Tool{
			Type:     openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters},
		})
	}
	switch {
	case !request.structured():
	case d.format == bySchema:
		// Not strict: that mode has no optional fields and no free-form output.
		body.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: request.Shape.Name, Schema: request.Shape.Schema},
		}
	case d.format == asObject:
		body.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
	}
	return body
}
