package planfile

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Report sums up a file that is acceptable.
type Report struct {
	Format   draft.Format `json:"format"`
	Plans    []Summary    `json:"plans"`
	Warnings []string     `json:"warnings"`
}

// Engine is where plans go.
type Engine interface {
	// Vet refuses a draft that create_plan would.
	Vet(draft plan.Draft) error
	Import(ctx context.Context, docs []*plan.Document) ([]plan.Header, error)
}

// Admitted is a file that an engine will take.
type Admitted struct {
	Report
	engine Engine
	plans  []*plan.Document
}

// Admit decides whether a file that could be read is acceptable to an engine.
// If strict, it must raise no doubt, need no repair and name no check that cannot run there.
func (f *File) Admit(e Engine, strict bool) (*Admitted, error) {
	if strict && len(f.Repairs) > 0 {
		return nil, fmt.Errorf("it needs %s, which import makes unless it is given --strict:\n- %s",
			text.Count(len(f.Repairs), "repair"), strings.Join(slices.Concat(f.Repairs, f.Doubts), "\n- "))
	}
	if strict && len(f.Doubts) > 0 {
		return nil, fmt.Errorf("not all of it was understood, which import allows unless it is given --strict:\n- %s",
			strings.Join(f.Doubts, "\n- "))
	}
	report := Report{Format: f.Format, Warnings: append([]string{}, slices.Concat(f.Doubts, f.Repairs, f.Notes)...)}
	for _, doc := range f.Plans {
		report.Plans = append(report.Plans, Summarize(doc))
	}
	unknown := f.unknownChecks(e)
	if len(unknown) > 0 && (strict || f.Format == draft.FormatCreatePlan) {
		return nil, unknown
	}
	// An export may come from another machine, and must still open on this one.
	for _, problem := range unknown {
		report.Warnings = append(report.Warnings,
			fmt.Sprintf("A check at %s cannot run here (%s): %s", problem.Where, problem.Code, problem.Message))
	}
	return &Admitted{Report: report, engine: e, plans: f.Plans}, nil
}

// Import stores the plans, all or none.
func (a *Admitted) Import(ctx context.Context) (Report, error) {
	headers, err := a.engine.Import(ctx, a.plans)
	if err != nil {
		return Report{}, err
	}
	for i, header := range headers {
		a.Plans[i].PlanID, a.Plans[i].State = header.ID, header.State
	}
	return a.Report, nil
}

// Validate judges a file as Admit does, except that one of planstep's own formats is always held to strict.
func (f *File) Validate(e Engine, strict bool) (Report, error) {
	admitted, err := f.Admit(e, strict || f.Format.Own())
	if err != nil {
		return Report{}, err
	}
	if f.Format == draft.FormatCreatePlan {
		admitted.Warnings = append(admitted.Warnings, createPlanWarnings(f.Plans[0], e)...)
	}
	return admitted.Report, nil
}

// unknownChecks names the step of each check that cannot run here.
func (f *File) unknownChecks(e Engine) (unknown plan.Refusal) {
	for _, doc := range f.Plans {
		if !slices.ContainsFunc(doc.Steps, func(step plan.DocumentStep) bool { return len(step.Checks) > 0 }) {
			continue
		}
		for _, problem := range plan.Problems(e.Vet(remainingWork(doc))) {
			var at int
			if _, err := fmt.Sscanf(problem.Where, "steps[%d]", &at); err == nil && !f.Format.Own() {
				problem.Where = "step " + text.Quote(doc.Steps[at].ID)
			}
			if problem.Code == plan.UnknownCheck {
				unknown = append(unknown, problem)
			}
		}
	}
	return unknown
}

// remainingWork is what a plan still asks for, as create_plan would get it.
func remainingWork(doc *plan.Document) plan.Draft {
	work := plan.Draft{Goal: doc.Goal}
	for _, step := range doc.Steps {
		if step.Status == plan.Completed || step.Status == plan.Skipped {
			step.Checks = nil
		}
		work.Steps = append(work.Steps,
			plan.DraftStep{ID: step.ID, Parent: step.Parent, Spec: step.Spec, DependsOn: step.DependsOn})
	}
	return work
}

// createPlanWarnings says what create_plan would make of arguments that import takes as they are.
func createPlanWarnings(doc *plan.Document, e Engine) []string {
	warnings := validate.Lint(remainingWork(doc))
	for _, problem := range plan.Problems(e.Vet(remainingWork(doc))) {
		if problem.Code == plan.TooManySteps {
			warnings = append(warnings, fmt.Sprintf("The plan can be imported, but create_plan "+
				"would refuse it (%s): %s",
				problem.Code, problem.Message))
		}
	}
	return warnings
}
