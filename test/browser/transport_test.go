//go:build browser

package browser

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/internal/view/desk"
	"github.com/planstep/planstep/internal/view/inspector"
)

// otherTransport makes every call alike, as a tool call would, with no use of statuses or headers.
const otherTransport = `
import { Failure } from './failure.js';
export const credentials = { token: null, typed: false };
export async function read(operation, plan, request) {
  const sent = await fetch('call?' + new URLSearchParams({ operation, plan }),
    { method: 'POST', body: JSON.stringify(request) });
  const { reply, failure } = await sent.json();
  if (failure) throw new Failure(failure.problems);
  return reply;
}
export const write = read;`

func TestThePageWorksOverAnotherTransport(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Deploy", goLive)
	plans, err := app.OpenStore(m.Store)
	require.NoError(t, err)
	e := engine.New(plans, engine.Config{MaxSteps: 20, MaxAttempts: 3, Local: engine.Principal{Role: engine.Approver}})
	t.Cleanup(func() { assert.NoError(t, e.Close()) })

	mux := http.NewServeMux()
	mux.Handle("/", inspector.Handler(e, nil))
	mux.HandleFunc("/api/", func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s passed the transport by", r.URL) })
	mux.HandleFunc("/transport.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = fmt.Fprint(w, otherTransport)
	})
	mux.HandleFunc("/call", func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		call := desk.Call{Operation: r.FormValue("operation"), PlanID: r.FormValue("plan"), Request: request}
		reply, err := desk.Desk{Engine: e, Via: "by another way"}.Do(r.Context(), call)
		body := args{"reply": reply}
		if err != nil {
			body = args{"failure": desk.FailureOf(err, advice.Page)}
		}
		_ = json.NewEncoder(w).Encode(body)
	})
	carrier := httptest.NewServer(mux)
	t.Cleanup(carrier.Close)

	b := open(t, carrier.URL)
	b.click("#approve")
	b.sees("#step", "Approved", "by another way")
	assert.Equal(t, "live", c.Call("execute_step", args{"plan_id": id}).Step.ID)
	m.Run("delete", id, "--yes")
	b.sees("#blank", "no such plan")
}
