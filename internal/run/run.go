package run

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Policy says when the replanner is asked.
type Policy string

// The policies.
const (
	Never     Policy = "never"
	OnFailure Policy = "on_failure"
	EveryStep Policy = "every_step"
)

// Options say how a plan is run.
type Options struct {
	// Parallel bounds the steps under way at once.
	Parallel   int
	Replan     Policy
	FinalCheck bool
	// MaxReplans bounds the revisions that the replanner makes. Asking it
	// without a change coming of it does not count.
	MaxReplans int
	// Retry names blocked steps to try again.
	Retry []string
	// TakeOver also takes the steps that agents other than runs hold.
	TakeOver bool
}

// DefaultOptions are those of `planstep run` with no flags.
func DefaultOptions() Options { return Options{Parallel: 4, Replan: OnFailure, MaxReplans: 5} }

// Each run is an agent of its own. One that resumes takes over the steps of
// the last, which ends that one's claims should it still be alive.
const agentPrefix = "planstep-run-"

// Plan has steps written for a draft and stores them, as a new plan even if an
// open one has the same goal. It returns the plan's id.
func (r *Runner) Plan(ctx context.Context, draft plan.Draft) (string, error) {
	args, err := validate.CreatePlan(text.JSON(draft))
	if err != nil {
		return "", err
	}
	r.tell("planning")
	if r.Host != nil {
		return r.Host.Plan(ctx, args.Draft)
	}
	if args.Steps, err = r.writeSteps(ctx, args.Draft); err != nil {
		return "", err
	}
	created, err := r.Engine.CreateAs(ctx, args, rand.Text())
	if err != nil {
		return "", err
	}
	r.tell("plan %s: %s", created.PlanID, text.Count(len(args.Steps), "step"))
	for _, warning := range created.Warnings {
		r.tell("warning: %s", warning)
	}
	return created.PlanID, nil
}

// run is the state of one Run. Only the goroutine that called Run touches it.
type run struct {
	*Runner
	Options
	planID, agent string

	// inherited are the steps in progress that this run is yet to take over.
	inherited []string
	inFlight  map[string]bool
	outcomes  chan outcome
	triggers  []trigger
	replans   int
	// starved has the epoch in which each step was last found to lack a value for its call.
	starved map[string]int
	// overLimit is set once MaxReplans has kept the replanner from being asked.
	overLimit bool
}

type outcome struct {
	stepID  string
	attempt Attempt
	err     error
}

// Run carries a plan on from wherever it stands and returns its answer. If it
// cannot be finished, the error is an *Unfinished. Whatever the error, the
// plan can be run again, unless it has closed as partial: the answer then comes with the error.
func (r *Runner) Run(ctx context.Context, planID string, options Options) (string, error) {
	run := &run{
		Runner: r, Options: options, planID: planID, agent: NewAgent(),
		inFlight: map[string]bool{}, outcomes: make(chan outcome), starved: map[string]int{},
	}
	if err := run.pickUp(ctx); err != nil {
		return "", err
	}
	for {
		if err := run.answerTriggers(ctx); err != nil {
			return "", err
		}
		if err := run.work(ctx); err != nil {
			return "", err
		}
		if err := run.noteStarved(ctx); err != nil {
			return "", err
		}
		if len(run.triggers) > 0 {
			continue
		}
		if err := run.unfinished(ctx); err != nil {
			return "", err
		}
		if !run.FinalCheck {
			break
		}
		changed, err := run.ask(ctx, trigger{kind: allDone})
		if err != nil {
			return "", err
		}
		if !changed {
			break
		}
	}
	answer, err := r.aggregate(ctx, planID, false)
	if err != nil {
		return "", err
	}
	return answer, run.closedShort(ctx)
}

// pickUp finds what is left from before, and refuses early a plan that could
// only fail later.
func (r *run) pickUp(ctx context.Context) error {
	retry := plan.Update{Explanation: "Tried again at the user's request."}
	err := r.Engine.View(ctx, r.planID, func(p *plan.Plan, _ time.Time) error {
		var problems plan.Refusal
		for _, s := range p.Steps {
			if s.Status == plan.InProgress && (r.TakeOver || strings.HasPrefix(s.Agent, agentPrefix)) {
				r.inherited = append(r.inherited, s.ID)
			}
			if s.Status != plan.Completed && s.Status != plan.Skipped && !p.State.Closed() {
				problems = append(problems, r.vetTools(p.Spec(s).Tools, "step "+text.Quote(s.ID))...)
				problems = append(problems, r.vetCall(p.Spec(s).Call, "step "+text.Quote(s.ID)+" call")...)
			}
		}
		for _, id := range r.Retry {
			if s, err := p.Find(id); err != nil {
				problems = append(problems, plan.Problems(err)...)
			} else if s.Status != plan.Blocked {
				problems.Add(plan.InvalidArguments, "--retry", "Step %s is %s, and only a blocked step can be tried again.", text.Quote(id), s.Status)
			}
			retry.Changes = append(retry.Changes, retryOf(p, id))
		}
		retry.Revision = new(p.Revision)
		if r.Replan != Never {
			r.triggers = openTriggers(p)
		}
		return problems.Err()
	})
	if err == nil && retry.Changes != nil {
		_, err = r.Engine.Update(ctx, r.planID, retry)
	}
	return err
}

// work does steps until none is ready. After a trigger or an error it starts
// no more, but lets those under way finish: their work is paid for, and the
// replanner then sees a plan at rest.
func (r *run) work(ctx context.Context) error {
	var failure error
	for {
		if failure == nil && len(r.triggers) == 0 {
			failure = r.startReady(ctx)
		}
		if len(r.inFlight) == 0 {
			return failure
		}
		failure = cmp.Or(failure, r.settle(<-r.outcomes))
	}
}

func (r *run) startReady(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	overview, err := r.Engine.Overview(ctx, r.planID)
	if err != nil {
		return err
	}
	for _, id := range slices.Concat(r.inherited, overview.Ready) {
		if len(r.inFlight) >= max(r.Parallel, 1) {
			break
		}
		if r.inFlight[id] {
			continue
		}
		args := validate.ExecuteArgs{PlanID: r.planID, Agent: r.agentForStep(), Report: plan.Report{StepID: id, TakeOver: slices.Contains(r.inherited, id)}}
		r.inherited = slices.DeleteFunc(r.inherited, func(other string) bool { return other == id })
		turn, err := r.Engine.Take(ctx, args)
		if movedOn(err) {
			continue
		} else if err != nil {
			return err
		}
		r.tell("step %s started: %s", id, turn.Next.Title)
		r.inFlight[id] = true
		go func() {
			attempt, err := r.execute(ctx, args, turn.Next)
			r.outcomes <- outcome{id, attempt, err}
		}()
	}
	return nil
}

// movedOn reports whether a refusal only says that someone else has taken or
// changed the step.
func movedOn(err error) bool {
	return isAny(plan.Problems(err), plan.StaleClaim, plan.StepHeld, plan.StepCompleted, plan.StepBlocked,
		plan.StepSkipped, plan.ApprovalRequired, plan.PrerequisiteUnmet, plan.PlanClosed)
}

func (r *run) settle(o outcome) error {
	delete(r.inFlight, o.stepID)
	if movedOn(o.err) {
		r.tell("step %s was changed or taken by someone else, so this attempt was dropped", o.stepID)
		return nil
	} else if o.err != nil {
		// Only the first error ends the run, and steps may fail for different causes.
		r.tell("step %s stopped: %v", o.stepID, o.err)
		return o.err
	}
	status, account := o.attempt.Outcome()
	r.tell("step %s %s: %s", o.stepID, status, text.Clip(account, 160))
	switch {
	case status == plan.InProgress:
		r.inherited = append(r.inherited, o.stepID)
	case r.Replan == Never:
	case status == plan.Blocked:
		r.triggers = append(r.triggers, trigger{stepBlocked, o.stepID})
	case o.attempt.Report.Unexpected:
		r.triggers = append(r.triggers, trigger{stepUnexpected, o.stepID})
	case status == plan.Completed && r.Replan == EveryStep:
		r.triggers = append(r.triggers, trigger{stepCompleted, o.stepID})
	}
	return nil
}

func (r *run) answerTriggers(ctx context.Context) error {
	for _, why := range r.triggers {
		if _, err := r.ask(ctx, why); err != nil {
			return err
		}
	}
	r.triggers = nil
	return nil
}

func (r *run) ask(ctx context.Context, why trigger) (changed bool, err error) {
	if r.replans >= r.MaxReplans {
		r.overLimit = true
		r.tell("not replanning, as the limit of %s is reached: %s", text.Count(r.MaxReplans, "replan"), why)
		return false, nil
	}
	if changed, err = r.replan(ctx, r.planID, why); changed {
		r.replans++
	}
	return changed, err
}
