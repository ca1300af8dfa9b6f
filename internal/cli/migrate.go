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
	"github.com/planstep/planstep/internal/store/backup"
	"github.com/planstep/planstep/internal/sys/text"
)

func newMigrateCommand() *cobra.Command {
	var from, to string
	var upgrade bool
	cmd := &cobra.Command{
		Use:   "migrate {--from STORE --to STORE | --upgrade}",
		Short: "Copy every plan to another store, or upgrade a store",
		Long: "Copy every plan, with its id and history, to another store: a file or a postgres:// URL.\n" +
			"The source is only read, and repeating the command copies what has changed since.\n" +
			"With --tenant, the copies of the default tenant's plans belong to that tenant.\n\n" +
			"--upgrade takes a store to the newest format, after which older versions of planstep cannot use it.\n" +
			"That is the store given with --to, before any copy, or else the one in use (--store).",
		Args: takes(0, 0),
		PreRun: func(cmd *cobra.Command, _ []string) {
			if !upgrade || cmd.Flags().Changed("from") {
				_ = cmd.MarkFlagRequired("from") // the flags exist
				_ = cmd.MarkFlagRequired("to")
			}
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := loadSettings(cmd)
			if err != nil {
				return err
			}
			switch {
			case cmd.Flags().Changed("from"):
				return migrate(cmd, from, to, engine.TenantNamed(settings.Tenant), upgrade)
			case cmd.Flags().Changed("to"):
				return upgradeOnly(cmd, "--to", to)
			}
			return upgradeOnly(cmd, "--store", settings.Store)
		},
	}
	cmd.Flags().StringVar(&from, "from", "", "the `store` to read")
	cmd.Flags().StringVar(&to, "to", "", "the `store` to write")
	cmd.Flags().BoolVar(&upgrade, "upgrade", false, "take the store to the newest format")
	return cmd
}

func upgradeOnly(cmd *cobra.Command, flag, value string) error {
	s, location, err := openStoreFlag(flag, value)
	if err != nil {
		return err
	}
	defer s.Close()
	if err := requireExisting(flag, location); err != nil {
		return err
	}
	return upgradeStore(cmd, s)
}

func upgradeStore(cmd *cobra.Command, s store.Store) error {
	upgraded, err := s.Upgrade(cmd.Context())
	if err != nil {
		return err
	}
	outcome := "The store %s is ready, with format %d.\n" // an empty database has just got its tables
	if upgraded {
		outcome = "Upgraded %s to format %d.\n"
	}
	fmt.Fprintf(cmd.OutOrStdout(), outcome, text.Printable(s.String()), store.Format)
	return nil
}

// requireExisting keeps a misspelt path from being taken for an empty store.
func requireExisting(flag, location string) error {
	if _, err := os.Stat(location); filepath.IsAbs(location) && err != nil {
		return about(flag, err)
	}
	return nil
}

func migrate(cmd *cobra.Command, from, to, tenant string, upgrade bool) error {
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
	if err := requireExisting("--from", from); err != nil {
		return err
	}
	if from == to {
		return errors.New("--from and --to are the same store")
	}
	// Even with nothing to copy, a target that cannot be used is worth knowing of.
	if err := store.Touch(cmd.Context(), target); err != nil {
		return err
	}
	if upgrade {
		if err := upgradeStore(cmd, target); err != nil {
			return err
		}
	}
	copied, err := backup.Copy(cmd.Context(), source, target, tenant)
	if err != nil {
		return about("the copy stopped, and can be repeated", err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Copied %s; %d already there.\n", text.Count(copied.Written, "plan"), copied.Present)
	if copied.Diverged != nil {
		err = fmt.Errorf("left alone, having changed in both stores or being another tenant's there: %s; "+
			"to replace one, delete it from the target and repeat", text.List(copied.Diverged))
	}
	return err
}

func openStoreFlag(flag, value string) (_ store.Store, location string, err error) {
	if value == "" {
		return nil, "", fmt.Errorf("%s is empty; give a file or a postgres:// URL", flag)
	}
	if location, err = config.Absolute(value, ""); err != nil {
		return nil, "", about(flag, err)
	}
	s, err := app.OpenStore(location)
	if err != nil {
		return nil, "", about(flag, err)
	}
	return s, location, nil
}
