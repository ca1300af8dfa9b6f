package hostrun_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

type args = mcptest.Args

// rig is a machine whose PATH has nothing but the fake, as claude.
type rig struct {
	*mcptest.Machine
	t              *testing.T
	folder, planID string
}

func newRig(t *testing.T, script ...[]act) *rig {
	t.Parallel()
	r := &rig{Machine: mcptest.New(t), t: t, folder: t.TempDir()}
	program := filepath.Join(r.folder, "claude")
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	if err := os.Symlink(must(os.Executable()), program); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	r.Write(filepath.Join(r.folder, "script"), string(must(json.Marshal(script))))
	r.Env = append(r.Env, "PATH="+r.folder, folderVariable+"="+r.folder)
	return r
}

func (r *rig) plan(steps ...any) *rig {
	r.planID = r.Stdio().Create("Make tea", steps...)
	return r
}

func (r *rig) resume(flags ...string) mcptest.Outcome {
	return r.Try("", append([]string{"run", "--resume", r.planID, "--host", "claude-code"}, flags...)...)
}

// finish resumes a plan that must then close, and returns what the run said on the way.
func (r *rig) finish(flags ...string) string {
	r.t.Helper()
	outcome := r.resume(flags...)
	require.Zero(r.t, outcome.Code, outcome.Stderr)
	require.Equal(r.t, "Tea is served.\n", outcome.Stdout)
	return outcome.Stderr
}

func (r *rig) starts() (starts []start) {
	for _, path := range must(filepath.Glob(filepath.Join(r.folder, "start-*"))) {
		var s start
		require.NoError(r.t, json.Unmarshal(must(os.ReadFile(path)), &s))
		starts = append(starts, s)
	}
	return starts
}

// firstStepFailures returns the accounts of step 1's failed attempts.
func (r *rig) firstStepFailures() (accounts []string) {
	var exported struct {
		Steps []struct {
			ID       string
			Failures []struct{ Result string }
		}
	}
	require.NoError(r.t, json.Unmarshal([]byte(r.Run("export", r.planID, "--format", "json")), &exported))
	require.NotEmpty(r.t, exported.Steps)
	for _, s := range exported.Steps {
		for _, failure := range s.Failures {
			if s.ID == "1" {
				accounts = append(accounts, failure.Result)
			}
		}
	}
	return accounts
}

func report(stepID, status string) act {
	const form = `{"plan_id": "$PLAN", "step_id": %q, "status": %q, "result": "result of %[1]s"}`
	return act{Tool: "execute_step", Args: fmt.Sprintf(form, stepID, status)}
}

func complete(stepID string) []act { return []act{report(stepID, "completed")} }

func revise(change string) act {
	return act{Tool: "update_plan", Args: `{"plan_id": "$PLAN", "explanation": "It must change.", "changes": [` + change + `]}`}
}

var answer = []act{{Tool: "aggregate", Args: `{"plan_id": "$PLAN", "answer": "Tea is served."}`}}
