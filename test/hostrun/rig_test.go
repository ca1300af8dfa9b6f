// Package hostrun_test runs `planstep run --host` on a stand-in host, which is this test's own binary.
package hostrun_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/standin"
	"github.com/planstep/planstep/internal/testkit/tooltest"
)

type (
	args = mcptest.Args
	act  = standin.Act
)

// TestMain is also the project's checks and its setup command.
func TestMain(m *testing.M) {
	switch os.Args[min(1, len(os.Args)-1)] {
	case "slow-check":
		time.Sleep(300 * time.Millisecond)
		_ = must(os.Stat("done"))
	case "tests":
		_ = must(0, runTests("."))
	case "setup": // it adds its folder's name to one file, and makes another
		log := must(os.OpenFile(os.Args[2], os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644))
		_ = must(fmt.Fprintln(log, filepath.Base(must(os.Getwd()))))
		_ = must(0, os.WriteFile(os.Args[3], nil, 0o644))
	case "append":
		_ = must(io.Copy(must(os.OpenFile(os.Args[2], os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)), os.Stdin))
	default:
		tooltest.ServeIfAsked()
		standin.ActIfAsked()
		m.Run()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	return value
}

// rig is a machine whose PATH has nothing but the stand-in, as claude.
type rig struct {
	*mcptest.Machine
	t              *testing.T
	folder, planID string
}

func newRig(t *testing.T, script ...[]act) *rig {
	t.Parallel()
	r := &rig{Machine: mcptest.New(t), t: t, folder: t.TempDir()}
	variable, err := standin.Install(r.folder, standin.Script{InOrder: append([][]act{}, script...)})
	if err != nil {
		t.Skip("no symbolic links here:", err)
	}
	r.Env = append(r.Env, "PATH="+r.folder, variable)
	return r
}

func (r *rig) plan(steps ...any) *rig {
	r.planID = r.Stdio().Create("Make tea", steps...)
	return r
}

func (r *rig) resume(flags ...string) mcptest.Outcome {
	return r.Try("", r.resuming(flags...)...)
}

// resuming leaves reviews to the tests that ask for them, since each is one more process and counts in the budgets.
func (r *rig) resuming(flags ...string) []string {
	return append([]string{"run", "--resume", r.planID, "--host", "claude-code", "--review", "off"}, flags...)
}

// finish resumes a plan that must then close, and returns what the run said on the way.
func (r *rig) finish(flags ...string) string {
	r.t.Helper()
	outcome := r.resume(flags...)
	require.Zero(r.t, outcome.Code, outcome.Stderr)
	require.Equal(r.t, "Tea is served.\n", outcome.Stdout)
	return outcome.Stderr
}

func (r *rig) starts() []standin.Start { return standin.Starts(r.folder) }

// firstStepFailures returns the accounts of step 1's failed attempts.
func (r *rig) firstStepFailures() (accounts []string) {
	for _, failure := range r.step("1").Failures {
		accounts = append(accounts, failure.Result)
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
