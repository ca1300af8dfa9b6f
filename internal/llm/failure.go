package llm

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
)

const maxQuoted = 300

// failure is why one attempt gave no reply.
type failure struct {
	what string
	// said is the endpoint's own account, without the key.
	said   string
	advice string

	status     int
	transient  bool
	timedOut   bool
	retryAfter time.Duration
}

func (f *failure) Error() string {
	message := f.what
	if f.said != "" {
		message += fmt.Sprintf(" (%s)", f.said)
	}
	if f.advice != "" {
		message += "; " + f.advice
	}
	return message
}

func (c *client) diagnose(err error, wire *exchange) *failure {
	var untrusted *tls.CertificateVerificationError
	switch {
	case errors.Is(err, openai.ErrReasoningToolsRequireResponses):
		return &failure{what: "this model cannot call tools through chat completions as it is set", advice: `set reasoning_effort = "none" if it has that mode, or give this role another model`}
	case !wire.sent:
		return &failure{what: "the request cannot be sent to this model", said: c.quote(err.Error())}
	case errors.Is(wire.err, context.DeadlineExceeded):
		return &failure{what: fmt.Sprintf("timed out with no reply in %s", c.settings.Timeout), advice: "raise timeout if the model is only slow", transient: true, timedOut: true}
	case errors.Is(wire.err, errBodyTooLarge):
		return &failure{what: fmt.Sprintf("the reply is larger than %d MiB", maxBodyBytes>>20)}
	case wire.err != nil && wire.status != 0:
		return &failure{what: "the connection broke and cut off the reply", transient: true}
	case wire.err != nil:
		cause := wire.err
		if addressed := new(url.Error); errors.As(cause, &addressed) {
			cause = addressed.Err
		}
		return &failure{what: "cannot be reached", said: c.quote(cause.Error()), transient: !errors.As(cause, &untrusted)}
	}
	return c.diagnoseResponse(wire)
}

func (c *client) diagnoseResponse(wire *exchange) *failure {
	body := readErrorBody(wire.body)
	fault := &failure{
		what:       strings.TrimSpace(fmt.Sprintf("answered %d %s", wire.status, http.StatusText(wire.status))),
		said:       c.quote(body.message),
		status:     wire.status,
		retryAfter: max(retryAfter(wire.header, time.Now()), body.wait),
	}
	if wire.status < http.StatusMultipleChoices {
		fault.what += " with no completion"
		// Gateways pass an upstream failure on in a 200, with its status as the code.
		if fault.status, _ = strconv.Atoi(body.code); fault.status < http.StatusBadRequest || fault.status > 599 {
			fault.status = http.StatusBadGateway
		}
	}
	switch status := fault.status; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		fault.advice = "the API key was refused: check OPENAI_API_KEY, api_key_env or api_key_file"
		if c.settings.APIKey == "" {
			fault.advice = "no API key was sent: set api_key_env or api_key_file for this role, or OPENAI_API_KEY if it is on the default model's host"
		}
	case status == http.StatusNotFound:
		fault.advice = "check the model's name and the base URL, which usually ends in /v1"
	case status < http.StatusBadRequest:
		fault.advice = "redirects are not followed: set the base URL to the final address"
	case body.code == "insufficient_quota":
	default:
		fault.transient = status == http.StatusRequestTimeout || status == http.StatusConflict ||
			status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
	}
	return fault
}

func retryAfter(header http.Header, now time.Time) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	if at, err := http.ParseTime(value); err == nil {
		return at.Sub(now)
	}
	return 0
}

// quote makes an endpoint's words fit for an error: one short line, no key.
func (c *client) quote(said string) string {
	const shortestKey = 4 // to hide a shorter one would shred the words around it
	if key := c.settings.APIKey; len(key) >= shortestKey {
		said = strings.ReplaceAll(said, key, secret.Mark) // here even a plain word is the key
	}
	return text.Clip(text.Line(secret.Mask(said)), maxQuoted)
}
