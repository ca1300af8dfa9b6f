package engine

import (
	"context"
	"strings"

	"github.com/planstep/planstep/plan"
)

// LeftChanged names, by step, the files that an agent's steps in hand have changed up to now. The plan knows only
// how they stood at the last take or report, and an agent that has lost its context has usually worked on since.
// A step whose change is not known is left out.
func (e *Engine) LeftChanged(ctx context.Context, planID, agent string, most int) map[string]plan.FileList {
	var ids []string
	// A plan that cannot be read fails the caller's own read.
	_ = e.ViewAs(ctx, planID, agent, func(p *plan.Plan, reader plan.Call) error {
		briefs, _ := p.Current(reader.Agent, most)
		for _, brief := range briefs {
			if p.LatestAttempt(p.Step(brief.ID)).Before != "" {
				ids = append(ids, brief.ID)
			}
		}
		return nil
	})
	left := map[string]plan.FileList{}
	for _, id := range ids {
		work, err := e.WorkOf(ctx, planID, id)
		if err != nil || len(work.Folders) != 1 || work.Folders[0].Unknown || work.Folders[0].Changes == nil {
			continue
		}
		var diff plan.Diff
		for _, change := range work.Folders[0].Changes {
			diff.Files = append(diff.Files, plan.FileDiff{Path: strings.ToValidUTF8(change.Path, "\uFFFD")})
		}
		left[id] = diff.List()
	}
	return left
}
