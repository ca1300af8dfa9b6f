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
		if matches(filepath.Base(file), gate.ProjectFile) || slices.ContainsFunc(own, reaches) {
			return given
		}
	}
	return ""
}

// ownPath is a file or folder of planstep's.
type ownPath struct {
	// names are its path as given, and with links resolved.
	names []string
	// hooks is set for a host's file, which is ours only while it has our hooks.
	hooks *hostsetup.Hooks
}

func (h *hook) ownPaths() (own []ownPath) {
	add := func(path string, hooks *hostsetup.Hooks) {
		own = append(own, ownPath{slices.Compact([]string{path, withoutLinks(path)}), hooks})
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
	for _, hooks := range hostsetup.AllHooks(slices.Compact([]string{cmp.Or(h.place.Dir, h.cwd), h.cwd})...) {
		add(hooks.Path, &hooks)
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
				return p.hooks == nil || p.hooks.Present()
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
