package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/sys/toolcall"
	"github.com/planstep/planstep/plan/remedy"
)

// State is where a plan stands.
type State string

// The states of a plan. The first three are closed.
const (
	StateAbandoned        State = "abandoned"
	StateCompleted        State = "completed"
	StatePartial          State = "partial"
	StateReadyToAggregate State = "ready_to_aggregate"
	StateActive           State = "active"
	StateNeedsApproval    State = "needs_approval"
	StateNeedsReplan      State = "needs_replan"
)

// Closed reports whether a plan in this state takes no more work.
func (s State) Closed() bool {
	return s == StateAbandoned || s == StateCompleted || s == StatePartial
}

// settle derives what follows from an operation: which steps are held, the
// plan's progress and its state.
func (p *Plan) settle() {
	p.Done, p.Total, p.Skipped, p.Held = 0, 0, 0, 0
	p.noteOpenParents()
	var active bool
	tried := resolving{values: toolcall.Parsed{}}
	for _, s := range p.Steps {
		if s.Status == NeedsApproval {
			s.Status = Pending
		}
		p.settleQuestion(s)
		p.blockIfUnresolved(s, &tried)
		switch s.Status {
		case NeedsInput:
			p.Held++
		case Skipped:
			p.Skipped++
			continue
		case Completed:
			p.Done++
		case InProgress:
			active = true
		case Pending:
			if !p.awaitsApproval(s) {
				active = active || p.unlocked(s)
			} else if p.reached(s) {
				s.Status = NeedsApproval
				p.Held++
			}
		}
		p.Total++
	}
	p.Reopened = p.Reopened && p.Done == p.Total && !p.State.Closed()
	switch {
	case p.State.Closed():
		p.Held = 0
	case p.Done == p.Total:
		if p.State = StateReadyToAggregate; p.closingWaits() {
			p.Held = 1
		}
	case active:
		p.State = StateActive
	case p.Held > 0:
		p.State = StateNeedsApproval
	default:
		p.State = StateNeedsReplan
	}
	if p.Counting, p.CheckFailed = 0, false; p.State.Closed() || p.State == StateReadyToAggregate {
		counting := p.CountingFindings()
		p.Counting = len(counting)
		p.CheckFailed = slices.ContainsFunc(counting, func(f Finding) bool { return f.Kind == FindingCheckFailed })
	}
}

// ProgressText says how far a plan has come, in words that hide no skip: "2/5 done", or "1 done, 2 skipped".
func ProgressText(done, total, skipped int) string {
	switch {
	case skipped == 0:
		return fmt.Sprintf("%d/%d done", done, total)
	case done == total:
		return fmt.Sprintf("%d done, %d skipped", done, skipped)
	}
	return fmt.Sprintf("%d done, %d to do, %d skipped", done, total-done, skipped)
}

func (p *Plan) completed(id string) bool {
	s := p.byID[id]
	return s != nil && s.Status == Completed
}

func (p *Plan) ready(s *Step, now time.Time) bool {
	return s.Status == Pending && p.unlocked(s) || s.Status == InProgress && !s.leased(now)
}

func (s *Step) leased(now time.Time) bool { return s.Status == InProgress && now.Before(s.LeaseUntil) }

func (s *Step) holder() string { return remedy.Holder(s.Agent) }

func (p *Plan) refuseIfClosed() error {
	if !p.State.Closed() {
		return nil
	}
	return Refuse(PlanClosed, "", "The plan is closed (%s).", p.State).
		Advise(remedy.ReopenPlan{ByPerson: p.abandonedByPerson()})
}
