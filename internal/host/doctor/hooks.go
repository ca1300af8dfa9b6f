package doctor

import (
	"bytes"
	"cmp"
	"context"
	"os/exec"
	"strings"

	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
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
	case installed.SwitchedOff:
		return found(subject, Warning, "%s: the file switches all hooks off", hooks.Path), true
	case installed.Untrusted:
		return found(subject, Warning, "%s: %s has yet to trust the hooks, and skips them; it asks when it starts",
			hooks.Path, file.Host.Title), true
	}
	return found(subject, OK, "%s: the hooks run, and deny `planstep approve`", hooks.Path), true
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
