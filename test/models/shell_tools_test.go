package models

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/agent/model"
)

func TestARunIgnoresTheToolsThatOnlyHooksRead(t *testing.T) {
	r := newRig(t, script{Plan: planOf(1, `,"tools":["shell:git push","read_order"]`)})
	r.withShop()
	r.finishes(task)
	assert.Len(t, r.requests(model.Planning), 1)
	assert.Equal(t, []string{"read_order"}, r.requests(model.Execution)[0].ToolNames())
}
