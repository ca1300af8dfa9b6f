package hooks_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestAStepFollowsAnAgentThatEntersAWorktreeWithoutItsServer(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	main, side := m.Dir, filepath.Join(m.Dir, ".claude", "worktrees", "side")
	git := func(args ...string) {
		command := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
		command.Dir, command.Env = main, m.Env
		output, err := command.CombinedOutput()
		require.NoError(t, err, string(output))
	}
	git("init", "-q")
	git("commit", "-q", "--allow-empty", "-m", "Start")
	m.Env = append(m.Env, "CLAUDE_PROJECT_DIR="+main)
	c := &chat{Machine: m, t: t, host: claude, id: "first", client: m.Stdio(), entries: []string{claude.name}}
	steps := []object{{"id": "boil", "title": "Boil", "checks": "file:hot.txt"}, {"id": "pour", "title": "Pour"}}
	planID := c.calls("create_plan", object{"goal": "Make tea", "steps": steps, "start": true}).PlanID
	m.Write("hot.txt", "only in the main checkout")

	git("worktree", "add", "-q", "-b", "side", side)
	m.Dir = side
	c.did(object{"tool_name": "EnterWorktree", "tool_input": object{}})
	m.Dir = t.TempDir() // a folder outside the repository moves nothing
	c.did(c.shell("cd elsewhere"))
	m.Dir = side
	report := object{"plan_id": planID, "step_id": "boil", "status": "completed", "result": "Boiled"}
	assert.Contains(t, c.client.Refused("check_failed", "execute_step", report), side)

	m.Write("hot.txt", "yes\n")
	assert.True(t, c.calls("execute_step", report).Verified)
	assert.Equal(t, "pour", c.calls("execute_step", object{"plan_id": planID}).Step.ID, "it is still the same agent")
	assert.Contains(t, m.Run("show", planID, "boil"), "hot.txt (+1 -0)")
	assert.Contains(t, m.Run("show", planID, "pour"), side)
}
