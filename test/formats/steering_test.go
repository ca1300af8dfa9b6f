package formats

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/chattest"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// writeSteering leaves an answered question and an open one, an edit, and messages delivered and not.
func writeSteering(t *testing.T, m *mcptest.Machine) {
	c := m.StdioHost(chattest.Host(mcptest.Modern))
	id := c.Create("Paint as a person says", "Buy paint", "Paint it")
	ask := func(question string) {
		c.Call("execute_step", args{"plan_id": id, "step_id": "1", "status": "needs_input", "result": question})
	}
	ask("Which colour?")
	m.Run("answer", id, "1", "Green")
	ask("How much?")
	m.Run("step", "edit", id, "2", "--details", "Two coats")
	m.Run("note", id, "Not in the rain")
	view := chattest.View{T: t, Client: c, PlanID: id}
	require.Empty(t, view.Act(view.Read("plan", args{})["note"], args{"text": "Cover the floor"}))
}
