package prompts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func promptDir(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, agentFolder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return dir
}

func TestEmbeddedTemplatesUseExactlyTheirVariables(t *testing.T) {
	roles, err := LoadRoles(Overrides{CustomInstructions: "Write {in} French."})
	require.NoError(t, err)
	for _, step := range roleSteps {
		template := roles.templates[step]
		assert.ElementsMatch(t, step.variables(), unknownVariables(template.System+template.User, nil), step)
		assert.True(t, strings.HasSuffix(roles.Render(step, nil, "A note.").System, "A note.\n\nWrite {in} French."), step)
	}
}

func TestOverridingOneHalfKeepsTheOther(t *testing.T) {
	dir := promptDir(t, map[string]string{
		"PlanStep/system.md":           "From the folder.",
		"ExecuteStep/user_prompt.md":   "\ufeffDo {step}.\r\n",
		"AggregateStep/system.md":      "Loses to the table.",
		"AggregateStep/user.md":        "Sum {results}.",
		"__pycache__/ignored.pyc":      "",
		"ReviewStep/system_prompt.md":  "Be strict about {task}.",
		"a file beside the folders.md": "",
	})
	for _, dir := range []string{dir, filepath.Join(dir, agentFolder)} {
		roles, err := LoadRoles(Overrides{Dir: dir, Steps: map[Step]Prompt{AggregateStep: {System: "From the table."}}})
		require.NoError(t, err)
		values := map[string]string{"task": "T", "step": "S", "results": "R"}

		assert.Equal(t, Prompt{"From the folder.\n\n" + embeddedRole(PlanStep, "reply"), "Task:\nT"}, roles.Render(PlanStep, values))
		assert.Equal(t, "Do S.", roles.Render(ExecuteStep, values).User)
		assert.Contains(t, roles.Render(ExecuteStep, values).System, embeddedRole(ExecuteStep, "system"))
		assert.Equal(t, Prompt{"From the table.", "Sum R."}, roles.Render(AggregateStep, values))
		assert.Contains(t, roles.Render(ReviewStep, values).System, "Be strict about T.")
	}
}

func TestEveryBadOverrideIsNamed(t *testing.T) {
	_, err := LoadRoles(Overrides{
		Dir: promptDir(t, map[string]string{
			"PlanStep/user.md":           "{tsak}",
			"Planstep2/user.md":          "x",
			"ExecuteStep/sytem.md":       "x",
			"ReviewStep/user.md":         "one",
			"ReviewStep/user_prompt.md":  "another",
			"AggregateStep/system.md/in": "a folder, not a file",
		}),
		Steps: map[Step]Prompt{ReplanStep: {System: "{results}"}, "Nope": {User: "x"}},
	})
	for _, want := range []string{
		"PlanStep: the user prompt uses the unknown variable {tsak}; PlanStep has {task}",
		"no prompt named Planstep2",
		"ExecuteStep has no system.md or user.md",
		"has both user.md and user_prompt.md",
		filepath.Join("AggregateStep", "system.md"),
		"prompt_overrides.ReplanStep: the system prompt uses the unknown variable {results}",
		"no prompt named Nope",
	} {
		assert.ErrorContains(t, err, want)
	}

	_, err = LoadRoles(Overrides{Dir: t.TempDir()})
	assert.ErrorContains(t, err, "must hold PlanAndSolveAgent/<Step>/system.md")
}

func TestExpand(t *testing.T) {
	for template, want := range map[string]string{
		"{task}!":                    "<{step} }}>!",
		"{{task}}":                   "{task}",
		"{{{task}}}":                 "{<{step} }}>}",
		`{{"a": {{"b": 1}}}}`:        `{"a": {"b": 1}}`,
		`{"a": {"b": 1}} {{x}}`:      `{"a": {"b": 1}} {x}`,
		`{"goal": {task}}`:           `{"goal": <{step} }}>}`,
		"{} {1} {...} { é } {task {": "{} {1} {...} { é } {task {",
		"{task":                      "{task",
	} {
		assert.Equal(t, want, expand(template, func(string) string { return "<{step} }}>" }), template)
	}
}
