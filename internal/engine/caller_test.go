package engine

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/store/bolt"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

func TestAnEngineForNobodyNeitherReadsNorWrites(t *testing.T) {
	t.Parallel()
	local := New(bolt.New(filepath.Join(t.TempDir(), "plans.db")), Config{MaxSteps: 5, Local: Principal{Role: Approver}})
	t.Cleanup(func() { require.NoError(t, local.Close()) })
	draft := plan.Draft{Goal: "Ship", Steps: []plan.DraftStep{{Spec: plan.Spec{Title: "Build"}}}}
	created, err := local.Create(t.Context(), validate.CreateArgs{Draft: draft})
	require.NoError(t, err)

	nobody := local.As(Principal{Role: Nobody})
	_, err = nobody.Overview(t.Context(), created.PlanID)
	require.True(t, plan.Problems(err).Has(plan.Forbidden), err)
	_, err = nobody.Take(t.Context(), validate.ExecuteArgs{PlanID: created.PlanID})
	require.True(t, plan.Problems(err).Has(plan.Forbidden), err)
	err = nobody.Note(t.Context(), created.PlanID, "", "Stop", "in a test")
	require.True(t, plan.Problems(err).Has(plan.Forbidden), err)

	_, err = local.Overview(t.Context(), created.PlanID)
	require.NoError(t, err, "the engine that it came from is as it was")
}
