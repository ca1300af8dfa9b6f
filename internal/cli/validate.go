package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

func newValidateCommand() *cobra.Command {
	var options planFileOptions
	cmd := &cobra.Command{
		Use:   "validate FILE",
		Short: "Check a plan file, and store nothing",
		Long:  "Read a file as import does, and store nothing. A file in one of planstep's own formats must need no repair.\n" + planFileHelp,
		Args:  takes(1, 1),
		RunE: withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
			file, err := readPlanFile(cmd, args[0])
			if err != nil {
				return err
			}
			options.strict = options.strict || file.Format.Own()
			report, err := options.review(a.Engine, file)
			if err != nil {
				return aboutFile(args[0], err)
			}
			if file.Format == planfile.FormatCreatePlan {
				report.Warnings = append(report.Warnings, createPlanWarnings(file.Plans[0], a.Engine.MaxSteps)...)
			}
			return report.print(cmd)
		}),
	}
	options.addFlags(cmd)
	return cmd
}

// createPlanWarnings says what create_plan would make of arguments that import takes as they are.
func createPlanWarnings(doc *plan.Document, maxSteps int) []string {
	warnings := validate.Lint(draftOf(doc))
	if len(doc.Steps) > maxSteps {
		warnings = append(warnings, fmt.Sprintf("The plan can be imported, but create_plan takes at most %d steps (%s).", maxSteps, plan.TooManySteps))
	}
	return warnings
}
