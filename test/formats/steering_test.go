package formats

import "github.com/planstep/planstep/internal/testkit/mcptest"

// writeSteering leaves an answered question and an open one, an edit, and messages delivered and not.
func writeSteering(m *mcptest.Machine) {
	c := m.Stdio()
	id := c.Create("Paint as a person says", "Buy paint", "Paint it")
	ask := func(question string) {
		c.Call("execute_step", args{"plan_id": id, "step_id": "1", "status": "needs_input", "result": question})
	}
	ask("Which colour?")
	m.Run("answer", id, "1", "Green")
	ask("How much?")
	m.Run("step", "edit", id, "2", "--details", "Two coats")
	m.Run("note", id, "Not in the rain")
}
