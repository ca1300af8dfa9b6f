package pddl

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/methods/pddl/strips"
	"github.com/planstep/planstep/internal/testkit/pddltest"
)

const blocks = `(define (problem three) (:objects a b c)
  (:init (arm-free) (on-table a) (on-table b) (on c a) (clear b) (clear c))
  (:goal (and (on a b))))`

func diagnosis(t *testing.T, domain, problem string) string {
	t.Helper()
	_, err := Planner{Timeout: patient}.Solve(t.Context(), read(t, domain, problem))
	var proof *Unsolvable
	require.ErrorAs(t, err, &proof)
	return proof.Why
}

func TestAFactLeftOutIsNamed(t *testing.T) {
	world := pddltest.Domain("blocksworld")
	assert.Contains(t, diagnosis(t, world, edited(t, blocks, "(clear b)", "")),
		"the goal (on a b) cannot be reached.\nFor (on a b), :init lacks (clear b): "+
			"the nearest way is by (stack a b), which needs (clear b).")
	for _, fact := range []string{"(arm-free)", "(on-table a)"} {
		assert.Contains(t, diagnosis(t, world, edited(t, blocks, fact, "")), ":init lacks "+fact+":")
	}
	noFlying := edited(t, post, "(at ?v depot)\n", "(has wings)\n")
	assert.Contains(t, diagnosis(t, noFlying, edited(t, round, "(at p elm) (at q elm)", "(not (closed elm))", "(has key)", "")),
		":init lacks (has key): the nearest way is by (unbar elm), which needs (has key).")
	assert.Contains(t, diagnosis(t, post, edited(t, round, "(at q elm)", "(road elm ash)")),
		"(road elm ash) does not hold in :init, and no action that can ever apply makes it true.")
}

func TestGoalsThatConflictAreNamed(t *testing.T) {
	for goal, want := range map[string]string{
		"(on a b) (on-table c) (on b a)":        "the goals (on a b) and (on b a) cannot hold together",
		"(on a b) (not (on a b))":               "the goals (on a b) and (not (on a b)) cannot hold together",
		"(on c a) (arm-free) (on a b) (on b c)": "the goals (on c a), (on a b) and (on b c) cannot hold together",
		"(on b b)": "the goal (on b b) cannot be reached: on the way to it, (stack b b) needs (held b) and (clear b), " +
			"which never hold together.",
	} {
		why := diagnosis(t, pddltest.Domain("blocksworld"), edited(t, blocks, "(on a b)", goal))
		assert.Contains(t, why, want)
	}
}

// Each fact of each family's :init is left out in turn. Often another fact would do as well.
func TestMostDiagnosesMentionTheFactLeftOut(t *testing.T) {
	var unsolvable, named int
	for _, family := range pddltest.Families() {
		whole := read(t, pddltest.Domain(family.Name), family.Problem(1))
		for i, fact := range whole.init {
			p := *whole
			p.init = slices.Delete(slices.Clone(whole.init), i, i+1)
			g, err := p.ground(t.Context())
			require.NoError(t, err)
			if reached := strips.Reachable(g.task); g.unreachedGoals(reached) != nil {
				unsolvable++
				_, lacks, _ := strings.Cut(g.lacks(t.Context(), reached), "\n")
				if strings.Contains(lacks, fact.String()) {
					named++
				} else {
					t.Log(fact, lacks)
				}
			}
		}
	}
	t.Logf("%d of %d", named, unsolvable)
	assert.Greater(t, named, unsolvable*9/10)
}
