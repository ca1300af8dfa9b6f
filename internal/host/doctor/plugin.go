package doctor

import (
	"context"

	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/sys/version"
)

// checkPlugin tries what planstep's plugin would start. It finds nothing where there is none.
func checkPlugin(ctx context.Context, file hostsetup.File) (_ Finding, present bool) {
	machine, _ := hostsetup.ThisMachine() // a project's file needs no home folder
	host := file.Host
	plugin := host.Plugin(machine, projectOf(file))
	if plugin == nil {
		return Finding{}, false
	}
	say := func(status Status, format string, args ...any) (Finding, bool) {
		return found(host.Name+" plugin", status, "%s: "+format, append([]any{plugin.Path}, args...)...), true
	}
	if !plugin.Enabled {
		return say(Warning, "the plugin is switched off")
	}
	ctx, cancel := context.WithTimeout(ctx, exchangeLimit)
	defer cancel()
	entry := hostsetup.Entry{Command: "planstep", Args: []string{"serve"}}
	server, err := exchange(ctx, entry, workingFolder(file, entry))
	if err != nil {
		return say(Failed, "%v; the plugin starts the planstep on your PATH", err)
	}
	if fault := tryHook(ctx, []string{entry.Command, "hook", host.Name}, projectOf(file)); fault != "" {
		return say(Failed, "%s", fault)
	}
	if why := whyHooksAreSkipped(machine, file, plugin.Untrusted); why != "" {
		return say(Warning, "%s", why)
	}
	if server.version != version.Version {
		return say(Warning, "starts planstep %s from your PATH, and this is %s", server.version, version.Version)
	}
	return say(OK, "the server starts and reads its store, and the hooks run")
}
