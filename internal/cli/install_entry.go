package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/sys/workspace"
)

// newEntry is what install writes.
type newEntry struct {
	hostsetup.Entry
	// hookArgs are the server's settings, but for those that only a host's list of servers can fill in.
	hookArgs []string
	// kept and dropped are flags of the entry that it replaces.
	kept, dropped []string
}

// hostEntry has the settings in use here, and those of the file's old entry that are not given anew.
func hostEntry(cmd *cobra.Command, file hostsetup.File) (e newEntry, err error) {
	var verbatim []string
	if old, _ := file.Entry(); old != nil { // Install tells of a file that cannot be read
		verbatim = e.keepFlags(cmd, old.Args)
	}
	args, err := settingArgs(cmd)
	if err != nil && e.kept != nil {
		return e, fmt.Errorf("%w; the old entry gives %s, and an empty value, as in %s=, drops a flag",
			err, strings.Join(e.kept, ", "), e.kept[0])
	} else if err != nil {
		return e, err
	}
	e.Args = slices.Concat([]string{"serve"}, args, verbatim)
	e.hookArgs = append(args, slices.DeleteFunc(verbatim, hostsetup.HasHostVariable)...)
	e.Command, err = hostsetup.Binary()
	return e, err
}

// keepFlags gives cmd the old flags that it lacks. It returns those whose meaning depends on
// the host, such as a relative path, which must stay as they were written.
func (e *newEntry) keepFlags(cmd *cobra.Command, old []string) (verbatim []string) {
	settings := cmd.Root().PersistentFlags()
	old = old[slices.Index(old, "serve")+1:]
	for i := 0; i < len(old); i++ {
		spelt, value, joined := strings.Cut(old[i], "=")
		name, isFlag := strings.CutPrefix(spelt, "--")
		flag := settings.Lookup(name)
		switch {
		case !isFlag:
			continue
		case flag == nil:
			e.dropped = append(e.dropped, spelt)
			continue
		case joined:
		case flag.NoOptDefVal != "":
			value = flag.NoOptDefVal
		case i+1 < len(old):
			i++
			value = old[i]
		}
		byVariable := (name == "store" || name == "config") && os.Getenv("PLANSTEP_"+strings.ToUpper(name)) != ""
		if flag.Changed && !slices.Contains(e.kept, spelt) || byVariable {
			continue
		}
		if !config.HasPassword(value) && (hostsetup.HasHostVariable(value) || config.IsRelativePath(name, value)) {
			verbatim = append(verbatim, spelt+"="+value)
		} else if cmd.Flags().Set(name, value) != nil {
			e.dropped = append(e.dropped, spelt)
			continue
		}
		e.kept = slices.Compact(append(e.kept, spelt))
	}
	return verbatim
}

// settingArgs loads the settings first, so that a wrong one is refused here rather than in a host's log.
func settingArgs(cmd *cobra.Command) ([]string, error) {
	path, flags := settingFlags(cmd)
	settings, err := config.Load(path, flags)
	if err != nil {
		return nil, err
	}
	if settings.HTTP != "" {
		return nil, errors.New("a host starts planstep on stdio, but these settings make it serve HTTP; " +
			"leave out http, or give another --config")
	}
	if _, err := workspace.Locate(settings.Workspace); err != nil {
		return nil, err
	}
	plans, err := app.OpenStore(settings.Store)
	if err == nil {
		err = plans.Close()
	}
	if err != nil {
		return nil, err
	}
	return config.HandOver(settings, path, flags)
}
