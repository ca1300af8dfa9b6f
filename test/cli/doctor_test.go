package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/host/doctor"
	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// examine runs the command, checks its exit code against its findings, and returns those by subject.
func examine(t *testing.T, m *mcptest.Machine, args ...string) map[string]doctor.Finding {
	t.Helper()
	outcome := m.Try("", append([]string{"doctor", "--json"}, args...)...)
	var findings []doctor.Finding
	require.NoError(t, json.Unmarshal([]byte(outcome.Stdout), &findings), outcome.Stderr)
	bySubject, wantCode := map[string]doctor.Finding{}, 0
	for _, finding := range findings {
		bySubject[finding.Subject] = finding
		if finding.Status == doctor.Failed {
			wantCode = 1
		}
	}
	assert.Equal(t, wantCode, outcome.Code)
	return bySubject
}

func assertFinding(t *testing.T, finding doctor.Finding, status doctor.Status, detail string) {
	t.Helper()
	assert.Equal(t, status, finding.Status, finding.Detail)
	assert.Contains(t, finding.Detail, detail)
}

func TestANewMachineIsHealthyAndStaysEmpty(t *testing.T) {
	m := mcptest.New(t)
	m.Store = ""
	findings := examine(t, m)
	assertFinding(t, findings["configuration"], doctor.OK, "no file")
	assertFinding(t, findings["store"], doctor.OK, "will be made")
	assertFinding(t, findings["codex"], doctor.Skipped, "no entry")
	left, err := os.ReadDir(m.Home)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestEveryInstalledHostIsTried(t *testing.T) {
	m := mcptest.New(t)
	m.Stdio().Create("Make tea", "Boil the water")
	before, err := os.ReadFile(m.Store)
	require.NoError(t, err)
	for _, host := range hostsetup.Names() {
		m.Run("install", host)
	}
	findings := examine(t, m)
	assertFinding(t, findings["store"], doctor.OK, "1 readable plan")
	for _, host := range hostsetup.Names() {
		assertFinding(t, findings[host], doctor.OK, "lists 5 tools")
	}
	after, err := os.ReadFile(m.Store)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(before, after), "the store is unchanged")
}

func TestFaultsOfTheStoreAndConfiguration(t *testing.T) {
	t.Run("a misspelt key", func(t *testing.T) {
		m := mcptest.New(t)
		m.Configure("max_stepz = 3")
		assertFinding(t, examine(t, m)["configuration"], doctor.Failed, "max_stepz")
	})
	t.Run("not a store", func(t *testing.T) {
		m := mcptest.New(t)
		m.Write(m.Store, strings.Repeat("not a store ", 2000))
		assertFinding(t, examine(t, m)["store"], doctor.Failed, "damaged")
	})
	t.Run("one damaged record", func(t *testing.T) {
		m := mcptest.New(t)
		client := m.Stdio()
		planID := client.Create("Make tea", "Boil the water", "Pour the tea")
		client.Complete(planID, "1")
		stored, err := os.ReadFile(m.Store)
		require.NoError(t, err)
		m.Write(m.Store, strings.ReplaceAll(string(stored), "result of 1", "result of 7"))
		assertFinding(t, examine(t, m)["store"], doctor.Failed, planID)
	})
	t.Run("no right to write", func(t *testing.T) {
		if os.Geteuid() <= 0 {
			t.Skip("modes bind neither root nor Windows")
		}
		m := mcptest.New(t)
		m.Stdio().Create("Make tea", "Boil the water")
		require.NoError(t, os.Chmod(m.Store, 0o400))
		assertFinding(t, examine(t, m)["store"], doctor.Failed, "read-only")
		require.NoError(t, os.Chmod(m.Home, 0o500))
		assertFinding(t, examine(t, m, "--store", "~/new/plans.db")["store"], doctor.Failed, "cannot be made")
	})
}

func TestFaultsOfAnEntry(t *testing.T) {
	m := mcptest.New(t)
	planstep := fmt.Sprintf(`"command": %q`, mcptest.Binary(t))
	damaged := m.Write("damaged.db", strings.Repeat("not a store ", 2000))
	cases := []struct {
		entry  string
		status doctor.Status
		detail string
	}{
		{`"command": ]`, doctor.Failed, "not valid JSON"},
		{``, doctor.Failed, "has no command"},
		{planstep + `, "args": "serve"`, doctor.Failed, `wrong type in "args"`},
		{fmt.Sprintf(`"command": %q`, filepath.Join(m.Dir, "moved")), doctor.Failed, "run `planstep install cursor`"},
		{`"command": "no-such-planstep"`, doctor.Failed, "run `planstep install cursor`"},
		{planstep + `, "args": ["serve", "--nonsense"]`, doctor.Failed, "stopped without answering: Error: unknown flag: --nonsense"},
		{planstep + fmt.Sprintf(`, "env": {"PLANSTEP_STORE": %q}`, damaged), doctor.Failed, "store_unavailable"},
		{planstep + `, "cwd": "/no/such/folder"`, doctor.Failed, "is not a folder; change or remove it"},
		{planstep + `, "disabled": true`, doctor.Warning, "switched off"},
		{`"url": "http://127.0.0.1:1/mcp"`, doctor.Warning, "over HTTP"},
		{`"command": "${userHome}/planstep"`, doctor.Warning, "only the host can fill in"},
	}
	for _, c := range cases {
		m.Write(filepath.Join(m.Home, ".cursor", "mcp.json"), `{"mcpServers": {"planstep": {`+c.entry+`}}}`)
		assertFinding(t, examine(t, m)["cursor"], c.status, c.detail)
	}
}

func TestAnEntryIsReadAsItsHostReadsIt(t *testing.T) {
	m := mcptest.New(t)
	for _, c := range []struct {
		host, file, text string
		status           doctor.Status
		detail           string
	}{
		{"opencode", "opencode.json", `{"mcp": {"planstep": {"type": "local", "command": %q}}}`, doctor.Failed, "takes a list"},
		{"opencode", "opencode.json", `{"mcp": {"planstep": {"command": [%q]}}}`, doctor.Failed, `lacks "type": "local"`},
		{"cursor", ".cursor/mcp.json", `{"mcpServers": {"planstep": {"command": [%q]}}}`, doctor.Failed, "takes one text"},
		{"codex", ".codex/config.toml", "[mcp_servers.planstep]\ncommand = %q\nenv.N = 5", doctor.Failed, `wrong type in "N"`},
		{"vscode", ".vscode/mcp.json", `{"servers": {"planstep": {"command": %q, "env": {"PLANSTEP_MAX_STEPS": 50}}}} // mine`, doctor.OK, "starts"},
		{"claude-code", ".mcp.json", `{"mcpServers": {"planstep": {"command": %q},}}`, doctor.Warning, "trailing commas"},
	} {
		path := m.Write(c.file, fmt.Sprintf(c.text, mcptest.Binary(t)))
		assertFinding(t, examine(t, m, "--project")[c.host], c.status, c.detail)
		require.NoError(t, os.Remove(path))
	}
}

func TestAnEntryDoesNotGetTheShellsVariables(t *testing.T) {
	m := mcptest.New(t)
	m.Run("install", "codex")
	m.Env = append(m.Env, "PLANSTEP_MAX_STEPS=many")
	findings := examine(t, m)
	assertFinding(t, findings["configuration"], doctor.Failed, "PLANSTEP_MAX_STEPS")
	assertFinding(t, findings["codex"], doctor.OK, "starts")
}

func TestAProjectsEntryRunsOnlyWhenAskedFor(t *testing.T) {
	m := mcptest.New(t)
	m.Run("install", "claude-code", "--project")
	assertFinding(t, examine(t, m)["claude-code"], doctor.Skipped, "no entry")
	assertFinding(t, examine(t, m, "--project")["claude-code"], doctor.OK, ".mcp.json")
}

func TestHooksThatAnyOfAHostsFilesSwitchesOffAreNotOK(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	m.Run("install", "claude-code", "--hooks")
	m.Run("install", "gemini", "--hooks", "--project")
	local := m.Write(".claude/settings.local.json", `{"disableAllHooks": true}`)
	user := m.Write(filepath.Join(m.Home, ".gemini", "settings.json"), `{"hooksConfig": {"enabled": false}}`)
	assertFinding(t, examine(t, m)["claude-code hooks"], doctor.Warning, local+" switches all hooks off")
	assertFinding(t, examine(t, m, "--project")["gemini hooks"], doctor.Warning, user+" switches all hooks off")
}

func TestAPluginIsTried(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	settings := filepath.Join(m.Home, ".claude", "settings.json")
	m.Write(settings, `{"enabledPlugins": {"planstep@planstep": true, "other@planstep": false}}`)
	m.Env = append(m.Env, "PATH="+m.Dir)
	assertFinding(t, examine(t, m)["claude-code plugin"], doctor.Failed, "the planstep on your PATH")

	m.Env = append(m.Env, "PATH="+filepath.Dir(mcptest.Binary(t)))
	assertFinding(t, examine(t, m)["claude-code plugin"], doctor.OK, "the hooks run")
	m.Write(".claude/settings.local.json", `{"disableAllHooks": true}`)
	assertFinding(t, examine(t, m)["claude-code plugin"], doctor.Warning, "switches all hooks off")
	m.Write(".claude/settings.local.json", `{"enabledPlugins": {"planstep@planstep": false}}`)
	assertFinding(t, examine(t, m)["claude-code plugin"], doctor.Warning, "the plugin is switched off")
}

func TestWhatAnEarlierInstallExposedIsFound(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	backup := m.Write(".mcp.json.planstep-backup", "{}")
	m.Write(filepath.Join(m.Home, ".cursor", "mcp.json"),
		`{"mcpServers": {"planstep": {"args": ["--store", "postgres://me:s3cret@127.0.0.1:1/db"]}}}`)
	findings := examine(t, m)
	assertFinding(t, findings["claude-code backups"], doctor.Warning, backup)
	assertFinding(t, findings["cursor"], doctor.Warning, "holds a password")
}
