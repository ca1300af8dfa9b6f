package hostsetup

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/planstep/planstep/internal/sys/text"
)

// SettingsFiles lists the files in which a host can be told to run no hooks, or to load planstep's plugin:
// the user's, and those of these projects. They need not exist.
func (h Host) SettingsFiles(m Machine, projects ...string) (paths []string) {
	var user string
	var inProjects []string
	switch h.Name {
	case "claude-code":
		user, inProjects = claudeSettingsPath(m), []string{".claude/settings.json", ".claude/settings.local.json"}
	case "gemini":
		user, inProjects = geminiPath(m), []string{".gemini/settings.json"}
	case "codex":
		user, inProjects = codexPath(m), []string{".codex/config.toml"}
	case "copilot":
		user = beside(copilotPath, "settings.json")(m)
		inProjects = []string{".github/copilot/settings.json", ".github/copilot/settings.local.json"}
	}
	if filepath.IsAbs(user) {
		paths = append(paths, user)
	}
	for _, project := range projects {
		for _, path := range inProjects {
			paths = append(paths, inProject(path)(project))
		}
	}
	return paths
}

// managedSettings lists the files in which an administrator can overrule those.
func (h Host) managedSettings(m Machine) []string {
	if h.Name != "claude-code" {
		return nil
	}
	dir := "/etc/claude-code"
	switch m.OS {
	case "darwin":
		dir = "/Library/Application Support/ClaudeCode"
	case "windows":
		dir = filepath.Join(cmp.Or(m.Getenv("ProgramFiles"), `C:\Program Files`), "ClaudeCode")
	}
	dropIns, _ := filepath.Glob(filepath.Join(dir, "managed-settings.d", "*.json")) // the pattern is valid
	return append(dropIns, filepath.Join(dir, "managed-settings.json"))
}

var hookSwitch = text.LazyRegexp(`disableAllHooks|hooksConfig|planstep@|hooks\s*=\s*false`)

// MentionsHookSwitch reports whether a text, such as an edit, has a setting by which planstep's hooks go on or off.
func MentionsHookSwitch(content []byte) bool { return hookSwitch().Match(content) }

// hostSettings is what planstep reads in any of SettingsFiles.
type hostSettings struct {
	DisableAllHooks bool
	HooksConfig     struct{ Enabled *bool }
	Features        struct{ Hooks *bool }
	EnabledPlugins  map[string]bool
	Plugins         map[string]struct{ Enabled *bool }
	// AllowManagedHooksOnly has effect only in managed settings.
	AllowManagedHooksOnly bool
}

// readSettings leaves out what cannot be read, since the host does not heed that either.
func readSettings(path string) (settings hostSettings) {
	_, content, _ := readText(path)
	if filepath.Ext(path) == ".toml" {
		_ = toml.Unmarshal(content, &settings)
		return settings
	}
	plain, _ := hujson.Standardize(append(content, '\n'))
	_ = json.Unmarshal(plain, &settings)
	return settings
}

func isOff(enabled *bool) bool { return enabled != nil && !*enabled }

// HooksSwitchedOffBy returns the file that keeps the host from running any hook in the project, or "".
func (h Host) HooksSwitchedOffBy(m Machine, project string) string {
	for _, path := range h.managedSettings(m) {
		if s := readSettings(path); s.DisableAllHooks || s.AllowManagedHooksOnly {
			return path
		}
	}
	for _, path := range h.SettingsFiles(m, project) {
		if s := readSettings(path); s.DisableAllHooks || isOff(s.HooksConfig.Enabled) || isOff(s.Features.Hooks) {
			return path
		}
	}
	return ""
}

// Plugin is planstep's plugin or extension in a host.
type Plugin struct {
	// Path is the file that says so.
	Path    string
	Enabled bool
	// Untrusted is true if the host waits for the user's consent to the plugin's hooks.
	Untrusted bool
}

// Plugin returns nil if the host has none for the project.
func (h Host) Plugin(m Machine, project string) (found *Plugin) {
	manifest := beside(geminiPath, "extensions/planstep/gemini-extension.json")(m)
	if h.Name == "gemini" && exists(manifest) {
		return &Plugin{Path: manifest, Enabled: true}
	}
	for _, path := range h.SettingsFiles(m, project) { // a later one overrides
		settings := readSettings(path)
		for name, enabled := range settings.EnabledPlugins {
			if isOurPlugin(name) {
				found = &Plugin{Path: path, Enabled: enabled}
			}
		}
		for name, plugin := range settings.Plugins {
			if isOurPlugin(name) {
				found = &Plugin{Path: path, Enabled: !isOff(plugin.Enabled)}
				found.Untrusted = !slices.ContainsFunc(trustedInCodex(m), isOurPlugin)
			}
		}
	}
	return found
}

func isOurPlugin(name string) bool { return strings.HasPrefix(name, serverName+"@") }
