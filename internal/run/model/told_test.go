package model

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/llm"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
)

func TestModelsAreToldTheOwnersRulesAndBothCaps(t *testing.T) {
	f := newFixture(t, script{})
	f.Engine.MaxTotalSteps = 150
	f.Engine.Checks = gate.Catalog{
		TrustDir: t.TempDir(),
		Commands: map[string]gate.Command{"unit": {Run: []string{"none"}, Protect: []string{"*_test.go"}}},
	}
	require.NoError(t, f.run())
	for _, role := range []llm.Role{llm.Planning, llm.Execution, llm.Aggregation} {
		assert.Contains(t, f.requests(role)[0].Body, "*_test.go", role)
	}
	assert.Regexp(t, `at most 20 steps at its top level.*150 steps in all`, f.requests(llm.Planning)[0].System())
}

func TestAnExecutorHearsWhatAPersonSaysOfItsParent(t *testing.T) {
	var f *fixture
	f = newFixture(t, script{
		Plan: says(`{"steps":[{"id":"walls","title":"Raise the walls"},{"parent":"walls","title":"Raise one"}]}`),
		Execute: func(mt.Request) mt.Response {
			if len(f.requests(llm.Execution)) == 1 {
				assert.NoError(t, f.Engine.Note(t.Context(), f.planID, "walls", "Leave a door", "in a test"))
			}
			return mt.Text(`{"status":"completed","result":"It stands"}`)
		},
	})
	require.NoError(t, f.plan())
	require.NoError(t, f.Engine.Note(t.Context(), f.planID, "walls", "Use lime", "in a test"))
	require.NoError(t, f.run())
	requests := f.requests(llm.Execution)
	assert.Contains(t, requests[0].Body, "Use lime")
	assert.Contains(t, requests[1].Last(), "Leave a door")
}
