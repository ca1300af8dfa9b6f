package upgrade

import (
	"fmt"
	"slices"
	"strings"
)

// persons is the mark of format 3 for a step that binds an agent.
const persons Mark = 1 << 16

// event2 is an entry of a history in formats 1 and 2.
type event2 struct {
	Kind, Explanation string
	StepID            string `json:"step_id"`
	Imported          bool
	Changes           []struct{ Field string }
}

// bindWhatCameFromAFile makes a person's the steps and the constraints that a plan's history traces to a file.
// A step that is skipped already stays as it was judged. The goal may be an agent's, which no record tells.
func bindWhatCameFromAFile(p *Plan) {
	var events int
	p.Decode(p.Header["events"], &events)
	var imported, byFile, constraintsReplaced bool
	byOthers := map[string]bool{}
	for seq := 1; seq <= events; seq++ {
		var event event2
		p.Decode(p.Records[fmt.Sprintf("x%010d", seq)], &event)
		switch {
		case event.Imported:
		case event.Kind == "created":
			return
		case event.Kind == "imported":
			imported = true
		case event.Kind == "updated":
			byFile = strings.HasPrefix(event.Explanation, `The file "`) &&
				strings.HasSuffix(event.Explanation, `" changed.`)
			if slices.Contains(event.Changes, struct{ Field string }{"constraints"}) {
				constraintsReplaced = !byFile
			}
		case event.Kind == "added":
			byOthers[event.StepID] = !byFile
		}
	}
	if !imported {
		return
	}
	for _, s := range p.Steps {
		if s.Status != "skipped" && !byOthers[s.ID] {
			s.Marks |= persons
		}
	}
	p.Edit("c", func(charter Object) {
		if constraints := charter["constraints"]; constraints != nil && !constraintsReplaced {
			charter.Set("asked", Object{"constraints": constraints})
		}
	})
}
