package engine

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/planstep/planstep/plan"
)

// checkNames are checks on files, which are real but start no process.
var checkNames = []string{"file:a", "file:b"}

// outputs are all that a report may send, besides none.
var outputs = []string{`7`, `7.5`, `"seven"`, `{"n":7}`, `{"n":"seven"}`, `{}`}

const (
	integerSchema = `{"type":"integer"}`
	numberSchema  = `{"type":"number"}`
	// Its keys are sorted, as they are once a person's edit has been read.
	objectSchema = `{"properties":{"n":{"type":"integer"}},"required":["n"],"type":"object"}`
)

// fitting lists by hand the outputs that each schema allows, so that the validator does not judge itself.
var fitting = map[string][]string{integerSchema: {`7`}, numberSchema: {`7`, `7.5`}, objectSchema: {`{"n":7}`}}

func fits(schema, output json.RawMessage) bool {
	return schema == nil || slices.Contains(fitting[string(schema)], string(output))
}

func drawChecks(t *rapid.T) []string {
	if oneIn(t, 2) {
		return nil
	}
	return pickOne(t, checkNames[:1], checkNames[1:], checkNames)
}

func drawSchema(t *rapid.T) json.RawMessage {
	if !oneIn(t, 3) {
		return nil
	}
	return json.RawMessage(pickOne(t, integerSchema, numberSchema, objectSchema))
}

func drawOutput(t *rapid.T) json.RawMessage {
	if oneIn(t, 3) {
		return nil
	}
	return json.RawMessage(pickOne(t, outputs...))
}

// setCheck makes a check pass or fail from now on. An empty file fails.
func (w *world) setCheck(t *rapid.T, name string, passes bool) {
	var content []byte
	if w.passing[name] = passes; passes {
		content = []byte("done")
	}
	path := filepath.Join(w.engine.Place.Dir, strings.TrimPrefix(name, "file:"))
	require.NoError(t, os.WriteFile(path, content, 0o600))
}

func (w *world) allPass(checks []string) bool {
	return !slices.ContainsFunc(checks, func(name string) bool { return !w.passing[name] })
}

// checkGates checks that no step got past its checks or its schema, or lost one without being held for a person.
func (w *world) checkGates(t *rapid.T, before *plan.Document) {
	for _, s := range w.doc.Steps {
		completed := s.Status == plan.Completed && !w.personDid(plan.EventCompleted, s.ID)
		require.Equal(t, completed && len(s.Checks) > 0, s.Verified, "the verified mark of step %s", s.ID)
		if !completed {
			continue
		}
		require.True(t, fits(s.OutputSchema, s.Output), "step %s is completed with the output %s", s.ID, s.Output)
		require.Len(t, s.CheckRuns, len(s.Checks), "step %s is completed without all its checks", s.ID)
		for i, run := range s.CheckRuns {
			require.True(t, run.Passed && run.Name == s.Checks[i], "step %s is completed with %+v", s.ID, run)
		}
	}
	if w.personActed(before) {
		return
	}
	for _, old := range before.Steps {
		now := w.step(old.ID)
		if old.Status != plan.Completed && now.Status == plan.Completed {
			require.True(t, w.allPass(now.Checks), "step %s was completed past a failing check", old.ID)
			w.countIf(now.Verified, "checks passed")
			w.countIf(now.OutputSchema != nil, "output fitted")
		}
		lost := func(check string) bool { return !slices.Contains(now.Checks, check) }
		lostSchema := old.OutputSchema != nil && !slices.Equal(old.OutputSchema, now.OutputSchema)
		if slices.ContainsFunc(old.Checks, lost) || lostSchema {
			w.outcomes["gate loosened"]++
			require.NotEmpty(t, now.HoldReason, "step %s lost a gate and was not held", old.ID)
		}
	}
}

// checkGateRefusal checks that a gate refuses only with cause, and that a failed check costs one attempt.
func (w *world) checkGateRefusal(t *rapid.T, before plan.DocumentStep, report plan.Report, refusal plan.Refusal) {
	if refusal.Has(plan.OutputInvalid) {
		w.outcomes["output refused"]++
		require.Equal(t, plan.Completed, report.Status, "only a completed step owes an output")
		require.False(t, fits(before.OutputSchema, report.Output), "a fitting output was refused: %v", refusal)
	}
	if !refusal.Has(plan.CheckFailed) {
		return
	}
	w.outcomes["check failed"]++
	require.False(t, w.allPass(before.Checks), "passing checks were refused: %v", refusal)
	require.True(t, fits(before.OutputSchema, report.Output), "checks ran for a report whose output is refused")
	w.read(t)
	now := w.step(before.ID)
	require.Equal(t, before.FailureCount+1, now.FailureCount)
	require.Equal(t, now.FailureCount >= w.engine.MaxAttempts, now.Status == plan.Blocked, "it is %s", now.Status)
}

func (w *world) countIf(happened bool, outcome string) {
	if happened {
		w.outcomes[outcome]++
	}
}
