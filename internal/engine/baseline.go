package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// A plan's checks are run once, to see whether they pass before any work is done: when it is
// made or, if a person must approve it, when its first step is taken.

const baselinePatience = 5 * time.Second

func passedAtStartWarnings(names []string) []string {
	return plan.Charter{PassedAtStart: names}.PassedAtStartFindings().Texts(len(names))
}

// runBaseline runs once each command of the steps that wait for no approval, and returns those known to
// pass after a short wait. Slower ones are recorded when they end. A required
// check is left out: it guards against harm, and is meant to pass already.
func (e *Engine) runBaseline(ctx context.Context, planID, dir string) []string {
	var commands []string
	var place workspace.Place
	// Only a warning is lost if this fails.
	_ = e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		if commands, place = p.ChecksFreeToRun(), e.placeOf(p); commands == nil {
			return nil
		}
		rules, err := e.RulesOf(p)
		commands, _ = e.Checks.SplitReviews(place, commands)
		commands = slices.DeleteFunc(commands, func(name string) bool {
			return !gate.IsCommand(name) || slices.Contains(rules.Required(), name)
		})
		return err
	})
	if len(commands) == 0 {
		return nil
	}
	judge := e.Judge()
	judge.NoteFiles = nil // these runs are not stored
	job := e.baselines.Start(ctx, planID, func(ctx context.Context) (struct{}, error) {
		var runs sync.WaitGroup
		for _, name := range commands {
			runs.Go(func() {
				verdict, err := judge.Decide(ctx, gate.Case{Place: place, Dir: dir, Gates: []string{name}})
				if err == nil && verdict.Passed() {
					// Only a warning is lost if this fails.
					_ = e.change(ctx, planID, "", func(p *plan.Plan, call plan.Call) error {
						p.NotePassedAtStart(call, name)
						return nil
					})
				}
			})
		}
		runs.Wait()
		return struct{}{}, nil
	})
	_, _ = job.Wait(ctx, e.Tenant(), baselinePatience) // ended or not, the plan has what is known
	var passed []string
	_ = e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		passed = p.Charter().PassedAtStart
		return nil
	})
	return passed
}

// cancelBaseline is for a plan that has had a report. Its baseline would show nothing, and could disturb real checks.
func (e *Engine) cancelBaseline(planID string) {
	if baseline := e.baselines.Find(planID); baseline != nil {
		baseline.Cancel()
	}
}

// awaitBaseline gives a cancelled baseline time to end, since it may still hold a port.
func (e *Engine) awaitBaseline(ctx context.Context, planID string) {
	if baseline := e.baselines.Find(planID); baseline != nil {
		_, _ = baseline.Wait(ctx, e.Tenant(), baselinePatience)
	}
}
