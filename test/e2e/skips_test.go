package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func (p testPlan) answer() mcptest.Reply {
	return p.Call("aggregate", p.args(args{"answer": "All done"}))
}

// redo takes reopened steps before it completes them, since their results are those that were set aside.
func (p testPlan) redo(stepIDs ...string) {
	for _, id := range stepIDs {
		p.take(args{"step_id": id})
		p.complete(id)
	}
}

func TestSkippingAParentCountsForTheChecksBelowIt(t *testing.T) {
	m, c := serveWithChecks(t)
	p := newPlan(c, step("all"), with(checked(step("test"), "unit"), args{"parent": "all"}))
	p.update(args{"op": "skip", "id": "all"})
	assert.Equal(t, "partial", p.answer().State)
	assert.Contains(t, m.Run("show", p.id), `Step "test" was skipped`)
}

func TestNoWayRoundAFailingCheckEndsAsCompleted(t *testing.T) {
	skip := args{"op": "skip", "id": "test"}
	again := args{"op": "add", "id": "again", "title": "Test again"}
	for name, updates := range map[string][][]args{
		"skipping":               {{skip}},
		"adding it again":        {{skip, again}},
		"with an easier check":   {{skip, checked(again, "file:proof")}},
		"clearing the check":     {{{"op": "edit", "id": "test", "clear": "checks"}}, {skip}},
		"reopening and clearing": {{skip}, {{"op": "reopen", "id": "test", "clear": "checks"}}, {skip}},
	} {
		t.Run(name, func(t *testing.T) {
			m, c := serveWithChecks(t)
			m.Write("proof", "yes")
			p := newPlan(c, step("write"), checked(step("test", "write"), "unit"))
			p.complete("write")
			c.Refused("check_failed", "execute_step", p.report("test", "completed"))
			for _, changes := range updates {
				p.complete(p.update(changes...).Added...)
			}
			assert.Contains(t, p.Call("aggregate", p.args()).Text, "will close as partial")
			closed := p.answer()
			assert.Equal(t, "partial", closed.State)
			assert.Contains(t, strings.Join(closed.Warnings, " "), `Step "test" was skipped, though`)
			assert.Contains(t, m.Run("show", p.id), "Partial because")

			p.update(args{"op": "reopen"})
			assert.Equal(t, "partial", p.answer().State)
			assert.Contains(t, m.Run("approve", p.id, "--yes"), "Make part test")
			assert.Equal(t, "completed", p.get().State)
		})
	}
}

func TestASkippedCheckThatIsPassedAfterwardsCostsNothing(t *testing.T) {
	m, c := serveWithChecks(t)
	p := newPlan(c, checked(step("test"), "unit"))
	p.update(args{"op": "skip", "id": "test"},
		checked(args{"op": "add", "id": "better", "title": "Another way"}, "unit"))
	m.Write("mended", "yes")
	p.complete("better")
	assert.Equal(t, "completed", p.answer().State)
}

func TestASkipThatCountsSurvivesAFile(t *testing.T) {
	for format, name := range map[string]string{"json": "plan.json", "markdown": "plan.md"} {
		t.Run(format, func(t *testing.T) {
			m, c := serveWithChecks(t)
			p := newPlan(c, step("write"), checked(step("test"), "unit"))
			p.complete("write")
			p.update(args{"op": "skip", "id": "test"})
			p.answer()
			file := m.Write(filepath.Join(m.Home, name), m.Run("export", p.id, "--format", format))
			m.Run("delete", p.id, "--yes")
			m.Run("import", file)
			id := regexp.MustCompile(`"plan_id": ?"(\w+)"`).FindStringSubmatch(m.Run("list", "--json"))
			require.NotNil(t, id)
			p.id = id[1]
			assert.Equal(t, "partial", p.answer().State)
		})
	}
}

func TestADenialFollowsTheWork(t *testing.T) {
	m, c := serve(t)
	drop := gated(args{"id": "drop", "title": "Drop the orders table"})
	p := testPlan{c, c.Create("Tidy the database", drop)}
	m.Run("deny", p.id, "--reason", "Finance still reads it", "--yes")
	p.update(args{"op": "skip", "id": "drop"})
	assert.Equal(t, "partial", p.answer().State)

	for _, again := range []mcptest.Reply{
		c.Call("create_plan", args{"goal": "Tidy up the database", "steps": "Clear things out"}),
		c.Call("create_plan", args{"goal": "Free some space", "steps": "Drop table orders"}),
		c.Call("update_plan", args{"plan": []args{{"step": "Drop the orders table now", "status": "pending"}}}),
	} {
		require.NotEmpty(t, again.Warnings, again.Text)
		assert.Contains(t, again.Warnings[0], "Finance still reads it")
	}
	unrelated := c.Call("create_plan", args{"goal": "Paint the shed", "steps": "Buy the paint"})
	assert.NotContains(t, unrelated.Text, "denied")
}
