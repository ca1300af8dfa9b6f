//go:build browser

package browser

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/plan"
)

func control(name string) string { return fmt.Sprintf("#editor [name=%s]", name) }

// retype replaces what a box holds.
func (b tab) retype(selector, text string) {
	b.t.Helper()
	b.click(selector)
	eval[bool](b, element(selector)+".select(), true")
	b.press(kb.Backspace + text)
}

// save sends the open form, and waits for it to be accepted.
func (b tab) save() {
	b.t.Helper()
	b.click("#save")
	b.until("!" + element("#save"))
}

func (b tab) value(selector string) string {
	b.t.Helper()
	b.sees(selector)
	return eval[string](b, element(selector)+".value")
}

func revise(c *mcptest.Client, planID string, changes ...args) {
	c.Call("update_plan", args{"plan_id": planID, "explanation": "Second thoughts", "changes": changes})
}

func TestAPersonSteersAndTheAgentsNextReplyHasTheirWords(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Ship the release",
		args{"id": "tag", "title": "Tag it", "approval": true}, args{"id": "notes", "title": "Write the notes"})
	execute := func(step, status, result string) mcptest.Reply {
		reply, err := c.Try("execute_step", args{"plan_id": id, "step_id": step, "status": status, "result": result})
		require.NoError(t, err)
		return reply
	}
	b := open(t, m.Listen("inspect").URL)

	b.typeInto("#reason", "Not on a Friday")
	b.click("#deny")
	b.sees(step("tag"), "Denied")
	reply := execute("", "", "")
	require.Equal(t, []string{"denial tag: Not on a Friday"}, reply.Said())
	assert.Contains(t, reply.Messages[0].From, "(in the inspector)")

	revise(c, id, args{"op": "reopen", "id": "tag"})
	b.typeInto("#reason", "Tag it rc1, not final")
	b.click("#approve")
	b.sees(step("tag"), "Ready · approved")
	assert.Equal(t, []string{"approval tag: Tag it rc1, not final"}, execute("", "", "").Said())

	execute("tag", "needs_input", "Which commit?")
	b.sees("#summary", "A step waits for an answer")
	b.sees("#asking", "Which commit?")
	b.typeInto("#reply", "The merge")
	b.click("#send-answer")
	b.sees("#step", "Questions", "The merge", "waited for a person for", "worked on for")
	assert.Equal(t, []string{"answer tag: The merge"}, execute("", "", "").Said())

	b.typeInto("#step-note", "Sign/seal it")
	b.click("#send-step-note")
	b.sees("#step .messages", "Sign/seal it")
	assert.Empty(t, b.value("#step-note"))
	b.click("#tab-messages")
	b.typeInto("#plan-note", "Thank the translators")
	b.click("#send-plan-note")
	b.sees("#view .messages", "Thank the translators", "Not on a Friday")
	assert.Equal(t, []string{"note tag: Sign/seal it", "note: Thank the translators"},
		execute("tag", "completed", "Tagged rc1").Said())

	b.click("#tab-graph")
	b.sees(step("notes"), "In progress")
	b.click(step("notes"))
	b.click("#step-edit")
	b.typeInto(control("details"), "One page")
	b.save()
	reply = execute("notes", "completed", "Ten pages")
	assert.True(t, reply.HasCode("stale_claim"), reply.Text)
	assert.Equal(t, []string{"edit notes: Edited this step.\ndetails: One page\nThis ended the claim on \"notes\"."},
		reply.Said())
}

func TestEveryEditOfAPlan(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Deploy", "Build", "Test", "Go live")
	b := open(t, m.Listen("inspect").URL)

	b.click("#plan-add")
	for _, field := range plan.Fields() {
		b.sees(control(field.Name))
	}
	b.typeInto(control("title"), "Lint")
	b.typeInto(control("details"), "Every package")
	b.typeInto(control("tools"), "vet"+kb.Enter+"fmt")
	b.typeInto(control("output_schema"), "{")
	b.typeInto(control("id"), "lint")
	b.click(control("before") + `[value="2"]`)
	b.click("#save")
	b.sees("#refusal", "Output schema is not JSON")
	b.press(kb.Escape)
	b.click("#plan-add")
	assert.Equal(t, "Every package", b.value(control("details")))
	b.retype(control("output_schema"), `{"type": "object"}`)
	b.click(control("depends_on") + `[value="3"]`)
	b.click("#save")
	b.sees("#refusal", "did not go through", "waits for itself")
	b.click(control("depends_on") + `[value="3"]`)
	b.click(control("at_once"))
	b.save()
	b.click(step("lint"))
	b.sees("#step", "Ready", "Every package", "vet", "fmt", `"type": "object"`, "Leads to")
	b.sees("#step [data-kind=added]", "Every package", "vet, fmt")

	b.click("#step-edit")
	b.retype(control("details"), "")
	b.click(control("approval"))
	revise(c, id, args{"op": "edit", "id": "lint", "title": "Lint it all"})
	b.sees("#saving ins", "Lint it all")
	b.sees("#save:disabled")
	b.click("#acknowledge")
	b.save()
	b.sees("#question h2", "Lint it all")
	assert.Empty(t, c.Call("get_plan", args{"plan_id": id, "step_id": "lint"}).Step.Details)

	b.click("#step-skip")
	b.typeInto(control("reason"), "No time")
	b.save()
	b.sees("#step", "Why it was skipped", "No time")

	b.click(step("1"))
	b.click("#step-done")
	b.typeInto(control("result"), "Built by hand")
	b.save()
	b.sees("#step", "Completed", "Built by hand")
	b.sees(step("2"), "Ready")
	b.click("#step-reopen")
	b.save()
	b.sees(step("2"), "Waiting")

	b.sees("#step .panel-status", "Ready")
	b.click("#step-add")
	b.click("#save")
	b.sees("#refusal", "Title: ")
	b.typeInto(control("title"), "Compile")
	b.save()
	b.sees("#step", "0 of 1 sub-step", "Compile")

	b.click("#plan-abandon")
	b.save()
	b.sees("#summary", "Abandoned")
	b.click("#plan-reopen")
	b.save()
	b.sees("#summary", "Active")
}
