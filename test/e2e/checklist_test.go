package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// list is a checklist whose items start with "x " if completed, "> " if in progress, or "- " if cancelled.
func list(lines ...string) args {
	items := make([]args, len(lines))
	for i, line := range lines {
		items[i] = args{"step": line, "status": "pending"}
		for mark, status := range map[string]string{"x ": "completed", "> ": "in_progress", "- ": "cancelled"} {
			if rest, ok := strings.CutPrefix(line, mark); ok {
				items[i] = args{"step": rest, "status": status}
			}
		}
	}
	return args{"plan": items}
}

func (p testPlan) lines() (lines []string) {
	marks := map[string]string{"completed": "x ", "in_progress": "> ", "skipped": "- "}
	for _, s := range p.Steps(p.id) {
		lines = append(lines, marks[s.Status]+s.Title)
	}
	return lines
}

func startList(c *mcptest.Client, lines ...string) testPlan {
	return testPlan{c, c.Call("update_plan", list(lines...)).PlanID}
}

var because = args{"explanation": "plans change"}

func TestAChecklistRunsToItsEndWithNoID(t *testing.T) {
	m, c := serve(t)
	first := c.Call("update_plan", list("> Wash", "Peel", "Chop"))
	assert.True(t, first.Created)
	assert.Contains(t, first.Next, "new plan")
	p := testPlan{m.Stdio(), first.PlanID}
	for _, lines := range [][]string{{"x Wash", "> Peel", "Chop"}, {"x Wash", "x Peel", "Rinse", "Chop"}, {"x Wash", "x Peel", "x Chop", "x Rinse"}} {
		assert.Equal(t, p.id, p.Call("update_plan", list(lines...)).PlanID)
		assert.Equal(t, lines, p.lines())
		history := p.history()
		again := p.Call("update_plan", list(lines...))
		assert.True(t, again.Repeated)
		assert.Equal(t, p.id, again.PlanID)
		assert.Equal(t, history, p.history())
	}
	assert.Equal(t, "completed", p.get().State)
}

func TestAChecklistIsASequence(t *testing.T) {
	_, c := serve(t)
	c.Refused("prerequisite_unmet", "update_plan", list("Wash", "x Peel"))
	p := startList(c, "> Wash", "Peel")
	c.Refused("prerequisite_unmet", "update_plan", list("Wash", "> Peel"))
	assert.Equal(t, []string{"> Wash", "Peel"}, p.lines())
}

func TestItemsRunSideBySideOrAreCancelled(t *testing.T) {
	_, c := serve(t)
	p := startList(c, "> Wash", "> Peel", "Chop", "Fry")
	assert.Equal(t, []string{"1", "2"}, p.step("3").DependsOn)
	c.Call("update_plan", list("> Wash", "x Peel", "Chop", "Fry"))
	c.Call("update_plan", list("x Wash", "x Peel", "- Chop", "> Fry"))
	assert.Equal(t, []string{"x Wash", "x Peel", "- Chop", "> Fry"}, p.lines())
}

func TestAnUnmatchedItemInPlaceIsARewording(t *testing.T) {
	_, c := serve(t)
	p := startList(c, "x Wash", "> Peel", "Chop")
	assert.Equal(t, mcptest.IDs{"2"}, c.Call("update_plan", list("x Wash", "> Peel thinly", "Chop")).Edited)
	assert.Equal(t, "1:completed 2:in_progress 3:pending", p.statuses())
	assert.Contains(t, p.history(), `"from":"Peel"`)
}

func TestDroppingOrUndoingItemsNeedsAnExplanation(t *testing.T) {
	_, c := serve(t)
	p := startList(c, "x Wash", "x Peel", "Chop", "Fry")
	assert.Contains(t, c.Refused("invalid_arguments", "update_plan", list("x Wash", "x Peel", "Fry")), `"Chop"`)
	c.Refused("invalid_arguments", "update_plan", list("x Wash", "Peel", "Chop", "Fry"))

	c.Call("update_plan", list("x Peel", "Chop", "Fry"))
	assert.Equal(t, []string{"x Wash", "x Peel", "Chop", "Fry"}, p.lines(), "completed items that are left out are kept")
	c.Call("update_plan", with(list("> Peel", "Fry"), because))
	assert.Equal(t, []string{"x Wash", "> Peel", "Fry", "- Chop"}, p.lines())
}

func TestAChecklistTouchesNoOtherPlan(t *testing.T) {
	m, c := serve(t)
	made := newPlan(c, "Wash", "Peel")
	soup := startList(c, "> Wash", "Peel")
	assert.NotEqual(t, made.id, soup.id)
	assert.NotEqual(t, soup.id, startList(c, "> Saw", "Sand").id)
	assert.NotEqual(t, soup.id, startList(m.Stdio("--workspace", t.TempDir()), "x Wash", "Peel").id)
	c.Refused("invalid_arguments", "update_plan", made.args(list("x Wash", "Peel")))
	assert.Equal(t, []string{"Wash", "Peel"}, made.lines())
	assert.Equal(t, []string{"> Wash", "Peel"}, soup.lines())
}

func TestAChecklistCannotTickOffAGate(t *testing.T) {
	_, c := serve(t)
	p := startList(c, "> Wash", "Serve")
	p.update(args{"op": "edit", "id": "2", "approval": true})
	c.Refused("invalid_arguments", "update_plan", p.args(list("x Wash", "x Serve"), because))
	assert.Equal(t, []string{"> Wash", "Serve"}, p.lines())
}

func TestListsWithAnItemInCommonKeepApart(t *testing.T) {
	m, c := serve(t)
	trip, contract := []string{"> Book flights", "Book a room", "Sum up"}, []string{"> Read it", "List risks", "Sum up"}
	m.Dir = m.Home
	for _, chat := range []*mcptest.Client{c, m.Stdio()} {
		first := startList(chat, trip...)
		assert.NotEqual(t, first.id, startList(chat, contract...).id)
		assert.Equal(t, first.id, startList(chat, "x Book flights", "Book a room", "Sum up").id)
	}
}

func TestEachWorktreeKeepsItsOwnList(t *testing.T) {
	m := mcptest.New(t)
	other := filepath.Join(m.Home, "other")
	m.Write(".git/HEAD", "ref: refs/heads/main\n")
	m.Write(".git/worktrees/other/HEAD", "ref: refs/heads/other\n")
	m.Write(".git/worktrees/other/commondir", "../..\n")
	m.Write(".git/worktrees/other/gitdir", filepath.Join(other, ".git")+"\n")
	m.Write(filepath.Join(other, ".git"), "gitdir: "+filepath.Join(m.Dir, ".git/worktrees/other")+"\n")
	first := startList(m.Stdio(), "> Mend it", "Run the tests")
	m.Dir = other
	second := m.Stdio()
	require.Equal(t, first.id, second.Call("get_plan", args{}).PlanID, "they share a workspace")
	assert.NotEqual(t, first.id, startList(second, "x Mend it", "> Run the tests").id)
	assert.Equal(t, []string{"> Mend it", "Run the tests"}, first.lines())
}

func TestAClosedListDoesNotStandInTheWayOfANewOne(t *testing.T) {
	_, c := serve(t)
	p := startList(c, "> Wash")
	p.complete("1")
	c.Call("aggregate", p.args(args{"answer": "Clean"}))
	again := startList(c, "> Wash")
	assert.NotEqual(t, p.id, again.id)
	again.update(args{"op": "abandon"})
	c.Refused("plan_closed", "update_plan", again.args(list("> Wash")))

	for _, goal := range []string{"Monday", "Tuesday"} {
		assert.True(t, c.Call("update_plan", with(list("x Sweep"), args{"goal": goal})).Created)
	}
}

func TestItemsOfTheSameTextAreToldApart(t *testing.T) {
	_, c := serve(t)
	p := startList(c, "x Test", "x Mend", "Test")
	c.Refused("invalid_arguments", "update_plan", list("x Test", "x Mend"))
	c.Call("update_plan", list("x Mend", "> Test"))
	assert.Equal(t, "1:completed 2:completed 3:in_progress", p.statuses())
	c.Call("update_plan", list("x Mend", "x Test"))
	assert.Equal(t, []string{"x Test", "x Mend", "x Test"}, p.lines())
}
