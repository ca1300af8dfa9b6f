//go:build browser

package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestWhatIsTypedOutlastsTheAgentAndIsSentOnce(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Deploy", "Build")
	c.Call("execute_step", args{"plan_id": id, "step_id": "1", "status": "needs_input", "result": "Which branch?"})
	b := open(t, m.Listen("inspect").URL)
	b.typeInto("#reply", "The rele")
	c.Call("execute_step", args{"plan_id": id, "step_id": "1"})
	b.sees("#noting", "no longer waits")
	b.press("ase branch")
	assert.Equal(t, "The release branch", b.value("#step-note"))

	b.loseNextReply()
	b.click("#send-step-note")
	b.sees("#refusal", "may not have arrived")
	b.click("#send-step-note")
	b.sees("#toast", "Sent")
	b.sees("#step .message", "Not delivered yet")
	b.typeInto("#step-note", "And one more thing")
	asked := c.Call("execute_step", args{"plan_id": id, "step_id": "1", "status": "needs_approval", "result": "Push?"})
	assert.Equal(t, []string{"note 1: The release branch"}, asked.Said())
	b.sees("#step .message", "Delivered to an agent")
	b.click("#reason")
	assert.Equal(t, "And one more thing", b.value("#step-note"))

	eval[bool](b, element("#reason")+".value = '"+strings.Repeat("why ", 800)+"', true")
	b.press(".")
	b.sees("#too-long", "first 3000 bytes")
	m.Run("abandon", id)
	b.sees("#noting", "The plan has closed")
	assert.Equal(t, "And one more thing", b.value("#step-note"))
}

func TestAnAnswerOutlastsAReloadWithTheQuestionThatItWasFor(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Deploy", "Build")
	ask := func(question string) {
		c.Call("execute_step", args{"plan_id": id, "step_id": "1"})
		c.Call("execute_step", args{"plan_id": id, "step_id": "1", "status": "needs_input", "result": question})
	}
	ask("Keep the data?")
	b := open(t, m.Listen("inspect").URL)
	b.typeInto("#reply", "Yes")
	address := eval[string](b, "location.href")
	b.do(chromedp.Navigate("about:blank"))
	ask("Delete the data?")
	b.do(chromedp.Navigate(address))
	b.sees("#asking .notice", "Keep", "Delete")
	b.sees("#send-answer:disabled")
	assert.Equal(t, "Yes", b.value("#reply"))
}

func TestARefusalStaysWithItsStepAndSpeaksOfTheForm(t *testing.T) {
	m := mcptest.New(t)
	m.Stdio().Create("Deploy", "Build", "Test", "Go live")
	b := open(t, m.Listen("inspect").URL)
	b.click("#plan-add")
	b.typeInto(control("title"), "Lint")
	b.click(control("before") + `[value="2"]`)
	b.save()
	b.click(step("4"))
	b.sees("#step", "Comes after", "Build", "Leads to", "Test")
	assert.GreaterOrEqual(t, eval[int](b, element("#find")+".offsetWidth"), 140)

	b.click("#step-edit")
	b.click(control("depends_on") + `[value="3"]`)
	b.click("#save")
	b.sees("#refusal", "waits for itself")
	assert.NotContains(t, eval[string](b, element("#refusal")+".textContent"), "depends_on")
	b.click(step("1"))
	b.sees("#step h2", "Build")
	assert.Empty(t, eval[string](b, element("#refusal")+".textContent"))
}

func TestHistoryIsNewestFirstUnderTheTitlesOfItsTime(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Deploy", "Use FTP")
	c.Call("execute_step", args{"plan_id": id, "step_id": "1", "status": "blocked", "result": "No route"})
	revise(c, id, args{"op": "edit", "id": "1", "title": "Use SSH"})
	c.Complete(id, "1")
	b := open(t, m.Listen("inspect").URL)
	b.click("#tab-history")
	b.sees("#view .event", "Completed", "Use SSH")
	b.sees("#view [data-kind=blocked]", "Use FTP")
	b.picture("history")
}
