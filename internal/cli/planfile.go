package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/display"
	"github.com/planstep/planstep/plan"
)

const planFileHelp = "The format is told from the content: a planstep export, create_plan arguments, Task Master's tasks.json,\n" +
	"beads' issues.jsonl, or a Markdown checklist (Spec Kit, Kiro or plain). FILE may be - for standard input."

// planFileOptions are the flags that import and validate share.
type planFileOptions struct{ strict bool }

func (o *planFileOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.strict, "strict", false, "refuse a file that needs a repair")
	addJSONFlag(cmd)
}

type planFileReport struct {
	Format   planfile.Format `json:"format"`
	Plans    []planInFile    `json:"plans"`
	Warnings []string        `json:"warnings"`
}

// planInFile has an id and a state once it is stored.
type planInFile struct {
	PlanID    string     `json:"plan_id,omitempty"`
	Goal      string     `json:"goal"`
	State     plan.State `json:"state,omitempty"`
	Steps     int        `json:"steps"`
	Completed int        `json:"completed"`
	Skipped   int        `json:"skipped"`
}

func readPlanFile(cmd *cobra.Command, path string) (*planfile.File, error) {
	source := cmd.InOrStdin()
	if path != "-" {
		opened, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		source = opened
	}
	file, err := planfile.Read(source)
	if err != nil {
		return nil, aboutFile(path, err)
	}
	return file, nil
}

// aboutFile names the file without putting a second "Error" before a refusal's own.
func aboutFile(name string, err error) error {
	if name == "-" {
		name = "standard input"
	}
	message := err.Error()
	if refusal := plan.Problems(err); refusal != nil {
		message = strings.TrimSuffix(message, refusal.Error()) + strings.TrimLeft(strings.TrimPrefix(refusal.Error(), "Error"), ": ")
	}
	return fmt.Errorf("%s: %s", name, message)
}

// review decides whether a file that could be read is acceptable here, and sums it up.
func (o *planFileOptions) review(e *engine.Engine, file *planfile.File) (planFileReport, error) {
	report := planFileReport{Format: file.Format, Warnings: append(append([]string{}, file.Repairs...), file.Notes...)}
	if o.strict && len(file.Repairs) > 0 {
		return report, fmt.Errorf("it needs %s, which import makes unless it is given --strict:\n- %s",
			text.Count(len(file.Repairs), "repair"), strings.Join(file.Repairs, "\n- "))
	}
	for _, doc := range file.Plans {
		summary := planInFile{Goal: doc.Goal, Steps: len(doc.Steps)}
		for _, step := range doc.Steps {
			switch step.Status {
			case plan.Completed:
				summary.Completed++
			case plan.Skipped:
				summary.Skipped++
			}
		}
		report.Plans = append(report.Plans, summary)
	}
	if !file.Format.Own() {
		return report, nil
	}
	unknownChecks := slices.DeleteFunc(plan.Problems(e.Vet(draftOf(file.Plans[0]))), func(p plan.Problem) bool { return p.Code != plan.UnknownCheck })
	if o.strict || file.Format == planfile.FormatCreatePlan {
		return report, unknownChecks.Err()
	}
	// An export may come from another machine, and must still open on this one.
	for _, problem := range unknownChecks {
		report.Warnings = append(report.Warnings, fmt.Sprintf("A check at %s cannot run here (%s): %s", problem.Where, problem.Code, problem.Message))
	}
	return report, nil
}

// draftOf is the work that a plan still asks for, as create_plan would get it.
func draftOf(doc *plan.Document) plan.Draft {
	draft := plan.Draft{Goal: doc.Goal}
	for _, step := range doc.Steps {
		if step.Status == plan.Completed || step.Status == plan.Skipped {
			step.Checks = nil
		}
		draft.Steps = append(draft.Steps, plan.DraftStep{ID: step.ID, Spec: step.Spec, DependsOn: step.DependsOn})
	}
	return draft
}

func (report planFileReport) print(cmd *cobra.Command) error {
	return printEither(cmd, report, func(display.Screen) string {
		for _, warning := range report.Warnings {
			fmt.Fprintln(cmd.ErrOrStderr(), "Warning:", text.Line(warning))
		}
		var out strings.Builder
		for _, p := range report.Plans {
			outcome := "Valid " + string(report.Format) + " plan"
			if p.PlanID != "" {
				outcome = "Imported " + p.PlanID
			}
			fmt.Fprintf(&out, "%s: %s (%s, %d completed, %d skipped)\n",
				outcome, text.Line(text.Clip(p.Goal, 200)), text.Count(p.Steps, "step"), p.Completed, p.Skipped)
		}
		return out.String()
	})
}
