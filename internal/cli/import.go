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
			report, err := options.review(a.Engine, file)
			if err != nil {
				return aboutFile(args[0], err)
			}
			headers, err := a.Engine.Import(cmd.Context(), file.Plans)
			if err != nil {
				return err
			}
			for i, header := range headers {
				report.Plans[i].PlanID, report.Plans[i].State = header.ID, header.State
			}
			return report.print(cmd)
		}),
	}
	options.addFlags(cmd)
	return cmd
}
