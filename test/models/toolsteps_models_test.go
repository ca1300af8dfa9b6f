package models

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyStepsWithoutACallNeedAnExecutionModel(t *testing.T) {
	lacking := func(s script) *rig {
		r := bare(t, s.Respond)
		r.Configure(strings.Replace(roleTables, "[models.execution]\nmodel = \"execution\"\n", "", 1))
		return r
	}
	r := lacking(script{Plan: says(readThenCharge)})
	shop := r.withShop()
	planID := r.planIn(r.stops(task, "--methods", "calls"))
	r.Run("approve", planID, "2", "--yes")
	r.finishes("--resume", planID)
	assert.Equal(t, []string{"read_order", "charge"}, shop.Calls())

	r = lacking(script{Plan: planOf(1, "")})
	assert.Contains(t, r.stops(task, "--methods", "calls"), "no execution model is configured")
	assert.Equal(t, []string{"planning"}, r.models())
}
