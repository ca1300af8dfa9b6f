package pddl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/methods/pddl/strips"
)

const (
	// diagnosisTime bounds the search for a reason. The verdict stands without one.
	diagnosisTime = 5 * time.Second
	// maxExplained bounds the goals whose lacks are traced.
	maxExplained    = 6
	maxAlternatives = 3
	// maxActionsToCompare bounds the tasks of which several repairs are held at once.
	maxActionsToCompare = 20_000
)

// diagnose says why a task that is known to have no plan has none.
func (g *grounding) diagnose(ctx context.Context) *Unsolvable {
	ctx, cancel := context.WithTimeout(ctx, diagnosisTime)
	defer cancel()
	if reached := strips.Reachable(g.task); len(g.unreachedGoals(reached)) > 0 {
		return &Unsolvable{g.lacks(ctx, reached)}
	}
	return &Unsolvable{g.conflict(ctx)}
}

func (g *grounding) unreachedGoals(reached []bool) (goals []literal) {
	for i, f := range g.goals {
		if !reached[f] {
			goals = append(goals, g.goal[i])
		}
	}
	return goals
}

// lacks traces a goal that is out of reach to facts that :init leaves out. It
// then supposes those, and goes on with the goals that are still out of reach.
func (g *grounding) lacks(ctx context.Context, reached []bool) string {
	goals := g.unreachedGoals(reached)
	lines := []string{fmt.Sprintf("%s cannot be reached.", theGoals(goals))}
	for len(goals) > 0 && len(lines) <= maxExplained {
		repairs := g.tryOut(ctx, newTracer(ctx, g, reached).trace(goals[0]))
		best := repairs[0]
		line := best.words(goals[0])
		var others []string
		for _, other := range repairs[1:min(len(repairs), 1+maxAlternatives)] {
			if len(other.left) == len(best.left) && other.weight <= best.weight+1 {
				others = append(others, listed(other.facts))
			}
		}
		if others != nil {
			line += " Or what it lacks may be " + strings.Join(others, "; or ") + "."
		}
		if lines = append(lines, line); best.after == nil || best.facts == nil {
			break
		}
		g, goals, reached = best.after, best.left, strips.Reachable(best.after.task)
	}
	return strings.Join(lines, "\n")
}

// repair is a lack that has been made good, with the goals that are then still out of reach.
type repair struct {
	lack
	// after is nil if there was no time to try it.
	after *grounding
	left  []literal
}

// tryOut puts first the lacks that account for the most goals, since one slip is likelier than several.
func (g *grounding) tryOut(ctx context.Context, lacks []lack) (repairs []repair) {
	for _, l := range lacks {
		if after, err := g.supposing(l.facts).ground(ctx); err == nil && ctx.Err() == nil {
			repairs = append(repairs, repair{l, after, after.unreachedGoals(strips.Reachable(after.task))})
		}
		if len(g.instances) > maxActionsToCompare {
			break
		}
	}
	if repairs == nil {
		return []repair{{lack: lacks[0]}}
	}
	slices.SortStableFunc(repairs, func(a, b repair) int { return len(a.left) - len(b.left) })
	return repairs
}

// supposing returns the problem with literals made true at the start.
func (p *Problem) supposing(literals []literal) *Problem {
	changed := *p
	changed.init = slices.Clone(p.init)
	for _, l := range literals {
		if l.negated {
			changed.init = slices.DeleteFunc(changed.init, func(stated literal) bool { return stated.fact() == l.fact() })
		} else {
			changed.init = append(changed.init, l)
		}
	}
	return &changed
}

func theGoals(goals []literal) string {
	if len(goals) == 1 {
		return "the goal " + listed(goals)
	}
	return "the goals " + listed(goals)
}

// conflict names goals that are each within reach if nothing is deleted, but have no plan.
func (g *grounding) conflict(ctx context.Context) string {
	pairs := strips.ReachablePairs(ctx, g.task)
	goals := g.exclusiveGoals(pairs)
	if goals == nil {
		goals = g.fewestGoals(ctx)
	}
	var literals []literal
	for _, f := range goals {
		literals = append(literals, g.literal(f))
	}
	if len(goals) > 1 {
		return theGoals(literals) + " cannot hold together in any state that :init leads to."
	}
	return theGoals(literals) + " cannot be reached: " + g.clash(goals[0], pairs)
}

// openGoals returns the goals that need not always hold, once each, in the author's order.
func (g *grounding) openGoals() (goals []strips.Fact) {
	seen := map[strips.Fact]bool{g.always: true}
	for _, f := range g.goals {
		if !seen[f] {
			seen[f], goals = true, append(goals, f)
		}
	}
	return goals
}

// exclusiveGoals returns one goal that never holds, or else two that never hold together.
func (g *grounding) exclusiveGoals(pairs strips.Pairs) []strips.Fact {
	if pairs == nil {
		return nil
	}
	goals := g.openGoals()
	if at := slices.IndexFunc(goals, func(f strips.Fact) bool { return !pairs.Together(f, f) }); at >= 0 {
		return goals[at : at+1]
	}
	return exclusive(goals, pairs)
}

func exclusive(facts []strips.Fact, pairs strips.Pairs) []strips.Fact {
	for i, a := range facts {
		for _, b := range facts[:i] {
			if !pairs.Together(a, b) {
				return []strips.Fact{b, a}
			}
		}
	}
	return nil
}

// fewestGoals drops each goal without which the task still has no plan, while there is time.
func (g *grounding) fewestGoals(ctx context.Context) []strips.Fact {
	goals := g.openGoals()
	for i := len(goals) - 1; i >= 0 && ctx.Err() == nil; i-- {
		task := g.task
		task.Goal = slices.Delete(slices.Clone(goals), i, i+1)
		if _, err := strips.Solve(ctx, task, strips.Options{Memory: searchMemory}); errors.Is(err, strips.ErrUnsolvable) {
			goals = task.Goal
		}
	}
	return goals
}

// clash looks back from a goal for the nearest action whose conditions exclude each other.
func (g *grounding) clash(goal strips.Fact, pairs strips.Pairs) string {
	const maxFacts = 100
	wanted := []strips.Fact{goal}
	for i := 0; i < min(len(wanted), maxFacts); i++ {
		for index, a := range g.task.Actions {
			if !slices.Contains(a.Add, wanted[i]) {
				continue
			}
			if at := slices.IndexFunc(a.Pre, func(f strips.Fact) bool { return !pairs.Together(f, f) }); at >= 0 {
				if len(wanted) < maxFacts {
					wanted = g.with(wanted, a.Pre[at])
				}
			} else if two := exclusive(a.Pre, pairs); two != nil {
				return fmt.Sprintf("on the way to it, %s needs %s and %s, which never hold together.",
					g.action(index), g.literal(two[0]), g.literal(two[1]))
			}
		}
	}
	return "every way to it uses up a fact that it needs later."
}
