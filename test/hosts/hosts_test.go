//go:build hosts && linux

package hosts_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// realHost is how to run a host against the scripted model.
type realHost struct {
	name     string // both its program and its name in "planstep install"
	settings string // a person's own, from before planstep was installed
	file     string // where those are, under the home folder
	variable string // moves them
	moved    string // where they are then, under the variable's folder
	env      []string
	args     []string
}

func TestCodex(t *testing.T) {
	testHost(t, func(modelURL string) realHost {
		return realHost{
			name: "codex", file: ".codex/config.toml", variable: "CODEX_HOME", moved: "config.toml",
			settings: fmt.Sprintf(`# My own settings.
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
# By default the first turn goes ahead without a server that a busy machine is slow to start.
mcp_optional_startup_grace_ms = 120000

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
`, modelURL),
			env:  []string{"SCRIPTED_KEY=none"},
			args: []string{"exec", "--skip-git-repo-check", "Make tea."},
		}
	}, responsesAPI)
}

func TestGeminiCLI(t *testing.T) {
	testHost(t, func(modelURL string) realHost {
		return realHost{
			name: "gemini", file: ".gemini/settings.json", variable: "GEMINI_CLI_HOME", moved: ".gemini/settings.json",
			settings: `{
  // My own settings.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false}
}
`,
			env: []string{"GEMINI_API_KEY=none", "GOOGLE_GEMINI_BASE_URL=" + modelURL, "GEMINI_CLI_TRUST_WORKSPACE=true"},
			// Nobody is there to confirm each call, and install does not mark the server as trusted.
			args: []string{"--approval-mode", "yolo", "-m", "gemini-2.5-flash", "-p", "Make tea."},
		}
	}, geminiAPI)
}

func TestOpencode(t *testing.T) {
	testHost(t, func(modelURL string) realHost {
		return realHost{
			name: "opencode", file: ".config/opencode/opencode.json", variable: "XDG_CONFIG_HOME", moved: "opencode/opencode.jsonc",
			settings: fmt.Sprintf(`{
  // My own settings.
  "$schema": "https://opencode.ai/config.json",
  "autoupdate": false,
  "share": "disabled",
  "model": "scripted/scripted",
  "provider": {
    "scripted": {
      "npm": "@ai-sdk/openai-compatible",
      "options": {"baseURL": "%s/v1", "apiKey": "none"},
      "models": {"scripted": {}}
    }
  },
}
`, modelURL),
			env:  []string{"OPENCODE_PURE=1", "OPENCODE_DISABLE_MODELS_FETCH=1"},
			args: []string{"run", "Make tea."},
		}
	}, chatAPI)
}

func testHost(t *testing.T, describe func(modelURL string) realHost, api api) {
	t.Run("default places", func(t *testing.T) {
		u, model := newUser(t), startModel(t, api)
		host := describe(model.url)
		host.carryOutPlan(u, model, filepath.Join(u.home, host.file))
	})
	t.Run("moved settings and store", func(t *testing.T) {
		u, model := newUser(t), startModel(t, api)
		host := describe(model.url)
		elsewhere := filepath.Join(u.home, "elsewhere")
		u.env = append(u.env, host.variable+"="+elsewhere)
		host.carryOutPlan(u, model, filepath.Join(elsewhere, host.moved), "--store", "../my plans.db")
		assert.FileExists(t, filepath.Join(u.project, "../my plans.db"))
	})
}

func (h realHost) carryOutPlan(u *user, model *model, settingsPath string, flags ...string) {
	t, planstep := u.t, mcptest.Binary(u.t)
	u.env = append(u.env, h.env...)
	u.write(settingsPath, h.settings)
	u.run(planstep, append([]string{"install", h.name}, flags...)...)

	report, _ := u.run(planstep, "doctor")
	assert.Regexp(t, `(?m)^ok +`+h.name, report)

	stdout, log := u.run(h.name, h.args...)
	assert.Contains(t, stdout, lastWord)
	shown := model.shown()
	require.ElementsMatch(t, []string{"create_plan", "execute_step", "update_plan", "aggregate", "get_plan"}, shown.tools, log)
	checkStored(t, u.connect(planstep, append([]string{"serve"}, flags...)...), checkReplies(t, shown.replies))

	u.run(planstep, "uninstall", h.name)
	assert.Contains(t, u.read(settingsPath), "My own settings.")
	assert.NotContains(t, u.read(settingsPath), "planstep")
}
