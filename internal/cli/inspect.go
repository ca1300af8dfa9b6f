package cli

import (
	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/view/inspector"
)

func newInspectCommand() *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:               "inspect [PLAN]",
		Short:             "Follow plans and decide on approvals in a web page",
		Long:              "Serve the inspector until interrupted. The address that it prints holds a secret: whoever has it can read and approve.",
		Args:              takes(0, 1),
		ValidArgsFunction: completePlan,
		RunE: withApp(func(cmd *cobra.Command, a *app.App, args []string) (err error) {
			launch := inspector.Launch{Address: address, OpenBrowser: a.Settings.OpenBrowser}
			if len(args) > 0 {
				if launch.PlanID, err = resolvePlan(cmd, a, args[0]); err != nil {
					return err
				}
			}
			warnOf(cmd, missingNamedStore(cmd, a))
			return launch.Run(cmd.Context(), a.Engine, cmd.OutOrStdout())
		}),
	}
	cmd.Flags().StringVar(&address, "addr", inspector.AnyPort, "the loopback `address` to serve at; port 0 is any free one")
	return cmd
}
