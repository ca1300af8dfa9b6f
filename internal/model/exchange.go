package model

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"

	openai "github.com/sashabaranov/go-openai"
)

const maxBodyBytes = 8 << 20

var errBodyTooLarge = errors.New("body too large")

// exchange carries one request for the library. It keeps the response, from
// which a failure is told better than from the library's error.
type exchange struct {
	client *client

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
	if settings.Temperature != nil {
		if err := addTemperature(request, *settings.Temperature); err != nil {
			return nil, err
		}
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

// addTemperature writes the temperature into the encoded request. The library
// would drop a zero, and refuses other values by guessing from a model's name.
func addTemperature(request *http.Request, temperature float64) error {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return err
	}
	body = fmt.Appendf(nil, `{"temperature":%g,%s`, temperature, bytes.TrimPrefix(body, []byte("{")))
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.ContentLength = int64(len(body))
	request.Body, err = request.GetBody()
	return err
}
