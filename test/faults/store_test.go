// Package faults tests what the built binary leaves in its store when it is
// killed, when the disk is full, when the file is damaged and when processes race.
package faults

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/plan"
)

type args = mcptest.Args

var seed = flag.Uint64("seed", 1, "seed of the random calls and moments")

// dice returns one of the seed's independent streams.
func dice(stream int) *rand.Rand { return rand.New(rand.NewPCG(*seed, uint64(stream))) }

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

// requireSoundFile has bbolt check every page.
func requireSoundFile(t *testing.T, path string) {
	t.Helper()
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true, PreLoadFreelist: true})
	require.NoError(t, err)
	defer db.Close()
	var faults []error
	require.NoError(t, db.View(func(tx *bbolt.Tx) error {
		for fault := range tx.Check() {
			faults = append(faults, fault)
		}
		return nil
	}))
	require.Empty(t, faults)
}

// export reads a whole plan in a new process, and checks it.
func export(t *testing.T, m *mcptest.Machine, planID string) *plan.Document {
	t.Helper()
	var doc plan.Document
	require.NoError(t, json.Unmarshal([]byte(m.Run("export", planID, "--json")), &doc))
	assertGraphHolds(t, &doc)
	assertHistoryAgrees(t, &doc)
	return &doc
}

// assertGraphHolds relies on these tests listing prerequisites first, which also rules out a cycle.
func assertGraphHolds(t *testing.T, doc *plan.Document) {
	t.Helper()
	statuses := map[string]plan.Status{}
	var subSteps, topLevel []plan.DocumentStep // an imported parent lists its children as prerequisites
	for _, s := range doc.Steps {
		if s.Parent != "" {
			subSteps = append(subSteps, s)
		} else {
			topLevel = append(topLevel, s)
		}
	}
	for _, s := range append(subSteps, topLevel...) {
		assert.NotContains(t, statuses, s.ID, "an id is used twice")
		for _, id := range s.DependsOn {
			assert.Contains(t, statuses, id, "step %s has an unknown prerequisite", s.ID)
			if s.Status == plan.InProgress || s.Status == plan.Completed {
				assert.Equal(t, plan.Completed, statuses[id], "step %s started before step %s was completed", s.ID, id)
			}
			if s.Status != plan.Skipped {
				assert.NotEqual(t, plan.Skipped, statuses[id], "step %s depends on the skipped step %s", s.ID, id)
			}
		}
		statuses[s.ID] = s.Status
	}
}

// assertHistoryAgrees finds a call that was stored in part: the statuses, the
// results and the history are separate records.
func assertHistoryAgrees(t *testing.T, doc *plan.Document) {
	t.Helper()
	leadsTo := map[string]plan.Status{
		"taken": plan.InProgress, "completed": plan.Completed, "skipped": plan.Skipped,
		"failed": plan.Pending, "reopened": plan.Pending, "released": plan.Pending,
	}
	statuses, claims, failures, revision := map[string]plan.Status{}, map[string]int{}, map[string]int{}, 1
	for i, event := range doc.History {
		assert.Equal(t, i+1, event.Seq)
		if status, ok := leadsTo[event.Kind]; ok {
			statuses[event.StepID] = status
		}
		switch event.Kind {
		case "updated":
			revision++
		case "taken":
			claims[event.StepID]++
		case "failed":
			failures[event.StepID]++
		}
	}
	assert.Equal(t, revision, doc.Revision)
	for _, s := range doc.Steps {
		status, moved := statuses[s.ID]
		if !moved {
			status = plan.Pending
		}
		assert.Equal(t, status, s.Status, "status of step %s", s.ID)
		assert.Equal(t, claims[s.ID], s.Claim, "claim of step %s", s.ID)
		assert.Len(t, s.Failures, failures[s.ID], "failures of step %s", s.ID)
		assert.Equal(t, s.Status == plan.Completed, s.Result != "", "result of step %s", s.ID)
	}
}
