//go:build browser

package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestAPlanIsFollowedLiveFromStartToAnswer(t *testing.T) {
	m := mcptest.New(t)
	inspect := m.Listen("inspect")
	b := open(t, inspect.URL)
	b.sees("#blank", "No plans yet")
	assert.NotContains(t, eval[string](b, "location.href"), "token", "the secret leaves the address bar")

	c := m.Stdio()
	id := c.Create("Write the report", args{"title": "Draft it", "checks": []string{"file:report.md"}}, "Check it")
	b.sees("#summary", "Write the report", "0 of 2 steps")
	b.sees(step("1"), "Ready", "Draft it")
	b.sees(step("2"), "Waiting")
	b.click(step("1"))
	c.Call("execute_step", args{"plan_id": id, "agent": "writer"})
	b.sees(step("1"), "In progress", "writer")

	report := args{"plan_id": id, "step_id": "1", "agent": "writer", "status": "completed", "result": "Three pages", "evidence": "Read aloud", "output": args{"pages": 3}, "take_next": false}
	c.Refused("check_failed", "execute_step", report)
	b.sees("#step", "Attempt 1", "report.md does not exist")
	m.Write("report.md", "text")
	c.Call("execute_step", report)
	b.sees("#step", "verified", "Three pages", "Read aloud", `"pages": 3`, "passed")
	b.sees("#plans", "1/2")

	c.Call("update_plan", args{"plan_id": id, "explanation": "Figures matter most", "changes": []args{{"op": "edit", "id": "2", "title": "Check the figures"}}})
	b.click("#tab-history")
	b.sees(".revision", "Revision 2", "Figures matter most")
	b.sees(".revision del", "Check it")
	b.sees(".revision ins", "Check the figures")

	c.Complete(id, "2")
	c.Call("aggregate", args{"plan_id": id, "answer": "# Done\n\n| a |\n|--:|\n| **42** |"})
	b.sees("#summary", "The answer has arrived")
	b.sees("#tab-answer .dot")
	b.click("#to-answer")
	b.sees(".prose td strong", "42")
	b.do(chromedp.Reload())
	b.sees(".prose h1", "Done")
	assert.Empty(t, eval[[]string](b, "performance.getEntriesByType('resource').map(r => r.name).filter(url => !url.startsWith(location.origin))"))

	m.Run("delete", id, "--yes")
	b.sees("#blank", "no such plan")
	require.NoError(t, inspect.Cmd.Process.Kill())
	b.sees("#trouble", "does not answer")
}

func TestPlansAreGroupedAndSearched(t *testing.T) {
	m := mcptest.New(t)
	m.Stdio().Create("Mend the gate", "Mend")
	m.Stdio("--workspace", t.TempDir()).Create("Paint the shed", "Paint")
	b := open(t, m.Listen("inspect").URL)
	b.sees("#plans section", "project", "Mend the gate")
	assert.Equal(t, 2, b.count("#plans section"))
	b.typeInto("#search", "shed")
	b.until(`document.querySelectorAll('.plan').length === 1`)
	b.click(".plan")
	b.sees("#summary", "Paint the shed")
	eval[bool](b, "history.back(), true")
	b.sees("#summary", "Mend the gate")
}

func TestTheKeyboardIsEnough(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Deploy", "Build", "Test", args{"title": "Go live", "depends_on": []string{"1"}, "approval": true})
	b := open(t, m.Listen("inspect").URL)
	b.sees(step("1"))
	tabTo := func(selector string) {
		t.Helper()
		for i := 0; !eval[bool](b, fmt.Sprintf("document.activeElement.matches(%q)", selector)); i++ {
			require.Less(t, i, 16, "Tab does not reach %s", selector)
			b.press(kb.Tab)
		}
	}
	tabTo("#skip")
	b.press(kb.Enter)
	tabTo("#tab-graph")
	b.press(kb.ArrowRight)
	b.hasFocus("#tab-list[aria-selected=true]")
	b.press(kb.ArrowLeft)
	tabTo(step("1"))
	b.press(kb.ArrowDown + kb.End)
	b.hasFocus(step("3"))
	b.press(kb.ArrowLeft + kb.Enter)
	b.sees("#step h2", "Test")
	b.press(kb.Escape)
	b.until(element("#panel") + ".hidden")

	c.Complete(id, "1")
	b.sees(step("3"), "Needs approval")
	b.hasFocus(step("2")) // a live update keeps the focus
	b.press("/live" + kb.Enter)
	b.sees("#approve:enabled")
	tabTo("#approve")
	b.press(kb.Enter)
	b.sees(step("3"), "Ready")
}

func TestLightDarkAndNarrow(t *testing.T) {
	m := mcptest.New(t)
	m.Stdio().Create("Deploy", "Build", "Test", "Go live")
	b := open(t, m.Listen("inspect").URL)
	b.sees(step("1"))
	isDark := func() bool {
		return eval[bool](b, `getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128`)
	}
	b.prefer("light")
	assert.False(t, isDark())
	b.prefer("dark")
	assert.True(t, isDark())
	b.click("#theme")
	b.do(chromedp.Reload(), chromedp.EmulateViewport(360, 700))
	b.sees(step("1"))
	assert.False(t, isDark(), "the chosen theme outlasts a reload")

	b.until(element("#view") + ".scrollWidth <= 360")
	b.assertFitsItsWidth()
	b.click(step("2"))
	b.sees("#step h2", "Test")
	b.hasFocus("#panel-text") // the step that had the focus is no longer shown
	b.click("#close")
	b.hasFocus(step("2"))
	b.click("#menu")
	b.click(".plan")
	b.click("#tab-list")
	b.until(element(".row-title") + "?.clientWidth > 280")
}

func TestPlanTextStaysText(t *testing.T) {
	const markup = `<img src=x onerror="window.ran=1"><script>window.ran=1</script>`
	hostile := markup + "\u202e" + strings.Repeat("W", 300)
	const id = `"]><i> &#=`
	m := mcptest.New(t)
	c := m.Stdio()
	planID := c.Call("create_plan", args{"goal": hostile, "constraints": hostile, "steps": []args{
		{"id": "__proto__", "title": hostile, "details": hostile, "done_when": hostile}, {"id": id, "title": hostile, "approval": true},
	}}).PlanID
	for _, status := range []string{"failed", "completed"} {
		c.Call("execute_step", args{"plan_id": planID, "step_id": "__proto__", "status": status, "result": hostile, "evidence": hostile, "output": args{hostile: hostile}, "agent": "<i>"})
	}
	c.Call("update_plan", args{"plan_id": planID, "explanation": hostile, "changes": []args{{"op": "edit", "id": id, "details": hostile}}})
	b := open(t, m.Listen("inspect").URL)
	check := func(region string) {
		t.Helper()
		b.sees(region, markup+`\u202e`)
		assert.Zero(t, b.count("#app :is(script, i, img[onerror], a[href^=javascript])"), region)
		assert.False(t, eval[bool](b, `Boolean(window.ran) || document.body.textContent.includes('\u202e')`), region)
		b.assertFitsItsWidth()
	}
	check("#question")
	b.click(step("__proto__"))
	b.sees("#step", "Attempt 1")
	check("#step")
	b.click(".related a")
	b.sees("#question", "Step "+id)
	c.Call("aggregate", args{"plan_id": planID, "partial": true, "answer": hostile + "\n\n[a](javascript:window.ran=1) ![b](/icon.svg)"})
	for _, view := range []string{"graph", "list", "history", "answer"} {
		b.click("#tab-" + view)
		check("#view")
	}
	assert.Zero(t, b.count("#view img"))
}
