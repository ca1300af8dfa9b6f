// Package server tests what the built binary serves over HTTP: sign-in, routes and the inspector.
package server

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

func TestOnlyAllowedHostsAreAnswered(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, "")
	token := o.Token("ci", "acme", "viewer")
	server := o.Replica("--allowed-host", "a.example", "--allowed-host", "b.example:8443,c.example", "--public-url", "https://d.example/plans/")
	root := teamtest.Root(server)
	for host, status := range map[string]int{"a.example:80": 200, "b.example:8443": 200, "c.example": 200, "d.example": 200, "b.example": 403, "e.example": 403} {
		assert.Equal(t, status, teamtest.Fetch(t, server.URL, token, teamtest.ListPlans, "Host", host).Status, host)
		for _, path := range []string{"/inspector/", "/inspector/api/plans"} {
			assert.Equal(t, status, teamtest.Fetch(t, root+path, token, "", "Host", host).Status, host+path)
		}
		for _, path := range []string{"/healthz", "/readyz", "/metrics"} {
			assert.Equal(t, http.StatusOK, teamtest.Fetch(t, root+path, token, "", "Host", host).Status, host+path)
		}
	}
	assert.Equal(t, http.StatusOK, teamtest.Fetch(t, server.URL, token, teamtest.ListPlans, "Host", "a.example", "Origin", "https://a.example").Status)
	assert.Equal(t, http.StatusForbidden, teamtest.Fetch(t, server.URL, token, teamtest.ListPlans, "Host", "a.example", "Origin", "https://e.example").Status)
	assert.Equal(t, "inspector/", teamtest.Fetch(t, root+"/inspector", "", "").Header.Get("Location"))
	assert.Equal(t, http.StatusMethodNotAllowed, teamtest.Fetch(t, server.URL, token, "").Status)
}

func TestTheInspectorWorksBehindAProxyThatChangesTheHost(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, "")
	token := o.Token("lead", "acme", "approver")
	for public, page := range map[string]string{"https://d.example:8443/plans": "https://d.example:8443", "https://D.example:443": "https://d.example"} {
		server := o.Replica("--public-url", public, "--allowed-host", "[2001:db8::1]")
		for _, host := range []string{"127.0.0.1:8080", "d.example", "[2001:db8::1]:8080"} {
			for origin, status := range map[string]int{page: 200, "https://d.example:9": 403, "http://d.example:8443": 403, "https://e.example": 403, "null": 403} {
				response := teamtest.Fetch(t, teamtest.Root(server)+"/inspector/api/plans", token, "", "Host", host, "Origin", origin)
				assert.Equal(t, status, response.Status, "from %s to %s", origin, host)
			}
		}
	}
}

func TestTheLogSaysWhyARequestFailed(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, "")
	o.Write(o.Store, strings.Repeat("not a store ", 2000))
	token, server := o.Token("ci", "acme", "viewer"), o.Replica()
	teamtest.Fetch(t, server.URL, token, teamtest.ListPlans, "Host", "e.example")
	awaitLog(t, server, `problem="forbidden: this server does not answer to that Host"`)
	teamtest.Fetch(t, teamtest.Root(server)+"/inspector/api/plans", token, "")
	awaitLog(t, server, `tenant=acme problem="Error store_unavailable`)
}

func TestWithoutSignInThereIsNoInspector(t *testing.T) {
	t.Parallel()
	root := teamtest.Root(mcptest.New(t).HTTP())
	assert.Equal(t, http.StatusNotFound, teamtest.Fetch(t, root+"/inspector/api/plans", "", "").Status)
	assert.Equal(t, http.StatusOK, teamtest.Fetch(t, root+"/metrics", "", "").Status)
	assert.Equal(t, http.StatusForbidden, teamtest.Fetch(t, root+"/metrics", "", "", "Host", "e.example").Status)
}

func TestTLS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewUnstartedServer(nil) // for its certificate, and a client that trusts it
	lender.EnableHTTP2 = true
	lender.StartTLS()
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	o := teamtest.NewOperator(t, "")
	asPEM := func(kind string, content []byte) string {
		return o.Write(kind, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content})))
	}
	server := o.Replica("--tls-cert", asPEM("CERTIFICATE", lender.Certificate().Raw), "--tls-key", asPEM("PRIVATE KEY", key))
	require.True(t, strings.HasPrefix(server.URL, "https://"))
	client := &http.Client{Transport: teamtest.Bearer{Token: o.Token("ci", "acme", "executor"), Next: lender.Client().Transport}}
	assert.NotEmpty(t, mcptest.Connect(t, server.URL, mcptest.Host{HTTPClient: client}).Create("Ship", "Build it"))
}

func TestBadSettingsStopTheServer(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	for flags, cause := range map[string]string{
		"--http 0.0.0.0:0": "needs authentication",
		"--http 8080":      "a host and a port",
		"--tokens absent":  "planstep token add",
		"--oidc-issuer http://id.example --oidc-audience a":   "https://",
		"--oidc-issuer https://id.example":                    "--oidc-audience or --public-url",
		"--oidc-audience a":                                   "needs --oidc-issuer",
		"--tls-cert a":                                        "both",
		"--tls-cert a --tls-key b":                            "cannot be used",
		"--rate-limit -1":                                     "whole number",
		"--allowed-host https://a.example":                    "host names",
		"--public-url a.example":                              "must be a URL",
		"--log-format xml":                                    "text or json",
		"--log-level loud":                                    "debug, info",
		"--store mysql://me:secret@127.0.0.1/db":              "postgres://",
		"--store postgres:me:secret@127.0.0.1/db":             "postgres://",
		"--store me:secret@127.0.0.1:5432/db":                 "postgres://",
		"--store host=127.0.0.1,password=secret":              "postgres://",
		"--store postgres://me:1/secret@127.0.0.1/db":         "percent-encoded",
		"--store postgres://me:secret@127.0.0.1/db?sslmode=a": "sslmode",
	} {
		outcome := m.Try("", strings.Fields("serve --http 127.0.0.1:0 "+flags)...)
		assert.Equal(t, 1, outcome.Code, flags)
		assert.Contains(t, outcome.Stderr, cause, flags)
		assert.NotContains(t, outcome.Stderr, "secret", flags)
	}
}

func TestCallsAreLoggedAndCounted(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, "")
	token, server := o.Token("ci", "acme", "executor"), o.Replica("--log-format", "json")
	c := teamtest.Connect(t, server.URL, token, mcptest.Host{})
	id := c.Create("Private goal", "Build it")
	c.Refused("unknown_step", "execute_step", args{"plan_id": id, "step_id": "9"})
	c.Refused("invalid_arguments", "create_plan", args{"gaol": "Private", "stpes": 1})
	teamtest.Fetch(t, server.URL, "", teamtest.ListPlans)
	teamtest.Fetch(t, teamtest.Root(server)+"/private", "", "x")
	require.Eventually(t, func() bool { return strings.Count(server.Log.String(), `"tool"`) == 3 }, time.Minute, 5*time.Millisecond)
	awaitLog(t, server, `"status":404`)
	awaitLog(t, server, `"status":401`)

	type line struct {
		Level, Caller, Tenant, Tool, Outcome string
		Status                               int
	}
	var lines []line
	for text := range strings.Lines(server.Log.String()) {
		var l line
		require.NoError(t, json.Unmarshal([]byte(text), &l))
		lines = append(lines, l)
	}
	assert.Subset(t, lines, []line{{"INFO", "ci", "acme", "create_plan", "ok", 200}, {Level: "WARN", Status: 401}})

	figures := teamtest.Fetch(t, teamtest.Root(server)+"/metrics", token, "").Body
	assert.Subset(t, strings.Split(figures, "\n"), []string{
		`planstep_store_up 1`,
		`planstep_http_requests_total{route="/mcp",code="401"} 1`,
		`planstep_http_requests_total{route="other",code="404"} 1`,
		`planstep_tool_calls_total{tool="create_plan",outcome="ok"} 1`,
		`planstep_tool_calls_total{tool="create_plan",outcome="invalid_arguments"} 1`,
		`planstep_tool_calls_total{tool="execute_step",outcome="unknown_step"} 1`,
		`planstep_tool_call_duration_seconds_bucket{tool="create_plan",le="+Inf"} 2`,
		`planstep_tool_call_duration_seconds_count{tool="execute_step"} 1`,
	})
	assert.NotRegexp(t, "acme|"+id, figures)
	assert.NotRegexp(t, "(?i)private", figures+server.Log.String())
}
