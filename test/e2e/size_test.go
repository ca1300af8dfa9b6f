package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The test client fails any reply past 10,000 bytes; these tests check that the rest can be had.

// awkward returns about n bytes that grow as JSON, and that no two places share.
func awkward(label string, n int) string {
	var text strings.Builder
	for i := 0; text.Len() < n; i++ {
		fmt.Fprintf(&text, "%s%d \"é語🙂\\\n\x01<", label, i)
	}
	return text.String()
}

func TestLongTextsAreCutAndTheirPagesJoinExactly(t *testing.T) {
	_, c := serve(t)
	goal, details, result, evidence := awkward("g", 30_000), awkward("d", 25_000), awkward("r", 60_000), awkward("e", 12_000)
	p := testPlan{c, c.Create(goal, with(step("a"), args{"details": details}), step("b", "a"))}
	assert.Contains(t, p.take().Step.Details, "more bytes in get_plan with plan_id and step_id a")
	next := p.send("a", "completed", args{"result": result, "evidence": evidence})
	assert.Contains(t, next.Step.Inputs[0].Result, "step_id a")
	assert.Contains(t, next.Goal, "cursor text:0")

	var joined [4]string
	for _, page := range c.Pages("get_plan", p.args(args{"step_id": "a"})) {
		joined[0] += page.Step.Details
		joined[1] += page.Step.Result
		joined[2] += page.Step.Evidence
	}
	for _, page := range c.Pages("get_plan", p.args(args{"cursor": "text:0"})) {
		joined[3] += page.Goal
	}
	assert.True(t, joined == [4]string{details, result, evidence, goal}, "the pages do not join")

	p.update(args{"op": "reopen", "id": "a"})
	marker := p.history()[strings.Index(p.history(), "cursor event:")+len("cursor "):]
	var replaced string
	for _, page := range c.Pages("get_plan", p.args(args{"cursor": marker[:strings.Index(marker, "]")]})) {
		replaced += page.Events[0].Changes[0].From
	}
	assert.True(t, replaced == result, "the history lost some of the result")
}

func TestLongListsArePagedOrCounted(t *testing.T) {
	const count = 400
	_, c := serve(t, "--max-steps", "5000")
	var ids []string
	var steps []any
	for i := range count {
		ids = append(ids, fmt.Sprintf("%s-%03d", strings.Repeat("long", 14), i))
		steps = append(steps, step(ids[i]))
	}
	created := c.Call("create_plan", args{"goal": "Wide", "steps": append(steps, step("last", ids...))})
	assert.Equal(t, fmt.Sprintf("%d more in get_plan with plan_id", count-len(created.Ready)), created.More["ready"])
	p := testPlan{c, created.PlanID}
	assert.Len(t, c.Steps(p.id), count+1)

	p.complete(ids...)
	last := p.take()
	assert.NotEmpty(t, last.Step.Inputs)
	assert.Contains(t, last.More["inputs"], fmt.Sprint(count-len(last.Step.Inputs), " more"))
	var dependsOn, results []string
	for _, page := range c.Pages("get_plan", p.args(args{"step_id": "last"})) {
		dependsOn = append(dependsOn, page.Step.DependsOn...)
	}
	assert.Equal(t, ids, dependsOn)
	pages := c.Pages("aggregate", p.args(args{"partial": true}))
	for _, page := range pages {
		for _, result := range page.Results {
			results = append(results, result.ID)
		}
	}
	assert.Equal(t, ids, results)
	require.Len(t, pages[len(pages)-1].Unfinished, 1)
	assert.Equal(t, count, p.count("completed"))
	c.Refused("invalid_arguments", "get_plan", p.args(args{"cursor": "page two"}))
}

func TestTextsPastTheLimitsAreRefused(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, args{"id": "a", "title": strings.Repeat("語", 2000)})
	c.Refused("too_large", "create_plan", args{"goal": "Long", "steps": strings.Repeat("語", 2001)})
	c.Refused("invalid_arguments", "create_plan", args{"goal": "Long", "steps": step(strings.Repeat("i", 65))})
	c.Refused("too_large", "execute_step", p.report("a", "completed", args{"result": strings.Repeat("r", 256<<10+1)}))
	c.Refused("too_large", "execute_step", p.report("a", "completed", args{"output": args{"text": strings.Repeat("o", 4<<10)}}))
	assert.Equal(t, "ready_to_aggregate", p.send("a", "completed", args{"result": strings.Repeat("r", 256<<10)}).State)
}

func TestABriefCutsItsInputsBeforeItsInstructions(t *testing.T) {
	_, c := serve(t)
	var ids []string
	for i := range 19 {
		ids = append(ids, fmt.Sprint(i))
	}
	details, constraints := strings.Repeat("d", 3000), strings.Repeat("c", 1500)
	steps := append(independent(19), with(step("sum", ids...), args{"details": details}))
	p := testPlan{c, c.Call("create_plan", args{"goal": "Sum up", "constraints": constraints, "steps": steps}).PlanID}
	for _, id := range ids {
		p.send(id, "completed", args{"result": strings.Repeat("r", 600), "take_next": false})
	}
	reply := p.take()
	assert.Equal(t, details, reply.Step.Details)
	assert.Equal(t, constraints, reply.Constraints)
	assert.Len(t, reply.Step.Inputs, 19)
	assert.NotContains(t, reply.Next, "what was cut")

	p.update(args{"op": "edit", "id": "sum", "details": strings.Repeat(details, 4)})
	assert.Contains(t, p.take().Next, "first read what was cut")
}
