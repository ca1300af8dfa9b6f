package pddl

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/pddltest"
)

func TestTheMetricDecidesWhatIsOptimal(t *testing.T) {
	for problem, want := range map[string][2]float64{
		round: {7, 3},
		edited(t, round, "(:metric minimize (total-cost))", ""):                     {5, 5},
		edited(t, round, "(has key)", ""):                                           {5, 10},
		edited(t, round, "(at p elm) (at q elm)", "(not (closed elm)) (= ash ash)"): {1, 0},
		edited(t, round, "(at p elm) (at q elm)", ""):                               {0, 0},
	} {
		p := read(t, post, problem)
		plan, err := Planner{Optimal: true, Timeout: patient}.Solve(t.Context(), p)
		require.NoError(t, err)
		cost, err := p.Check(plan)
		require.NoError(t, err)
		assert.Equal(t, want, [2]float64{float64(len(plan)), cost}, problem)
	}
}

func TestCheckNamesTheFirstFailure(t *testing.T) {
	p := read(t, post, round)
	for plan, want := range map[string]string{
		"(drive v depot ash) (load p v depot) (x)": "action 2, (load p v depot), fails: it lacks (at v depot); " +
			"action 1, (drive v depot ash), made (at v depot) false",
		"(drive v depot ash) (drive v ash elm)": "action 2, (drive v ash elm), fails: it lacks (not (closed elm))",
		"(drive v depot depot)": "action 1, (drive v depot depot), fails: " +
			"it lacks (road depot depot) and (not (= depot depot))",
		"(loads p v depot)": `action 1, (loads p v depot), fails: the domain has no such action. Did you mean "load"?`,
		"(load p v)":        "action 1, (load p v), fails: it takes 3 arguments, not 2",
		"(unbar york)":      `action 1, (unbar york), fails: the problem has no object "york".`,
		"(unbar v)":         "action 1, (unbar v), fails: v is of type van, where ?t must be of type town",
		// Flying to where it is deletes and adds one fact, which then holds.
		"0: (FLY v depot) [1]\n(load p v depot) (fly v elm) (unload p v elm) ; done": "the goal is not reached after " +
			"4 actions: it lacks (at q elm)",
	} {
		_, err := p.Check(actions(t, plan))
		assert.EqualError(t, err, want)
	}
	_, err := ReadPlan("plan", "(unbar elm)\nload p v depot")
	assert.ErrorContains(t, err, `plan, line 2: expected an action such as (stack a b), not "load"`)
}

func TestStepsAreOrderedOnlyByNeedOrThreat(t *testing.T) {
	plan := actions(t, `(load p v depot) (load q v depot) (unbar elm) (drive v depot ash) (drive v ash elm)
		(unload p v elm) (unload q v elm)`)
	var after [][]int
	for _, step := range read(t, post, round).Order(plan) {
		after = append(after, step.After)
	}
	assert.Equal(t, [][]int{nil, nil, nil, {0, 1}, {2, 3}, {4}, {4}}, after)
}

func TestEveryOrderOfTheStepsIsAPlan(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, family := range pddltest.Families() {
		p := read(t, pddltest.Domain(family.Name), family.Problem(5))
		plan, err := Planner{Timeout: patient}.Solve(t.Context(), p)
		require.NoError(t, err, family.Name)
		steps := p.Order(plan)
		for range 10 {
			var done []int
			var shuffled []Action
			waits := func(i int) bool { return !slices.Contains(done, i) }
			for len(done) < len(steps) {
				if i := r.IntN(len(steps)); waits(i) && !slices.ContainsFunc(steps[i].After, waits) {
					done, shuffled = append(done, i), append(shuffled, steps[i].Action)
				}
			}
			_, err := p.Check(shuffled)
			require.NoError(t, err, family.Name)
		}
	}
}

func TestLimitsGiveNoVerdict(t *testing.T) {
	wide := func(condition string) *Problem {
		var objects strings.Builder
		for i := range 100 {
			fmt.Fprint(&objects, " o", i)
		}
		return read(t, `(define (domain wide) (:predicates (done))
			(:action a :parameters (?a ?b ?c ?d ?e ?f) :precondition (and `+condition+`) :effect (done)))`,
			"(define (problem p) (:objects"+objects.String()+") (:goal (done)))")
	}
	_, err := Planner{Timeout: patient}.Solve(t.Context(), wide(""))
	require.ErrorAs(t, err, new(*Undecided))
	assert.ErrorContains(t, err, "too large: grounding stopped at 500001 actions")

	_, err = Planner{Timeout: 10 * time.Millisecond}.Solve(t.Context(), wide("(not (= ?f ?f))"))
	require.ErrorAs(t, err, new(*Undecided))
	assert.ErrorContains(t, err, "out of time")
}
