package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestAFlagBeatsAVariableWhichBeatsTheFile(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	refusal := func(flags ...string) string {
		return m.Stdio(flags...).Refused("too_many_steps", "create_plan", args{"goal": "Count", "steps": slices.Repeat([]string{"Add one"}, 30)})
	}
	m.Configure("max_steps = 3\n")
	assert.Contains(t, refusal(), "cap is 3")
	assert.Contains(t, refusal("--config", m.Write("other.toml", "max_steps = 6\n")), "cap is 6")
	utf16 := "\xff\xfe" + strings.Join(strings.Split("max_steps = 7\r\n", ""), "\x00") + "\x00"
	assert.Contains(t, refusal("--config", m.Write("windows.toml", utf16)), "cap is 7")
	m.Env = append(m.Env, "PLANSTEP_MAX_STEPS=4")
	assert.Contains(t, refusal(), "cap is 4")
	assert.Contains(t, refusal("--max-steps", "5"), "cap is 5")
}

func TestTheDefaultFilesAreInTheUsersFolders(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the paths are those of Linux")
	}
	t.Parallel()
	m := mcptest.New(t)
	m.Store = ""
	m.Write(filepath.Join(m.Home, ".config/planstep/config.toml"), "max_attempts = 1\n")
	assert.Equal(t, "needs_replan", newPlan(m.Stdio(), step("a")).send("a", "failed").State)
	info, err := os.Stat(filepath.Join(m.Home, ".local/share/planstep/plans.db"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestABadSettingIsNamed(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	for content, cause := range map[string]string{
		"\nmax_step = 3":                     `line 2: there is no key "max_step". Did you mean "max_steps"?`,
		"[checks.unit]\nrun=['x']\ntimout=1": `"checks.unit.timout". Did you mean "timeout"?`,
		"max_steps = 5001":                   "max_steps: must be a whole number from 1 to 5000",
		"lease = 30":                         "lease: must be a duration with a unit",
		"store = ":                           "line 1",
	} {
		outcome := m.Try("", "serve", "--config", m.Write("bad.toml", content))
		assert.NotZero(t, outcome.Code)
		assert.Contains(t, outcome.Stderr, cause)
		assert.Empty(t, outcome.Stdout)
	}
	assert.Contains(t, m.Try("", "serve", "--config", "missing.toml").Stderr, "missing.toml")
	assert.Contains(t, m.Try("", "serve", "--max-attempts", "0").Stderr, "--max-attempts")
	assert.Regexp(t, `^planstep \S+\n$`, m.Run("version"))
}
