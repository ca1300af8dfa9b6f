//go:build hosts && linux

package hosts_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// realHost is how to run a host against a scripted model. $MODEL in its settings and variables is the model's address.
type realHost struct {
	name     string // in "planstep install"
	program  string
	api      api
	settings string // a person's own, from before planstep was installed
	file     string // where those are, under the home folder
	variable string // moves them
	moved    string // where they are then, under the variable's folder
	env      []string
	// headless are the arguments before a prompt, and permit those that let the model use every tool.
	headless, permit []string
	// shell and write call the host's own tools. The path is absolute.
	shell func(command string) move
	write func(path, text string) move
}

var realHosts = []realHost{claudeCode, codex, gemini, opencode, copilot}

var claudeCode = realHost{
	name: "claude-code", program: "claude", api: messagesAPI("mcp__planstep__"),
	file: ".claude.json", variable: "CLAUDE_CONFIG_DIR", moved: ".claude.json",
	settings: `{"note": "My own settings."}`,
	env: []string{
		"ANTHROPIC_BASE_URL=$MODEL", "ANTHROPIC_API_KEY=none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "MCP_TIMEOUT=120000",
		"ENABLE_TOOL_SEARCH=true", // as at its maker's own address, so that only tools that ask for it are loaded
	},
	headless: []string{"-p"}, permit: []string{"--allowedTools", "mcp__planstep,Bash,Write,Edit"},
	shell: func(command string) move { return useHostTool("Bash", object{"command": command}) },
	write: func(path, text string) move { return useHostTool("Write", object{"file_path": path, "content": text}) },
}

var codex = realHost{
	name: "codex", program: "codex", api: responsesAPI,
	file: ".codex/config.toml", variable: "CODEX_HOME", moved: "config.toml",
	settings: `# My own settings.
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
# By default the first turn goes ahead without a server that a busy machine is slow to start.
mcp_optional_startup_grace_ms = 120000

[model_providers.scripted]
name = "scripted"
base_url = "$MODEL/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
`,
	env:      []string{"SCRIPTED_KEY=none"},
	headless: []string{"exec", "--skip-git-repo-check"}, permit: []string{"--sandbox", "danger-full-access"},
	shell: codexShell,
	// Codex offers a model that it does not know no tool for patches, and takes them from its shell.
	write: func(path, text string) move {
		lines := "+" + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n+")
		return codexShell("apply_patch <<'END'\n*** Begin Patch\n*** Add File: " + path + "\n" + lines + "\n*** End Patch\nEND")
	},
}

func codexShell(command string) move {
	return useHostTool("exec_command", object{"cmd": command, "login": false})
}

var gemini = realHost{
	name: "gemini", program: "gemini", api: geminiAPI,
	file: ".gemini/settings.json", variable: "GEMINI_CLI_HOME", moved: ".gemini/settings.json",
	settings: `{
  // My own settings.
  "model": {"name": "gemini-2.5-flash"},
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false}
}
`,
	env:      []string{"GEMINI_API_KEY=none", "GOOGLE_GEMINI_BASE_URL=$MODEL", "GEMINI_CLI_TRUST_WORKSPACE=true"},
	headless: []string{"-p"}, permit: []string{"--approval-mode", "yolo"},
	shell: func(command string) move { return useHostTool("run_shell_command", object{"command": command}) },
	write: func(path, text string) move {
		return useHostTool("write_file", object{"file_path": path, "content": text})
	},
}

var opencode = realHost{
	name: "opencode", program: "opencode", api: chatAPI("planstep_"),
	file: ".config/opencode/opencode.json", variable: "XDG_CONFIG_HOME", moved: "opencode/opencode.jsonc",
	settings: `{
  // My own settings.
  "$schema": "https://opencode.ai/config.json",
  "autoupdate": false,
  "share": "disabled",
  "model": "scripted/scripted",
  "provider": {
    "scripted": {
      "npm": "@ai-sdk/openai-compatible",
      "options": {"baseURL": "$MODEL/v1", "apiKey": "none"},
      "models": {"scripted": {}}
    }
  },
}
`,
	env:      []string{"OPENCODE_PURE=1", "OPENCODE_DISABLE_MODELS_FETCH=1"},
	headless: []string{"run"},
	shell: func(command string) move {
		return useHostTool("bash", object{"command": command, "description": "Run"})
	},
	write: func(path, text string) move { return useHostTool("write", object{"filePath": path, "content": text}) },
}

var copilot = realHost{
	name: "copilot", program: "copilot", api: chatAPI("planstep-"),
	file: ".copilot/mcp-config.json", variable: "COPILOT_HOME", moved: "mcp-config.json",
	settings: `{
  // My own settings.
  "mcpServers": {}
}
`,
	env:      []string{"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=$MODEL/v1", "COPILOT_MODEL=scripted"},
	headless: []string{"-p"}, permit: []string{"--allow-all-tools"},
	shell: func(command string) move {
		return useHostTool("bash", object{"command": command, "description": "Run"})
	},
	write: func(path, text string) move { return useHostTool("create", object{"path": path, "file_text": text}) },
}

// seat is a user who has a host set up to talk to a scripted model. planstep is not installed in it yet.
type seat struct {
	*user
	host         realHost
	model        *model
	settingsPath string
}

func (h realHost) seat(t *testing.T) *seat {
	u := newUser(t)
	return h.seatWithSettingsAt(u, filepath.Join(u.home, h.file))
}

func (h realHost) seatWithSettingsAt(u *user, path string) *seat {
	s := &seat{user: u, host: h, model: startModel(u.t, h.api), settingsPath: path}
	for _, variable := range h.env {
		u.env = append(u.env, strings.ReplaceAll(variable, "$MODEL", s.model.url))
	}
	u.write(path, strings.ReplaceAll(h.settings, "$MODEL", s.model.url))
	u.link(mcptest.Binary(u.t))
	return s
}

// converse runs one conversation to its end, and returns what the host printed and its requests to the model.
func (s *seat) converse(prompt string, more ...string) (stdout string, turns []turn) {
	s.t.Helper()
	before := len(s.model.turns())
	stdout, log := s.run(s.host.program, slices.Concat(s.host.headless, []string{prompt}, s.host.permit, more)...)
	if turns = s.model.turns()[before:]; len(turns) == 0 {
		s.t.Fatalf("the host asked the model nothing:\n%s\n%s", stdout, log)
	}
	return stdout, turns
}

// inEachHost runs a test as a subtest for each host, by its name.
func inEachHost(t *testing.T, test func(t *testing.T, h realHost)) {
	for _, h := range realHosts {
		t.Run(h.name, func(t *testing.T) { test(t, h) })
	}
}
