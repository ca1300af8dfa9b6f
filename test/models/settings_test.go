package models

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
)

// oneStep answers a run of one step in turn, whatever the models are called.
func oneStep(r mt.Request) mt.Response {
	if strings.Contains(r.System(), `{"steps"`) {
		return mt.Text(mt.StepsJSON(1, ""))
	}
	return mt.Text("the answer")
}

func keyOf(r mt.Request) string { return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") }

func TestThreeVariablesAreEnough(t *testing.T) {
	r := bare(t, oneStep)
	assert.Contains(t, r.stops(task), "no planning model is configured: set PLANSTEP_MODEL")
	r.Env = append(r.Env, "PLANSTEP_MODEL=small")
	r.finishes(task)

	assert.Equal(t, []string{"small", "small", "small"}, r.models())
	for _, request := range r.requests() {
		assert.Equal(t, mt.Key, keyOf(request))
		assert.NotRegexp(t, `"(temperature|max_tokens|max_completion_tokens|reasoning_effort)"`, request.Body)
	}
}

func TestARoleHasItsOwnSettingsOrElseTheDefaults(t *testing.T) {
	r, other := bare(t, oneStep), mt.Start(t, oneStep)
	r.Env = append(r.Env, "TEAM_KEY=sk-team-0123456789")
	r.Write(filepath.Join(r.Home, "writer.key"), "sk-writer-0123456789\n")
	r.Configure(fmt.Sprintf(`
[models.default]
model = "usual"
api_key_env = "TEAM_KEY"
temperature = 0.5
max_tokens = 900
reasoning_effort = "low"
[models.planning]
temperature = 0
max_tokens = 300
reasoning_effort = "high"
[models.documentation]
model = "writer"
base_url = %q
api_key_file = "writer.key"`, other.URL))
	r.finishes(task)

	var sent []string
	for _, q := range append(r.requests(), other.Requests()...) {
		assert.Contains(t, q.Body, `"temperature":`)
		sent = append(sent, fmt.Sprintf("%s %s %g %d %s", q.Model, keyOf(q), q.Temperature, q.MaxTokens, q.ReasoningEffort)) //nolint:staticcheck // the name that is sent
	}
	assert.Equal(t, []string{"usual sk-team-0123456789 0 300 high", "usual sk-team-0123456789 0.5 900 low", "writer sk-writer-0123456789 0.5 900 low"}, sent)
	assert.Len(t, other.Requests(), 1)

	r.finishes(task, "--model", "chosen")
	assert.Equal(t, []string{"chosen", "chosen"}, r.models()[2:])
	assert.Equal(t, "writer", other.Requests()[1].Model)
}

func TestTheDefaultKeyGoesToOneHostAlone(t *testing.T) {
	const roles = "[models.planning]\nmodel = 'a'\nbase_url = 'HERE'\n[models.execution]\nmodel = 'b'\nbase_url = 'HERE'\n[models.aggregation]\nmodel = 'c'\n"
	for name, tc := range map[string]struct {
		config string
		keys   []string
	}{
		"the default model's":     {"[models.default]\nbase_url = 'HERE'\n" + roles + "base_url = 'THERE'", []string{mt.Key, mt.Key, ""}},
		"the only one there is":   {roles + "base_url = 'HERE'", []string{mt.Key, mt.Key, mt.Key}},
		"the only one with none":  {roles + "base_url = 'THERE'\napi_key_env = 'OWN'", []string{mt.Key, mt.Key, "own"}},
		"neither of two in doubt": {roles + "base_url = 'THERE'", []string{"", "", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			m, endpoint := mcptest.New(t), mt.Start(t, oneStep)
			m.Env = append(m.Env, "OPENAI_API_KEY="+mt.Key, "OWN=own")
			m.Configure(strings.NewReplacer("HERE", endpoint.URL, "THERE", strings.Replace(endpoint.URL, "127.0.0.1", "localhost", 1)).Replace(tc.config))
			m.Run("run", task)
			var keys []string
			for _, request := range endpoint.Requests() {
				keys = append(keys, keyOf(request))
			}
			assert.Equal(t, tc.keys, keys)
		})
	}
}

func TestAnAzureDeploymentGetsItsVersionAndKeyHeader(t *testing.T) {
	r := bare(t, oneStep)
	r.Configure(fmt.Sprintf("[models.default]\nmodel = 'mine'\nbase_url = '%s/openai/deployments/mine?api-version=2024-10-21'", strings.TrimSuffix(r.endpoint.URL, "/v1")))
	r.finishes(task)
	request := r.requests()[0]
	assert.Equal(t, "/openai/deployments/mine/chat/completions?api-version=2024-10-21", request.URL.String())
	assert.Equal(t, mt.Key, request.Header.Get("api-key"))
	assert.Empty(t, keyOf(request))
}

func TestAPromptFolderReachesEveryRoleHalfByHalf(t *testing.T) {
	r := newRig(t, script{}, `custom_instructions = "Be brief."`, "[models.review]", `model = "review"`,
		"[prompt_overrides.AggregateStep]", `user = "From the table: {results}"`)
	for path, text := range map[string]string{
		"PlanStep/system.md":           "My planner.",
		"ReviewStep/user.md":           "Read {plan}",
		"ExecuteStep/user_prompt.md":   "Do {step}",
		"ReplanStep/system_prompt.md":  "My replanner.",
		"AggregateStep/system.md":      "My writer.",
		"AggregateStep/user_prompt.md": "From the folder: {results}",
	} {
		r.Write("prompts/PlanAndSolveAgent/"+path, text)
	}
	r.finishes(task, "--prompt-dir", "prompts", "--final-check")

	want := [][2]string{
		{"My planner.", "Task:"}, {"You review a plan", `Read {"title":"S1"`}, {"You carry out one step", "Do S1"},
		{"My replanner.", "Goal:"}, {"My writer.", "From the table: Step 1"},
	}
	require.Equal(t, len(want), r.calls())
	for i, request := range r.requests() {
		assert.True(t, strings.HasPrefix(request.System(), want[i][0]), request.System())
		assert.True(t, strings.HasPrefix(request.User(), want[i][1]), request.User())
		assert.True(t, strings.HasSuffix(request.System(), "Be brief."), request.System())
	}
}

func TestThePlannerIsHeldToMaxSteps(t *testing.T) {
	r := newRig(t, script{Plan: mt.InTurn(mt.Text(mt.StepsJSON(3, "")), mt.Text(mt.StepsJSON(2, "")))})
	r.finishes(task, "--max-steps", "2")
	planning := r.requests(llm.Planning)
	assert.Contains(t, planning[0].System(), "at most 2 steps")
	assert.Contains(t, planning[1].Last(), "too_many_steps")
}

func TestABadSettingIsAnErrorAtStartUp(t *testing.T) {
	for config, want := range map[string]string{
		"[prompt_overrides.PlanStep]\nuser = '{tsak}'":                   "unknown variable {tsak}",
		"[prompt_overrides.ReplanStep]\nuser = '{results}'":              "unknown variable {results}",
		"[prompt_overrides.Plan]\nuser = 'x'":                            "no prompt named Plan",
		"[prompt_overrides.PlanStep]\nrole = 'x'":                        `has the key "role"`,
		"[prompt_overrides.PlanStep]\nuser = 'x'\nuser_prompt = 'y'":     "both spellings",
		"prompt_dir = 'missing'":                                         "the prompt folder must hold",
		"[models.planing]\nmodel = 'm'":                                  `no role "planing"`,
		"[models.review]\ntemperature = 1":                               "names no model",
		"[models.aggregation]\nmodel='m'\n[models.documentation]":        "are one role",
		"[models.default]\nmodel = 'm'\ntemperature = 3":                 "temperature must be from 0 to 2",
		"[models.default]\nmodel = 'm'\nmax_tokens = -1":                 "max_tokens must be above 0",
		"[models.default]\nmodel = 'm'\ntimeout = '5'":                   "timeout must be a duration",
		"[models.default]\nmodel = 'm'\nbase_url = 'localhost:11434/v1'": "http or https address",
		"[models.default]\nmodel = 'm'\napi_key = '" + mt.Key + "'":      `no key "models.default.api_key"`,
	} {
		r := bare(t, oneStep)
		r.Configure(config)
		outcome := r.try("serve")
		assert.Equal(t, 1, outcome.Code, config)
		assert.Equal(t, 1, strings.Count(outcome.Stderr, want), "want once: %s\ngot: %s", want, outcome.Stderr)
	}
}

func TestAMissingKeyStopsOnlyWhatNeedsAModel(t *testing.T) {
	for setting, want := range map[string]string{
		"api_key_env = 'UNSET_KEY'":       "UNSET_KEY is not set",
		"api_key_env = '" + mt.Key + "'":  "a variable's name, not the key",
		"api_key_file = 'missing.key'":    "api_key_file cannot be read",
		"api_key_file = '" + mt.Key + "'": "a file's path, not the key",
		"api_key_file = 'config.toml'":    "several lines",
	} {
		r := newRig(t, script{}, "[models.default]", setting)
		assert.Contains(t, r.stops(task), want)
		host := r.Stdio()
		assert.Contains(t, host.Refused("model_unavailable", "execute_step", args{"plan_id": host.Create(task, "S1"), "auto": true}), want)
		assert.Zero(t, r.calls())
	}
}

func TestTheManualsConfigurationsAreAccepted(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(mcptest.Root(), "docs", "models.md"))
	require.NoError(t, err)
	examples := regexp.MustCompile("(?s)```toml(.*?)```").FindAllSubmatch(manual, -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		m := mcptest.New(t)
		m.Configure(string(example[1]))
		m.Run("serve") // with no input it checks the settings, calls nothing and ends
	}
}
