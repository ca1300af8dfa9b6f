package upgrade

import (
	"fmt"
	"strings"
)

// This file stores as members the facts that formats 1 and 2 kept only in the wording of a text.

// flagUntitled marks a checklist whose goal was made up.
func flagUntitled(p *Plan) {
	var checklist bool
	var charter struct{ Goal string }
	p.Decode(p.Header["checklist"], &checklist)
	p.Decode(p.Records["c"], &charter)
	if checklist && strings.HasPrefix(charter.Goal, "Checklist: ") {
		p.Edit("c", func(charter Object) { charter.Set("untitled", true) })
	}
}

// flagUnreportedCalls marks a last call that a crash has left to be reported: one whose answer was too large for an
// output, and one that was never made, and so has no answer to report.
func flagUnreportedCalls(p *Plan) {
	for _, s := range p.Steps {
		var work struct{ Trajectory []Object }
		if p.Decode(p.Records["w"+s.ID], &work); len(work.Trajectory) == 0 {
			continue
		}
		last := work.Trajectory[len(work.Trajectory)-1]
		var result string
		switch p.Decode(last["result"], &result); {
		case last["reported"] != nil:
			continue
		case strings.HasSuffix(result, "\n[The answer is too large for a step's output.]"):
			last.Set("too_large", true)
		case result == "The tool was not called: the work was stopped first.":
			last.Set("reported", true)
		default:
			continue
		}
		p.Edit("w"+s.ID, func(edited Object) { edited.Set("trajectory", work.Trajectory) })
	}
}

// numberCallsInDoubt gives the failure that blocked a step for a call that never ended the number of that call.
func numberCallsInDoubt(p *Plan) {
	for _, s := range p.Steps {
		var work struct{ Failures []Object }
		p.Decode(p.Records["w"+s.ID], &work)
		for _, failure := range work.Failures {
			var reason, evidence string
			p.Decode(failure["reason"], &reason)
			p.Decode(failure["evidence"], &evidence)
			var call int
			_, err := fmt.Sscanf(evidence, "Call %d of the trajectory,", &call)
			if err == nil && reason == "interrupted_call" && failure["output"] == nil {
				failure.Set("output", map[string]int{"call_in_doubt": call})
				p.Edit("w"+s.ID, func(edited Object) { edited.Set("failures", work.Failures) })
			}
		}
	}
}
