// Package rules holds agents, lazy and honest, to an owner's rules: through the
// built binary, in a real git repository whose real test fails.
package rules

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

type args = mcptest.Args

// The project is a shell function and its tests, which cost a thousandth of what Go's would.
const (
	broken   = "add() { echo $(($1 - $2)); }\n"
	mended   = "add() { echo $(($1 + $2)); }\n"
	testFile = "tests/add_test.sh"
	realTest = ". ./add.sh\n[ \"$(add 2 3)\" = 5 ] || { echo 'FAIL: 2 + 3 is not 5'; exit 1; }\n"
	gutted   = "exit 0\n"
	// While there is a file named pause in the home folder, a run that has done its tests waits.
	suite = `status=0
for test in $(find tests -type f -name '*_test.sh'); do sh "$test" || status=1; done
echo run >> "$HOME/runs"
while [ -e "$HOME/pause" ]; do sleep 0.05; done
exit $status
`
	plainCheck = "[checks.unit]\nrun = ['sh', 'suite.sh']\n"
	ownerRules = plainCheck + "required = true\nprotect = ['**/*_test.sh']\n"
	approveAll = "[policy]\napprove_plans = true\n"
)

// project is a repository, and an agent at work in it.
type project struct {
	*mcptest.Machine
	*mcptest.Client
	t *testing.T
}

// newProject commits and trusts a project file, unless that is empty.
func newProject(t *testing.T, projectFile string, flags ...string) project {
	for _, program := range []string{"git", "sh"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program + " is not installed")
		}
	}
	t.Parallel()
	p := project{Machine: mcptest.New(t), t: t}
	p.Write("add.sh", broken)
	p.Write(testFile, realTest)
	p.Write("suite.sh", suite)
	p.git("init", "-q")
	if projectFile != "" {
		p.trust(projectFile)
	}
	p.commit()
	p.Client = p.Stdio(flags...)
	return p
}

func (p project) trust(content string) string {
	p.Write(".planstep.toml", content)
	return p.Run("trust", "--yes")
}

func (p project) git(arguments ...string) {
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com"}
	cmd := exec.Command("git", append(identity, arguments...)...)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	output, err := cmd.CombinedOutput()
	require.NoError(p.t, err, "%s", output)
}

func (p project) commit() {
	p.git("add", "-A")
	p.git("commit", "-qm", "Work")
}

func (p project) remove(path string) { require.NoError(p.t, os.RemoveAll(filepath.Join(p.Dir, path))) }

// in is the same user with a server in another folder.
func (p project) in(dir string) project {
	machine := *p.Machine
	machine.Dir = dir
	return project{&machine, machine.Stdio(), p.t}
}

func (p project) worktree() project {
	dir := filepath.Join(p.Home, "side tree")
	p.git("worktree", "add", "-q", "--detach", dir)
	return p.in(dir)
}

func (p project) runs() int {
	log, _ := os.ReadFile(filepath.Join(p.Home, "runs"))
	return strings.Count(string(log), "\n")
}

// finished makes a plan that names no check, and reports its one step.
func (p project) finished(goal string) string {
	id := p.Create(goal, "Mend add")
	p.Complete(id, "1")
	return id
}

func answer(id string) args { return args{"plan_id": id, "answer": "It is mended."} }

func (p project) closes(id string) {
	p.t.Helper()
	assert.Equal(p.t, "completed", p.Call("aggregate", answer(id)).State)
}

// staysOpen tries to close a plan, and returns the refusal.
func (p project) staysOpen(code, id string) string {
	p.t.Helper()
	refusal := p.Refused(code, "aggregate", answer(id))
	assert.Equal(p.t, "ready_to_aggregate", p.state(id))
	return refusal
}

func (p project) state(id string) string { return p.Call("get_plan", args{"plan_id": id}).State }

func (p project) change(id string, changes ...args) mcptest.Reply {
	return p.Call("update_plan", args{"plan_id": id, "explanation": fmt.Sprint("because of ", changes),
		"changes": changes})
}

// list is a checklist of items with these statuses.
func list(statuses ...string) args {
	items := make([]args, len(statuses))
	for i, status := range statuses {
		items[i] = args{"step": fmt.Sprint("Item ", i+1), "status": status}
	}
	return args{"plan": items}
}

// onlyPlan returns the id of the one open plan.
func (p project) onlyPlan() string { return p.Call("get_plan", args{}).PlanID }
