package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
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
	assert.Contains(t, m.Run("uninstall", "cursor"), "The file as it was is in")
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

func TestNoHostsFileGetsAPassword(t *testing.T) {
	t.Parallel()
	for _, url := range []string{
		"postgres://me:s3cret@127.0.0.1:1/plans", "postgres://me@127.0.0.1:1/plans?password=s3cret",
	} {
		m := mcptest.New(t)
		m.Store = url
		assert.NotContains(t, m.Run("install", "cursor", "--print", "--hooks"), "s3cret")
		assert.NotContains(t, m.Run("install", "cursor"), "s3cret")
		args := readCursorEntry(t, m.Home).Args
		require.Len(t, args, 3)
		kept := strings.TrimPrefix(args[2], "@")
		assert.Equal(t, url+"\n", textOf(t, kept))
		if info, err := os.Stat(kept); assert.NoError(t, err) && runtime.GOOS != "windows" {
			assert.Equal(t, os.FileMode(0o600), info.Mode())
		}
		assert.Contains(t, m.Try("", "list", "--store", args[2]).Stderr, "postgres://127.0.0.1:1/plans",
			"it is read back")

		m.Store = strings.Replace(url, "s3cret", "changed", 1)
		m.Run("install", "codex")
		assert.Equal(t, m.Store+"\n", textOf(t, kept), "a new password reaches the other host too")
		require.NoError(t, os.Remove(kept))
		assert.Contains(t, m.Try("", "list", "--store", args[2]).Stderr, "--store: the file that should hold its value")
	}
}

func TestInstallTakesThePasswordOutOfAnOlderEntryAndItsHooks(t *testing.T) {
	t.Parallel()
	const url = "postgres://me:s3cret@127.0.0.1:1/plans"
	m := mcptest.New(t)
	m.Store = ""
	entry := m.Write(".mcp.json",
		`{"mcpServers": {"planstep": {"command": "planstep", "args": ["serve", "--store", "`+url+`"]}}}`)
	hooks := m.Write(".claude/settings.json",
		`{"hooks": {"Stop": [{"command": "planstep hook claude-code --store `+url+`"}]}}`)
	m.Run("install", "claude-code", "--project")
	for _, path := range []string{entry, hooks} {
		assert.NotContains(t, textOf(t, path), "s3cret")
		assert.Contains(t, textOf(t, path), "passwords")
	}
}

func TestBackupsStayOutOfTheProjectAndOldOnesAreMoved(t *testing.T) {
	t.Parallel()
	const mine = `{"mcpServers": {"mine": {"env": {"TOKEN": "s3cret"}}}}`
	m := mcptest.New(t)
	path := m.Write(".mcp.json", mine)
	m.Write(".claude/settings.json", mine)
	m.Run("install", "claude-code", "--project", "--hooks")
	old := []string{m.Write(".mcp.json.planstep-backup", "1"), m.Write(".codex/hooks.json.planstep-hooks-backup", "2")}

	printed := m.Run("uninstall", "claude-code", "--project")
	assert.Equal(t, mine, textOf(t, path))
	folder := regexp.MustCompile(`Moved the old backup .* to (.*)\. If`).FindStringSubmatch(printed)
	require.NotNil(t, folder, printed)
	backups, err := filepath.Glob(filepath.Join(folder[1], "*"))
	require.NoError(t, err)
	var contents []string
	for _, backup := range backups {
		contents = append(contents, textOf(t, backup))
	}
	assert.Subset(t, contents, []string{"1", "2"})
	assert.NoFileExists(t, old[0])
	assert.NoFileExists(t, old[1])
	assert.NoFileExists(t, filepath.Join(m.Dir, ".claude", "settings.json.planstep-hooks-backup"))
}

func TestInstallKeepsTheFlagsThatAreNotGivenAnew(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	m.Store = ""
	m.Run("install", "cursor", "--workspace", ".", "--max-steps", "50", "--open-browser=false", "--store", "p.db")
	assert.Contains(t, m.Run("install", "cursor"), "already in")
	assert.Contains(t, m.Run("install", "cursor", "--max-steps", "60", "--store="),
		"Kept from the old entry: --workspace")
	assert.Equal(t, []string{"serve", "--workspace", m.Dir, "--max-steps", "60", "--open-browser=false"},
		readCursorEntry(t, m.Home).Args)

	written := func(args string) {
		m.Write(filepath.Join(m.Home, ".cursor", "mcp.json"), `{"mcpServers": {"planstep": {"args": [`+args+`]}}}`)
	}
	written(`"--workspace", "${workspaceFolder}", "--store=own.db",
		"--nonsense", "1", "--open-browser", "--lease", "5m"`)
	assert.Contains(t, m.Run("install", "cursor", "--hooks"), "would refuse it: --nonsense")
	assert.Equal(t, []string{"serve", "--lease", "5m", "--open-browser=true", "--workspace=${workspaceFolder}",
		"--store=own.db"},
		readCursorEntry(t, m.Home).Args)
	assert.NotContains(t, textOf(t, filepath.Join(m.Home, ".cursor", "hooks.json")), "workspaceFolder")

	written(`"serve", "--max-steps", "many"`)
	assert.Contains(t, m.Try("", "install", "cursor").Stderr, "as in --max-steps=, drops a flag")
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}
