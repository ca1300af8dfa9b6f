package plan

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/sys/text"
)

func nth(i int) string { return fmt.Sprint("s", i) }

func listOf[T any](n int, item func(i int) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

// planOf makes n steps in a row, unless shape says otherwise.
func planOf(t *testing.T, n int, shape func(i int, d *DraftStep)) *Plan {
	p, err := New(Call{}, Header{Cap: 5000}, Draft{Goal: "g", Steps: listOf(n, func(i int) DraftStep {
		d := DraftStep{ID: nth(i), Spec: Spec{Title: "t"}}
		if shape != nil {
			shape(i, &d)
		}
		return d
	})})
	require.NoError(t, err)
	p.source = blankSource{}
	return p
}

type blankSource struct{ Source }

func (blankSource) Record(string, any) {}

func (blankSource) Event(int) Event { return Event{} }

func changeOf(op Op, i int) Change {
	return Change{Op: op, DraftStep: DraftStep{ID: nth(i)}, Rewire: op == OpSkip}
}

// written applies an update, and returns how many bytes of texts it leaves to be stored.
func written(t *testing.T, p *Plan, u Update) int {
	p.unsaved = newTexts()
	_, err := p.Update(Call{}, u)
	require.NoError(t, err)
	require.NoError(t, p.Admit(Rules{}))
	return len(text.JSON(p.unsaved))
}

func TestSkippingHalfOfADenseGraphRewiresEachStepOnce(t *testing.T) {
	p := planOf(t, 400, func(i int, d *DraftStep) { d.DependsOn = listOf(i, nth) })
	skips := listOf(200, func(i int) Change { return changeOf(OpSkip, 2*i) })
	assert.Less(t, written(t, p, Update{Changes: skips}), 2<<20)
	assert.Equal(t, listOf(199, func(i int) string { return nth(2*i + 1) }), p.Step("s399").DependsOn)
}

func TestChangesTogetherEndAsTheyDoOneByOne(t *testing.T) {
	for seed := range uint64(400) {
		const n = 12
		build := func() *Plan {
			random := rand.New(rand.NewPCG(seed, 0))
			p := planOf(t, n, func(i int, d *DraftStep) {
				d.DependsOn = []string{}
				if i%4 != 0 && seed%4 > 1 {
					d.Parent = nth(i - i%4)
				}
				for j := range i {
					if random.IntN(4) == 0 && nth(j) != d.Parent {
						d.DependsOn = append(d.DependsOn, nth(j))
					}
				}
			})
			for _, s := range p.InOrder()[:n*(seed%2)] {
				s.Status = Completed
			}
			p.settle()
			return p
		}
		together, apart := build(), build()
		var changes []Change
		for _, i := range rand.New(rand.NewPCG(seed, 1)).Perm(n)[:6] {
			c := changeOf([]Op{OpSkip, OpReopen}[seed%2], i)
			if !apart.Step(c.ID).skipped() {
				changes = append(changes, c)
				written(t, apart, Update{Changes: []Change{c}})
			}
		}
		written(t, together, Update{Changes: changes})
		for i, s := range apart.Steps {
			require.Equal(t, s.Status, together.Steps[i].Status, "seed %d, step %s", seed, s.ID)
			require.ElementsMatch(t, s.DependsOn, together.Steps[i].DependsOn, "seed %d, step %s", seed, s.ID)
		}
	}
}

func TestARunOfReopensWalksTheGraphOnce(t *testing.T) {
	p := planOf(t, 5000, nil)
	written(t, p, Update{Changes: listOf(5000, func(i int) Change { return changeOf(OpReopen, i) })})
	assert.Less(t, p.Step("s4999").Epoch, 5, "each visit raises it")
}

func TestARevisionPastItsLimitsIsRefused(t *testing.T) {
	hub := planOf(t, 4001, func(i int, d *DraftStep) {
		if d.DependsOn = []string{}; i == 2000 {
			d.DependsOn = listOf(i, nth)
		} else if i > 2000 {
			d.DependsOn = []string{nth(2000)}
		}
	})
	_, err := hub.Update(Call{}, Update{Changes: []Change{changeOf(OpSkip, 2000)}})
	assert.ErrorContains(t, err, "too_large: It would rewrite more than 16 MiB")

	alternating := listOf(4000, func(i int) Change { return changeOf([]Op{OpSkip, OpReopen}[i%2], i) })
	_, err = planOf(t, 5000, nil).Update(Call{}, Update{Changes: alternating})
	assert.ErrorContains(t, err, "too_large: It goes through the plan too many times")

	full := planOf(t, mostSteps+1, nil)
	_, err = full.Update(Call{}, Update{Changes: []Change{changeOf(OpSkip, 0)}})
	require.NoError(t, err, "a plan that is past the limit can be revised")
	_, err = full.Update(Call{}, Update{Changes: []Change{changeOf(OpAdd, -1)}})
	assert.ErrorContains(t, err, "the limit is 50000")
}

func TestALongExplanationIsNotCopiedWithoutEnd(t *testing.T) {
	p, why := planOf(t, 1000, nil), strings.Repeat("Why. ", 50_000)
	skips := listOf(1000, func(i int) Change { return changeOf(OpSkip, i) })
	assert.Less(t, written(t, p, Update{Explanation: why, Changes: skips}), 2<<20)
	assert.Equal(t, why, p.unsaved.Events[0].Explanation)
	assert.Equal(t, why, p.Work(p.Steps[0]).Explanation)
	assert.Contains(t, p.Work(p.Steps[999]).Explanation, "history has the rest, at revision 2")
}

func TestEveryCutGateIsNoticedAmongMany(t *testing.T) {
	p := planOf(t, 200, func(i int, d *DraftStep) {
		if d.Approval, d.DependsOn = i < 199, []string{}; i == 199 {
			d.DependsOn = listOf(i, nth)
		}
	})
	cut := changeOf(OpEdit, 199)
	cut.DependsOn = listOf(198, nth)
	written(t, p, Update{Changes: []Change{cut}})
	assert.Equal(t, `It no longer waits for step "s198", which has a check or needs approval.`,
		p.Work(p.Steps[199]).HoldReason())
}

func TestAFailureWritesNoMoreForThoseBeforeIt(t *testing.T) {
	p, call := planOf(t, 1, nil), Call{MaxAttempts: 1000}
	for i := range 999 {
		p.unsaved = newTexts()
		_, err := p.Report(call, Report{StepID: "s0", Status: Failed, Result: fmt.Sprintf("%-2000d", i)}, nil)
		require.NoError(t, err)
		require.Less(t, len(text.JSON(p.unsaved)), 50_000)
	}
	all := p.Whole(p.Steps[0]).Failures
	require.Len(t, all, 999)
	for i, failure := range all {
		require.Equal(t, fmt.Sprint(i), strings.TrimSpace(failure.Result))
	}
	brief := p.brief(p.Steps[0])
	assert.Equal(t, all[brief.EarlierFailures:], brief.Failures)
}

func TestCostlyPatternsAreNotRun(t *testing.T) {
	output := text.JSON(strings.Repeat("a", 4000))
	check := func(schema string) error {
		return Spec{OutputSchema: json.RawMessage(schema)}.checkOutput(new(matcher), output)
	}
	assert.NoError(t, check(`{"pattern": "^(.|\\n){1,1000}"}`))
	assert.ErrorContains(t, check(`{"pattern": "`+strings.Repeat("(.?){1000}", 40)+`"}`), "cannot be used")
	assert.ErrorContains(t, check(`{"allOf": [`+strings.Repeat(`{"pattern": "^.{1,1000}"},`, 9)+`{}]}`), "too costly")
}

func TestAReportIsNotCopiedWithoutEnd(t *testing.T) {
	report := Report{StepIDs: listOf(200, nth), Status: Completed, Result: strings.Repeat("a", 250_000)}
	_, err := planOf(t, 200, nil).Report(Call{}, report, nil)
	assert.ErrorContains(t, err, "too_large at step_ids")
}
