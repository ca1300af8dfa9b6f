package plan

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/internal/sys/text"
)

func TestAFullTrajectoryTakesNoFurtherCall(t *testing.T) {
	for calls, result := range map[int]string{mostCalls: "", 256: strings.Repeat("a", 32<<10)} {
		p := planOf(t, 1, nil)
		_, err := p.Take(Call{}, "s0", false)
		require.NoError(t, err)
		made := ToolCall{Tool: "read", Claim: 1, Result: result}
		p.editWork(p.Steps[0]).Trajectory = listOf(calls-1, func(int) ToolCall { return made })
		last, err := p.RecordToolCall(Call{}, "s0", -1, made)
		require.NoError(t, err)
		_, err = p.RecordToolCall(Call{}, "s0", last, made)
		assert.NoError(t, err, "a call under way can end")
		_, err = p.RecordToolCall(Call{}, "s0", -1, made)
		assert.ErrorContains(t, err, `too_large at step "s0": Its trajectory has reached the limit`)
	}
}

func TestReasonsForAHoldAreRefusedBeforeTheyAreCut(t *testing.T) {
	p := planOf(t, 1, nil)
	replaceChecks := func(call Call, round int) error {
		p.unsaved = newTexts()
		edit := changeOf(OpEdit, 0)
		edit.Checks = listOf(10_000, func(i int) string { return fmt.Sprintf("file:src/round-%d/%d.go", round, i) })
		_, err := p.Update(call, Update{Changes: []Change{edit}})
		require.NoError(t, err)
		return p.Admit(Rules{})
	}
	for round := range 3 {
		require.NoError(t, replaceChecks(Call{}, round))
	}
	assert.ErrorContains(t, replaceChecks(Call{}, 3), "too_large at step \"s0\": The reasons for holding it")
	assert.NoError(t, replaceChecks(Call{By: ByPerson}, 4), "a step that is stored past the limit can be changed")

	imported, err := Import(Call{}, Header{Cap: 1}, &Document{
		Goal: "g", Steps: []DocumentStep{p.Whole(p.Steps[0])}, History: []Event{{Kind: EventHeld, StepID: "s0"}},
	})
	require.NoError(t, err)
	assert.NoError(t, imported.Admit(Rules{}), "and its export comes back")
}

func deny(t *testing.T, p *Plan, stepID, reason string) {
	hold, err := p.Hold(stepID)
	require.NoError(t, err)
	p.unsaved = newTexts()
	_, err = p.Decide(Call{By: ByPerson, Caller: "pat"}, Decision{StepID: stepID, Token: hold.Token, Reason: reason})
	require.NoError(t, err)
}

func TestALongDenialIsNotCopiedWithoutEnd(t *testing.T) {
	why := strings.Repeat("Why.", 60_000)
	p, err := New(Call{}, Header{Cap: 1000}, Draft{Goal: "g", Approval: true, Steps: listOf(1000, func(int) DraftStep {
		return DraftStep{DependsOn: []string{}}
	})})
	require.NoError(t, err)
	deny(t, p, "", why)
	assert.Less(t, len(text.JSON(p.unsaved)), 2<<20)
	assert.Equal(t, why, p.unsaved.Events[0].Explanation)
	assert.Equal(t, "Denied by pat. "+why, p.Work(p.Steps[0]).Failures[0].Result)
	assert.Contains(t, p.Work(p.Steps[999]).Failures[0].Result, "history has the rest")
}

func TestEarlierDenialsMoveOutOfAStepsRecord(t *testing.T) {
	p := planOf(t, 1, func(_ int, d *DraftStep) { d.Approval = true })
	for i := range 50 {
		deny(t, p, "s0", fmt.Sprint("No ", i))
		written(t, p, Update{Explanation: fmt.Sprint(i), Changes: []Change{changeOf(OpReopen, 0)}})
	}
	assert.LessOrEqual(t, len(p.Work(p.Steps[0]).Failures), mostFailures)
	assert.Len(t, p.Whole(p.Steps[0]).Failures, 50)
	assert.Equal(t, "Denied by pat. No 49", p.denial(p.Steps[0]))
}

func TestAFilesEarlierFailuresMoveOutOfAStepsRecord(t *testing.T) {
	failures := listOf(500, func(i int) Failure { return Failure{Result: nth(i)} })
	p, err := Import(Call{}, Header{}, &Document{Steps: []DocumentStep{{ID: "a", Work: Work{Failures: failures}}}})
	require.NoError(t, err)
	assert.Len(t, p.Work(p.Steps[0]).Failures, keptFailures)
	assert.Equal(t, failures, p.Document().Steps[0].Failures)
}

func TestBranchesThatFailAtOnceCountAsWork(t *testing.T) {
	items := text.JSON(make([]int, 2000))
	check := func(keyword, branch string, count int) error {
		schema := fmt.Sprintf(`{"items": {%q: [%s{"type": "integer"}]}}`, keyword, strings.Repeat(branch+",", count))
		return Spec{OutputSchema: json.RawMessage(schema)}.checkOutput(new(matcher), items)
	}
	assert.NoError(t, check("anyOf", `{"type": "null"}`, 20))
	assert.ErrorContains(t, check("allOf", "false", 600), "too costly")
}

func TestCallsPastOneWritesLimitAreTriedByTheNext(t *testing.T) {
	p := planOf(t, 102, func(i int, d *DraftStep) {
		if path := map[int]string{101: "/missing"}[i]; i > 0 {
			d.DependsOn = []string{}
			d.Call = json.RawMessage(`{"tool": "t", "arguments": {"a": {"$from": "s0", "path": "` + path + `"}}}`)
		}
	})
	complete := func(id, result string) Status {
		_, err := p.Report(Call{}, Report{StepID: id, Status: Completed, Result: result}, nil)
		require.NoError(t, err)
		return p.Step("s101").Status
	}
	assert.Equal(t, Pending, complete("s0", strings.Repeat("a", 200_000)))
	assert.Equal(t, Blocked, complete("s1", "done"))
}

type matcher = schema.Matcher
