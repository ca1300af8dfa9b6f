package strips

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func randomTask(r *rand.Rand) Task {
	task := Task{Facts: 3 + r.IntN(8)}
	some := func(least, most int) (facts []Fact) {
		for _, f := range r.Perm(task.Facts)[:least+r.IntN(most-least+1)] {
			facts = append(facts, Fact(f))
		}
		return facts
	}
	task.Init, task.Goal = some(0, 3), some(0, 3)
	for range 2 + r.IntN(16) {
		a := Action{Pre: some(0, 2), Add: some(1, 2), Del: some(0, 3), Cost: r.IntN(4)}
		if r.IntN(2) == 0 {
			a.Del = slices.Clone(a.Pre)
		}
		a.Del = slices.DeleteFunc(a.Del, func(f Fact) bool { return slices.Contains(a.Add, f) })
		task.Actions = append(task.Actions, a)
	}
	return task
}

// randomFork has a centre of three facts, and two leaves of three that need it.
func randomFork(r *rand.Rand) Task {
	in := func(part Fact) Fact { return 3*part + r.Int32N(3) }
	task := Task{Facts: 9, Init: []Fact{0, 3, 6}, Goal: []Fact{in(1), in(2), in(0)}[:2+r.IntN(2)]}
	for i := range Fact(21) {
		from, to := in(i%3), in(i%3)
		a := Action{Pre: []Fact{from}, Add: []Fact{to}, Del: []Fact{from}, Cost: r.IntN(4)}
		if i%3 > 0 {
			a.Pre = append(a.Pre, in(0))
		}
		if from != to {
			task.Actions = append(task.Actions, a)
		}
	}
	return task
}

func mask(facts []Fact) (m int) {
	for _, f := range facts {
		m |= 1 << f
	}
	return m
}

// leastCost visits every state. It returns -1 if there is no plan.
func leastCost(task Task) int {
	least, costs := -1, map[int]int{mask(task.Init): 0}
	for open := []int{mask(task.Init)}; len(open) > 0; open = open[1:] {
		state := open[0]
		if mask(task.Goal)&^state == 0 && (least < 0 || costs[state] < least) {
			least = costs[state]
		}
		for _, a := range task.Actions {
			next := state&^mask(a.Del) | mask(a.Add)
			if known, seen := costs[next]; mask(a.Pre)&^state == 0 && (!seen || costs[state]+a.Cost < known) {
				costs[next], open = costs[state]+a.Cost, append(open, next)
			}
		}
	}
	return least
}

// Every pruning rule could lose a plan, or the cheapest one, and this would show it.
func TestBothSearchesAgreeWithBruteForce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	solvable := 0
	for i := range 3000 {
		task := []func(*rand.Rand) Task{randomTask, randomFork}[i%2](r)
		least := leastCost(task)
		for _, optimal := range []bool{false, true} {
			plan, err := Solve(t.Context(), task, Options{Optimal: optimal, Memory: 1 << 20})
			if least < 0 {
				require.ErrorIs(t, err, ErrUnsolvable, task)
				continue
			}
			require.NoError(t, err, task)
			state, cost := mask(task.Init), 0
			for _, i := range plan {
				a := task.Actions[i]
				require.Zero(t, mask(a.Pre)&^state, task)
				state, cost = state&^mask(a.Del)|mask(a.Add), cost+a.Cost
			}
			require.Zero(t, mask(task.Goal)&^state, task)
			if optimal {
				require.Equal(t, least, cost, task)
				solvable++
			}
		}
	}
	require.InDelta(t, 1800, solvable, 800, "both kinds of task are tried")
}

// pigeons has no plan, and no analysis of pairs shows that.
func pigeons(holes Fact) Task {
	task := Task{Facts: int(2*holes + 1)}
	for pigeon := holes; pigeon <= 2*holes; pigeon++ {
		task.Goal = append(task.Goal, pigeon)
	}
	for hole := range holes {
		task.Init = append(task.Init, hole)
		for _, pigeon := range task.Goal {
			task.Actions = append(task.Actions, Action{Pre: []Fact{hole}, Del: []Fact{hole}, Add: []Fact{pigeon}, Cost: 1})
		}
	}
	return task
}

func TestGivingUpIsNotAProof(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, optimal := range []bool{false, true} {
		_, err := Solve(t.Context(), pigeons(4), Options{optimal, 1 << 20})
		require.ErrorIs(t, err, ErrUnsolvable)
		_, err = Solve(t.Context(), pigeons(20), Options{optimal, 200 << 10})
		require.ErrorIs(t, err, ErrMemory)
		_, err = Solve(ended, pigeons(20), Options{optimal, 1 << 20})
		require.ErrorIs(t, err, context.Canceled)
	}
}
