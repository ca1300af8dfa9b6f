// Package inspectortest lets tests stand where a browser does.
package inspectortest

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/plan"
)

// Page makes the requests that the page would.
type Page struct {
	t testing.TB
	// Root ends in a slash.
	Root                  string
	Token, PlanID, StepID string
}

// At reads an address of the page.
func At(t testing.TB, address string) Page {
	t.Helper()
	root, fragment, _ := strings.Cut(address, "#")
	place, err := url.ParseQuery(fragment)
	require.NoError(t, err)
	return Page{t, root, place.Get("token"), place.Get("plan"), place.Get("step")}
}

// Do sends a request with the token, and headers as names and values in turn.
func (p Page) Do(method, path, body string, headers ...string) mcptest.Response {
	p.t.Helper()
	return mcptest.Send(p.t, method, p.Root+path, p.Token, body, headers...)
}

// Get is Do for a GET.
func (p Page) Get(path string, headers ...string) mcptest.Response {
	p.t.Helper()
	return p.Do(http.MethodGet, path, "", headers...)
}

// Hold returns the question that the page shows for a step, or with no id for the first held one.
func (p Page) Hold(planID, stepID string) (hold *plan.Hold) {
	p.t.Helper()
	reply := p.Get("api/plans/" + planID + "/next-hold?step=" + url.QueryEscape(stepID))
	require.Equal(p.t, http.StatusOK, reply.Status, reply.Body)
	require.NoError(p.t, json.Unmarshal([]byte(reply.Body), &hold))
	return hold
}

// Decide presses Approve or Deny.
func (p Page) Decide(hold *plan.Hold, approve bool, reason string, headers ...string) mcptest.Response {
	p.t.Helper()
	body, err := json.Marshal(mcptest.Args{"step_id": hold.StepID, "token": hold.Token, "approve": approve, "reason": reason})
	require.NoError(p.t, err)
	return p.Do(http.MethodPost, "api/plans/"+hold.PlanID+"/decision", string(body), headers...)
}

// Desktop is a BROWSER that notes the addresses it is given. It needs a Unix shell.
type Desktop struct {
	t   testing.TB
	log string
}

// NewDesktop gives a machine's later processes a browser, and the default for opening it.
// The browser prints the address too, which must reach neither the protocol nor the log.
func NewDesktop(t testing.TB, m *mcptest.Machine) Desktop {
	t.Helper()
	script := m.Write(filepath.Join(m.Home, "my browser"), "#!/bin/sh\necho \"$1\"; echo \"$1\" >&2; echo \"$1\" >> \"$0.log\"\n")
	require.NoError(t, os.Chmod(script, 0o700))
	m.Env = append(m.Env, "BROWSER="+script, "PLANSTEP_OPEN_BROWSER=")
	return Desktop{t, m.Write(script+".log", "")}
}

// Opened returns the addresses so far.
func (d Desktop) Opened() []string {
	content, _ := os.ReadFile(d.log) // NewDesktop made it
	return strings.Fields(string(content))
}

// Await returns the nth address, counted from 1, which must be the last.
func (d Desktop) Await(n int) string {
	d.t.Helper()
	require.Eventually(d.t, func() bool { return len(d.Opened()) >= n }, time.Minute, 10*time.Millisecond)
	require.Len(d.t, d.Opened(), n)
	return d.Opened()[n-1]
}
