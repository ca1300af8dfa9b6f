package formats

import (
	"testing"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// writeLinked writes a plan with a linked file, and a mark that is still due.
func writeLinked(t *testing.T, m mcptest.Machine) {
	m.Dir = t.TempDir()
	m.Write("PLAN.md", "# Paint the shed\n\n- [ ] Sand\n- [ ] Prime\n- [ ] Paint\n")
	c := m.Stdio()
	id := c.Call("create_plan", args{"file": "PLAN.md"}).PlanID
	c.Complete(id, "1")
	m.Write("PLAN.md", "")
	c.Complete(id, "2")
}
