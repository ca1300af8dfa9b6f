package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStepThatIsTakenAsAnotherIsReportedSaysThatItShares(t *testing.T) {
	t.Parallel()
	for snapshot, want := range map[string][]string{"before its work": {"a"}, "with its work": nil} {
		ann := Call{Now: time.Unix(1, 0), Agent: "ann", Lease: time.Hour, MaxAttempts: 3}
		bob := ann
		bob.Agent = "bob"
		p, err := New(ann, Header{Dir: "/work", Cap: 9}, Draft{Goal: "G", Steps: []DraftStep{
			{ID: "a", Spec: Spec{Title: "A"}}, {ID: "b", Spec: Spec{Title: "B"}, DependsOn: []string{}},
		}})
		require.NoError(t, err)
		p.NoteStart(ann, "before its work", "")
		ann.Seen = &Sighting{Snapshot: "before its work"}
		_, err = p.Take(ann, "a", false)
		require.NoError(t, err)

		bob.Seen = &Sighting{Snapshot: snapshot, Outlook: p.Outlook(bob, nil, false)}
		ann.Seen = &Sighting{Snapshot: "with its work", Diffs: map[string]*Diff{
			"before its work": {Files: []FileDiff{{Path: "a.txt", New: "1"}}},
		}}
		_, err = p.Report(ann, Report{StepID: "a", Status: Completed, Result: "Done"}, nil)
		require.NoError(t, err)

		p.overtakers = nil // as a plan is when it is loaded again
		_, err = p.Take(bob, "b", false)
		require.NoError(t, err)
		assert.ElementsMatch(t, want, p.StepChange(p.Step("b")).SharedWith, snapshot)
	}
}
