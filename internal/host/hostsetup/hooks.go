package hostsetup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNoHooks says that a host has no hooks.
var ErrNoHooks = errors.New("has no hooks")

// Hooks is the file in which a host looks for planstep's hooks. It need not exist.
type Hooks struct {
	File
	layout hookLayout
}

// hookLayout is where and how a host lists hooks.
type hookLayout struct {
	userPath    func(Machine) string
	projectPath string
	events      []string
	// entry returns the JSON that one event's list needs to run a command line. Without it the file is a script.
	entry func(line string) string
	// versioned files start with "version": 1, and own ones are made for planstep's hooks.
	versioned, own bool
	// powerShell is what runs the line on Windows.
	powerShell bool
}

// hookSeconds is far above what a hook waits for a store that does not answer.
const hookSeconds = 15

func nested(timeout int) func(string) string {
	return func(line string) string {
		return fmt.Sprintf(`{"hooks": [{"type": "command", "command": %s, "timeout": %d}]}`, quote(line), timeout)
	}
}

func flat(line string) string {
	return fmt.Sprintf(`{"type": "command", "command": %s, "timeout": %d}`, quote(line), hookSeconds)
}

func beside(path func(Machine) string, name string) func(Machine) string {
	return func(m Machine) string { return filepath.Join(filepath.Dir(path(m)), filepath.FromSlash(name)) }
}

func claudeSettingsPath(m Machine) string {
	return filepath.Join(m.folder("CLAUDE_CONFIG_DIR", ".claude"), "settings.json")
}

func hookLayouts() map[string]hookLayout {
	common := []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"}
	return map[string]hookLayout{
		"claude-code": {
			userPath:    claudeSettingsPath,
			projectPath: ".claude/settings.json", entry: nested(hookSeconds),
			events: slices.Concat(common, []string{"PostToolUseFailure"}),
		},
		"codex": {
			userPath: beside(codexPath, "hooks.json"), projectPath: ".codex/hooks.json",
			entry: nested(hookSeconds), events: common,
		},
		"gemini": {
			userPath: geminiPath, projectPath: ".gemini/settings.json",
			entry: nested(hookSeconds * 1000), powerShell: true,
			events: []string{"SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "PreCompress"},
		},
		"copilot": {
			userPath: beside(copilotPath, "hooks/planstep.json"), projectPath: ".github/hooks/planstep.json",
			entry: flat, versioned: true, own: true, powerShell: true,
			events: slices.Concat(common, []string{"PostToolUseFailure", "PreCompact"}),
		},
		"vscode": {
			userPath: func(m Machine) string {
				return filepath.Join(m.Home, ".copilot", "hooks", "planstep-vscode.json")
			},
			projectPath: ".github/hooks/planstep-vscode.json", entry: flat, versioned: true, own: true, powerShell: true,
			events: slices.Concat(common, []string{"PreCompact"}),
		},
		"cursor": {
			userPath: beside(cursorPath, "hooks.json"), projectPath: ".cursor/hooks.json",
			entry: flat, versioned: true, powerShell: true,
			events: []string{
				"sessionStart", "beforeSubmitPrompt", "beforeShellExecution", "preToolUse", "postToolUse",
				"postToolUseFailure", "preCompact", "stop",
			},
		},
		"opencode": {
			userPath: func(m Machine) string {
				return filepath.Join(m.folder("XDG_CONFIG_HOME", ".config"), "opencode", "plugins", "planstep.js")
			},
			projectPath: ".opencode/plugins/planstep.js", own: true,
		},
	}
}

// Hooks returns the file for hooks that applies to the same folders as f.
func (f File) Hooks(m Machine) (Hooks, error) {
	layout, ok := hookLayouts()[f.Host.Name]
	if !ok {
		return Hooks{}, fmt.Errorf("%s %w: leave out --hooks", f.Host.Title, ErrNoHooks)
	}
	if f.Path = layout.userPath(m); f.Project != "" {
		f.Path = inProject(layout.projectPath)(f.Project)
	}
	f.part = "-hooks" // the server's entry may be in the same file, with a backup of its own
	return Hooks{f, layout}, nil
}

// AllHooks lists every host's file for this user, and for each of these projects.
func AllHooks(projects ...string) (all []Hooks) {
	m, _ := ThisMachine() // without a home folder, the projects' files remain
	for _, host := range Hosts() {
		for _, project := range append(slices.Clip(projects), "") {
			if hooks, err := (File{Host: host, Project: project}).Hooks(m); err == nil {
				all = append(all, hooks)
			}
		}
	}
	return all
}

// Snippet is a whole file that holds nothing but hooks that run argv.
func (h Hooks) Snippet(argv []string) ([]byte, error) { return h.with(nil, argv) }

// Install makes the file run argv at each event, and keeps the other hooks.
func (h Hooks) Install(argv []string) (Change, error) {
	return h.edit(func(text []byte) ([]byte, error) { return h.with(text, argv) })
}

// Uninstall takes planstep's hooks out, and removes a file that was made for them.
func (h Hooks) Uninstall() (Change, error) {
	if !h.Present() {
		return Change{}, nil
	}
	if !h.layout.own || h.layout.entry != nil && h.hasMore() {
		return h.edit(func(text []byte) ([]byte, error) { return withoutHooks(text, "") })
	}
	if err := os.Remove(h.backupPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Change{}, err
	}
	return Change{Written: true}, os.Remove(h.Path)
}

// hasMore reports whether a file that was made for planstep's hooks may hold something of a person's too.
func (h Hooks) hasMore() bool {
	_, text, err := readText(h.Path)
	if err == nil {
		text, err = withoutHooks(text, "")
	}
	var members map[string]json.RawMessage
	if err != nil || json.Unmarshal(text, &members) != nil { // as it does not with a comment
		return true
	}
	delete(members, "version")
	return len(members) > 0
}

// Present reports whether the file seems to have planstep's hooks, even if it cannot be parsed.
func (h Hooks) Present() bool {
	_, text, _ := readText(h.Path)
	if h.layout.entry == nil {
		return scriptCommand(text) != nil
	}
	return strings.Contains(string(text), " hook "+h.Host.Name)
}

// Command returns what planstep's hooks in the file run, or nil if there are none that can be read.
func (h Hooks) Command() []string {
	_, text, _ := readText(h.Path)
	if h.layout.entry == nil {
		return scriptCommand(text)
	}
	if entries, _ := ourEntries(text); entries != nil {
		return splitLine(entries[0].line)
	}
	return nil
}

// Installed is how a file's hooks stand.
type Installed struct {
	// Command is the program and its arguments. Missing are the events that do not run it.
	Command, Missing []string
	// Untrusted is true if the host waits for the user's consent.
	Untrusted bool
}

// Read returns how planstep's hooks stand in the file.
func (h Hooks) Read(m Machine) (found Installed, err error) {
	_, text, err := readText(h.Path)
	if err != nil || h.layout.entry == nil {
		return Installed{Command: scriptCommand(text)}, err
	}
	entries, err := ourEntries(text)
	if err != nil {
		return found, fmt.Errorf("%s: %w", h.Path, err)
	}
	for _, event := range h.layout.events {
		if i := slices.IndexFunc(entries, func(e hookEntry) bool { return e.event == event }); i >= 0 {
			found.Command = splitLine(entries[i].line)
		} else {
			found.Missing = append(found.Missing, event)
		}
	}
	found.Untrusted = h.Host.Name == "codex" && !codexTrusts(m, h.Path, entries)
	return found, nil
}
