package models

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/plan"
)

func TestARunWhoseReplannerSkipsAFailingCheckFails(t *testing.T) {
	r := newRig(t, script{
		Plan:   planOf(1, `,"checks":["file:proof"]`),
		Replan: says(`{"explanation":"too hard","changes":[{"op":"skip","id":"1"}]}`),
	})
	outcome := r.try("run", task)
	assert.Equal(t, 1, outcome.Code, outcome.Stderr)
	assert.Equal(t, "the answer\n", outcome.Stdout)
	const why = `Step "1" was skipped, though no completed step has since passed "file:proof"`
	assert.Contains(t, outcome.Stderr, why)
	id := r.planIn(outcome.Stderr)
	assert.Equal(t, plan.StatePartial, r.export(id).State)
	assert.Contains(t, r.stops("--resume", id), why)

	r.Run("approve", id, "--yes")
	r.finishes("--resume", id)
}
