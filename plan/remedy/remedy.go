// Package remedy has the ways forward from a refusal, as values. The rules say what is wrong and name
// one of these; whoever shows the refusal words it for its reader.
package remedy

// Remedy is one of the types of this file.
type Remedy any

// Reader words a remedy. Words that start with ";" or ":" continue the sentence before them.
type Reader func(Remedy) string

// The remedies for a plan as a whole.
type (
	// FindPlan is for an id that names no plan.
	FindPlan struct{}
	// ReopenPlan is for a closed plan. ByPerson is true if a person abandoned it.
	ReopenPlan struct{ ByPerson bool }
	// ReadAgain is for an update that was written for an older revision.
	ReadAgain struct{}
	// FinishOrSettle is for a plan that is to close with work left.
	FinishOrSettle struct{ Now *Situation }
	// FewerSteps is for a plan past its cap.
	FewerSteps struct {
		Checklist, KeepsCompletedItems bool
		// InPhases is how many steps fit as sub-steps, if that would help. InAll is true if that number is passed.
		InPhases int
		InAll    bool
	}
	// LeaveChecklistForm is for a plan that a checklist cannot change.
	LeaveChecklistForm struct{ WasChecklist bool }
	// DecidePlanFirst is for a decision on a step of a plan that is not approved.
	DecidePlanFirst struct{ PlanID string }
)

// The remedies for one step.
type (
	// Proceed is for a step whose turn has not come.
	Proceed struct{ Now *Situation }
	// ReopenStep is for work on a step that is completed or skipped.
	ReopenStep struct{ Now *Situation }
	// ReopenToChange is for a change to a step that is completed or skipped.
	ReopenToChange struct{}
	// Replan is for a blocked step.
	Replan struct{ JustBlocked bool }
	// TakeOver is for a step that another agent holds.
	TakeOver struct{ Now *Situation }
	// Retake is for a report whose claim has ended.
	Retake struct{ Agent string }
	// AwaitApproval is for a held step. StepID is empty when the plan is what waits.
	AwaitApproval struct{ PlanID, StepID, Agent string }
	// GiveEvidence is for a report that does not show its done condition.
	GiveEvidence struct{ DoneWhen string }
	// ReportWithEvidence is for a checklist's tick on a step with a done condition.
	ReportWithEvidence struct{}
	// GiveOutput is for a report that lacks the output that its step must have.
	GiveOutput struct{ Schema string }
	// DoneWhenInstead is for a command line that was given as a check's name.
	DoneWhenInstead struct{ DoneWhen string }
	// LeaveFilesAlone is for files that changed under a reviewer.
	LeaveFilesAlone struct{}
	// MendSchema is for a step whose output schema cannot be used.
	MendSchema struct{}
	// MendAndReport is for a failed check, with attempts left.
	MendAndReport struct{ Failures, MaxAttempts int }
	// Rewire is for a step that would wait for a skipped one.
	Rewire struct{}
)

// The remedies for sub-steps, and for several steps at once.
type (
	// AddBesideOrReopen is for a new sub-step of a finished step.
	AddBesideOrReopen struct{}
	// ReopenParent is for an unfinished sub-step of a skipped step.
	ReopenParent struct{}
	// WaitInSubSteps is for a new prerequisite of a parent that is partly done.
	WaitInSubSteps struct{}
	// ReportApart is for a step among several that needs approval.
	ReportApart struct{}
)

// The remedies for what only the user can mend.
type (
	// OtherToken is for a caller whose role is too low.
	OtherToken struct{}
	// MendStore is for a store that cannot be used. Fault is a clause in lower case.
	MendStore struct{ Fault string }
)

// HeedMessages is for a closing that is refused because a person's message has not been read.
type HeedMessages struct{ Checklist bool }

// The remedies that a person's acts call for.
type (
	// LeaveNote is for an answer to a step that asks nothing.
	LeaveNote struct{ PlanID, StepID string }
	// HeedDenial is for a step that a person denied, by itself or with the plan.
	HeedDenial struct{}
)

// The remedies under an owner's rules.
type (
	// MendAndClose is for a required check that failed.
	MendAndClose struct {
		PlanID    string
		Checklist bool
	}
	// ApproveToClose is for a plan that a person must approve before it closes.
	ApproveToClose struct {
		PlanID               string
		Checklist, OrRestore bool
	}
	// ApproveChecklist is for a tick on an item that is not approved.
	ApproveChecklist struct{ PlanID string }
	// ChangeChecklist is for an item that a person denied.
	ChangeChecklist struct{}
	// FollowEdit is for a checklist that would undo a person's edit.
	FollowEdit struct{}
)
