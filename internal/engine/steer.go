package engine

import (
	"context"
	"time"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// This file has what a person does to a plan. Via says how they came: "on the command line", say.

// Once returns the engine for one act, which succeeds and changes nothing if it has been done under this key before.
func (e Engine) Once(key string) *Engine {
	e.caller.once = key
	return &e
}

func (e *Engine) steer(ctx context.Context, planID, via string, fn func(*plan.Plan, plan.Call) error) error {
	return e.asPerson(via).write(ctx, Approver, func(t *txn) error {
		return t.change(planID, "", func(p *plan.Plan, call plan.Call) error {
			if e.caller.once != "" && p.SentBefore(call, e.caller.once) {
				return nil
			}
			return fn(p, call)
		})
	})
}

// Note leaves a message about a step, or with no step id about the plan.
func (e *Engine) Note(ctx context.Context, planID, stepID, words, via string) error {
	return e.steer(ctx, planID, via, func(p *plan.Plan, call plan.Call) error { return p.Note(call, stepID, words) })
}

// AnswerQuestion answers what a step asked, and returns that. The token may be empty.
func (e *Engine) AnswerQuestion(
	ctx context.Context, planID, stepID, token, answer, via string,
) (question plan.Question, err error) {
	err = e.steer(ctx, planID, via, func(p *plan.Plan, call plan.Call) error {
		question, _ = p.Question(stepID) // answering refuses for the same causes
		return p.AnswerQuestion(call, stepID, token, answer)
	})
	return question, err
}

// Edit applies a person's change, given as JSON in the form of one of update_plan's.
// The revision, if given, must be the current one.
func (e *Engine) Edit(
	ctx context.Context, planID string, change []byte, reason string, revision *int, via string,
) (effect plan.Effect, err error) {
	c, err := validate.Change(change)
	if err != nil {
		return effect, err
	}
	place, err := e.placeForChecks(ctx, Approver, planID, c)
	if err != nil {
		return effect, err
	}
	ofChecks := e.vetChecks(place, namedChecks{"checks", c.Checks})
	err = e.steer(ctx, planID, via, func(p *plan.Plan, call plan.Call) (err error) {
		effect, err = p.Edit(call, c, reason, revision)
		return e.admit(p, err, ofChecks)
	})
	return effect, err
}

// Comment adds the steps that act on a person's comments.
func (e *Engine) Comment(
	ctx context.Context, planID string, comments []plan.Comment, via string,
) (effect plan.Effect, err error) {
	err = e.steer(ctx, planID, via, func(p *plan.Plan, call plan.Call) (err error) {
		effect, err = p.Comment(call, comments)
		return e.admit(p, err, nil)
	})
	return effect, err
}

// MarkDone completes a step on a person's word.
func (e *Engine) MarkDone(ctx context.Context, planID, stepID, result string, revision *int, via string) error {
	if err := e.Require(Approver); err != nil {
		return err
	}
	// The step's files are looked at as for its holder's report.
	done := validate.ExecuteArgs{PlanID: planID, Report: plan.Report{StepID: stepID, Status: plan.Completed}}
	err := e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		if s := p.Step(stepID); s != nil {
			done.Agent = s.Agent
		}
		return nil
	})
	if err != nil {
		return err
	}
	at, err := e.locate(ctx, done)
	if err != nil {
		return err
	}
	seen := e.observe(ctx, at)
	return e.steer(ctx, planID, via, func(p *plan.Plan, call plan.Call) error {
		call.Worktree, call.Seen = at.dir, seen
		return p.MarkDone(call, stepID, result, revision)
	})
}
