package hostsetup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type variables map[string]string

func machine(system, home string, env variables) Machine {
	return Machine{OS: system, Home: home, Getenv: func(name string) string { return env[name] }}
}

func TestWhereHostsKeepTheirFiles(t *testing.T) {
	cases := []struct {
		host, system string
		env          variables
		want         string
	}{
		{"claude-desktop", "darwin", nil, "/h/Library/Application Support/Claude/claude_desktop_config.json"},
		{"claude-desktop", "windows", variables{"APPDATA": "/a"}, "/a/Claude/claude_desktop_config.json"},
		{"claude-desktop", "linux", nil, "/h/.config/Claude/claude_desktop_config.json"},
		{"claude-code", "linux", nil, "/h/.claude.json"},
		{"claude-code", "linux", variables{"CLAUDE_CONFIG_DIR": "/c"}, "/c/.claude.json"},
		{"cursor", "darwin", nil, "/h/.cursor/mcp.json"},
		{"vscode", "linux", variables{"XDG_CONFIG_HOME": "/x"}, "/x/Code/User/mcp.json"},
		{"vscode", "darwin", variables{"XDG_CONFIG_HOME": "/x"}, "/h/Library/Application Support/Code/User/mcp.json"},
		{"vscode", "windows", variables{"VSCODE_PORTABLE": "/p"}, "/p/user-data/User/mcp.json"},
		{"vscode", "linux", variables{"VSCODE_APPDATA": "/v"}, "/v/Code/User/mcp.json"},
		{"codex", "linux", nil, "/h/.codex/config.toml"},
		{"codex", "linux", variables{"CODEX_HOME": "/c"}, "/c/config.toml"},
		{"gemini", "linux", nil, "/h/.gemini/settings.json"},
		{"gemini", "linux", variables{"GEMINI_CLI_HOME": "/g"}, "/g/.gemini/settings.json"},
		{"copilot", "darwin", nil, "/h/.copilot/mcp-config.json"},
		{"copilot", "linux", variables{"COPILOT_HOME": "/c"}, "/c/mcp-config.json"},
		{"opencode", "darwin", nil, "/h/.config/opencode/opencode.json"},
		{"opencode", "windows", variables{"XDG_CONFIG_HOME": "/x"}, "/x/opencode/opencode.json"},
		{"opencode", "linux", variables{"OPENCODE_CONFIG_DIR": "/d"}, "/d/opencode.json"},
		{"opencode", "linux", variables{"OPENCODE_CONFIG": "/o.json"}, "/o.json"},
	}
	for _, c := range cases {
		host, err := Find(c.host)
		require.NoError(t, err)
		assert.Equal(t, c.want, filepath.ToSlash(host.UserFile(machine(c.system, "/h", c.env)).Path))
	}
}

func TestClaudeDesktopPrefersItsMSIXFolder(t *testing.T) {
	home := t.TempDir()
	dir := filepath.Join(home, "AppData", "Local", "Packages", "Claude_abc", "LocalCache", "Roaming", "Claude")
	require.NoError(t, os.MkdirAll(dir, 0o755))
	assert.Equal(t, dir, filepath.Dir(claudeDesktopPath(machine("windows", home, nil))))
}

func TestOpencodeUsesTheFileThatIsInUse(t *testing.T) {
	dir := t.TempDir()
	plain, commented := filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc")
	require.NoError(t, os.WriteFile(commented, []byte("{}"), 0o644))
	assert.Equal(t, commented, opencodeFileIn(dir))
	require.NoError(t, os.WriteFile(plain, []byte(`{"mcp":{"planstep":{}}}`), 0o644))
	assert.Equal(t, plain, opencodeFileIn(dir))
}

func TestBuiltByGoRun(t *testing.T) {
	assert.True(t, BuiltByGoRun("/tmp/go-build123/b001/exe/planstep"))
	assert.True(t, BuiltByGoRun("/cache/ab/"+strings.Repeat("ab", 32)+"-d/planstep"))
	assert.False(t, BuiltByGoRun("/home/me/go/bin/planstep"))
}

func TestManagedSettingsCanSwitchHooksOff(t *testing.T) {
	t.Parallel()
	for file, content := range map[string]string{
		"managed-settings.json":         `{"disableAllHooks": true}`,
		"managed-settings.d/hooks.json": `{"allowManagedHooksOnly": true}`,
	} {
		programs, claude := t.TempDir(), Host{Name: "claude-code"}
		m := machine("windows", t.TempDir(), variables{"ProgramFiles": programs})
		assert.Empty(t, claude.HooksSwitchedOffBy(m, m.Home))

		path := filepath.Join(programs, "ClaudeCode", file)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		assert.Equal(t, path, claude.HooksSwitchedOffBy(m, m.Home))
	}
}
