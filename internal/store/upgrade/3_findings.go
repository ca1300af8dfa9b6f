package upgrade

import "slices"

// countSkips keeps apart what a step's record says of its skip, and counts the skips in the header.
func countSkips(p *Plan) {
	skipped := 0
	for _, s := range p.Steps {
		p.Edit("w"+s.ID, func(work Object) {
			if why := work["dodged"]; why != nil {
				work["imported_skip"] = why
				delete(work, "dodged")
			}
			if at := work["finished_at"]; at != nil && s.Status == "skipped" {
				work["skipped_at"] = at
			}
		})
		if s.Status == "skipped" {
			skipped++
		}
	}
	if skipped > 0 {
		p.Header.Set("skipped", skipped)
	}
}

// dateClosingRuns takes the runs of the last try to close for the plan's latest, since their time was not kept.
func dateClosingRuns(p *Plan) {
	type run struct{ Passed bool }
	var state string
	p.Decode(p.Header["state"], &state)
	p.Edit("krules:", func(ruling Object) {
		var runs []run
		if p.Decode(ruling["runs"], &runs); runs == nil {
			return
		}
		ruling["runs_at"] = p.Header["events"]
		if state == "ready_to_aggregate" && slices.Contains(runs, run{Passed: false}) {
			p.Header.Set("check_failed", true)
		}
	})
}
