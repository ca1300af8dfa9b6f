package host

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/tailscale/hujson"

	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/sys/text"
)

// kind is how to run one host with no person present.
type kind struct {
	name, program string
	// prepare has the host read its prompt from standard input, start the server, and call its tools without
	// asking. It grants nothing else, and writes only in the scratch folder.
	prepare func(launch) error
}

var kinds = []kind{
	{"claude-code", "claude", prepareClaudeCode},
	{"codex", "codex", prepareCodex},
	{"gemini", "gemini", prepareGemini},
	{"opencode", "opencode", prepareOpencode},
	{"copilot", "copilot", prepareCopilot},
}

// Names lists the hosts that can be run.
func Names() (names []string) {
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return names
}

// launch is one start of a host. Its server is named planstep, so it stands in for the entry that install wrote.
type launch struct {
	*exec.Cmd
	scratch string
	server  hostsetup.Entry
}

// members are those of an object in a host's settings.
type members = map[string]any

// serverFile writes a list of the one server, with a host's own key switched on.
func (l launch) serverFile(key string, value any) (string, error) {
	entry := members{"type": "stdio", "command": l.server.Command, "args": l.server.Args, key: value}
	path := filepath.Join(l.scratch, "mcp.json")
	return path, os.WriteFile(path, text.JSON(members{"mcpServers": members{"planstep": entry}}), 0o600)
}

func prepareClaudeCode(l launch) error {
	file, err := l.serverFile("alwaysLoad", true)
	l.Args = append(l.Args, "--mcp-config="+file, "--allowedTools=mcp__planstep", "--print")
	return err
}

func prepareCopilot(l launch) error {
	file, err := l.serverFile("tools", []string{"*"})
	l.Args = append(l.Args, "--additional-mcp-config=@"+file, "--allow-tool=planstep", "--silent")
	return err
}

func prepareCodex(l launch) error {
	l.Args = append(l.Args, "exec")
	for _, setting := range []string{
		"command=" + string(text.JSON(l.server.Command)), "args=" + string(text.JSON(l.server.Args)),
		// Unless a server is required, the first turn does not wait for it.
		"enabled=true", "required=true", `default_tools_approval_mode="approve"`,
	} {
		l.Args = append(l.Args, "-c", "mcp_servers.planstep."+setting)
	}
	return nil
}

func prepareOpencode(l launch) error {
	const variable = "OPENCODE_CONFIG_CONTENT"
	command := append([]string{l.server.Command}, l.server.Args...)
	entry := members{"type": "local", "command": command, "enabled": true}
	settings, err := withMember([]byte(os.Getenv(variable)), "mcp", "planstep", entry)
	if err == nil {
		settings, err = withMember(settings, "permission", "planstep_*", "allow")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	l.Args, l.Env = append(l.Args, "run"), append(l.Env, variable+"="+string(settings))
	return nil
}

// withMember sets a key in one section of some settings, which may be empty or have comments. It keeps the
// order of the others, which in a list of permissions decides the outcome.
func withMember(settings []byte, section, key string, value any) ([]byte, error) {
	if text.Blank(string(settings)) {
		settings = []byte("{}")
	}
	root, err := hujson.Parse(append(settings, '\n')) // a last // comment needs the line ending
	if err != nil {
		return nil, err
	}
	path := "/" + section + "/" + key
	if found := root.Find("/" + section); found == nil || found.Value.Kind() == 'n' {
		path, value = "/"+section, members{key: value}
	}
	err = root.Patch(text.JSON([]members{{"op": "add", "path": path, "value": value}}))
	root.Minimize()
	return root.Pack(), err
}
