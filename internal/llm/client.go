// Package llm talks to OpenAI-compatible chat endpoints. It adds what the
// library leaves out: time-outs, bounded retries and bodies, budgets, and
// errors that name their cause and never the key.
package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"sync"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"github.com/planstep/planstep/internal/sys/secret"
)

const (
	defaultBaseURL = "https://api.openai.com/v1"
	defaultTimeout = 5 * time.Minute
	defaultBackoff = 500 * time.Millisecond
	maxAttempts    = 4
	// A second time-out ends the call: each one has already cost minutes.
	maxTimeouts   = 2
	maxRetryAfter = time.Minute
)

// Settings say which model to call, and how.
type Settings struct {
	Model   string
	BaseURL string
	APIKey  string
	// NoKey says why the key could not be had. It is told when the model is
	// needed, so that whatever needs no model still works.
	NoKey error
	// Temperature, MaxTokens and ReasoningEffort are sent only when set.
	Temperature     *float64
	MaxTokens       int
	ReasoningEffort string
	// Timeout bounds one attempt.
	Timeout time.Duration
	// Backoff is the wait before the first retry. It doubles each time.
	Backoff time.Duration
}

// client calls one model. It is safe for concurrent use.
type client struct {
	settings Settings
	endpoint *url.URL

	mu      sync.Mutex
	learned dialect
}

// ParseBaseURL checks an endpoint's address. Its error does not quote the
// address, which may hold a secret.
func ParseBaseURL(address string) (*url.URL, error) {
	endpoint, err := url.Parse(cmp.Or(address, defaultBaseURL))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("the base URL must be an http or https address, such as http://localhost:11434/v1")
	}
	endpoint.Path = strings.TrimSuffix(strings.TrimRight(endpoint.Path, "/"), "/chat/completions")
	return endpoint, nil
}

func newClient(settings Settings) (*client, error) {
	endpoint, err := ParseBaseURL(settings.BaseURL)
	if err != nil {
		return nil, err
	}
	secret.Add(settings.APIKey)
	settings.Timeout = cmp.Or(settings.Timeout, defaultTimeout)
	settings.Backoff = cmp.Or(settings.Backoff, defaultBackoff)
	return &client{settings: settings, endpoint: endpoint}, nil
}

// complete asks until it has a reply or a failure that waiting will not mend.
// The usage is that of every attempt, failed ones included.
func (c *client) complete(ctx context.Context, request Request, retrying func(cause string, wait time.Duration)) (Reply, Usage, error) {
	c.mu.Lock()
	spoken := c.learned
	c.mu.Unlock()

	var used Usage
	for attempts, timeouts := 0, 0; ; {
		reply, usage, fault := c.attempt(ctx, request, spoken)
		used = used.plus(usage)
		if fault == nil {
			c.learn(spoken)
			return reply, used, nil
		}
		if ctx.Err() != nil {
			return Reply{}, used, context.Cause(ctx)
		}
		if plainer, ok := spoken.after(fault, request); ok {
			spoken = plainer
			continue
		}
		attempts++
		if fault.timedOut {
			timeouts++
		}
		switch {
		case !fault.transient:
			return Reply{}, used, fault
		case fault.retryAfter > maxRetryAfter:
			return Reply{}, used, fmt.Errorf("%w; it asks for a wait of %s", fault, fault.retryAfter.Round(time.Second))
		case attempts == maxAttempts || timeouts == maxTimeouts:
			return Reply{}, used, fmt.Errorf("%w (tried %d times)", fault, attempts)
		}
		backoff := c.settings.Backoff << (attempts - 1)
		wait := max(fault.retryAfter, backoff+rand.N(backoff/4+1))
		retrying(fault.Error(), wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Reply{}, used, context.Cause(ctx)
		}
	}
}

func (c *client) learn(spoken dialect) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.learned.format = max(c.learned.format, spoken.format)
	c.learned.completionTokens = c.learned.completionTokens || spoken.completionTokens
}

func (c *client) attempt(ctx context.Context, request Request, spoken dialect) (Reply, Usage, *failure) {
	ctx, cancel := context.WithTimeout(ctx, c.settings.Timeout)
	defer cancel()

	wire := &exchange{client: c, extras: request.extras}
	config := openai.DefaultConfig(c.settings.APIKey)
	base := *c.endpoint
	base.RawQuery, base.Fragment = "", ""
	config.BaseURL = base.String()
	config.HTTPClient = wire

	body := spoken.encode(c.settings, request)
	_, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, body)
	response, ok := wire.completion()
	if !ok {
		return Reply{}, Usage{}, c.diagnose(err, wire)
	}
	reply, fault := c.read(response.Choices[0])
	return reply, usageOf(body, response), fault
}
