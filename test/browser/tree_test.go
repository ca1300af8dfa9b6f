//go:build browser

package browser

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestSubStepsAreATreeInTheListAndFoldInTheGraph(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Refactor", args{"id": "port", "title": "Port it", "approval": true},
		args{"id": "ship", "title": "Ship"},
		args{"id": "api", "title": "The API", "parent": "port"}, args{"id": "ui", "title": "The pages", "parent": "port"},
		args{"id": "auth", "title": "Signing in", "parent": "api", "details": "Keep the cookies"})
	b := open(t, m.Listen("inspect").URL)
	b.sees("#question", "3 sub-steps", "The API", "The pages", "Keep the cookies")
	b.click("#approve")
	b.sees(step("port"), "Ready", "0 of 2 sub-steps")
	assert.Equal(t, 2, b.count(".node"))
	b.click("[data-fold=port]")
	b.sees(step("ui"))
	assert.Equal(t, 4, b.count(".node"))
	b.press("-")
	assert.Equal(t, 2, b.count(".node"))

	b.typeInto("#find", "auth"+kb.Enter)
	b.sees(step("auth"), "Ready")
	assert.Empty(t, eval[[]string](b, faults+"({auth: [], api: ['auth'], ui: ['api'], port: ['ui'], ship: ['port']})"))
	c.Call("execute_step", args{"plan_id": id})
	c.Call("execute_step",
		args{"plan_id": id, "step_id": "auth", "status": "in_progress", "result": "Two routes are left"})
	b.sees("#step", "Progress notes", "Two routes are left", "Part of")

	b.retype("#find", "")
	b.click("#tab-list")
	b.sees(".row"+step("auth"), "Two routes are left")
	assert.Equal(t, []string{"1 port", "2 api", "3 auth", "2 ui", "1 ship"},
		eval[[]string](b, `[...document.querySelectorAll('.row')].map(e => e.parentNode.ariaLevel + ' ' + e.dataset.step)`))
}

func TestParentsWhoseSubStepsWaitForEachOtherCanBeFolded(t *testing.T) {
	m := mcptest.New(t)
	m.Stdio().Create("Refactor", args{"id": "a", "title": "A"}, args{"id": "b", "title": "B", "depends_on": []string{}},
		args{"id": "a1", "title": "A1", "parent": "a"},
		args{"id": "b1", "title": "B1", "parent": "b", "depends_on": []string{"a1"}},
		args{"id": "a2", "title": "A2", "parent": "a", "depends_on": []string{"b1"}})
	b := open(t, m.Listen("inspect").URL)
	b.sees(step("a"))
	b.sees(step("b"))
	b.click("[data-fold=a]")
	b.click("[data-fold=b]")
	b.sees(step("b1"))
	assert.Empty(t, eval[[]string](b, faults+"({a1: [], b1: ['a1'], a2: ['b1'], a: ['a2'], b: ['b1']})"))
}

func TestAFoldedParentShowsItsWorstSubStepAndUnfoldsInOnePlace(t *testing.T) {
	const agent = "claude-code-worktree-2"
	m := mcptest.New(t)
	c := m.Stdio()
	free := func(id, parent string) args {
		return args{"id": id, "title": id, "parent": parent, "depends_on": []string{}}
	}
	id := c.Create("Refactor", free("port", ""), free("docs", ""), free("api", "port"), free("ui", "port"))
	c.Call("execute_step", args{"plan_id": id, "step_id": "api", "agent": agent})
	b := open(t, m.Listen("inspect").URL)
	b.sees(step("port"), "In progress")
	c.Call("execute_step", args{"plan_id": id, "step_id": "ui", "status": "blocked", "result": "No design"})
	b.sees(step("port"), "Blocked")
	b.click("[data-fold=port]")
	b.sees(".agent", agent)
	assert.True(t, eval[bool](b, "(e => e.scrollWidth <= e.clientWidth)("+element(".agent")+")"))
	assert.Equal(t, []string{"api", "ui", "port"}, eval[[]string](b, inBand))
	b.picture("parent")

	b.click("#tab-list")
	b.click(".twist")
	b.sees(".row"+step("port"), "Blocked")
	assert.Equal(t, 2, b.count(".row"))
}

// inBand lists the steps that are drawn in the graph's first band.
const inBand = `(band => [...document.querySelectorAll('.node')].filter(node =>
	band.offsetTop < node.offsetTop && node.offsetTop < band.offsetTop + band.offsetHeight).map(node => node.dataset.step)
)(document.querySelector('.band'))`

func TestAFilesSectionsGroupAndFold(t *testing.T) {
	m := mcptest.New(t)
	tasks := "# Tasks: Albums\n"
	for phase, name := range []string{"Setup", "Storage", "Sharing"} {
		tasks += fmt.Sprintf("\n## Phase %d: %s\n\n", phase+1, name)
		for i := range 8 {
			if phase == 2 && i == 4 {
				tasks += "\n### Tests\n\n"
			}
			tasks += fmt.Sprintf("- [%c] T0%d%d Do part %d\n", "x  "[phase], phase+1, i, i)
		}
	}
	m.Run("import", m.Write("tasks.md", tasks))
	b := open(t, m.Listen("inspect").URL)
	b.sees("#summary", "8 of 24 steps")
	b.sees(".node.completed", "Phase 1: Setup", "8 of 8 steps")
	b.sees(".band-heading", "Phase 2: Storage", "0 of 8 steps")
	assert.Len(t, eval[[]string](b, inBand), 8)
	b.click(".band-heading")
	assert.Equal(t, 3, b.count(".node"))
	b.typeInto("#find", "T037"+kb.Enter)
	b.sees(".graph", "Phase 3: Sharing › Tests", "0 of 4 steps")

	b.retype("#find", "")
	b.click("#tab-list")
	assert.Equal(t, 4+16, b.count(".row"))
	b.click(".row.section")
	assert.Equal(t, 4+24, b.count(".row"))
}
