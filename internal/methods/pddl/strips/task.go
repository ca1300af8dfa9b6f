// Package strips searches for plans in tasks whose facts and actions are numbers. It does no I/O.
package strips

import (
	"context"
	"errors"
	"slices"
)

// Fact numbers a proposition, from 0.
type Fact = int32

// Action applies where all of Pre hold. No list repeats a fact, and Add and Del share none.
type Action struct {
	Pre, Add, Del []Fact
	Cost          int
}

// Task asks for actions that lead from Init to a state in which all of Goal hold.
type Task struct {
	Facts      int
	Init, Goal []Fact
	Actions    []Action
}

// The ways in which a search ends without a plan, besides its context's error.
var (
	ErrUnsolvable = errors.New("no plan exists")
	ErrMemory     = errors.New("the search reached its memory limit")
)

// Options say how to search.
type Options struct {
	// Optimal asks for a plan of the least cost. Otherwise costs are ignored.
	Optimal bool
	// Memory bounds the bytes held in states and queues.
	Memory int
}

// Solve returns a plan, as indexes into the task's actions.
func Solve(ctx context.Context, task Task, options Options) ([]int, error) {
	s, err := prepare(ctx, task)
	if err != nil {
		return nil, err
	}
	search := s.greedy
	if options.Optimal {
		search = s.cheapest
	}
	path, err := search(ctx, options.Memory)
	if err != nil {
		return nil, err
	}
	var plan []int
	for _, a := range s.shorten(ctx, path) {
		plan = append(plan, s.origin[a])
	}
	return plan, nil
}

// Reachable tells for each fact whether it could be reached if actions deleted nothing.
func Reachable(task Task) []bool {
	reached := make([]bool, task.Facts)
	var queue []Fact
	reach := func(facts []Fact) {
		for _, f := range facts {
			if !reached[f] {
				reached[f], queue = true, append(queue, f)
			}
		}
	}
	reach(task.Init)
	unmet := make([]int, len(task.Actions))
	for i, a := range task.Actions {
		if unmet[i] = len(a.Pre); unmet[i] == 0 {
			reach(a.Add)
		}
	}
	needers := task.index(preOf)
	for i := 0; i < len(queue); i++ {
		for _, a := range needers[queue[i]] {
			if unmet[a]--; unmet[a] == 0 {
				reach(task.Actions[a].Add)
			}
		}
	}
	return reached
}

func preOf(a *Action) []Fact { return a.Pre }
func addOf(a *Action) []Fact { return a.Add }
func delOf(a *Action) []Fact { return a.Del }

// index lists for each fact the actions that have it in one of their parts.
func (t Task) index(part func(*Action) []Fact) [][]int32 {
	lists := make([][]int32, t.Facts)
	for i := range t.Actions {
		for _, f := range part(&t.Actions[i]) {
			lists[f] = append(lists[f], int32(i))
		}
	}
	return lists
}

// after returns the facts that are sure to hold once the action is done.
func (a *Action) after() []Fact {
	facts := slices.Clone(a.Add)
	for _, f := range a.Pre {
		if !slices.Contains(a.Del, f) && !slices.Contains(a.Add, f) {
			facts = append(facts, f)
		}
	}
	return facts
}

func (a *Action) apply(state bitset) {
	for _, f := range a.Del {
		state.unset(f)
	}
	for _, f := range a.Add {
		state.set(f)
	}
}
