package e2e

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

type graphStep struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	DependsOn []string `json:"depends_on"`
}

type graph struct {
	Source, Goal string
	Steps        []graphStep
}

// The graphs are the gold workflows of WorfBench, which are not part of this project.
func TestAtLengthRealGraphsRunOnlyInOrder(t *testing.T) {
	file, err := os.Open(filepath.Join(mcptest.Root(), "..", "shared", "data", "worfbench.jsonl"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the WorfBench graphs are not beside this checkout")
	}
	require.NoError(t, err)
	defer file.Close()
	_, c := serve(t)
	graphs, refusals := 0, 0
	for lines := json.NewDecoder(file); lines.More(); graphs++ {
		var g graph
		require.NoError(t, lines.Decode(&g))
		refusals += runGraph(t, c, g)
	}
	assert.Equal(t, 716, graphs)
	assert.Positive(t, refusals)
	t.Logf("%d graphs, %d early moves refused", graphs, refusals)
}

// runGraph tries, before each step, to take and to complete every step that must still wait.
func runGraph(t *testing.T, c *mcptest.Client, g graph) (refusals int) {
	reply := c.Call("create_plan", args{"goal": g.Goal, "steps": g.Steps, "start": true})
	p, done := testPlan{c, reply.PlanID}, map[string]bool{}
	for reply.Step != nil {
		for _, s := range g.Steps {
			if slices.ContainsFunc(s.DependsOn, func(id string) bool { return !done[id] }) {
				require.NotEqual(t, s.ID, reply.Step.ID, g.Source)
				c.Refused("prerequisite_unmet", "execute_step", p.args(args{"step_id": s.ID}))
				c.Refused("prerequisite_unmet", "execute_step", p.report(s.ID, "completed"))
				refusals += 2
			}
		}
		done[reply.Step.ID] = true
		reply = p.send(reply.Step.ID, "completed")
	}
	require.Len(t, c.Call("aggregate", p.args()).Results, len(g.Steps), g.Source)
	require.Equal(t, "completed", c.Call("aggregate", p.args(args{"answer": "Done"})).State, g.Source)
	return refusals
}
