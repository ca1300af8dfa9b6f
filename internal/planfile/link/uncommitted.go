package link

import (
	"context"
	"fmt"

	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// lostSinceCommit finds open tasks of the committed file that an agent's first reading no longer asks for, since it
// could have taken them out just before. A list that has been replaced whole, under another goal, is only listed.
func (v *version) lostSinceCommit(ctx context.Context, dir string) plan.Findings {
	committed := v.asCommitted(ctx, dir)
	if committed == nil {
		return nil
	}
	was, is, becomes := stepsByID(committed), stepsByID(v), map[int]planfile.Item{}
	sameWork := committed.doc().Goal == v.doc().Goal
	for at, old := range planfile.Match(committed.items(), v.items()) {
		if old != planfile.Added {
			becomes[old] = v.items()[at]
			sameWork = sameWork || planfile.SameTitle(committed.items()[old], becomes[old])
		}
	}
	var lost []string
	for at, old := range committed.items() {
		asked := was[old.ID]
		if asked.Status == plan.Completed || asked.Status == plan.Skipped || asked.Aside != "" {
			continue
		}
		it, kept := becomes[at]
		now := is[it.ID]
		if !kept || now.Status == plan.Skipped || now.Aside != "" || it.Wording != old.Wording && !now.Keeps(asked.Spec) {
			lost = append(lost, old.Title)
		}
	}
	if lost == nil {
		return nil
	}
	return plan.Findings{{Kind: plan.FindingEditedInFile, Counts: sameWork, Text: fmt.Sprintf(
		"%s was edited since its last commit, before the agent linked it: %s dropped, set aside or reworded (%s).",
		text.Quote(v.name), text.Count(len(lost), "open task"), text.List(lost))}}
}

func stepsByID(v *version) map[string]plan.DocumentStep {
	steps := make(map[string]plan.DocumentStep, len(v.doc().Steps))
	for _, step := range v.doc().Steps {
		steps[step.ID] = step
	}
	return steps
}
