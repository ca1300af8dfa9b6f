package models

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/llm"
)

func TestARunIgnoresTheToolsThatOnlyHooksRead(t *testing.T) {
	r := newRig(t, script{Plan: planOf(1, `,"tools":["shell:git push","read_order"]`)})
	r.withShop()
	r.finishes(task)
	assert.Len(t, r.requests(llm.Planning), 1)
	assert.Equal(t, []string{"read_order"}, r.requests(llm.Execution)[0].ToolNames())
}
