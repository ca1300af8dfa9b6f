package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestIDsAndPrerequisitesHaveDefaults(t *testing.T) {
	_, c := serve(t)
	reply := c.Call("create_plan", args{"goal": "Tea", "steps": []any{"Boil water", "Steep leaves", args{"title": "Fetch cups", "depends_on": []string{}}}})
	assert.Equal(t, []string{"1", "3"}, reply.Ready)
	assert.Equal(t, 1, reply.Revision)
	assert.Nil(t, reply.Step)
	steps := c.Steps(reply.PlanID)
	assert.Equal(t, [][]string{{}, {"1"}, {}}, [][]string{steps[0].DependsOn, steps[1].DependsOn, steps[2].DependsOn})
}

func TestEveryProblemOfAPlanIsListedAtOnce(t *testing.T) {
	_, c := serve(t, "--max-steps", "3")
	reply, err := c.Try("create_plan", args{"goal": "Tangle", "steps": []any{
		step("walls", "roof"), step("roof", "walls"), step("roof"), step("paint", "wall"), with(step("door"), args{"colour": "red"}),
	}})
	require.NoError(t, err)
	for _, code := range []string{"cycle", "duplicate_id", "unknown_dependency", "too_many_steps", "invalid_arguments"} {
		assert.True(t, reply.HasCode(code), "%s is not in: %s", code, reply.Text)
	}
	assert.Contains(t, reply.Refusal, `Did you mean "walls"?`)
	assert.Contains(t, reply.Refusal, `"walls" → "roof" → "walls"`)
	assert.Empty(t, c.Call("get_plan", args{}).Plans)
}

func TestProblemsPastTwentyAreCounted(t *testing.T) {
	_, c := serve(t)
	refusal := c.Refused("unknown_dependency", "create_plan", args{"goal": "Lost", "steps": []any{step("A", strings.Split("abcdefghijklmnopqrstuvwxy", "")...)}})
	assert.Equal(t, 20, strings.Count(refusal, "unknown_dependency"))
	assert.Contains(t, refusal, "and 5 more")
}

func TestTheCapIsTwentyUnlessTheOperatorRaisesIt(t *testing.T) {
	m, c := serve(t)
	long := args{"goal": "Count", "steps": slices.Repeat([]string{"Add one"}, 21)}
	c.Refused("too_many_steps", "create_plan", long)

	p := newPlan(c, slices.Repeat([]any{"Add one"}, 20)...)
	add := args{"op": "add", "id": "more", "title": "Add two"}
	c.Refused("too_many_steps", "update_plan", p.changes(add))
	p.update(args{"op": "skip", "id": "20"}, add)
	c.Refused("too_many_steps", "update_plan", p.changes(args{"op": "reopen", "id": "20"}))

	assert.Contains(t, m.Stdio("--max-steps", "21").Call("create_plan", long).Warnings[0], "21 steps")
}

func TestARepeatedCreateMakesNoDuplicate(t *testing.T) {
	m, c := serve(t)
	create := args{"goal": "Tea", "steps": []string{"Boil water", "Steep leaves"}, "start": true}
	first, again := c.Call("create_plan", create), m.Stdio().Call("create_plan", create)
	assert.False(t, first.Repeated)
	assert.True(t, again.Repeated)
	assert.Equal(t, first.PlanID, again.PlanID)
	assert.Equal(t, first.Step.Claim, again.Step.Claim)

	other := c.Call("create_plan", args{"goal": "Tea", "steps": []string{"Buy a cup of it"}})
	assert.NotEqual(t, first.PlanID, other.PlanID)
	assert.Contains(t, other.Warnings[0], first.PlanID)
	assert.NotEqual(t, first.PlanID, m.Stdio("--workspace", t.TempDir()).Call("create_plan", create).PlanID)

	c.Call("update_plan", args{"plan_id": first.PlanID, "goal": "Green tea", "explanation": "no black"})
	assert.Equal(t, first.PlanID, c.Call("create_plan", create).PlanID)
	testPlan{c, first.PlanID}.update(args{"op": "abandon"})
	assert.NotEqual(t, first.PlanID, c.Call("create_plan", create).PlanID)
}

func TestWarningsAreFew(t *testing.T) {
	_, c := serve(t)
	warnings := c.Call("create_plan", args{"goal": "Mend", "steps": []string{"Fix it", "Read the parser"}}).Warnings
	require.Len(t, warnings, 2)
	assert.Contains(t, warnings[0], `"Fix it"`)
	assert.NotContains(t, warnings[0], "parser")
	assert.Empty(t, c.Call("create_plan", args{"goal": "Read", "steps": []any{args{"title": "Read the parser", "done_when": "its entry is named"}}}).Warnings)
}

func TestWithNoStepsAndNoModelTheHostIsToldHowToPlan(t *testing.T) {
	_, c := serve(t)
	assert.Contains(t, c.Refused("steps_required", "create_plan", args{"goal": "Tea"}), "Do not plan a one-step task")
	c.Refused("steps_required", "create_plan", args{"goal": "Tea", "steps": []string{}})
}
