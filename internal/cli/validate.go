package cli

import (
	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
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
			report, err := file.Validate(a.Engine, options.strict)
			if err != nil {
				return aboutFile(args[0], err)
			}
			return printFileReport(cmd, report)
		}),
	}
	options.addFlags(cmd)
	return cmd
}
