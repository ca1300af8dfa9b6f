// Package e2e tests the built binary through MCP, as hosts use it.
package e2e

import (
	"maps"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

type args = mcptest.Args

// connector starts a server with some flags, and connects a host to it.
type connector func(options *mcp.ClientOptions, flags ...string) *mcptest.Client

// everyRoute runs a test in both protocol eras on both transports.
func everyRoute(t *testing.T, test func(t *testing.T, m *mcptest.Machine, connect connector)) {
	for _, era := range []string{mcptest.Modern, mcptest.Legacy} {
		for _, transport := range []string{"stdio", "http"} {
			t.Run(transport+"/"+era, func(t *testing.T) {
				t.Parallel()
				m := mcptest.New(t)
				test(t, m, func(options *mcp.ClientOptions, flags ...string) (c *mcptest.Client) {
					host := mcptest.Host{Era: era, Options: options}
					if transport == "stdio" {
						c = m.StdioHost(host, flags...)
					} else {
						c = mcptest.Connect(t, m.HTTP(append(flags, "--workspace", m.Dir)...).URL, host)
					}
					require.Equal(t, era, c.Session.InitializeResult().ProtocolVersion)
					return c
				})
			})
		}
	}
}

// serve starts a stdio server on a new machine.
func serve(t *testing.T, flags ...string) (*mcptest.Machine, *mcptest.Client) {
	t.Parallel()
	m := mcptest.New(t)
	return m, m.Stdio(flags...)
}

func with(base args, more ...args) args {
	merged := maps.Clone(base)
	for _, fields := range more {
		maps.Copy(merged, fields)
	}
	return merged
}

// step is a step that states its prerequisites.
func step(id string, dependsOn ...string) args {
	return args{"id": id, "title": "Make part " + id, "depends_on": append([]string{}, dependsOn...)}
}

// testPlan makes calls about one plan.
type testPlan struct {
	*mcptest.Client
	id string
}

func newPlan(c *mcptest.Client, steps ...any) testPlan {
	return testPlan{c, c.Create("Build the shed", steps...)}
}

func (p testPlan) args(more ...args) args { return with(args{"plan_id": p.id}, more...) }

func (p testPlan) take(more ...args) mcptest.Reply { return p.Call("execute_step", p.args(more...)) }

func (p testPlan) report(stepID, status string, more ...args) args {
	return with(p.args(args{"step_id": stepID, "status": status, "result": status + " " + stepID}), more...)
}

func (p testPlan) send(stepID, status string, more ...args) mcptest.Reply {
	return p.Call("execute_step", p.report(stepID, status, more...))
}

func (p testPlan) complete(stepIDs ...string) (last mcptest.Reply) {
	for _, id := range stepIDs {
		last = p.Complete(p.id, id)
	}
	return last
}

func (p testPlan) changes(changes ...args) args {
	return p.args(args{"explanation": "the ground is soft", "changes": changes})
}

func (p testPlan) update(changes ...args) mcptest.Reply {
	return p.Call("update_plan", p.changes(changes...))
}

func (p testPlan) get() mcptest.Reply { return p.Call("get_plan", p.args()) }

func (p testPlan) step(id string) mcptest.Step {
	return *p.Call("get_plan", p.args(args{"step_id": id})).Step
}

// statuses reads as "a:completed b:pending".
func (p testPlan) statuses() string {
	var parts []string
	for _, s := range p.Steps(p.id) {
		parts = append(parts, s.ID+":"+s.Status)
	}
	return strings.Join(parts, " ")
}

// history is the text of every page of the history.
func (p testPlan) history() string {
	var text strings.Builder
	for _, page := range p.Pages("get_plan", p.args(args{"history": true})) {
		text.WriteString(page.Text)
	}
	return text.String()
}

func (p testPlan) count(kind string) int { return strings.Count(p.history(), `"kind":"`+kind+`"`) }
