package host

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/host/launch"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// stepTask is the task of doing one step.
type stepTask struct {
	*task
	brief *plan.Brief
	// keepsReport says that the host's report is only vetted, and that the run records it later.
	keepsReport bool

	// sent is the host's latest report as the tool got it, and report is the latest that was recorded or kept.
	sent   object
	report plan.Report
	// checking is true while the checks of sent still run.
	checking bool
	// unreviewed is true if sent was not stored, since its reviewer is out of order.
	unreviewed bool
	// noted is set once the host has left a note of its progress.
	noted bool
}

func (w *Worker) newStepTask(ctx context.Context, job run.Job) (*stepTask, error) {
	t, err := w.newTask(ctx, launch.Step, job.Args.PlanID)
	if err != nil {
		return nil, err
	}
	t.agent, t.stepID, t.slot = job.Args.Agent, job.Brief.ID, job.Slot
	s := &stepTask{task: t, brief: job.Brief}
	t.writes["execute_step"] = s.execute
	return s, nil
}

// briefAsShown returns the reply that an agent gets when it takes the step.
func (s *stepTask) briefAsShown(ctx context.Context) (object, error) {
	if _, held, err := s.standing(ctx); err != nil || !held { // or else this would take it anew
		return nil, cmp.Or[error](err, plan.Refuse(plan.StaleClaim, "", "The step was revised."))
	}
	reply, err := s.call(ctx, "execute_step", object{}.with("plan_id", s.planID).with("step_id", s.stepID))
	if err != nil || s.brief.Resumed {
		return reply.without("ready"), err
	}
	// The run took it a moment ago, which is no sign that it is partly done.
	var step object
	err = json.Unmarshal(reply["step"], &step)
	return reply.without("ready").with("step", step.without("resumed")), err
}

// standing returns the step's status, and whether it is still this task's to report.
func (s *stepTask) standing(ctx context.Context) (status plan.Status, held bool, err error) {
	err = s.engine().View(ctx, s.planID, func(p *plan.Plan, _ time.Time) error {
		step, err := p.Find(s.stepID)
		if err == nil {
			status, held = step.Status, p.Holds(s.stepID, s.brief.Claim)
		}
		return err
	})
	return status, held, err
}

// execute is the rule for execute_step. The run has chosen the folder and the claim, and hands out the next step.
func (s *stepTask) execute(ctx context.Context, args object, call caller) (object, error) {
	args = args.without("take_over", "wait", "auto", "claim", "take_next")
	if s.keepsReport {
		args = args.without("dir")
	}
	asked, err := validate.ExecuteStep(args.json())
	if err != nil {
		return nil, err
	}
	if asked.PlanID != s.planID || asked.StepID != "" && asked.StepID != s.stepID || asked.StepIDs != nil {
		return nil, notYours("Your work is step " + text.Quote(s.stepID) + " of plan " + s.planID + ", and no other.")
	}
	if asked.Status != "" {
		args = args.with("claim", s.brief.Claim).with("take_next", false)
	}
	_, held, err := s.standing(ctx)
	held = held && (!s.keepsReport || s.sent == nil)
	switch {
	case err != nil:
		return nil, err
	case !held && (s.sent == nil || !bytes.Equal(args.json(), s.sent.json())):
		return nil, notYours("The step has been reported or revised, so it is out of your hands.")
	case asked.Status == "" || asked.Status == plan.InProgress:
		reply, err := call(args.with("step_id", s.stepID))
		s.noted = s.noted || err == nil && !text.Blank(asked.Result)
		return reply.without("ready"), err
	}
	// The reply to a report that is taken would bring people's messages when the host can do no more.
	if held && !s.checking {
		if inbox, err := s.engine().Inbox(ctx, s.planID, s.agent, ""); err != nil {
			return nil, err
		} else if len(inbox.Messages) > 0 {
			reply, err := s.briefAsShown(ctx)
			return reply.without("step", "goal", "constraints").thenSay(beforeReport), err
		}
	}
	if s.keepsReport {
		return s.keep(ctx, args, asked.Report)
	}
	return s.send(ctx, args)
}

// send makes a report, and keeps what came of it.
func (s *stepTask) send(ctx context.Context, args object) (object, error) {
	reply, err := s.call(ctx, "execute_step", args)
	s.sent, s.checking = args, reply["checking"] != nil
	if problems := plan.Problems(err); problems.Has(plan.CheckFailed) {
		s.worker.Progress.Tell("step %s: %s", s.stepID, problems)
		s.report = plan.Report{Status: plan.Failed, Result: "Its check failed."}
	}
	if s.unreviewed = plan.Problems(err).Has(plan.ModelUnavailable); s.unreviewed {
		s.end()
		return object{}.with("plan_id", s.planID).thenSay(afterKeptReport), nil
	}
	if err != nil || s.checking {
		return reply, err
	}
	asked, _ := validate.ExecuteStep(args.json()) // the tool has just accepted them
	s.report = asked.Report
	s.end()
	return reply.thenSay(afterReport), nil
}

// keep holds a report back if the engine would accept it.
func (s *stepTask) keep(ctx context.Context, args object, report plan.Report) (object, error) {
	kept := object{}.with("plan_id", s.planID).thenSay(afterKeptReport)
	if s.sent != nil {
		return kept, nil
	}
	report.StepID = s.stepID
	err := s.engine().ViewAs(ctx, s.planID, s.agent, func(p *plan.Plan, call plan.Call) error {
		_, err := p.Report(call, report, nil) // a view stores nothing
		return err
	})
	if err != nil {
		return nil, err
	}
	s.sent, s.report = args, report
	s.end()
	return kept, nil
}
