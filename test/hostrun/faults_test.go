package hostrun_test

import (
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAHostThatDoesNotReportUsesUpAttempts(t *testing.T) {
	crash, healthy := []act{{Exit: 3}}, []act{}
	r := newRig(t, []act{{Say: "I may not write files."}}, crash, healthy).plan("Boil the water")
	outcome := r.resume("--replan", "never")
	assert.Equal(t, 1, outcome.Code)
	assert.Contains(t, outcome.Stderr, "is blocked")
	assert.Equal(t, []string{
		"Claude Code exited without reporting the step. Its output ends: I may not write files.",
		"Claude Code stopped (exit status 3) without reporting the step.",
		"Claude Code exited without reporting the step. It never loaded planstep's tools. Its output ends: OK",
	}, r.firstStepFailures())
	assert.Contains(t, r.starts()[1].Prompt, "I may not write files.")
}

func TestAHungHostIsEnded(t *testing.T) {
	r := newRig(t, []act{{Await: "never"}}).plan("Boil the water")
	outcome := r.resume("--step-timeout", "2s", "--max-attempts", "1", "--replan", "never")
	assert.Equal(t, 1, outcome.Code)
	require.Len(t, r.firstStepFailures(), 1)
	assert.Contains(t, r.firstStepFailures()[0], "was ended after 2s (--step-timeout)")
}

func TestAHostThatCannotSignInUsesNoAttempt(t *testing.T) {
	locked := []act{{Print: "Please sign in.", Exit: 1}}
	r := newRig(t, locked, locked, complete("1"), answer).plan("Boil the water")
	outcome := r.resume()
	assert.Equal(t, 1, outcome.Code)
	assert.Contains(t, outcome.Stderr, "cannot start or sign in")
	assert.Contains(t, outcome.Stderr, "Please sign in.")
	assert.NotContains(t, r.starts()[1].Prompt, "Boil the water")
	r.finish()
	assert.Empty(t, r.firstStepFailures())
}

func TestAnInterruptedRunUsesNoAttempt(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a test cannot send an interrupt there")
	}
	r := newRig(t, []act{{Await: "never"}}, complete("1"), answer).plan("Boil the water")
	run := r.Command("run", "--resume", r.planID, "--host", "claude-code")
	require.NoError(t, run.Start())
	assert.Eventually(t, func() bool { return len(r.starts()) == 1 }, time.Minute, 10*time.Millisecond)
	require.NoError(t, run.Process.Signal(os.Interrupt))
	require.Error(t, run.Wait())

	r.finish()
	assert.Contains(t, r.starts()[1].Prompt, `"resumed":true`)
	assert.Empty(t, r.firstStepFailures())
}

func TestAHostThatStoresNoPlanOrAnswerIsReported(t *testing.T) {
	r := newRig(t, []act{}, complete("1"), []act{}, answer)
	assert.Contains(t, r.Try("", "run", "Make tea", "--host", "claude-code").Stderr, "exited without storing a plan")
	assert.Contains(t, r.plan("Boil the water").resume().Stderr, "exited without storing the answer")
	r.finish()
}

func TestWrongFlagsTouchNothing(t *testing.T) {
	r := newRig(t).plan("Boil the water")
	before := r.Run("history", r.planID)
	for cause, flags := range map[string][]string{
		`Did you mean "codex"?`:        {"--host", "codx"},
		"host must be one of":          {"--host", "cursor"},
		"program codex is not on PATH": {"--host", "codex"},
		"leave out --parallel":         {"--parallel", "2"},
		"must be more than 0":          {"--step-timeout", "0s"},
		"there is no branch":           {"--branch", "tea"},
		"must lie ahead":               {"--until", "soon"},
		"--cost-budget must be more":   {"--cost-budget", "0"},
		"either a task or --resume":    {"Make coffee"},
	} {
		outcome := r.resume(flags...)
		assert.Equal(t, 1, outcome.Code, flags)
		assert.Contains(t, outcome.Stderr, cause)
	}
	assert.Contains(t, r.Try("", "run", "Make tea", "--step-timeout", "1m").Stderr, "goes with --host")
	assert.Equal(t, before, r.Run("history", r.planID))
	assert.Empty(t, r.starts())
}
