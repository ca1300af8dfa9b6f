package host

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/host/launch"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// How often a step may be started again without a failure being counted: after progress, and after an outage
// that is no usage limit. Past these, the step itself is the likelier cause.
const mostContinued, mostOutages = 5, 5

// Assignment is how a step is done when the caller, not the engine, judges its files.
type Assignment struct {
	// Facts are added to the host's brief.
	Facts map[string]any
	// Changed is asked, once the host has ended, whether it changed any file.
	Changed func() bool
}

// Do has the host do a step in the worker's folder, where the engine runs its checks while the host can still mend it.
func (w *Worker) Do(ctx context.Context, job run.Job) (outcome run.Outcome, err error) {
	report, err := w.Instead(ctx, job)
	if err != nil {
		return outcome, err
	} else if report.Status != "" {
		return job.Report(ctx, w.app.Engine, w.Progress, report)
	}
	s, err := w.newStepTask(ctx, job)
	if err != nil {
		return outcome, err
	}
	snapshot := func() string {
		taken, _ := w.app.Engine.Snapshots().Take(ctx, s.planID, s.dir) // where it is unknown, a note is believed
		return taken.Tree
	}
	before := snapshot()
	report, err = s.attempt(ctx, doStep+inPlace, Assignment{
		Changed: func() bool { return before == "" || snapshot() != before },
	})
	switch {
	case err != nil:
		return outcome, err
	case s.unreviewed: // made from here, the report brings the cause in a form that the run can wait out
		asked, _ := validate.ExecuteStep(s.sent.json()) // the tool has accepted them
		outcome, err = job.Report(ctx, w.app.Engine, w.Progress, asked.Report)
		if outcome.CheckFailure != nil {
			err = nil // it has been recorded
		}
	case s.report.Status != "":
		outcome.Report = report
		outcome.Status, _, err = s.standing(ctx)
	case report.Status == plan.InProgress:
		outcome.Status, outcome.Report = plan.InProgress, report
	default:
		outcome, err = job.Report(ctx, w.app.Engine, w.Progress, report)
	}
	if err == nil && (outcome.Status == plan.Completed || outcome.Status == plan.Blocked) {
		err = s.remember(ctx, func(step *plan.RunStep) { step.Excused = plan.Excused{} })
	}
	return outcome, err
}

// Attempt has the host do a step, and returns the report for the caller to record. The engine would accept it, but for
// its checks. Its status is in_progress if the step is to be continued. A report may come with an error.
func (w *Worker) Attempt(ctx context.Context, job run.Job, a Assignment) (plan.Report, error) {
	s, err := w.newStepTask(ctx, job)
	if err != nil {
		return plan.Report{}, err
	}
	s.keepsReport = true
	return s.attempt(ctx, doStep+inWorktree, a)
}

// Instead returns the report that takes the place of starting a host for a step, or one with no status.
func (w *Worker) Instead(ctx context.Context, job run.Job) (report plan.Report, err error) {
	brief := job.Brief
	onlyGroups := brief.DoneWhen == "" && brief.Checks == nil && brief.OutputSchema == nil && !brief.Approval
	if brief.SumsUp && onlyGroups {
		return w.sumUp(ctx, job)
	}
	if !brief.Approved {
		return report, nil
	}
	err = w.app.Engine.View(ctx, job.Args.PlanID, func(p *plan.Plan, _ time.Time) error {
		if on := p.RunStep(brief.ID).StartedOn; on > 0 && on == latestApproval(p, brief.ID) {
			report = plan.Report{Status: plan.NeedsApproval, Result: "It was started on your approval, and is " +
				"not completed. It may have had its effect. Approve it again to have it started once more."}
		}
		return nil
	})
	return report, err
}

// sumUp completes a parent with its children's results, which the steps after it are given in their place.
func (w *Worker) sumUp(ctx context.Context, job run.Job) (plan.Report, error) {
	const mostBytes = 8000
	var results []string
	err := w.app.Engine.View(ctx, job.Args.PlanID, func(p *plan.Plan, _ time.Time) error {
		for _, s := range p.Steps {
			if s.Parent == job.Brief.ID && s.Status == plan.Completed {
				results = append(results, s.ID+": "+p.Work(s).Result)
			}
		}
		return nil
	})
	for i, result := range results {
		results[i] = text.Clip(result, max(mostBytes/len(results), 100))
	}
	return plan.Report{Status: plan.Completed, Result: "Its sub-steps are done.\n" + strings.Join(results, "\n")}, err
}

// latestApproval returns the Seq of the event in which a person last approved a step.
func latestApproval(p *plan.Plan, stepID string) int {
	for seq := p.Events; seq > 0; seq-- {
		if event := p.Event(seq); event.Kind == plan.EventApproved && (event.StepID == stepID || event.StepID == "") {
			return seq
		}
	}
	return 0
}

// attempt starts the host, and returns its report or else the one that stands for it.
func (s *stepTask) attempt(ctx context.Context, instructions string, a Assignment) (plan.Report, error) {
	facts, err := s.briefAsShown(ctx)
	if err == nil {
		err = s.useApproval(ctx, true)
	}
	if err != nil {
		return plan.Report{}, err
	}
	for name, fact := range a.Facts {
		facts = facts.with(name, fact)
	}
	stopWatching := s.watch(ctx)
	end, err := s.worker.start(ctx, s.task, prompt(instructions, s.withRules(ctx, facts)))
	stopWatching()
	err = cmp.Or(err, s.account(context.WithoutCancel(ctx), end))
	for err == nil && s.checking {
		s.worker.Progress.Tell("step %s: its checks are still running", s.stepID)
		_, _ = s.send(ctx, s.sent) // what came of it is in the plan
		err = context.Cause(ctx)
	}
	if err != nil || s.unreviewed {
		return s.report, err
	}
	return s.conclude(ctx, end, a)
}

// useApproval notes, before the host starts, that an approval is used up. With false it gives it back.
func (s *stepTask) useApproval(ctx context.Context, used bool) error {
	if !s.brief.Approved {
		return nil
	}
	return s.engine().KeepRun(ctx, s.planID, func(p *plan.Plan, call plan.Call) error {
		step := p.EditRunStep(call, s.stepID)
		if step.StartedOn = 0; used {
			step.StartedOn = latestApproval(p, s.stepID)
		}
		return nil
	})
}

// account stores what the start cost. An approval stands if the host has done nothing with it, or has asked first.
func (s *stepTask) account(ctx context.Context, end ending) error {
	if !end.Answered && (end.Outage != nil || !end.connected) || s.report.Status == plan.NeedsInput {
		if err := s.useApproval(ctx, false); err != nil {
			return err
		}
	}
	return s.engine().Account(ctx, s.planID, s.stepID, s.brief.Claim, func(a *plan.Account) {
		a.Usage, a.Log = end.Usage, end.Log
	})
}

// watch ends the task once the step is out of the host's hands: skipped, say, or abandoned with its plan.
func (s *stepTask) watch(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
				if _, held, err := s.standing(ctx); err == nil && !held {
					s.dismiss()
				}
			}
		}
	})
	return func() {
		cancel()
		watching.Wait()
	}
}

// dismiss stops the work on a step that is no longer wanted, unless the host's own call has brought that about.
func (s *stepTask) dismiss() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.revised || s.sent != nil {
		s.end()
	} else {
		s.endAfter(time.Second)
	}
}

// conclude says how an attempt ended, once the host has.
func (s *stepTask) conclude(ctx context.Context, end ending, a Assignment) (plan.Report, error) {
	status, held, err := s.standing(ctx)
	switch {
	case err != nil:
		return s.report, err
	case s.report.Status != "" && (held || !s.keepsReport && status != plan.InProgress):
		return s.report, nil
	case !held:
		return plan.Report{}, plan.Refuse(plan.StaleClaim, "", "The step was revised, or taken by another agent.")
	}
	account := s.worker.describe(end, "reporting the step")
	failed := plan.Report{Status: plan.Failed, Result: account}
	unhealthy := s.worker.checkHealth(ctx, end)
	_, isOutage := errors.AsType[*run.Outage](unhealthy)
	switch {
	case isOutage && (end.Outage == nil || end.Outage.Kind != launch.Limit):
		if excused, err := s.excuse(ctx, func(e *plan.Excused) *int { return &e.Outages }, mostOutages); !excused {
			return failed, err
		}
	case unhealthy == nil && s.noted && a.Changed():
		if excused, err := s.excuse(ctx, func(e *plan.Excused) *int { return &e.Progress }, mostContinued); !excused {
			return failed, err
		}
		return plan.Report{Status: plan.InProgress, Result: "It is continued from its notes. " + account}, nil
	case unhealthy == nil:
		return failed, nil
	}
	return plan.Report{}, unhealthy
}

// excuse counts a start, and reports whether that count is within a bound.
func (s *stepTask) excuse(ctx context.Context, count func(*plan.Excused) *int, most int) (excused bool, _ error) {
	err := s.remember(ctx, func(step *plan.RunStep) {
		*count(&step.Excused)++
		excused = *count(&step.Excused) <= most
	})
	return excused && err == nil, err
}

func (s *stepTask) remember(ctx context.Context, edit func(*plan.RunStep)) error {
	return s.engine().KeepRun(ctx, s.planID, func(p *plan.Plan, call plan.Call) error {
		edit(p.EditRunStep(call, s.stepID))
		return nil
	})
}
