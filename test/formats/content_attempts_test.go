package formats

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// fillFormat3 adds the kinds of content that came with format 3, in a repository of their own.
func fillFormat3(t *testing.T, m *mcptest.Machine) {
	machine := *m
	machine.Dir = t.TempDir()
	p := projects{Machine: &machine, t: t}
	p.Write("hedge", "tall\n")
	p.Write("PLAN.md", "# Do the garden\n\n## Front\n\n- [ ] Trim the hedge to one metre\n- [ ] Rake (optional)\n\n"+
		"## Back\n\n- [ ] Dig\n- [ ] Sow\n")
	p.commitAll()
	c := p.Stdio()
	p.Run("import", "PLAN.md")
	id := list(t, p.Machine, "--here")[0].ID
	c.Call("update_plan", in(id, change(args{"op": "edit", "id": "1", "title": "Look at the hedge"})))

	p.Run("import", p.Write(filepath.Join(p.Home, "flaky.json"), `{"plan_id":"flaky","goal":"Start the pump","steps":[
		{"id":"a","title":"Prime it","status":"completed",
			"trajectory":[{"tool":"pump","claim":1,"began":"2026-01-02T03:04:05Z","too_large":true}],
			"check_runs":[{"name":"flow","passed":true,"exit_code":0,"duration_ms":1,"second_try":true},
				{"name":"review","passed":true,"exit_code":1,"duration_ms":1,"review":true,"change":"c1","overruled":true,
					"usage":{"input_tokens":9,"output_tokens":2,"cost_usd":0.5}}]}]}`))

	id = c.Create("Lay the lawn", step("turf"), step("water"), step("mow"))
	c.Call("execute_step", args{"plan_id": id, "step_id": "turf", "agent": "ann"})
	c.Call("execute_step", args{"plan_id": id, "step_id": "water", "agent": "bob"})
	p.Write("hedge", "short\n")
	p.Write("a-photo", "\x00\x01")
	for i := range 300 {
		p.Write(fmt.Sprint("turf/", i), "green\n")
	}
	c.Call("execute_step", in(id, merge(report("turf", "completed"), args{"agent": "ann"})))
	// With no repository there is no snapshot, so what this step changed is unknown.
	require.NoError(t, os.RemoveAll(filepath.Join(p.Dir, ".git")))
	c.Call("execute_step", in(id, merge(report("water", "completed"), args{"agent": "bob"})))
}

// Whatever their format, the plans of a project get snapshots from now on.
func TestLaterWorkOnAStoredPlanHasADiff(t *testing.T) {
	forProjects(t, func(t *testing.T, p projects) {
		p, id := p.in(unchanged), p.plans.id(t, unchanged)
		c := p.Stdio()
		c.Call("update_plan", in(id, change(merge(step("paint"), args{"op": "add"}))))
		c.Call("execute_step", args{"plan_id": id, "step_id": "paint"})
		p.Write("colour", "green\n")
		c.Complete(id, "paint")
		patch := p.Run("diff", id, "paint")
		assert.Contains(t, patch, "+green")
		assert.NotContains(t, patch, "copper")
	})
}

func TestStoredSnapshotsStillGiveADiff(t *testing.T) {
	forProjectsSince(t, 3, func(t *testing.T, p projects) {
		assert.Contains(t, p.in(unchanged).Run("diff", p.plans.id(t, unchanged), "1"), "+tight")
	})
}
