package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

type cursorEntry struct {
	Command string
	Args    []string
}

func readCursorEntry(t *testing.T, dir string) cursorEntry {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, ".cursor", "mcp.json"))
	require.NoError(t, err)
	var file struct{ MCPServers map[string]cursorEntry }
	require.NoError(t, json.Unmarshal(text, &file))
	return file.MCPServers["planstep"]
}

func TestInstallAndUninstallSayWhatTheyDid(t *testing.T) {
	m := mcptest.New(t)
	m.Store = ""
	assert.Contains(t, m.Run("install", "cursor"), "Added planstep to "+filepath.Join(m.Home, ".cursor", "mcp.json"))
	assert.Equal(t, cursorEntry{mcptest.Binary(t), []string{"serve"}}, readCursorEntry(t, m.Home))
	assert.Contains(t, m.Run("install", "cursor"), "already in")

	m.Run("install", "cursor", "--project")
	assert.Contains(t, m.Run("uninstall", "cursor"), "mcp.json.planstep-backup")
	assert.Zero(t, readCursorEntry(t, m.Home))
	assert.NotZero(t, readCursorEntry(t, m.Dir), "the project's entry is another one")
	assert.Contains(t, m.Run("uninstall", "cursor"), "is not in")
}

func TestInstallHandsSettingsOver(t *testing.T) {
	t.Run("from flags", func(t *testing.T) {
		m := mcptest.New(t)
		file := m.Write("my.toml", "lease = '5m'")
		m.Run("install", "cursor", "--config", "my.toml", "--store", "~/p.db", "--workspace", ".", "--max-steps", "50", "--open-browser=false")
		assert.Equal(t, []string{
			"serve", "--config", file, "--store", filepath.Join(m.Home, "p.db"), "--workspace", m.Dir, "--max-steps", "50", "--open-browser=false",
		}, readCursorEntry(t, m.Home).Args)
	})
	t.Run("from planstep's variables", func(t *testing.T) {
		m := mcptest.New(t)
		m.Configure("")
		m.Run("install", "cursor")
		assert.Equal(t, []string{"serve", "--config", filepath.Join(m.Home, "config.toml"), "--store", m.Store}, readCursorEntry(t, m.Home).Args)
	})
	t.Run("from moved default folders", func(t *testing.T) {
		if runtime.GOOS != "linux" {
			t.Skip("XDG is for Linux")
		}
		m := mcptest.New(t)
		m.Store, m.Env = "", append(m.Env, "XDG_CONFIG_HOME="+m.Dir, "XDG_DATA_HOME="+m.Dir)
		file := m.Write("planstep/config.toml", "")
		m.Run("install", "cursor")
		assert.Equal(t, []string{"serve", "--config", file, "--store", m.Dir + "/planstep/plans.db"}, readCursorEntry(t, m.Home).Args)
	})
	t.Run("without printing a password", func(t *testing.T) {
		const url = "postgres://me:secret@127.0.0.1:1/plans?password=secret"
		m := mcptest.New(t)
		printed := m.Run("install", "cursor", "--store", url)
		assert.Contains(t, printed, "--store postgres://127.0.0.1:1/plans\n")
		assert.Contains(t, readCursorEntry(t, m.Home).Args, url)
	})
}

func TestInstallKeepsTheLinkItWasCalledBy(t *testing.T) {
	m := mcptest.New(t)
	link := filepath.Join(m.Dir, "planstep")
	if err := os.Symlink(mcptest.Binary(t), link); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	cmd := m.Command("install", "cursor")
	cmd.Path, cmd.Args[0] = link, "./planstep"
	require.NoError(t, cmd.Run())
	assert.Equal(t, link, readCursorEntry(t, m.Home).Command)
}

func TestInstallRefusesAnEntryThatCouldNotWork(t *testing.T) {
	for cause, args := range map[string][]string{
		"name one host":                {"install"},
		`Did you mean "cursor"?`:       {"install", "cursr"},
		"no per-project configuration": {"install", "claude-desktop", "--project"},
		"cannot be read":               {"install", "cursor", "--config", "missing.toml"},
		"--max-steps":                  {"install", "cursor", "--max-steps", "many"},
		"serve HTTP":                   {"install", "cursor", "--http", "127.0.0.1:0"},
	} {
		m := mcptest.New(t)
		outcome := m.Try("", args...)
		assert.Equal(t, 1, outcome.Code, args)
		assert.Contains(t, outcome.Stderr, cause)
		assert.NoDirExists(t, filepath.Join(m.Home, ".cursor"))
	}
}

func TestInstallRefusesAWorkspaceThatTheServerWould(t *testing.T) {
	m := mcptest.New(t)
	outcome := m.Try("", "install", "cursor", "--workspace", "misspelt")
	assert.Equal(t, 1, outcome.Code)
	assert.Contains(t, outcome.Stderr, "does not exist")
	assert.NoDirExists(t, filepath.Join(m.Home, ".cursor"))
}
