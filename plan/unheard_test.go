package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFailureIsToldOnceWhereverItsChecksRan(t *testing.T) {
	for _, reportedFrom := range []string{"", "/removed"} {
		p := planOf(t, 1, func(_ int, d *DraftStep) { d.Checks = []string{"file:proof"} })
		reporter, checker := Call{MaxAttempts: 3, Worktree: reportedFrom}, Call{MaxAttempts: 3, Worktree: "/checked"}
		done := Report{StepID: "s0", Status: Completed, Result: "Built"}
		report := func(call Call, verdict *Verdict) Move {
			move, err := p.Report(call, done, verdict)
			require.NoError(t, err)
			return move
		}
		check := func(passed bool) Move {
			due := report(reporter, nil)
			require.NotEmpty(t, due.ChecksDue)
			return report(checker, &Verdict{Epoch: due.Epoch, Runs: []CheckRun{{Name: "file:proof", Passed: passed}}, Unheard: true})
		}
		check(false)
		assert.NotEmpty(t, report(reporter, nil).CheckFailure, "a repeat is told")
		p.MarkHeard(reporter, done)
		assert.True(t, check(true).Verified)
	}
}
