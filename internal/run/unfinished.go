package run

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// Unfinished says why a run could go no further.
type Unfinished struct {
	PlanID string
	State  plan.State
	Causes []string
}

func (u *Unfinished) Error() string {
	return fmt.Sprintf("plan %s is unfinished (%s):\n- %s", u.PlanID, u.State, strings.Join(u.Causes, "\n- "))
}

// unfinished returns nil when all that is left to do is the answer.
func (r *session) unfinished(ctx context.Context) error {
	var stop *Unfinished
	err := r.Engine.View(ctx, r.planID, func(p *plan.Plan, now time.Time) error {
		if p.State == plan.StateReadyToAggregate && r.closing.refusal == nil || p.State == plan.StateCompleted {
			return nil
		}
		stop = &Unfinished{PlanID: p.ID, State: p.State}
		for _, cause := range r.causes(p, p.Overview(now)) {
			stop.Causes = append(stop.Causes, text.Line(secret.MaskKnown(cause)))
		}
		return nil
	})
	if err != nil || stop == nil {
		return err
	}
	return stop
}

// closedShort is unfinished for a plan that has its answer. It also tells of the findings that do not count.
func (r *session) closedShort(ctx context.Context) error {
	found, err := r.Engine.Findings(ctx, r.planID)
	for _, words := range found.Listed().Texts(3) {
		r.Progress.Tell("warning: %s", words)
	}
	return cmp.Or(err, r.unfinished(ctx))
}

func (r *session) causes(p *plan.Plan, overview plan.Overview) []string {
	if p.State == plan.StatePartial && p.Done == p.Total {
		found := p.Findings()
		causes := found.Counting().Texts(10)
		if found.Acceptable() != nil {
			causes = append(causes, fmt.Sprintf("To accept that, run `%s`.", advice.ApproveCommand(p.ID, false)))
		}
		return causes
	}
	if p.State.Closed() {
		return []string{"It was closed before every step was done."}
	}
	if p.State == plan.StateReadyToAggregate {
		return []string{plan.Problems(r.closing.refusal).For(advice.Terminal).Listing()}
	}
	name := func(id string) string {
		return fmt.Sprintf("Step %s (%s)", text.Quote(id), text.Clip(p.Spec(p.Step(id)).Title, 80))
	}
	var causes []string
	if r.spinning() {
		causes = append(causes, r.describeSpin(p))
	}
	for _, id := range overview.Blocked {
		why := describeFailure(p.Work(p.Step(id)))
		if why += " " + advice.RetryStep; p.CanOverrule(id) {
			why += fmt.Sprintf(" To overrule the review, run `%s` and resume.", advice.Command("approve", p.ID, id))
		}
		causes = append(causes, fmt.Sprintf("%s is blocked: %s", name(id), why))
	}
	if overview.Blocked != nil && r.overLimit {
		limit := text.Count(r.MaxReplans, "replan")
		causes = append(causes, fmt.Sprintf("The limit of %s (--max-replans) is reached.", limit))
	}
	if overview.PlanHeld {
		causes = append(causes, fmt.Sprintf("The plan needs approval: run `%s`.", advice.ApproveCommand(p.ID, false)))
	} else {
		for _, id := range overview.Held {
			causes = append(causes, fmt.Sprintf("%s needs approval: run `%s` with its id.",
				name(id), advice.ApproveCommand(p.ID, true)))
		}
	}
	if len(p.Difference().Files) > 0 {
		causes = append(causes, fmt.Sprintf("Protected files have changed: see and decide with `%s`.",
			advice.ApproveCommand(p.ID, false)))
	}
	for _, id := range overview.Asking {
		if question, err := p.Question(id); err == nil {
			causes = append(causes, fmt.Sprintf("%s asks: %s Answer with `%s`.",
				name(id), text.Clip(question.Text, 1000), advice.AnswerCommand(p.ID, id)))
		}
	}
	if r.spinning() {
		return causes
	}
	for _, s := range overview.Taken {
		causes = append(causes, fmt.Sprintf("%s is claimed by another agent until %s. %s",
			name(s.ID), s.LeaseUntil.Format(time.RFC3339), advice.ResumeAndTakeOver))
	}
	for _, id := range overview.Ready {
		causes = append(causes, name(id)+" became ready just as the run ended.")
	}
	return causes
}

func describeFailure(work plan.Work) string {
	if len(work.Failures) == 0 {
		return "no failure is recorded."
	}
	failure := latestFailure(work)
	if run := failedCheck(failure); run.Review {
		return fmt.Sprintf("its check %s %s. %s", text.Quote(run.Name), run.Outcome(), text.Clip(run.Output, 500))
	} else if run.Name != "" {
		return fmt.Sprintf("its check %s %s.", text.Quote(run.Name), run.Outcome())
	}
	return strings.TrimSuffix(text.Clip(failure.Result, 500), ".") + "."
}
