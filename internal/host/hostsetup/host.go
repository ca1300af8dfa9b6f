// Package hostsetup adds planstep to the configuration files of MCP hosts and takes it out again,
// leaving every other byte of those files as it was.
package hostsetup

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// serverName is the key of planstep's entry in every host's list of servers.
const serverName = "planstep"

// ErrNoProjects says that a host has one configuration for all folders.
var ErrNoProjects = errors.New("has no per-project configuration")

// Machine is what decides where hosts keep their files.
type Machine struct {
	OS     string
	Home   string
	Getenv func(string) string
}

// ThisMachine describes the running system and user. With an error it has no Home.
func ThisMachine() (Machine, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		err = fmt.Errorf("cannot find the hosts' files without a home folder: %w", err)
	}
	return Machine{OS: runtime.GOOS, Home: home, Getenv: os.Getenv}, err
}

// folder is the value of the variable, or else the given place under the home folder.
func (m Machine) folder(variable string, underHome ...string) string {
	return cmp.Or(m.Getenv(variable), filepath.Join(m.Home, filepath.Join(underHome...)))
}

// appData is where desktop programs keep their settings.
func (m Machine) appData() string {
	switch m.OS {
	case "darwin":
		return filepath.Join(m.Home, "Library", "Application Support")
	case "windows":
		return m.folder("APPDATA", "AppData", "Roaming")
	default:
		return m.folder("XDG_CONFIG_HOME", ".config")
	}
}

// Host is a program that starts MCP servers.
type Host struct {
	Name  string // as typed on the command line
	Title string // as its makers write it

	format      format
	fields      func(Entry) []field
	reading     reading
	userPath    func(Machine) string
	projectPath func(dir string) string // nil if the host has no projects
}

// Hosts lists every host that planstep can set up.
func Hosts() []Host {
	mcpServers := jsonFormat{section: "mcpServers"}
	return []Host{
		{"claude-desktop", "Claude Desktop", mcpServers, plainFields, plainJSONOnly, claudeDesktopPath, nil},
		{"claude-code", "Claude Code", mcpServers, stdioFields, plainJSONOnly, claudeCodePath, inProject(".mcp.json")},
		{"cursor", "Cursor", mcpServers, stdioFields, 0, cursorPath, inProject(".cursor/mcp.json")},
		{"vscode", "VS Code", jsonFormat{section: "servers"}, stdioFields, numbersInEnv, vscodePath, inProject(".vscode/mcp.json")},
		{"codex", "Codex", tomlFormat{section: "mcp_servers"}, plainFields, 0, codexPath, inProject(".codex/config.toml")},
		{"gemini", "Gemini CLI", mcpServers, plainFields, 0, geminiPath, inProject(".gemini/settings.json")},
		{"opencode", "opencode", jsonFormat{section: "mcp"}, opencodeFields, commandAsList, opencodePath, opencodeFileIn},
		{"copilot", "Copilot CLI", mcpServers, stdioFields, 0, copilotPath, inProject(".github/mcp.json")},
	}
}

// Names lists the hosts as they are typed on the command line.
func Names() []string {
	var names []string
	for _, host := range Hosts() {
		names = append(names, host.Name)
	}
	return names
}

// IsHostsProgram reports whether a program or its package has a host's name, as claude and gemini-cli do.
func IsHostsProgram(program string) bool {
	family, _, _ := strings.Cut(program, "-")
	return slices.ContainsFunc(Hosts(), func(h Host) bool { return strings.HasPrefix(h.Name+"-", family+"-") })
}

// Find returns the host with the given name.
func Find(name string) (Host, error) {
	for _, host := range Hosts() {
		if strings.EqualFold(host.Name, name) {
			return host, nil
		}
	}
	return Host{}, fmt.Errorf("there is no host %s; choose one of %s.%s", text.Quote(name), strings.Join(Names(), ", "), text.Suggest(name, Names()))
}

// UserFile is the configuration that the host reads in every project.
func (h Host) UserFile(m Machine) File {
	return File{Host: h, Path: h.userPath(m)}
}

// ProjectFile is the configuration that the host reads only when it works in dir.
func (h Host) ProjectFile(dir string) (File, error) {
	if h.projectPath == nil {
		return File{}, fmt.Errorf("%s %w: leave out --project", h.Title, ErrNoProjects)
	}
	return File{Host: h, Path: h.projectPath(dir), Project: dir}, nil
}

// AllFiles lists every host's file for this user, and for the project.
func AllFiles(m Machine, project string) (files []File) {
	for _, host := range Hosts() {
		if m.Home != "" {
			files = append(files, host.UserFile(m))
		}
		if file, err := host.ProjectFile(project); err == nil {
			files = append(files, file)
		}
	}
	return files
}

func inProject(path string) func(string) string {
	return func(dir string) string { return filepath.Join(dir, filepath.FromSlash(path)) }
}

func claudeDesktopPath(m Machine) string {
	const name = "claude_desktop_config.json"
	if m.OS == "windows" {
		// The MSIX build reads a private copy of %APPDATA%, in a folder with a generated suffix.
		packages := filepath.Join(m.folder("LOCALAPPDATA", "AppData", "Local"), "Packages")
		installed, _ := os.ReadDir(packages)
		for _, pkg := range installed {
			dir := filepath.Join(packages, pkg.Name(), "LocalCache", "Roaming", "Claude")
			if strings.HasPrefix(pkg.Name(), "Claude_") && exists(dir) {
				return filepath.Join(dir, name)
			}
		}
	}
	return filepath.Join(m.appData(), "Claude", name)
}

func claudeCodePath(m Machine) string {
	return filepath.Join(m.folder("CLAUDE_CONFIG_DIR"), ".claude.json")
}

func cursorPath(m Machine) string {
	return filepath.Join(m.Home, ".cursor", "mcp.json")
}

func vscodePath(m Machine) string {
	if portable := m.Getenv("VSCODE_PORTABLE"); portable != "" {
		return filepath.Join(portable, "user-data", "User", "mcp.json")
	}
	return filepath.Join(cmp.Or(m.Getenv("VSCODE_APPDATA"), m.appData()), "Code", "User", "mcp.json")
}

func codexPath(m Machine) string {
	return filepath.Join(m.folder("CODEX_HOME", ".codex"), "config.toml")
}

func geminiPath(m Machine) string {
	return filepath.Join(m.folder("GEMINI_CLI_HOME"), ".gemini", "settings.json")
}

func copilotPath(m Machine) string {
	return filepath.Join(m.folder("COPILOT_HOME", ".copilot"), "mcp-config.json")
}

func opencodePath(m Machine) string {
	if file := m.Getenv("OPENCODE_CONFIG"); file != "" {
		return file
	}
	// opencode follows XDG on every system.
	standard := filepath.Join(m.folder("XDG_CONFIG_HOME", ".config"), "opencode")
	return opencodeFileIn(cmp.Or(m.Getenv("OPENCODE_CONFIG_DIR"), standard))
}

// opencodeFileIn picks between the two files that opencode merges. The one with planstep's entry comes
// first, so that a file created later does not hide the entry from uninstall.
func opencodeFileIn(dir string) string {
	plain, commented := filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc")
	hasEntry := func(path string) bool {
		_, content, _ := readText(path)
		entry, _ := jsonFormat{section: "mcp"}.read(content)
		return entry != nil
	}
	if exists(commented) && (hasEntry(commented) || !hasEntry(plain)) {
		return commented
	}
	return plain
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
