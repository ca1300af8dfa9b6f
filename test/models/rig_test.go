// Package models tests the model roles through the built binary, against a
// scripted endpoint on loopback and a real tool server.
package models

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/internal/testkit/tooltest"
	"github.com/planstep/planstep/plan"
)

const (
	task = "Handle order 7"
	// printEnv turns the test binary into a check that prints its environment and fails.
	printEnv = "print-env"
)

type (
	args   = mcptest.Args
	script = mt.Parts
)

func TestMain(m *testing.M) {
	tooltest.ServeIfAsked()
	if os.Args[len(os.Args)-1] == printEnv {
		fmt.Println(strings.Join(os.Environ(), "\n"))
		os.Exit(3)
	}
	m.Run()
}

func says(text string) mt.Script { return mt.InTurn(mt.Text(text)) }

func planOf(n int, fields string) mt.Script { return says(mt.StepsJSON(n, fields)) }

// firstTime gives the response to the first request about each of these steps.
func firstTime(response mt.Response, titles ...string) mt.Script {
	var due sync.Map
	for _, title := range titles {
		due.Store(title, true)
	}
	return func(r mt.Request) mt.Response {
		if _, first := due.LoadAndDelete(r.Step()); first {
			return response
		}
		return nil
	}
}

// usesTool has the model call a tool, and then answer as reply does.
func usesTool(name, arguments string, reply func(toolResult string) mt.Response) mt.Script {
	return func(r mt.Request) mt.Response {
		if len(r.Messages) == 2 {
			return mt.CallTool(name, arguments)
		}
		return reply(r.Last())
	}
}

var blocked = mt.Text(`{"status":"blocked","result":"no way through","reason":"missing_input"}`)

// unblocks is a replanner that edits the step that it is told is blocked.
func unblocks(r mt.Request) mt.Response {
	if step := regexp.MustCompile(`Step "?(\w+)"? is blocked`).FindStringSubmatch(r.User()); step != nil {
		return mt.Textf(`{"explanation":"another way","changes":[{"op":"edit","id":%q,"details":"way %d"}]}`, step[1], r.Nth)
	}
	return nil
}

// rig is a machine whose default endpoint is the scripted one.
type rig struct {
	*mcptest.Machine
	t        *testing.T
	endpoint *mt.Endpoint
}

// bare returns a rig with an endpoint and a key, and no model.
func bare(t *testing.T, respond mt.Script) *rig {
	r := &rig{Machine: mcptest.New(t), t: t, endpoint: mt.Start(t, respond)}
	r.Env = append(r.Env, "OPENAI_BASE_URL="+r.endpoint.URL, "OPENAI_API_KEY="+mt.Key)
	return r
}

// roleTables name each model after its role, which is how requests are told apart.
const roleTables = `
[models.planning]
model = "planning"
[models.execution]
model = "execution"
[models.aggregation]
model = "aggregation"
`

// newRig returns a rig whose configuration is these lines and roleTables.
func newRig(t *testing.T, s script, config ...string) *rig {
	r := bare(t, s.Respond)
	r.Configure(strings.Join(config, "\n") + roleTables)
	return r
}

func (r *rig) withShop() tooltest.Shop {
	shop := tooltest.NewShop(r.t)
	r.Env = append(r.Env, "PLANSTEP_MCP_CONFIG="+shop.ConfigFile(r.t))
	return shop
}

// try runs a command, and checks that it does not show the key.
func (r *rig) try(args ...string) mcptest.Outcome {
	r.t.Helper()
	outcome := r.Try("", args...)
	store, _ := os.ReadFile(r.Store) // there is none before the first plan
	assert.False(r.t, strings.Contains(string(store), mt.Key), "the key is in the store")
	assert.NotContains(r.t, outcome.Stdout+outcome.Stderr, mt.Key)
	return outcome
}

// finishes runs `planstep run`, which must print the answer, and returns its progress.
func (r *rig) finishes(args ...string) string {
	r.t.Helper()
	outcome := r.try(append([]string{"run"}, args...)...)
	require.Zero(r.t, outcome.Code, outcome.Stderr)
	require.Equal(r.t, "the answer\n", outcome.Stdout)
	return outcome.Stderr
}

// stops runs `planstep run`, which must fail, and returns what it says.
func (r *rig) stops(args ...string) string {
	r.t.Helper()
	outcome := r.try(append([]string{"run"}, args...)...)
	require.Equal(r.t, 1, outcome.Code, outcome.Stderr)
	require.Empty(r.t, outcome.Stdout)
	return outcome.Stderr
}

// start begins `planstep run`, and leaves it running.
func (r *rig) start(args ...string) (*exec.Cmd, *mcptest.Log) {
	cmd, log := r.Command(append([]string{"run"}, args...)...), &mcptest.Log{}
	cmd.Stderr = log
	require.NoError(r.t, cmd.Start())
	r.t.Cleanup(func() { kill(cmd) })
	return cmd, log
}

// kill may find the process ended already.
func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

func (r *rig) await(condition func() bool) {
	r.t.Helper()
	require.Eventually(r.t, condition, time.Minute, 5*time.Millisecond)
}

// planIn finds the plan's id in the progress of the run that made it.
func (r *rig) planIn(progress string) string {
	r.t.Helper()
	match := regexp.MustCompile(`(?m)^plan (\w+):`).FindStringSubmatch(progress)
	require.NotNil(r.t, match, progress)
	return match[1]
}

func (r *rig) export(planID string) (doc plan.Document) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal([]byte(r.Run("export", planID, "--format", "json")), &doc))
	return doc
}

func (r *rig) requests(roles ...llm.Role) []mt.Request { return r.endpoint.Requests(roles...) }

func (r *rig) calls(roles ...llm.Role) int { return len(r.requests(roles...)) }

// models returns the model of each request.
func (r *rig) models() (names []string) {
	for _, request := range r.requests() {
		names = append(names, request.Model)
	}
	return names
}

// executed returns the title of the step of each request to the executor.
func (r *rig) executed() (titles []string) {
	for _, request := range r.requests(llm.Execution) {
		titles = append(titles, request.Step())
	}
	return titles
}
