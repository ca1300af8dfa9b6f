//go:build browser

package browser

import (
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
