package llm

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"

	openai "github.com/sashabaranov/go-openai"
)

const maxBodyBytes = 8 << 20

var errBodyTooLarge = errors.New("body too large")

// exchange carries one request for the library. It keeps the response, from
// which a failure is told better than from the library's error.
type exchange struct {
	client *client
	extras []extra

	sent   bool
	status int
	header http.Header
	body   []byte
	err    error
}

// Do implements openai.HTTPDoer.
func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	e.sent = true
	response, err := e.send(request)
	e.err = err
	return response, err
}

func (e *exchange) send(request *http.Request) (*http.Response, error) {
	settings, endpoint := e.client.settings, e.client.endpoint
	request.URL.RawQuery = endpoint.RawQuery
	if endpoint.Query().Has("api-version") && settings.APIKey != "" {
		// Azure's dated API takes a bearer token for an Entra ID token.
		request.Header.Del("Authorization")
		request.Header.Set(openai.AzureAPIKeyHeader, settings.APIKey)
	}
	if err := e.amend(request); err != nil {
		return nil, err
	}

	// A redirect could carry the key to a host that nobody configured.
	web := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := web.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	e.status, e.header = response.StatusCode, response.Header
	if e.body, err = io.ReadAll(io.LimitReader(response.Body, maxBodyBytes+1)); err != nil {
		return nil, err
	}
	if len(e.body) > maxBodyBytes {
		return nil, errBodyTooLarge
	}
	response.Body = io.NopCloser(bytes.NewReader(e.body))
	return response, nil
}

func (e *exchange) completion() (completion, bool) {
	if e.err != nil || e.status/100 != 2 {
		return completion{}, false
	}
	return readCompletion(e.body)
}

// fields is a JSON object whose values pass through as they are.
type fields map[string]json.RawMessage

// amend writes into the encoded request what the library cannot. It would drop
// a temperature of zero, and refuses others by guessing from a model's name.
func (e *exchange) amend(request *http.Request) error {
	temperature := e.client.settings.Temperature
	hasExtras := len(e.extras) > 0
	if temperature == nil && !hasExtras {
		return nil
	}
	var body fields
	err := json.NewDecoder(request.Body).Decode(&body)
	if err == nil && temperature != nil {
		body["temperature"], err = json.Marshal(temperature)
	}
	if err == nil && hasExtras {
		body["messages"], err = withExtras(body["messages"], e.extras)
	}
	if err != nil {
		return err
	}
	encoded, _ := json.Marshal(body) // it was just decoded
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(encoded)), nil }
	request.ContentLength = int64(len(encoded))
	request.Body, err = request.GetBody()
	return err
}

// withExtras gives messages their reasoning, and their tool calls their extra content.
func withExtras(encoded json.RawMessage, extras []extra) (json.RawMessage, error) {
	var messages []fields
	if err := json.Unmarshal(encoded, &messages); err != nil {
		return nil, err
	}
	for _, more := range extras {
		message := messages[more.position]
		maps.Copy(message, more.thoughts)
		var calls []fields
		if err := json.Unmarshal(message["tool_calls"], &calls); err != nil {
			return nil, err
		}
		for i, content := range more.calls {
			if content != nil {
				calls[i]["extra_content"] = content
			}
		}
		message["tool_calls"], _ = json.Marshal(calls) // they were just decoded
	}
	return json.Marshal(messages)
}
