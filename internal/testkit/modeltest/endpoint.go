// Package modeltest is a scripted chat endpoint on loopback, for tests alone.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	openai "github.com/sashabaranov/go-openai"
	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/llm"
)

// Key is the API key that Settings and Team send.
const Key = "sk-test-7f3a9c1e5b2d4086"

// Each completion reports these token counts.
const (
	InputTokens  = 100
	OutputTokens = 20
)

// Request is one request that the endpoint received.
type Request struct {
	openai.ChatCompletionRequest
	URL    *url.URL
	Header http.Header
	Body   string
	At     time.Time
	// Nth counts the requests to this model, from 1.
	Nth int
}

// System returns the text of the first message.
func (r Request) System() string { return r.Messages[0].Content }

// User returns the text of the first user message.
func (r Request) User() string {
	return r.Messages[slices.IndexFunc(r.Messages, func(m llm.Message) bool { return m.Role == openai.ChatMessageRoleUser })].Content
}

// Last returns the text of the last message.
func (r Request) Last() string { return r.Messages[len(r.Messages)-1].Content }

// ToolNames returns the names of the tools offered.
func (r Request) ToolNames() []string {
	var names []string
	for _, tool := range r.Tools {
		names = append(names, tool.Function.Name)
	}
	return names
}

// Response answers a request.
type Response = http.HandlerFunc

// Script chooses the response to each request. It may be called concurrently.
type Script func(Request) Response

// InTurn answers each model's requests with the responses in order, and goes
// on with the last.
func InTurn(responses ...Response) Script {
	return func(r Request) Response { return responses[min(r.Nth, len(responses))-1] }
}

// Endpoint is a running scripted endpoint.
type Endpoint struct {
	// URL is the base URL.
	URL string

	mu       sync.Mutex
	requests []Request
}

// Start serves the script until the test ends.
func Start(t testing.TB, script Script) *Endpoint {
	endpoint := &Endpoint{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		request := Request{URL: r.URL, Header: r.Header, Body: string(body), At: time.Now()}
		if assert.NoError(t, json.Unmarshal(body, &request.ChatCompletionRequest)) {
			script(endpoint.record(request))(w, r)
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	endpoint.URL = server.URL + "/v1"
	return endpoint
}

func (e *Endpoint) record(request Request) Request {
	e.mu.Lock()
	defer e.mu.Unlock()
	request.Nth = 1
	for _, earlier := range e.requests {
		if earlier.Model == request.Model {
			request.Nth++
		}
	}
	e.requests = append(e.requests, request)
	return request
}

// Requests returns the requests so far: all, or those to the roles' models.
func (e *Endpoint) Requests(roles ...llm.Role) []Request {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(e.requests), func(r Request) bool {
		return len(roles) > 0 && !slices.Contains(roles, llm.Role(r.Model))
	})
}

// Settings returns settings for a model that is named after its role.
func (e *Endpoint) Settings(role llm.Role) llm.Settings {
	return llm.Settings{Model: string(role), BaseURL: e.URL, APIKey: Key, Backoff: time.Millisecond}
}

// Team returns a team of the roles, each with its Settings.
func (e *Endpoint) Team(t testing.TB, roles ...llm.Role) *llm.Team {
	settings := map[llm.Role]llm.Settings{}
	for _, role := range roles {
		settings[role] = e.Settings(role)
	}
	team, err := llm.NewTeam(settings)
	assert.NoError(t, err)
	return team
}

// Text completes with text.
func Text(text string) Response { return Finish(openai.FinishReasonStop, llm.Message{Content: text}) }

// Textf completes with formatted text.
func Textf(format string, args ...any) Response { return Text(fmt.Sprintf(format, args...)) }

// CallTool completes with one tool call.
func CallTool(name, arguments string) Response {
	call := openai.ToolCall{ID: "call_" + name, Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: name, Arguments: arguments}}
	return Finish(openai.FinishReasonToolCalls, llm.Message{ToolCalls: []openai.ToolCall{call}})
}

// Finish completes with a message and a finish reason.
func Finish(reason openai.FinishReason, message llm.Message) Response {
	message.Role = openai.ChatMessageRoleAssistant
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(openai.ChatCompletionResponse{
			Choices: []openai.ChatCompletionChoice{{Message: message, FinishReason: reason}},
			Usage:   openai.Usage{PromptTokens: InputTokens, CompletionTokens: OutputTokens, TotalTokens: InputTokens + OutputTokens},
		})
	}
}

// Raw answers with a status, a body, and headers written as "Name: value".
func Raw(status int, body string, headers ...string) Response {
	return func(w http.ResponseWriter, _ *http.Request) {
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Fail answers with a status and an error body in OpenAI's shape.
func Fail(status int, message string, headers ...string) Response {
	return Raw(status, fmt.Sprintf(`{"error":{"message":%q}}`, message), headers...)
}

// Hang never answers.
func Hang() Response { return After(nil, nil) }

// After answers once the channel is closed.
func After(released <-chan struct{}, response Response) Response {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
			response(w, r)
		case <-r.Context().Done():
		}
	}
}

// Broken drops the connection part of the way through a completion.
func Broken() Response {
	return Raw(http.StatusOK, `{"choices":[{"message":{"content":"half`, "Content-Length: 4096")
}
