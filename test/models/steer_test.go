package models

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	mt "github.com/planstep/planstep/internal/testkit/modeltest"
)

func TestARunStopsAtAQuestionAndItsModelsHearAPerson(t *testing.T) {
	var r *rig
	planID := make(chan string, 1)
	r = newRig(t, script{Plan: planOf(2, ""), Execute: func(request mt.Request) mt.Response {
		switch {
		case request.Step() == "S1" && !strings.Contains(request.User(), "Their answer"):
			return mt.Text(`{"status":"needs_input","result":"Which address?"}`)
		case request.Step() == "S2" && len(request.Messages) == 2:
			assert.Zero(t, r.Try("", "note", <-planID, "2", "Wrap it as a gift").Code)
		}
		return nil
	}})
	stopped := r.stops(task)
	id := r.planIn(stopped)
	assert.Contains(t, stopped, "asks: Which address? Answer with `planstep answer "+id+" 1 TEXT`.")
	require.Equal(t, []string{"planning", "execution"}, r.models())

	r.Run("answer", id, "1", "The office")
	r.Run("note", id, "Write in French")
	planID <- id
	r.finishes("--resume", id)
	require.Equal(t, []string{"planning", "execution", "execution", "execution", "execution", "aggregation"}, r.models())
	requests := r.requests()
	assert.Regexp(t, `Which address\?\nTheir answer: The office`, requests[2].User())
	assert.Contains(t, requests[3].User(), "Write in French")
	assert.Contains(t, requests[4].Last(), "Wrap it as a gift", "it came while the model worked")
	assert.Contains(t, requests[5].User(), "Write in French")
}
