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

// planEndings keep an agent from linking source code that happens to hold a checklist: planstep would write in it,
// and leave it out of the files that outdate a check.
var planEndings = []string{".md", ".markdown", ".mdx", ".mdc", ".txt", ".json", ".jsonl"}

// link makes plans of some of a file's parts, all or none.
func (s *Service) link(ctx context.Context, request Request, dir string, c content, parts []int, report *Report) error {
	e := s.Engine
	if request.ByAgent && !slices.Contains(planEndings, strings.ToLower(path.Ext(report.File))) {
		return fmt.Errorf("its name must end in %s, or else the user must run `planstep sync` on it",
			strings.Join(planEndings, ", "))
	}
	file, err := c.parse(e.Place.Workspace, report.File, true)
	repaired := err != nil
	if !request.ByAgent {
		file, err = c.parse(e.Place.Workspace, report.File, false)
	}
	if err != nil {
		return err
	}
	admitted, err := file.Admit(e, false)
	if err != nil {
		return err
	}
	report.Warnings = append(report.Warnings, admitted.Warnings...)
	var docs []*plan.Document
	readings, ticks := make([]reading, len(parts)), make([][]plan.DocumentStep, len(parts))
	for i, nth := range parts {
		v, empty := &version{content: c, file: file, nth: nth}, &state{}
		empty.trace(v)
		readings[i] = empty.compare(v, true, nil).next
		readings[i].Repaired = repaired
		doc := v.doc()
		if request.ByAgent {
			if doc, ticks[i], err = s.asAgents(doc, request.Charter); err != nil {
				return err
			}
		}
		docs = append(docs, doc)
	}
	headers, err := e.ImportWith(ctx, docs, func(i int, p *plan.Plan, call plan.Call) error {
		p.File, p.FilePart = report.File, file.Names[parts[i]]
		if request.ByAgent {
			p.Cap = min(p.Cap, max(e.MaxSteps, e.MaxTotalSteps))
			_, warnings, err := p.FollowFile(call, plan.FileEdits{Ticked: ticks[i]})
			if report.Warnings = append(report.Warnings, warnings...); err != nil {
				return err
			}
		}
		for at, entry := range readings[i].Entries {
			if entry.Mark == plan.Completed && p.Step(entry.Step).Status != plan.Completed {
				readings[i].Entries[at].Mark = plan.Pending
			}
		}
		readings[i].keep(p, call, dir, glance{Digest: c.digest})
		p.KeepFileNote(call, catalogueKey, text.JSON(readings[i]))
		return nil
	})
	if err != nil {
		return err
	}
	for _, h := range headers {
		report.Plans = append(report.Plans, Synced{PlanID: h.ID, Created: true})
	}
	return nil
}

// asAgents keeps of a document what an agent could have sent as steps, and sets its ticks apart for the plan to judge.
func (s *Service) asAgents(
	doc *plan.Document, charter plan.Draft,
) (_ *plan.Document, ticks []plan.DocumentStep, _ error) {
	bare := &plan.Document{
		Goal: cmp.Or(charter.Goal, doc.Goal), Approval: doc.Approval || charter.Approval,
		Constraints: joinParagraphs(doc.Constraints, charter.Constraints),
	}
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
