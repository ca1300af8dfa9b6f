// Package linked tests plans that live in files, with the built binary in real git repositories.
package linked

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

type args = mcptest.Args

const (
	file  = "PLAN.md"
	three = "# Tea\n\n- [ ] Boil the water\n- [ ] Warm the pot\n- [ ] Pour\n"
)

type repo struct {
	*mcptest.Machine
	t *testing.T
}

// newRepo has a plan file in its first commit.
func newRepo(t *testing.T, content string) repo {
	t.Parallel()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	r := repo{mcptest.New(t), t}
	r.git("init", "-q", "-b", "main")
	r.Write(file, content)
	r.commit()
	return r
}

func (r repo) git(arguments ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, arguments...)...)
	cmd.Dir, cmd.Env = r.Dir, r.Env
	output, err := cmd.CombinedOutput()
	require.NoError(r.t, err, "%s", output)
	return string(output)
}

func (r repo) commit() {
	r.git("add", "-A")
	r.git("commit", "-q", "-m", "Work")
}

// beside is the same machine, working in a folder beside the project.
func (r repo) beside(name string) repo {
	machine := *r.Machine
	machine.Dir = filepath.Join(filepath.Dir(r.Dir), name)
	return repo{&machine, r.t}
}

func (r repo) worktree(name string) repo {
	other := r.beside(name)
	r.git("worktree", "add", "-q", "-b", name, other.Dir)
	return other
}

func (r repo) text() string {
	r.t.Helper()
	data, err := os.ReadFile(filepath.Join(r.Dir, file))
	require.NoError(r.t, err)
	return string(data)
}

func (r repo) edit(from, to string) {
	r.t.Helper()
	require.Contains(r.t, r.text(), from)
	r.Write(file, strings.Replace(r.text(), from, to, 1))
}

type synced struct {
	mcptest.Reply
	Ticked []string
}

func (r repo) sync(flags ...string) synced { return r.syncOf(file, flags...) }

func (r repo) syncOf(path string, flags ...string) synced {
	r.t.Helper()
	var report struct {
		Plans    []synced
		Warnings []string
	}
	require.NoError(r.t, json.Unmarshal([]byte(r.Run(append([]string{"sync", path, "--json"}, flags...)...)), &report))
	report.Plans[0].Warnings = report.Warnings
	return report.Plans[0]
}

// steps gives each step of a plan as "title:status".
func (r repo) steps(id string) (steps []string) {
	r.t.Helper()
	var doc struct{ Steps []mcptest.Step }
	require.NoError(r.t, json.Unmarshal([]byte(r.Run("export", id)), &doc))
	for _, s := range doc.Steps {
		steps = append(steps, s.Title+":"+s.Status)
	}
	return steps
}

func (r repo) result(id, step string) string {
	r.t.Helper()
	return r.Stdio().Call("get_plan", args{"plan_id": id, "step_id": step}).Step.Result
}

func completing(id, step string) args {
	return args{"plan_id": id, "step_id": step, "status": "completed", "result": "Done."}
}

func ticked(content string, titles ...string) string {
	for _, title := range titles {
		content = strings.Replace(content, "[ ] "+title, "[x] "+title, 1)
	}
	return content
}

func joined(warnings []string) string { return strings.Join(warnings, "\n") }
