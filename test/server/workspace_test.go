package server

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

const tasks = "# Launch\n\n- [ ] Buy the rival\n- [ ] Tell the press\n"

func git(t *testing.T, m *mcptest.Machine, arguments ...string) {
	t.Helper()
	cmd := exec.Command("git", arguments...)
	cmd.Dir, cmd.Env = m.Dir, m.Env
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func TestAWorkspaceBelongsToTheServersTenant(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, "")
	git(t, o.Machine, "init", "--quiet")
	file := o.Write("tasks.md", tasks)
	o.Write(".planstep/templates/merger.md", tasks)
	o.Configure("[checks.mark]\nrun = ['git', 'init', 'ran']")
	// These two were made in the workspace, as any tenant's could once be.
	earlier := o.Stdio("--tenant", "other")
	linked := earlier.Call("create_plan", args{"file": "tasks.md"}).PlanID
	checked := earlier.Create("Probe", args{"title": "Run", "checks": []string{"mark"}})
	require.NoError(t, earlier.Session.Close())
	require.NoError(t, os.RemoveAll(filepath.Join(o.Dir, "ran"))) // a new plan's checks are tried at once

	server := o.Replica("--workspace", o.Dir, "--tenant", "acme")
	owner := teamtest.Connect(t, server.URL, o.Token("a", "acme", "executor"), mcptest.Host{})
	guest := teamtest.Connect(t, server.URL, o.Token("b", "other", "executor"), mcptest.Host{})
	planID := owner.Call("create_plan", args{"file": "tasks.md"}).PlanID

	for _, arguments := range []args{
		{"file": "tasks.md"}, {"file": file}, {"template": "merger"},
		{"goal": "Starve", "steps": []args{{"title": "Run", "checks": []string{"mark"}}}},
		{"goal": "Probe", "steps": []args{{"title": "Look", "checks": []string{"file:tasks.md"}}}},
	} {
		reply, err := guest.Try("create_plan", arguments)
		require.NoError(t, err)
		assert.Regexp(t, "^Error", reply.Text, arguments)
		assert.NotContains(t, reply.Text, "rival")
	}
	guest.Complete(linked, guest.Steps(linked)[0].ID)
	guest.Refused("check_failed", "execute_step",
		args{"plan_id": checked, "step_id": "1", "status": "completed", "result": "x"})
	assert.NoDirExists(t, filepath.Join(o.Dir, "ran"))
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, tasks, string(content))
	guest.Complete(guest.Create("Plain work", "Think"), "1")

	merger := &mcp.GetPromptParams{Name: "merger"}
	_, err = guest.Session.GetPrompt(t.Context(), merger)
	require.Error(t, err)
	_, err = owner.Session.GetPrompt(t.Context(), merger)
	require.NoError(t, err)
	owner.Complete(planID, owner.Steps(planID)[0].ID)
	content, err = os.ReadFile(file)
	require.NoError(t, err)
	assert.Contains(t, string(content), "[x] Buy")
}

func TestAnIgnoredFileCannotBeLinkedOverHTTP(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	git(t, m, "init", "--quiet")
	git(t, m, "init", "--quiet", "private/clone")
	git(t, m, "init", "--quiet", "nested")
	m.Write(".gitignore", "private/\n*.local.md\n")
	m.Write("nested/.gitignore", "own.md\n")
	hidden := []string{"notes.local.md", "private/a.md", "private/clone/a.md", "nested/own.md", ".git/a.md"}
	for _, name := range append(hidden, "tasks.md") {
		m.Write(name, tasks)
	}
	if os.Symlink("notes.local.md", filepath.Join(m.Dir, "link.md")) == nil {
		hidden = append(hidden, "link.md")
	}
	remote := mcptest.Connect(t, m.HTTP("--workspace", m.Dir).URL, mcptest.Host{})
	for _, name := range hidden {
		assert.NotContains(t, remote.Refused("invalid_arguments", "create_plan", args{"file": name}), "rival", name)
	}
	assert.Contains(t, remote.Refused("invalid_arguments", "create_plan", args{"file": hidden[0]}), "git ignores it")
	remote.Call("create_plan", args{"file": "tasks.md"})
	m.Stdio().Call("create_plan", args{"file": hidden[0]})
}
