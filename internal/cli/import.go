package cli

import (
	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
)

func newImportCommand() *cobra.Command {
	var options planFileOptions
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Bring in the plans of a file",
		Long:  "Store the plans of a file in this workspace, all or none, and warn of each repair.\n" + planFileHelp,
		Args:  takes(1, 1),
		RunE: withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
			file, err := readPlanFile(cmd, args[0])
			if err != nil {
				return err
			}
			admitted, err := file.Admit(a.Engine, options.strict)
			if err != nil {
				return aboutFile(args[0], err)
			}
			report, err := admitted.Import(cmd.Context())
			if err != nil {
				return err
			}
			return printFileReport(cmd, report)
		}),
	}
	options.addFlags(cmd)
	return cmd
}
