package runner

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/agent/model"
	"github.com/planstep/planstep/internal/gate"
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
	for _, role := range []model.Role{model.Planning, model.Execution, model.Aggregation} {
		assert.Contains(t, f.requests(role)[0].Body, "*_test.go", role)
	}
	assert.Regexp(t, `at most 20 steps at its top level.*150 steps in all`, f.requests(model.Planning)[0].System())
}

func TestAnExecutorHearsWhatAPersonSaysOfItsParent(t *testing.T) {
	var f *fixture
	f = newFixture(t, script{
		Plan: says(`{"steps":[{"id":"walls","title":"Raise the walls"},{"parent":"walls","title":"Raise one"}]}`),
		Execute: func(mt.Request) mt.Response {
			if len(f.requests(model.Execution)) == 1 {
				assert.NoError(t, f.Engine.Note(t.Context(), f.planID, "walls", "Leave a door", "in a test"))
			}
			return mt.Text(`{"status":"completed","result":"It stands"}`)
		},
	})
	require.NoError(t, f.plan())
	require.NoError(t, f.Engine.Note(t.Context(), f.planID, "walls", "Use lime", "in a test"))
	require.NoError(t, f.run())
	requests := f.requests(model.Execution)
	assert.Contains(t, requests[0].Body, "Use lime")
	assert.Contains(t, requests[1].Last(), "Leave a door")
}
