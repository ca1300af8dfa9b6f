package plan

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/toolcall"
)

// mostActivity bounds what hooks record on a step. The newest entries stay.
const mostActivity = 50

// RecordActivity adds what a host was seen to do to the trajectory of a step that is still under
// this claim, and renews the lease. Each entry's Tool starts with "shell:" or "edit:".
func (p *Plan) RecordActivity(call Call, stepID string, claim int, seen []ToolCall) {
	if !p.Holds(stepID, claim) {
		return
	}
	s := p.byID[stepID]
	s.LeaseUntil = call.Now.Add(call.Lease)
	p.touch(call)
	if p.Spec(s).Call != nil {
		return // after a crash, a tool step's last entry must be its own call
	}
	work := p.editWork(s)
	// A runner finds its own calls by their place, so nothing before the last of them moves.
	first := len(work.Trajectory)
	for first > 0 && isActivity(work.Trajectory[first-1]) {
		first--
	}
	for _, entry := range seen {
		entry.Claim, entry.Began, entry.Ended = claim, call.Now, call.Now
		work.Trajectory = append(work.Trajectory, entry)
	}
	work.Trajectory = slices.Delete(work.Trajectory, first, max(first, len(work.Trajectory)-mostActivity))
}

func isActivity(entry ToolCall) bool {
	return strings.HasPrefix(entry.Tool, toolcall.Shell) || strings.HasPrefix(entry.Tool, toolcall.Edit)
}
