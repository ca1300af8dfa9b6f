package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/store/backup"
	"github.com/planstep/planstep/internal/store/postgres"
	"github.com/planstep/planstep/internal/sys/text"
)

func newBackupCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy every plan to a file, while servers run",
		Long:  "Copy every plan, each as it stood at one moment, to a file that is itself a store: use it with --store FILE.",
		Args:  takes(1, 1),
		RunE: withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
			if err := missingNamedStore(cmd, a); err != nil {
				return err
			}
			file := backup.File{Path: args[0], Replace: force}
			if !postgres.IsURL(a.Settings.Store) {
				file.StoreFile = a.Settings.Store
			}
			source, err := app.OpenStore(a.Settings.Store)
			if err != nil {
				return err
			}
			defer source.Close()
			plans, err := file.Write(cmd.Context(), source)
			if err != nil {
				return err
			}
			warnOf(cmd, missingStore(a))
			fmt.Fprintf(cmd.OutOrStdout(), "Backed up %s to %s\n", text.Count(plans, "plan"), text.Printable(args[0]))
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&force, "force", "f", false, "replace FILE if it exists")
	return cmd
}
