// Package teamtest has what the tests of a team server share, on either store.
package teamtest

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// Operator runs servers that share a store and a file of tokens.
type Operator struct {
	*mcptest.Machine
	Tokens string
}

// NewOperator uses a database, or for an empty URL a file.
func NewOperator(t testing.TB, database string) Operator {
	m := mcptest.New(t)
	if database != "" {
		m.Store = database
	}
	o := Operator{Machine: m, Tokens: filepath.Join(m.Home, "tokens.json")}
	m.Write(o.Tokens, "")
	return o
}

// Token adds a token and returns it.
func (o Operator) Token(name, tenant, role string, flags ...string) string {
	args := []string{"token", "add", name, "--tenant", tenant, "--role", role, "--tokens", o.Tokens}
	return strings.TrimSuffix(o.Run(append(args, flags...)...), "\n")
}

// Replica starts a server with sign-in, and no rate limit unless the flags give one.
func (o Operator) Replica(flags ...string) *mcptest.Server {
	return o.HTTP(append([]string{"--tokens", o.Tokens, "--rate-limit", "0"}, flags...)...)
}

// Root returns a server's URL without /mcp.
func Root(s *mcptest.Server) string { return strings.TrimSuffix(s.URL, "/mcp") }

// Bearer adds a token to each request.
type Bearer struct {
	Token string
	// Next defaults to http.DefaultTransport.
	Next http.RoundTripper
}

// RoundTrip implements http.RoundTripper.
func (b Bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	if b.Token != "" {
		r.Header.Set("Authorization", "Bearer "+b.Token)
	}
	if b.Next == nil {
		return http.DefaultTransport.RoundTrip(r)
	}
	return b.Next.RoundTrip(r)
}

// Connect connects a host that has a token.
func Connect(t testing.TB, url, token string, host mcptest.Host) *mcptest.Client {
	t.Helper()
	host.HTTPClient = &http.Client{Transport: Bearer{Token: token}}
	return mcptest.Connect(t, url, host)
}

// Fetch makes a GET, or with a body a POST. Headers are names and values in turn.
func Fetch(t testing.TB, url, token, body string, headers ...string) mcptest.Response {
	t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	return mcptest.Send(t, method, url, token, body, headers...)
}

// ListPlans is the body of a call of get_plan.
const ListPlans = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_plan","arguments":{}}}`
