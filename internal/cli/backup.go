package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/store/bolt"
	"github.com/planstep/planstep/internal/store/postgres"
	"github.com/planstep/planstep/internal/sys/atomicfile"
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
			if err := vetBackupPath(args[0], a.Settings.Store, force); err != nil {
				return err
			}
			plans, err := backUp(cmd.Context(), a.Engine, args[0])
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Backed up %s to %s\n", text.Count(plans, "plan"), text.Printable(args[0]))
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&force, "force", "f", false, "replace FILE if it exists")
	return cmd
}

func vetBackupPath(path, storePath string, force bool) error {
	if path == "-" {
		return errors.New("a backup cannot go to standard output; name the file to write")
	}
	existing, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	switch live, err := os.Stat(storePath); {
	case err == nil && os.SameFile(live, existing):
		return fmt.Errorf("%s is the store itself; name another file", path)
	case !existing.Mode().IsRegular():
		return fmt.Errorf("%s is not a file; name the file to write", path)
	case !force:
		return fmt.Errorf("%s already exists; name another file, or replace it with --force", path)
	case errors.Is(err, fs.ErrNotExist) && !postgres.IsURL(storePath):
		return fmt.Errorf("there is no store at %s, so %s is not replaced with an empty one", storePath, path)
	}
	return nil
}

// backUp builds the copy beside its place, so that a file at path is always a whole backup.
func backUp(ctx context.Context, e *engine.Engine, path string) (plans int, err error) {
	folder, err := os.MkdirTemp(filepath.Dir(path), ".planstep-backup-")
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return 0, fmt.Errorf("%s cannot be written: %w", path, cause.Err)
	} else if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	draft := filepath.Join(folder, filepath.Base(path))
	target := bolt.New(draft)
	defer target.Close()
	// A backup of no plans needs its file too.
	if err := store.Touch(ctx, target); err != nil {
		return 0, err
	}
	copied, err := e.CopyTo(ctx, target, "")
	if err != nil {
		return 0, err
	}
	return copied.Written, atomicfile.Move(draft, path)
}
