package host

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// stepTask is the task of doing one step.
type stepTask struct {
	*task
	brief *plan.Brief
	// sent is the host's latest report as the tool got it, and report is the latest that was recorded.
	sent   object
	report plan.Report
	// checking is true while the checks of sent still run.
	checking bool
}

// Do has the host do a step that args.Agent has taken. If the host leaves after a failed check, which has been
// counted, the step stays in progress.
func (h *Host) Do(ctx context.Context, job run.Job) (run.Outcome, error) {
	args, brief := job.Args, job.Brief
	t, err := h.taskOn(ctx, args.PlanID, args.Agent)
	if err != nil {
		return run.Outcome{}, err
	}
	s := &stepTask{task: t, brief: brief}
	t.writes["execute_step"] = s.execute
	shown, err := s.briefAsShown(ctx)
	if err != nil {
		return run.Outcome{}, err
	}
	end, err := h.start(ctx, t, prompt(doStep, h.withRules(ctx, t, shown)), h.Timeout)
	for err == nil && s.checking {
		h.tell("step %s: its checks are still running", brief.ID)
		_, _ = s.send(ctx, s.sent) // what came of it is in the plan
		err = context.Cause(ctx)
	}
	if err != nil {
		return run.Outcome{}, err
	}
	return s.conclude(ctx, end)
}

// briefAsShown returns the reply that an agent gets when it takes the step.
func (s *stepTask) briefAsShown(ctx context.Context) (object, error) {
	reply, err := s.call(ctx, "execute_step", object{}.with("plan_id", s.planID).with("step_id", s.brief.ID))
	if err != nil || s.brief.Resumed {
		return reply, err
	}
	// The run took it a moment ago, which is no sign that it is partly done.
	var step object
	err = json.Unmarshal(reply["step"], &step)
	return reply.with("step", step.without("resumed")), err
}

// standing returns the step's status, and whether it is still this task's to report.
func (s *stepTask) standing(ctx context.Context) (status plan.Status, held bool, err error) {
	err = s.host.app.Engine.View(ctx, s.planID, func(p *plan.Plan, _ time.Time) error {
		step, err := p.Find(s.brief.ID)
		if err == nil {
			status = step.Status
			held = status == plan.InProgress && step.Claim == s.brief.Claim && !p.State.Closed()
		}
		return err
	})
	return status, held, err
}

// execute is the rule for execute_step.
func (s *stepTask) execute(ctx context.Context, args object, call caller) (object, error) {
	args = args.without("take_over", "wait", "auto", "claim", "take_next")
	asked, err := validate.ExecuteStep(args.json())
	if err != nil {
		return nil, err
	}
	if asked.PlanID != s.planID || asked.StepID != "" && asked.StepID != s.brief.ID || asked.StepIDs != nil {
		return nil, notYours("Your work is step " + text.Quote(s.brief.ID) + " of plan " + s.planID + ", and no other.")
	}
	if asked.Status != "" {
		args = args.with("claim", s.brief.Claim).with("take_next", false)
	}
	_, held, err := s.standing(ctx)
	switch {
	case err != nil:
		return nil, err
	case !held && (s.sent == nil || !bytes.Equal(args.json(), s.sent.json())):
		return nil, notYours("The step has been reported or revised, so it is out of your hands.")
	case asked.Status == "" || asked.Status == plan.InProgress:
		return call(args.with("step_id", s.brief.ID))
	}
	return s.send(ctx, args)
}

// send makes a report, and keeps what came of it.
func (s *stepTask) send(ctx context.Context, args object) (object, error) {
	reply, err := s.call(ctx, "execute_step", args)
	s.sent, s.checking = args, reply["checking"] != nil
	if problems := plan.Problems(err); problems.Has(plan.CheckFailed) {
		s.host.tell("step %s: %s", s.brief.ID, problems)
		s.report = plan.Report{Status: plan.Failed, Result: "Its check failed."}
	}
	if err != nil || s.checking {
		return reply, err
	}
	asked, _ := validate.ExecuteStep(args.json()) // the tool has just accepted them
	s.report = asked.Report
	return reply.thenSay(afterReport), nil
}

// conclude says how the attempt ended, and records a failure if the host recorded nothing.
func (s *stepTask) conclude(ctx context.Context, end ending) (attempt run.Outcome, err error) {
	status, held, err := s.standing(ctx)
	switch {
	case err != nil:
		return attempt, err
	case s.report.Status != "" && (held || status != plan.InProgress):
		attempt.Status, attempt.Report = status, s.report
		return attempt, nil
	case !held:
		return attempt, plan.Refuse(plan.StaleClaim, "", "The step was revised, or taken by another agent.")
	}
	if err := s.host.checkHealth(ctx, s.task, end); err != nil {
		return attempt, err
	}
	attempt.Report = plan.Report{
		StepID: s.brief.ID, Claim: &s.brief.Claim, TakeNext: new(false),
		Status: plan.Failed, Result: s.host.describe(end, "reporting the step"),
	}
	args := validate.ExecuteArgs{PlanID: s.planID, Agent: s.agent, Report: attempt.Report}
	attempt.Turn, err = s.host.app.Engine.Report(ctx, args)
	return attempt, err
}
