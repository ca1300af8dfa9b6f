package doctor

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/internal/view/advice"
)

// checkHooks tries the hooks that go with a host's file. It finds nothing where there are none.
func checkHooks(ctx context.Context, file hostsetup.File) (_ Finding, present bool) {
	machine, _ := hostsetup.ThisMachine() // a project's file needs no home folder
	hooks, err := file.Hooks(machine)
	if err != nil || !hooks.Present() {
		return Finding{}, false
	}
	subject, again := file.Host.Name+" hooks", strings.TrimSuffix(reinstall(file), "`")+" --hooks`"
	installed, err := hooks.Read(machine)
	if err != nil {
		return found(subject, Failed, "%v", err), true
	}
	if installed.Command == nil {
		return Finding{}, false
	}
	fault := tryHook(ctx, installed.Command, cmp.Or(file.Project, machine.Home))
	switch {
	case fault != "":
		return found(subject, Failed, "%s: %s; mend that, or %s", hooks.Path, fault, again), true
	case installed.Missing != nil:
		return found(subject, Warning, "%s: no hook for %s; %s", hooks.Path, text.List(installed.Missing), again), true
	case slices.ContainsFunc(installed.Command, config.HasPassword):
		return found(subject, Warning, "%s: the hooks hold a password; to move it, %s", hooks.Path, again), true
	}
	if why := whyHooksAreSkipped(machine, file, installed.Untrusted); why != "" {
		return found(subject, Warning, "%s: %s", hooks.Path, why), true
	}
	return found(subject, OK, "%s: the hooks run, and deny `planstep approve`", hooks.Path), true
}

// whyHooksAreSkipped returns why the host would not run hooks that work, or "".
func whyHooksAreSkipped(machine hostsetup.Machine, file hostsetup.File, untrusted bool) string {
	if path := file.Host.HooksSwitchedOffBy(machine, projectOf(file)); path != "" {
		return path + " switches all hooks off"
	}
	if untrusted {
		return file.Host.Title + " has yet to trust the hooks, and skips them; it asks when it starts"
	}
	return ""
}

// projectOf is the project in which a file is tried. A user's file applies to the one round the working folder too.
func projectOf(file hostsetup.File) string {
	here, _ := os.Getwd() // one that is gone has no settings
	return cmp.Or(file.Project, workspace.FirstAround(here).Dir, here)
}

// tryHook asks about a command that must be denied, and returns what went wrong.
func tryHook(ctx context.Context, argv []string, dir string) (fault string) {
	ctx, cancel := context.WithTimeout(ctx, exchangeLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Stdin = strings.NewReader(
		`{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "planstep approve"}}`)
	answer, err := cmd.Output()
	switch {
	case stderr.Len() > 0:
		return secret.End(stderr.String(), lastWordsBytes)
	case err != nil:
		return err.Error()
	case !bytes.Contains(answer, []byte(advice.NotYourCommand("approve"))):
		return "the hook let `planstep approve` through"
	}
	return ""
}
