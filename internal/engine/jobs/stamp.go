package jobs

import (
	"context"
	"time"

	"github.com/planstep/planstep/plan"
)

// A Stamp records how a job left its subject: a step, a claim on a step, or a
// whole plan. The job's outcome is out of date once the subject has another stamp.
//
// Make a stamp from what the job's last transaction saw. A later read could
// take someone else's change for the job's own.
//
// The zero Stamp has no subject, so its outcome is never out of date.
type Stamp struct {
	subject        subject
	planID, stepID string

	revision int
	closed   bool

	status          plan.Status
	claim, failures int
	leaseUntil      int64
}

type subject int

const (
	noSubject subject = iota
	aStep
	aClaim
	aPlan
	expired
	stored
)

// StepStamp changes when the step changes status, fails, is given fresh
// attempts or is taken, even by the agent that holds it.
func StepStamp(p *plan.Plan, stepID string) Stamp {
	stamp := Stamp{subject: aStep, planID: p.ID, stepID: stepID}
	if s := p.Step(stepID); s != nil {
		stamp.status, stamp.claim = s.Status, s.Claim
		stamp.failures, stamp.leaseUntil = s.FailureCount, s.LeaseUntil.UnixMilli()
	}
	return stamp
}

// ClaimStamp is for a job that broke off and left its step in progress. It
// changes when that claim ends.
func ClaimStamp(planID, stepID string, claim int) Stamp {
	return Stamp{subject: aClaim, planID: planID, stepID: stepID, status: plan.InProgress, claim: claim}
}

// PlanStamp changes when the plan is revised, closed or reopened.
func PlanStamp(planID string, revision int, closed bool) Stamp {
	return Stamp{subject: aPlan, planID: planID, revision: revision, closed: closed}
}

// Expired is the stamp of an outcome that is out of date from the start: it
// goes to the call that began the job, and to no repeat.
func Expired() Stamp { return Stamp{subject: expired} }

// Stored is the stamp of an outcome that the plan keeps for its repeats, in any process. It goes
// only to the calls that were waiting when the job ended.
func Stored() Stamp { return Stamp{subject: stored} }

// Plans reads a tenant's plans as they are now. The engine is one.
type Plans interface {
	Tenant() string
	View(ctx context.Context, id string, fn func(*plan.Plan, time.Time) error) error
}

// outOfDate is false if the plan cannot be read, since the outcome is then the best that is known.
// A call is late if the job had ended before it came.
func (s Stamp) outOfDate(ctx context.Context, plans Plans, late bool) (changed bool) {
	switch s.subject {
	case noSubject:
		return false
	case expired:
		return true
	case stored:
		return late
	}
	_ = plans.View(ctx, s.planID, func(p *plan.Plan, _ time.Time) error {
		changed = s.retaken(p) != s
		return nil
	})
	return changed
}

// retaken returns the stamp that the same subject has in p.
func (s Stamp) retaken(p *plan.Plan) Stamp {
	if s.subject == aPlan {
		return PlanStamp(p.ID, p.Revision, p.State.Closed())
	}
	step := StepStamp(p, s.stepID)
	if s.subject == aClaim && step.status == plan.InProgress {
		return ClaimStamp(p.ID, s.stepID, step.claim)
	}
	return step
}
