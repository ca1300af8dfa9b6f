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
		Long: "Copy every plan, each as it stood at one moment, while servers run. FILE appears only when it is " +
			"whole, with mode 0600. It fails if --store names a file that is missing or empty.\n\n" +
			"A backup is itself a store: read it with --store FILE. To restore it, stop the servers and copy it " +
			"over the store. The example brings back one plan, under a new id.",
		Example: "  planstep export PLAN --store FILE | planstep import -",
		Args:    takes(1, 1),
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
