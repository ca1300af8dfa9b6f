package plan

import (
	"slices"
	"strings"
)

// HoldCause is one reason why a step waits for a person, where its Spec does not ask for approval itself.
// Rules read its Kind and Subject. Its Reason is only ever shown.
type HoldCause struct {
	Kind CauseKind `json:"kind"`
	// Subject names the check, the steps or the person that it is about.
	Subject []string `json:"subject,omitempty"`
	Reason  string   `json:"reason,omitempty"`
}

// CauseKind is a kind of HoldCause. The values are stored.
type CauseKind string

const (
	causeAsked        CauseKind = "asked" // by an agent's report, or in an imported file
	causeLostCheck    CauseKind = "lost_check"
	causeLostApproval CauseKind = "lost_approval"
	causeLostSchema   CauseKind = "lost_schema"
	causeLostWait     CauseKind = "lost_wait" // it no longer waits for a step with a gate
	causeStandIn      CauseKind = "stand_in"  // it may be a skipped or denied step under another name
	causeDenied       CauseKind = "denied"    // a person said no, and has not said yes since
)

// cause returns a step's latest cause of a kind.
func (w Work) cause(kind CauseKind) (HoldCause, bool) {
	for _, cause := range slices.Backward(w.Holds) {
		if cause.Kind == kind {
			return cause, true
		}
	}
	return HoldCause{}, false
}

// addCauses keeps the earlier ones, so that a harmless change cannot hide the one before it.
func (w *Work) addCauses(causes ...HoldCause) {
	type key struct {
		kind   CauseKind
		reason string
	}
	positions := make(map[key]int, len(w.Holds))
	all := make([]HoldCause, 0, len(w.Holds)+len(causes))
	for _, cause := range slices.Concat(w.Holds, causes) {
		if i, given := positions[key{cause.Kind, cause.Reason}]; given {
			all[i] = cause
		} else {
			positions[key{cause.Kind, cause.Reason}], all = len(all), append(all, cause)
		}
	}
	w.Holds = all
}

func (w *Work) dropCauses(kind CauseKind) {
	w.Holds = slices.DeleteFunc(slices.Clone(w.Holds), func(cause HoldCause) bool { return cause.Kind == kind })
}

// askApproval puts an agent's question in place of the causes that a person has decided already.
func (w *Work) askApproval(question string) {
	w.Holds = []HoldCause{{Kind: causeAsked, Reason: question}}
}

// HoldReason says why the step needs approval, a line for each cause. A denial is shown among its failures.
func (w Work) HoldReason() string {
	w.dropCauses(causeDenied)
	return strings.TrimSpace(strings.Join(reasonsOf(w.Holds), "\n"))
}

func reasonsOf(causes []HoldCause) []string {
	reasons := make([]string, len(causes))
	for i, cause := range causes {
		reasons[i] = cause.Reason
	}
	return reasons
}
