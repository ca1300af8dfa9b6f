package hooks

import (
	"cmp"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/sys/shellline"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/toolcall"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/internal/view/advice"
)

// guard judges a tool call before it is made. What needs no store comes first, and holds without one.
func (h *hook) guard() verdict {
	deny := func(reason string) verdict { return verdict{block: true, text: reason} }
	if name := personsCommand(h.tool.line); name != "" {
		return deny(advice.NotYourCommand(name))
	}
	if slices.ContainsFunc(h.tool.line.Commands, switchesOff) {
		return deny("This switches planstep off in a host, like uninstalling it. " + advice.NotYourCommand("uninstall"))
	}
	if file := h.protectedFile(); file != "" {
		return deny(advice.NotYourFile(file))
	}
	gated, edits := h.gatedCommands(), len(h.changedFiles()) > 0
	var plans []standing
	if file := conversationFile(h.conversation); (edits || gated != nil) && exists(file) {
		// An error leaves no plans, and so no approval.
		_ = editConversation(h.ctx, file, func(known *conversation) { h.known = known; plans = h.standings() })
	}
	if i := slices.IndexFunc(plans, standing.awaitsApproval); i >= 0 && edits {
		return deny(advice.NoEditsBeforeApproval(plans[i].header.ID))
	}
	for _, pattern := range gated {
		if !slices.ContainsFunc(plans, func(s standing) bool { return s.allows(pattern) }) {
			reason := advice.CommandNeedsApproval(pattern, toolcall.Shell+pattern)
			if h.fault != nil {
				reason += advice.ApprovalUnknown
			}
			return deny(reason)
		}
	}
	return verdict{}
}

// personsCommand returns the first command of a line that is for a person alone, or "".
func personsCommand(line shellline.Line) string {
	self := shellline.ProgramName(os.Args[0])
	for _, c := range line.Commands {
		if c.Program != "planstep" && c.Program != self || c.AsksForHelp() {
			continue
		}
		c.Program = "planstep"
		for _, name := range c.Args {
			if _, guarded := advice.PersonsCommands[name]; guarded && c.Is("planstep "+name) {
				return name
			}
		}
	}
	return ""
}

var offVerb = text.LazyRegexp(`^(disable|uninstall|remove|rm)$`)

// switchesOff reports whether a host's own command line is told to drop something that is planstep's or includes it:
// a plugin, an extension, a marketplace, a server or the hooks.
func switchesOff(c shellline.Command) bool {
	verb := slices.IndexFunc(c.Args, offVerb().MatchString)
	return verb >= 0 && hostsetup.IsHostsProgram(c.Program) && !c.AsksForHelp() &&
		slices.ContainsFunc(c.Args[verb+1:], func(arg string) bool {
			name, _, _ := strings.Cut(arg, "@")
			return slices.Contains([]string{"planstep", "hooks", "--all", "-a"}, name)
		})
}

// gatedCommands returns those of approve_commands that the tool would run.
func (h *hook) gatedCommands() (patterns []string) {
	if h.tool.line.Commands == nil {
		return nil
	}
	rules, err := h.Settings.Checks.Rules(h.place)
	if err != nil {
		h.fault = err // so no approval counts for the commands that are known
	}
	for _, pattern := range rules.ApproveCommands {
		runs := func(c shellline.Command) bool { return c.Is(pattern) && !onlyExplains(c, pattern) }
		if slices.ContainsFunc(h.tool.line.Commands, runs) {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// onlyExplains reports whether a listed command ends with its own name and a flag for help. Elsewhere the flag may
// be an operand, -h straight after a program may mean "host" or "halt", and a script may ignore its arguments.
func onlyExplains(c shellline.Command, pattern string) bool {
	words, n := strings.Fields(pattern), len(c.Args)
	switch {
	case !c.AsksForHelp() || strings.ContainsAny(pattern, `./\`):
		return false
	case len(words) == 1:
		return slices.Equal(c.Args, []string{"--help"})
	}
	return n > 1 && c.Args[n-2] == words[len(words)-1] && (c.Args[n-1] == "--help" || c.Args[n-1] == "-h")
}

func (s standing) allows(pattern string) bool {
	return slices.ContainsFunc(s.allowed, func(tool string) bool {
		command, isShell := strings.CutPrefix(tool, toolcall.Shell)
		return isShell && slices.Equal(strings.Fields(command), strings.Fields(pattern))
	})
}

// changedFiles returns what a file tool changes, or what a shell plainly changes in the project.
func (h *hook) changedFiles() (files []string) {
	for _, file := range h.tool.edits {
		files = append(files, h.absolute(file))
	}
	for _, file := range h.tool.line.Writes {
		if _, inside := workspace.Rel(h.place.Dir, h.absolute(file)); inside {
			files = append(files, h.absolute(file))
		}
	}
	return files
}

func (h *hook) absolute(file string) string {
	// Without a home folder, ~ leads to nothing of ours.
	dir, _ := config.Absolute(cmp.Or(h.tool.dir, "."), h.cwd)
	path, _ := config.Absolute(nativePath(runtime.GOOS, file), dir)
	return path
}
