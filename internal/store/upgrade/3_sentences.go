package upgrade

import "strings"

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

// flagLargeAnswers marks an answer that was too large for an output, where a crash has left it to be reported.
func flagLargeAnswers(p *Plan) {
	for _, s := range p.Steps {
		var work struct{ Trajectory []Object }
		if p.Decode(p.Records["w"+s.ID], &work); len(work.Trajectory) == 0 {
			continue
		}
		last := work.Trajectory[len(work.Trajectory)-1]
		var result string
		p.Decode(last["result"], &result)
		if last["reported"] == nil && strings.HasSuffix(result, "\n[The answer is too large for a step's output.]") {
			last.Set("too_large", true)
			p.Edit("w"+s.ID, func(edited Object) { edited.Set("trajectory", work.Trajectory) })
		}
	}
}
