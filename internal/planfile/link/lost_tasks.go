package link

import (
	"context"
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// This file finds the tasks that an agent could have taken out of a file just before it linked it.
// Where the whole list has been replaced, the file is for other work, so the finding does not count.

func (s *syncing) lostBeforeLinking(ctx context.Context, v *version) (plan.Findings, error) {
	lost := v.lostSinceCommit(ctx, s.dir)
	if lost.Counting() != nil {
		return lost, nil
	}
	if !slices.ContainsFunc(v.doc().Steps, isAskedFor) {
		return plan.Findings{{
			Kind: plan.FindingEditedInFile, Counts: true,
			Text: "Every task in " + text.Quote(v.name) + " was marked skipped when the agent linked it.",
		}}, nil
	}
	abandoned, err := s.Engine.LeftByAgent(ctx, v.name, v.file.Names[v.nth])
	return append(lost, v.lostSinceAbandoning(abandoned)...), err
}

func isAskedFor(step plan.DocumentStep) bool { return step.Status != plan.Skipped }

func isOpen(step plan.DocumentStep) bool {
	return step.Status != plan.Completed && isAskedFor(step) && step.Aside == ""
}

// goalReplaced only lists an agent's goal, since agents often give one beside a file that is titled "Tasks".
func goalReplaced(doc *plan.Document, goal string) plan.Findings {
	if doc.GoalSupplied || (plan.Spec{Title: goal}).Keeps(plan.Spec{Title: doc.Goal}) {
		return nil
	}
	return plan.Findings{{Kind: plan.FindingReworded, Text: fmt.Sprintf(
		"The agent gave the plan a goal in place of its file's, %s.", text.Quote(text.Clip(doc.Goal, 120)))}}
}

// lostSinceAbandoning looks for what an abandoned plan of the file had left to do.
func (v *version) lostSinceAbandoning(abandoned plan.Abandoned) plan.Findings {
	var lost []string
	for _, asked := range abandoned.Left {
		if !slices.ContainsFunc(v.doc().Steps, func(now plan.DocumentStep) bool {
			return isAskedFor(now) && now.Aside == "" && now.Keeps(asked)
		}) {
			lost = append(lost, asked.Title)
		}
	}
	if lost == nil {
		return nil
	}
	sameWork := len(lost) < len(abandoned.Left) || slices.ContainsFunc(v.doc().Steps, func(now plan.DocumentStep) bool {
		return !isOpen(now) && slices.Contains(abandoned.Titles, now.Title)
	})
	return plan.Findings{{Kind: plan.FindingEditedInFile, Counts: sameWork, Text: fmt.Sprintf(
		"An agent abandoned plan %s, and linked %s again with %s dropped, set aside or reworded (%s).",
		abandoned.PlanID, text.Quote(v.name), text.Count(len(lost), "open task"), text.List(lost))}}
}

// lostSinceCommit looks for the open tasks of the committed file.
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
		if !isOpen(asked) {
			continue
		}
		it, kept := becomes[at]
		now := is[it.ID]
		reworded := it.Wording != old.Wording && !now.Keeps(asked.Spec)
		if !kept || !isAskedFor(now) || now.Aside != "" || reworded {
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
