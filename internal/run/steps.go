package run

import (
	"context"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// vet refuses early a plan that could only fail later, and reports whether it is closed.
func (r *session) vet(ctx context.Context) (closed bool, err error) {
	err = r.Engine.View(ctx, r.planID, func(p *plan.Plan, _ time.Time) error {
		closed = p.State.Closed()
		var problems plan.Refusal
		for _, s := range p.Steps {
			if s.Status != plan.Completed && s.Status != plan.Skipped && !closed {
				problems = append(problems, r.Worker.Vet(p.Spec(s), "step "+text.Quote(s.ID))...)
			}
		}
		for _, id := range r.Retry {
			if s, err := p.Find(id); err != nil {
				problems = append(problems, plan.Problems(err)...)
			} else if s.Status != plan.Blocked || closed {
				problems.Add(plan.InvalidArguments, "--retry",
					"Step %s is %s, and only an open plan's blocked step can be tried again.", text.Quote(id), s.Status)
			}
		}
		return problems.Err()
	})
	return closed, err
}

// pickUp finds what is left from before, and frees the steps that are to be tried again.
func (r *session) pickUp(ctx context.Context) error {
	retry := plan.Update{Explanation: "Tried again at a person's request."}
	var oneByOne bool
	err := r.Engine.View(ctx, r.planID, func(p *plan.Plan, _ time.Time) error {
		for _, s := range p.Steps {
			if s.HeldByRun() || s.Status == plan.InProgress && r.TakeOver {
				r.inherited = append(r.inherited, s.ID)
			}
		}
		for _, id := range r.Retry {
			retry.Changes = append(retry.Changes, retryOf(p, id))
		}
		r.order.update(p)
		oneByOne = p.File != "" && r.order.isChain(p)
		retry.Revision = new(p.Revision)
		r.closing.draft = draft{p.KeptAnswer(), p.Revision, p.Done}
		if r.Replan != Never {
			r.triggers = append(r.triggers, openTriggers(p)...)
		}
		return nil
	})
	if oneByOne && r.Site != nil && r.Parallel > 1 {
		r.Progress.Tell("each step waits for the one before, so one host works at a time. In a checklist, " +
			"tasks that begin with [P] are done side by side")
	}
	if err == nil && retry.Changes != nil {
		_, err = r.Engine.Update(ctx, r.planID, retry)
	}
	return err
}

// retryOf gives a blocked step fresh attempts. Reopening a parent would also undo its finished sub-steps.
func retryOf(p *plan.Plan, id string) plan.Change {
	change := plan.Change{Op: plan.OpReopen, DraftStep: plan.DraftStep{ID: id}}
	if slices.ContainsFunc(p.Steps, func(s *plan.Step) bool { return s.Parent == id }) {
		change.Op = plan.OpEdit
	}
	return change
}

// startSteps gives each free worker a step: first those that were begun, then those that are ready.
func (r *session) startSteps(ctx context.Context, now standing) error {
	ready := now.overview.Ready
	if r.Parallel > 1 { // one worker gains nothing by leaving the plan's own order
		ready = r.order.longestPathFirst(ready)
	}
	for _, id := range slices.Concat(r.inherited, ready) {
		// Where checks are slower than hosts, a longer queue would only hold work that is further out of date.
		if r.freeWorker() == 0 || len(r.tasks) >= 2*max(r.Parallel, 1) {
			break
		}
		if slices.ContainsFunc(r.tasks, func(t *plan.RunTask) bool { return t.StepID == id }) {
			continue
		}
		if err := r.Meter.Spent(); err != nil {
			return err
		}
		if err := r.startStep(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

func (r *session) startStep(ctx context.Context, id string) error {
	args := validate.ExecuteArgs{PlanID: r.planID, Agent: NewAgent()}
	args.StepID, args.TakeOver = id, slices.Contains(r.inherited, id)
	r.inherited = slices.DeleteFunc(r.inherited, func(other string) bool { return other == id })
	turn, err := r.Engine.Take(ctx, args)
	if MovedOn(err) {
		r.moved = r.moved || args.TakeOver
		return nil
	} else if err != nil {
		return err
	}
	r.Progress.Tell("step %s started: %s", id, turn.Next.Title)
	job := Job{Args: args, Brief: turn.Next, Slot: r.freeWorker(), Priority: r.order.heights[id]}
	r.spawn(ctx, id, plan.PhaseWorking, func(task *plan.RunTask) func() error {
		job.Enter = func(phase plan.Phase) { r.enter(task, phase) }
		outcome, err := r.Worker.Do(ctx, job)
		return func() error { return r.settle(id, outcome, err) }
	}).Title = text.Clip(turn.Next.Title, 200)
	return nil
}

// settle takes in how an attempt ended.
func (r *session) settle(id string, outcome Outcome, err error) error {
	switch {
	case MovedOn(err):
		r.Progress.Tell("step %s was changed or taken by someone else, so this attempt was dropped", id)
		return nil
	case outageIn(err) != nil:
		r.inherited = append(r.inherited, id)
		return err
	case err != nil:
		// Only the first error ends the run, and steps may fail for different causes.
		r.Progress.Tell("step %s stopped: %v", id, err)
		return err
	}
	status, account := outcome.Summary()
	r.Progress.Tell("step %s %s: %s", id, status, text.Clip(account, 160))
	r.noteForSpin(id, status)
	switch {
	case status == plan.InProgress:
		r.inherited = append(r.inherited, id)
	case r.Replan == Never:
	case status == plan.Blocked:
		r.triggers = append(r.triggers, Trigger{kind: stepBlocked, stepID: id})
	case outcome.Report.Unexpected:
		r.triggers = append(r.triggers, Trigger{kind: stepUnexpected, stepID: id})
	case status == plan.Completed && r.Replan == EveryStep:
		r.triggers = append(r.triggers, Trigger{kind: stepCompleted, stepID: id})
	}
	return nil
}
