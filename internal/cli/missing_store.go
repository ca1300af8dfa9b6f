package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/store/postgres"
)

// missingStore says that the store is a file which nothing has written yet. Such a store reads as empty,
// which would hide a misspelt path. Any other fault is left for the store to explain.
func missingStore(a *app.App) error {
	path := a.Settings.Store
	if postgres.IsURL(path) {
		return nil
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return fmt.Errorf("there is no store at %s", path)
	}
	return nil
}

// missingNamedStore is missingStore for a path typed with the command. One from the other settings is
// missing until the first plan is made.
func missingNamedStore(cmd *cobra.Command, a *app.App) error {
	if err := missingStore(a); err != nil && cmd.Flag("store").Changed {
		return fmt.Errorf("%w; check --store", err)
	}
	return nil
}

func warnOf(cmd *cobra.Command, err error) {
	if err != nil {
		printWarnings(cmd, []string{err.Error() + "."})
	}
}
