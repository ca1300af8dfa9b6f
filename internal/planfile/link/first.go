package link

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// planEndings keep an agent from linking source code that happens to hold a checklist: planstep would write in it.
var planEndings = []string{".md", ".markdown", ".mdx", ".mdc", ".txt", ".json", ".jsonl"}

// link makes plans of some of a file's parts, all or none.
func (s *syncing) link(ctx context.Context, c *content, parts []int) error {
	e := s.Engine
	if s.ByAgent && !slices.Contains(planEndings, strings.ToLower(path.Ext(c.name))) {
		return fmt.Errorf("its name must end in %s, or else the user must run `planstep sync` on it",
			strings.Join(planEndings, ", "))
	}
	strict, fault := c.parse(e.Place.Workspace, c.name, true)
	file, err := strict, fault
	if !s.ByAgent {
		file, err = c.parse(e.Place.Workspace, c.name, false)
	}
	if err != nil {
		return err
	}
	admitted, err := file.Admit(e, false)
	if err != nil {
		return err
	}
	s.warnOf(admitted.Warnings...)
	var docs []*plan.Document
	unlinked := &state{dir: s.dir}
	unlinked.decodeOnDemand()
	readings, ticks := make([]reading, len(parts)), make([]plan.FileEdits, len(parts))
	lost := make([]plan.Findings, len(parts))
	for i, nth := range parts {
		// The reading must be made as later ones will be, or they would differ from it with no edit.
		v := &version{content: c, file: cmp.Or(strict, file), nth: nth}
		unlinked.trace(v)
		readings[i] = unlinked.compare(v, unconfirmed).next
		readings[i].Repaired = fault != nil
		doc := file.Plans[nth]
		if s.ByAgent {
			if doc, ticks[i].Ticked, err = s.asAgents(doc, s.Charter); err != nil {
				return err
			} else if ticks[i].Ticked != nil {
				ticks[i].Committed = v.committedTicks(ctx, s.dir)
			}
			if lost[i], err = s.lostBeforeLinking(ctx, v); err != nil {
				return err
			}
			lost[i] = append(lost[i], goalReplaced(file.Plans[nth], doc.Goal)...)
			s.warnOf(lost[i].Counting().UntilConfirmed()...)
		}
		docs = append(docs, doc)
		s.warnOf(withoutMarks(v)...)
	}
	branch := c.branch()
	headers, err := e.ImportWith(ctx, docs, func(i int, p *plan.Plan, call plan.Call) error {
		p.File, p.FilePart = c.name, file.Names[parts[i]]
		if s.ByAgent {
			p.Cap = min(p.Cap, max(e.MaxSteps, e.MaxTotalSteps))
			p.NoteFindings(call, lost[i], plan.FindingEditedInFile)
			_, warnings, err := p.FollowFile(call, ticks[i])
			if s.warnOf(warnings...); err != nil {
				return err
			}
		}
		for at, entry := range readings[i].Entries {
			if entry.Mark == plan.Completed && p.Step(entry.Step).Status != plan.Completed {
				readings[i].Entries[at].Mark = plan.Pending
			}
		}
		unlinked.keepReading(p, call, readings[i], glance{c.digest})
		keepNote(p, call, catalogueKey, readings[i])
		s.noteSynced(p, call, branch)
		return nil
	})
	for _, h := range headers {
		s.report.Plans = append(s.report.Plans, Synced{PlanID: h.ID, Created: true})
	}
	return err
}

// withoutMarks warns of the open tasks whose progress the file cannot show. A parent's shows in its sub-steps.
func withoutMarks(v *version) []string {
	parents := map[string]bool{}
	for _, step := range v.doc().Steps {
		parents[step.Parent] = true
	}
	var ids []string
	for _, it := range v.items() {
		if !it.Markable && !parents[it.ID] && markOf(it.Mark) == plan.Pending {
			ids = append(ids, it.ID)
		}
	}
	if ids == nil {
		return nil
	}
	return []string{"The file has no checkbox or status to mark for " + text.List(ids) +
		", so it will not show when that is done."}
}

// asAgents keeps of a document only what an agent could have sent to create_plan. It returns the ticks apart, for
// the plan to judge as it does any agent's.
func (s *Service) asAgents(
	doc *plan.Document, charter plan.Draft,
) (_ *plan.Document, ticks []plan.DocumentStep, _ error) {
	bare := &plan.Document{
		Goal: cmp.Or(charter.Goal, doc.Goal), Approval: doc.Approval || charter.Approval,
		Constraints: joinParagraphs(doc.Constraints, charter.Constraints),
	}
	bare.GoalSupplied = doc.GoalSupplied || bare.Goal != doc.Goal
	standing := 0
	for _, step := range doc.Steps {
		kept := plan.DocumentStep{ID: step.ID, Parent: step.Parent, Spec: step.Spec, DependsOn: step.DependsOn}
		switch standing++; step.Status {
		case plan.Completed:
			ticks = append(ticks, step)
		case plan.Skipped:
			kept.Status, kept.Explanation, kept.Dodged = step.Status, step.Explanation, step.Dodged
			standing--
		case plan.Blocked:
			kept.Status, kept.Failures = step.Status, step.Failures
		}
		kept.HoldReason = step.HoldReason
		bare.Steps = append(bare.Steps, kept)
	}
	if most := max(s.Engine.MaxSteps, s.Engine.MaxTotalSteps); standing > most {
		return nil, nil, plan.Refuse(plan.TooManySteps, "file",
			"It has %d steps, and the cap is %d. Split it, or ask the user to run `planstep sync` on it.",
			standing, most)
	}
	return bare, ticks, nil
}
