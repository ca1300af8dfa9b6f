package formats

import "github.com/planstep/planstep/internal/testkit/mcptest"

// writeSubSteps leaves a phase whose first sub-step is in hand, with a note.
func writeSubSteps(m *mcptest.Machine) {
	c := m.Stdio()
	id := c.Create("Move house", args{"id": "pack", "title": "Pack"}, args{"id": "books", "title": "Pack the books", "parent": "pack"})
	c.Call("execute_step", args{"plan_id": id, "step_id": "books", "status": "in_progress", "result": "Two shelves done"})
}
