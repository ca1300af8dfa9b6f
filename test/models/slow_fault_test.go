package models

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	mt "github.com/planstep/planstep/internal/testkit/modeltest"
)

// If such a fault counted as out of date, each repeat would ask the model again, and the host would never hear of it.
func TestASlowModelsFaultIsToldToTheRepeat(t *testing.T) {
	planned, executed, answered := make(chan struct{}), make(chan struct{}), make(chan struct{})
	fault := mt.Fail(401, "Incorrect API key provided")
	r := newRig(t, script{
		Plan:      mt.InTurn(mt.After(planned, fault), nil),
		Execute:   mt.InTurn(mt.After(executed, fault), nil),
		Aggregate: mt.InTurn(mt.After(answered, fault), nil),
	})
	host := r.Stdio("--check-wait", "50ms")
	slowly := func(tool string, arguments args, release chan struct{}) {
		require.True(t, host.Call(tool, arguments).Checking)
		close(release)
		for {
			reply, err := host.Try(tool, arguments)
			require.NoError(t, err)
			if !reply.Checking {
				assert.True(t, reply.HasCode("model_unavailable"), reply.Text)
				return
			}
		}
	}
	slowly("create_plan", args{"goal": "Something else"}, planned)
	planID := host.Create(task, "S1")
	slowly("execute_step", auto(planID), executed)
	host.Complete(planID, "1")
	slowly("aggregate", auto(planID), answered)
	assert.Equal(t, []string{"planning", "execution", "aggregation"}, r.models())
}
