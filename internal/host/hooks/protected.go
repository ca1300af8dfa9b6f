package hooks

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/sys/workspace"
)

// protectedFile returns a path of the tool call's by which it would change one of planstep's own files, or "".
func (h *hook) protectedFile() string {
	written, replaced := slices.Concat(h.tool.edits, h.tool.line.Writes), h.tool.line.Replaces
	if len(written) == 0 {
		return ""
	}
	if strings.EqualFold(h.tool.name, "delete") {
		replaced = h.tool.edits
	}
	own := h.ownPaths()
	for i, given := range slices.Concat(written, replaced) {
		file := h.absolute(given)
		names := []string{file, withoutLinks(file)}
		reaches := func(p ownPath) bool { return p.reachedBy(names, i >= len(written)) }
		if h.hasRules(file) || slices.ContainsFunc(own, reaches) {
			return given
		}
	}
	return ""
}

// hasRules reports whether a file is the project's .planstep.toml, or one that a person has trusted.
// Any other of that name, such as a test's fixture, has no effect.
func (h *hook) hasRules(file string) bool {
	if !matches(filepath.Base(file), gate.ProjectFile) {
		return false
	}
	dir := withoutLinks(filepath.Dir(file))
	if dir == h.place.Dir || dir == h.place.Workspace {
		return true
	}
	for _, place := range []workspace.Place{workspace.FirstAround(dir), workspace.Folder(dir), {Workspace: dir, Dir: dir}} {
		if place.Dir == dir && (place.Workspace == h.place.Workspace || h.Settings.Checks.TrustRecords(place) != nil) {
			return true
		}
	}
	return false
}

// ownPath is a file or folder of planstep's.
type ownPath struct {
	// names are its path as given, and with links resolved.
	names []string
	// concernsHooks is set for a host's file, which is guarded only while that is true.
	concernsHooks func() bool
}

func (h *hook) ownPaths() (own []ownPath) {
	add := func(path string, concernsHooks func() bool) {
		own = append(own, ownPath{slices.Compact([]string{path, withoutLinks(path)}), concernsHooks})
	}
	paths := append(h.Settings.OwnPaths(), config.TemplateFolder())
	if plugin := os.Getenv("CLAUDE_PLUGIN_ROOT"); plugin != "" {
		paths = append(paths, filepath.Join(plugin, "hooks"))
	}
	for _, path := range paths {
		if path != "" {
			add(path, nil)
		}
	}
	projects := slices.Compact([]string{cmp.Or(h.place.Dir, h.cwd), h.cwd})
	for _, hooks := range hostsetup.AllHooks(projects...) {
		add(hooks.Path, hooks.Present)
	}
	machine, _ := hostsetup.ThisMachine() // without a home folder, the projects' files remain
	for _, host := range hostsetup.Hosts() {
		for _, path := range host.SettingsFiles(machine, projects...) {
			add(path, func() bool {
				content, _ := os.ReadFile(path) // it may be new
				return hostsetup.MentionsHookSwitch(h.tool.sent) || hostsetup.MentionsHookSwitch(content)
			})
		}
	}
	return own
}

// reachedBy reports whether a change to a file, which has these names, changes p. If the file is removed or
// replaced whole, it may also be a folder that p lies in.
func (p ownPath) reachedBy(names []string, whole bool) bool {
	for _, path := range p.names {
		for _, name := range names {
			pattern, parts := splitPath(name), splitPath(path)
			shared := min(len(pattern), len(parts))
			if slices.EqualFunc(pattern[:shared], parts[:shared], matches) &&
				(len(pattern) >= len(parts) || whole && exists(path)) {
				return p.concernsHooks == nil || p.concernsHooks()
			}
		}
	}
	return false
}

func splitPath(path string) []string {
	return strings.Split(strings.TrimSuffix(filepath.ToSlash(path), "/"), "/")
}

// matches takes one name of a path as a shell's pattern, whose wildcards match no leading dot.
// It ignores case, as the usual file systems of macOS and Windows do.
func matches(pattern, name string) bool {
	pattern, name = strings.ToLower(pattern), strings.ToLower(name)
	matched, _ := filepath.Match(pattern, name) // a malformed pattern is a plain name
	return pattern == name || matched && strings.HasPrefix(pattern, ".") == strings.HasPrefix(name, ".")
}

// withoutLinks resolves the links in as much of a path as exists.
func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(withoutLinks(dir), filepath.Base(path))
	}
	return path
}
