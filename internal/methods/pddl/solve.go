package pddl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/planstep/planstep/internal/methods/pddl/strips"
)

const (
	// DefaultTimeout is how long a planner works unless it is told otherwise.
	DefaultTimeout = 30 * time.Second
	searchMemory   = 512 << 20
)

// Unsolvable says that no plan exists, which has been proved, and why.
type Unsolvable struct{ Why string }

func (e *Unsolvable) Error() string { return "unsolvable: " + e.Why }

// Undecided says that the planner gave up. A plan may exist.
type Undecided struct{ Why string }

func (e *Undecided) Error() string { return e.Why }

// Planner solves problems.
type Planner struct {
	// Optimal asks for a plan of the least cost. That cannot be checked, so Outside is not asked for one.
	Optimal bool
	// Timeout bounds grounding, search and diagnosis together.
	Timeout time.Duration
	Outside Outside
}

// Solve returns a plan that has passed Check. Without one its error is an
// *Unsolvable or an *Undecided, unless ctx ended first.
func (pl Planner) Solve(ctx context.Context, p *Problem) ([]Action, error) {
	timeout := cmp.Or(pl.Timeout, DefaultTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	solve := pl.search
	if len(pl.Outside.Command) > 0 && !pl.Optimal {
		solve = pl.Outside.solve
	}
	actions, err := solve(limited, p)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, context.DeadlineExceeded):
		return nil, &Undecided{fmt.Sprintf("out of time: no plan was found in %s, though one may exist", timeout)}
	case errors.Is(err, strips.ErrMemory):
		return nil, &Undecided{fmt.Sprintf("out of memory: no plan was found in %d MiB, though one may exist",
			searchMemory>>20)}
	}
	return actions, err
}

func (pl Planner) search(ctx context.Context, p *Problem) ([]Action, error) {
	g, err := p.ground(ctx)
	if err != nil {
		return nil, err
	}
	indexes, err := strips.Solve(ctx, g.task, strips.Options{Optimal: pl.Optimal, Memory: searchMemory})
	if errors.Is(err, strips.ErrUnsolvable) {
		return nil, g.diagnose(ctx)
	} else if err != nil {
		return nil, err
	}
	var actions []Action
	for _, i := range indexes {
		actions = append(actions, g.action(i))
	}
	if _, err := p.Check(actions); err != nil {
		return nil, fmt.Errorf("the planner has a bug, for its plan is not valid: %w", err)
	}
	return actions, nil
}
