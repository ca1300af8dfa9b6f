package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/sys/text"
)

func newMigrateCommand() *cobra.Command {
	var from, to string
	cmd := &cobra.Command{
		Use:   "migrate --from STORE --to STORE",
		Short: "Copy every plan, with its history, to another store",
		Long: "Copy every plan, with its id and history, to another store: a file or a postgres:// URL.\n" +
			"The source is only read, and repeating the command copies what has changed since.\n" +
			"With --tenant, the copies of the default tenant's plans belong to that tenant.",
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := loadSettings(cmd)
			if err != nil {
				return err
			}
			return migrate(cmd, from, to, engine.TenantNamed(settings.Tenant))
		},
	}
	cmd.Flags().StringVar(&from, "from", "", "the `store` to read")
	cmd.Flags().StringVar(&to, "to", "", "the `store` to write")
	_ = cmd.MarkFlagRequired("from") // the flags exist
	_ = cmd.MarkFlagRequired("to")
	return cmd
}

func migrate(cmd *cobra.Command, from, to, tenant string) error {
	source, from, err := openStoreFlag("--from", from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, to, err := openStoreFlag("--to", to)
	if err != nil {
		return err
	}
	defer target.Close()
	if _, err := os.Stat(from); filepath.IsAbs(from) && err != nil {
		return fmt.Errorf("--from: %w", err) // a misspelt path would read as an empty store
	}
	if from == to {
		return errors.New("--from and --to are the same store")
	}
	// Even with nothing to copy, a target that cannot be used is worth knowing of.
	if err := store.Touch(cmd.Context(), target); err != nil {
		return err
	}
	copied, err := engine.New(source, engine.Config{}).CopyTo(cmd.Context(), target, tenant)
	if err != nil {
		return fmt.Errorf("the copy stopped, and can be repeated: %w", err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Copied %s; %d already there.\n", text.Count(copied.Written, "plan"), copied.Present)
	if copied.Diverged != nil {
		return fmt.Errorf("left alone, having changed in both stores or being another tenant's there: %s; to replace one, delete it from the target and repeat", text.List(copied.Diverged))
	}
	return nil
}

func openStoreFlag(flag, value string) (_ store.Store, location string, err error) {
	if value == "" {
		return nil, "", fmt.Errorf("%s is empty; give a file or a postgres:// URL", flag)
	}
	if location, err = config.Absolute(value, ""); err != nil {
		return nil, "", fmt.Errorf("%s: %w", flag, err)
	}
	s, err := app.OpenStore(location)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", flag, err)
	}
	return s, location, nil
}
