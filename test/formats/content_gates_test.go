package formats

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// writeDodged writes plans that are partial, and a step that was checked in another worktree.
func writeDodged(t *testing.T, m mcptest.Machine) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	m.Dir = t.TempDir()
	side := filepath.Join(t.TempDir(), "side")
	for _, command := range [][]string{
		{"init", "-q"},
		{"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-q", "--allow-empty", "-m", "Start"},
		{"worktree", "add", "-q", "-b", "side", side},
	} {
		git := exec.Command("git", command...)
		git.Dir, git.Env = m.Dir, m.Env
		output, err := git.CombinedOutput()
		require.NoError(t, err, string(output))
	}
	m.Write(filepath.Join(side, "gate"), "oiled")
	c := m.Stdio()
	id := c.Create("Mend the fence",
		step("oil", args{"checks": "file:gate"}), step("nail", args{"checks": "file:board"}))
	c.Call("execute_step", in(id, merge(report("oil", "completed"), args{"dir": side})))
	c.Call("update_plan", in(id, change(args{"op": "skip", "id": "nail"})))
	c.Call("aggregate", args{"plan_id": id, "answer": "Only the gate"})
	m.Run("import", m.Write("short.json",
		`{"plan_id":"short","goal":"Clear the drain","state":"partial",`+
			`"steps":[{"id":"a","title":"Rod it","status":"completed"}]}`))
}
