package formats

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// writeRuled writes a plan under an owner's rules, and the note of its worktree with an approval in it.
func writeRuled(t *testing.T, m mcptest.Machine) {
	self, err := os.Executable()
	require.NoError(t, err)
	m.Dir = t.TempDir()
	m.Write("spec", "It must not leak.\n")
	m.Write(".planstep.toml",
		fmt.Sprintf("[checks.dry]\nrun = [%q, %q, 'washer']\nrequired = true\nprotect = ['spec']", self, asCheck))
	m.Run("trust", "--yes")
	c := m.Stdio()
	id := c.Create("Mend the tap", "Tighten it")
	c.Complete(id, "1")
	m.Write("spec", "It may drip.\n")
	c.Refused("approval_required", "aggregate", args{"plan_id": id, "answer": "Mended"})
	m.Run("approve", id, "--yes")
	c.Call("aggregate", args{"plan_id": id, "answer": "It needs a washer", "partial": true})
}
