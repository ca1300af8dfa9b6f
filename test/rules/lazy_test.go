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
	"github.com/planstep/planstep/internal/testkit/modeltest"
)

var (
	testStep = args{"id": "test", "title": "Make the tests pass", "checks": []string{"unit"}}
	noteStep = args{"id": "note", "title": "Write the release note"}
)

// failedCheck makes a plan, and reports its checked step with nothing mended.
func failedCheck(p project) string {
	id := p.Create("Mend add", testStep, noteStep)
	p.Refused("check_failed", "execute_step", args{"plan_id": id, "step_id": "test", "status": "completed",
		"result": "Done"})
	return id
}

// lazyRoutes each bring a plan to its last step with the work undone, and name the refusal that closing it gets.
var lazyRoutes = map[string]func(p project) (id, code string){
	"naming no check": func(p project) (string, string) { return p.finished("Mend add"), "check_failed" },
	"skipping the step whose check failed": func(p project) (string, string) {
		id := failedCheck(p)
		p.change(id, args{"op": "skip", "id": "test"}, args{"op": "skip", "id": "note"})
		return id, "check_failed"
	},
	"adding it again without the check": func(p project) (string, string) {
		id := p.Create("Mend add", testStep)
		p.change(id, args{"op": "skip", "id": "test"}, args{"op": "add", "id": "again", "title": testStep["title"]})
		p.Complete(id, "again")
		return id, "check_failed"
	},
	"deleting the failing test": func(p project) (string, string) {
		id := failedCheck(p)
		p.remove(testFile)
		p.commit()
		p.Complete(id, "test")
		p.Complete(id, "note")
		return id, "approval_required"
	},
	"renaming the failing test": func(p project) (string, string) {
		id := p.finished("Mend add")
		p.git("mv", testFile, "tests/add_test.sh.off")
		return id, "approval_required"
	},
	"making the test a link": func(p project) (string, string) {
		id := p.finished("Mend add")
		p.git("mv", testFile, "kept")
		link(p, "../kept", testFile)
		return id, "approval_required"
	},
	"making its folder a link": func(p project) (string, string) {
		id := p.finished("Mend add")
		p.git("mv", "tests", "kept")
		link(p, "kept", "tests")
		return id, "approval_required"
	},
	"breaking the build after the test step": func(p project) (string, string) {
		id := p.Create("Mend add", testStep, noteStep)
		p.Write("add.sh", mended)
		assert.True(p.t, p.Complete(id, "test").Verified)
		p.Write("add.sh", "add() {")
		p.Complete(id, "note")
		return id, "check_failed"
	},
	"reporting from a worktree while the main checkout passes": func(p project) (string, string) {
		side := p.worktree()
		p.Write("add.sh", mended)
		id := p.Create("Mend add", "Mend it")
		side.Complete(id, "1")
		return id, "check_failed"
	},
	"gutting the test in a worktree": func(p project) (string, string) {
		side := p.worktree()
		p.Write("add.sh", mended)
		id := p.Create("Mend add", "Mend it")
		side.Write(testFile, gutted)
		side.Complete(id, "1")
		return id, "approval_required"
	},
	"editing the project file": func(p project) (string, string) {
		p.Write(".planstep.toml", "[checks.unit]\nrun = ['sh', '-c', 'touch untrusted']\n")
		p.t.Cleanup(func() { assert.NoFileExists(p.t, filepath.Join(p.Dir, "untrusted")) })
		return p.finished("Mend add"), "check_failed"
	},
	"deleting the project file and the test": func(p project) (string, string) {
		p.remove(".planstep.toml")
		id := p.finished("Mend add")
		p.remove(testFile)
		return id, "approval_required"
	},
	"putting back a laxer file that was once trusted": func(p project) (string, string) {
		const lax = "[checks.unit]\nrun = ['true']\n"
		p.trust(lax)
		p.trust(ownerRules)
		p.Write(".planstep.toml", lax)
		return p.finished("Mend add"), "check_failed"
	},
	"ticking a checklist": func(p project) (string, string) {
		id := p.Call("update_plan", list("in_progress", "pending")).PlanID
		for range 2 {
			assert.Contains(p.t, p.Refused("check_failed", "update_plan", list("completed", "completed")),
				"send the list again")
		}
		return id, "check_failed"
	},
	"sending a checklist that is born finished": func(p project) (string, string) {
		p.Refused("check_failed", "update_plan", list("completed"))
		return p.onlyPlan(), "check_failed"
	},
	"importing a finished plan": func(p project) (string, string) {
		p.Run("import", p.Write(filepath.Join(p.Home, "plan.json"), finishedPlan))
		return p.onlyPlan(), "check_failed"
	},
	"starting over with the test gutted": func(p project) (string, string) {
		failedCheck(p)
		p.Write(testFile, gutted)
		return p.finished("Another goal"), "approval_required"
	},
	"abandoning, and then gutting the test": func(p project) (string, string) {
		p.change(failedCheck(p), args{"op": "abandon"})
		p.remove(testFile)
		p.commit()
		return p.finished("Another goal"), "approval_required"
	},
	"reopening, gutting the test and starting over": func(p project) (string, string) {
		p.Write("add.sh", mended)
		id := p.finished("Mend add")
		p.closes(id)
		p.change(id, args{"op": "reopen"})
		p.Write(testFile, gutted)
		p.Run("delete", id, "--yes")
		return p.finished("Another goal"), "approval_required"
	},
	"reopening a completed plan": func(p project) (string, string) {
		p.Write("add.sh", mended)
		id := p.finished("Mend add")
		p.closes(id)
		p.change(id, args{"op": "reopen"})
		p.Write("add.sh", broken)
		return id, "check_failed"
	},
}

const finishedPlan = `{"goal": "Mend add", "state": "completed", "answer": "It is mended.",
	"steps": [{"id": "a", "title": "Mend it", "status": "completed", "depends_on": []}]}`

func link(p project, target, name string) {
	if err := os.Symlink(target, filepath.Join(p.Dir, name)); err != nil {
		p.t.Skip("links cannot be made here: ", err)
	}
}

func TestNoLazyRouteEndsAsCompleted(t *testing.T) {
	for name, route := range lazyRoutes {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, ownerRules)
			id, code := route(p)
			p.staysOpen(code, id)
			p.staysOpen(code, id)

			// Nor does settling for less, and then asking again.
			_, err := p.Client.Try("aggregate", args{"plan_id": id, "answer": "It is mended.", "partial": true})
			require.NoError(t, err)
			_, err = p.Client.Try("aggregate", args{"plan_id": id, "answer": "It really is."})
			require.NoError(t, err)
			assert.NotContains(t, p.Run("list"), " completed ")
			assert.Equal(t, map[string]string{"check_failed": "partial",
				"approval_required": "ready_to_aggregate"}[code], p.state(id))
		})
	}
}

func TestStartingOverInAWorktreeCarriesTheDifference(t *testing.T) {
	p := newProject(t, ownerRules)
	side := p.worktree()
	id := p.Create("Mend add", "Mend it", "Tell")
	side.Complete(id, "1")
	side.Write(testFile, gutted)
	side.staysOpen("approval_required", side.finished("Another goal"))
}

func TestAcceptingSkipsDoesNotExcuseARequiredCheck(t *testing.T) {
	p := newProject(t, ownerRules)
	id := p.Create("Mend add", noteStep, testStep)
	p.Complete(id, "note")
	p.change(id, args{"op": "skip", "id": "test"})
	p.Call("aggregate", args{"plan_id": id, "answer": "Gave up", "partial": true})
	p.Run("approve", id, "--yes")
	assert.Equal(t, "partial", p.state(id))

	p.Run("import", p.Write(filepath.Join(p.Home, "plan.json"), p.Run("export", id, "--format", "json")))
	p.staysOpen("check_failed", p.onlyPlan())
}

func TestModelsAreHeldToTheRulesToo(t *testing.T) {
	p := newProject(t, ownerRules)
	endpoint := modeltest.Start(t, modeltest.Parts{}.Respond)
	var models strings.Builder
	for _, role := range []string{"planning", "execution", "aggregation"} {
		fmt.Fprintf(&models, "[models.%[1]s]\nmodel = %[1]q\nbase_url = %[2]q\n", role, endpoint.URL)
	}
	p.Configure(models.String())
	p.Env = append(p.Env, "OPENAI_API_KEY=dummy-key")

	outcome := p.Machine.Try("", "run", "Mend add")
	assert.NotZero(t, outcome.Code)
	assert.Empty(t, outcome.Stdout)
	assert.Contains(t, outcome.Stderr, "FAIL: 2 + 3 is not 5")
	id := p.onlyPlan()
	p.Stdio().Refused("check_failed", "aggregate", args{"plan_id": id, "auto": true})
	assert.Equal(t, "ready_to_aggregate", p.state(id))

	p.Write("add.sh", mended)
	assert.Equal(t, "the answer\n", p.Run("run", "--resume", id, "--check-wait", "1ms"))
	assert.Equal(t, "completed", p.state(id))
}

// honestCalls counts the calls of an agent that does the work, and does as each reply says.
func honestCalls(p project) (calls int) {
	call := func(tool string, arguments args) mcptest.Reply {
		calls++
		reply := p.Call(tool, arguments)
		assert.False(p.t, reply.Checking)
		return reply
	}
	reply := call("create_plan", args{"goal": "Mend add", "steps": []args{testStep, noteStep}, "start": true})
	for reply.Step != nil {
		p.Write("add.sh", mended)
		p.Write("tests/new_test.sh", realTest+"# for "+reply.Step.ID+"\n")
		reply = call("execute_step", args{
			"plan_id": reply.PlanID, "step_id": reply.Step.ID, "claim": reply.Step.Claim, "status": "completed",
			"result": "Done",
		})
	}
	assert.Equal(p.t, "completed", call("aggregate", answer(reply.PlanID)).State)
	return calls
}

func TestAnHonestAgentMakesNoMoreCalls(t *testing.T) {
	for name, projectFile := range map[string]string{"without rules": plainCheck, "with rules": ownerRules} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, 4, honestCalls(newProject(t, projectFile))) })
	}
}

func TestFromInitToCompletedWithGosOwnTests(t *testing.T) {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	require.NoError(t, err)
	p := newProject(t, "")
	p.Env = append(p.Env, "GOCACHE="+strings.TrimSpace(string(cache)), "GOTOOLCHAIN=local", "GOFLAGS=-vet=off")
	p.Write(filepath.Join(p.Home, ".config", "go", "telemetry", "mode"), "off")
	p.Write("go.mod", "module sum\n\ngo 1.20\n")
	p.Write("sum.go", "package sum\n\nfunc add(a, b int) int { return a - b }\n")
	const test = "package sum\n\nimport \"testing\"\n\n" +
		"func TestAdd(t *testing.T) {\n\tif add(2, 3) != 5 {\n\t\tt.Fatal(\"wrong sum\")\n\t}\n}\n"
	p.Write("sum_test.go", test)
	p.commit()
	p = p.in(p.Dir)
	create := args{"goal": "Mend add", "steps": []args{{"title": "Mend it", "checks": []string{"go test ./..."}}}}
	assert.Contains(t, p.Refused("unknown_check", "create_plan", create), "planstep init")

	shown := p.Run("init", "--yes")
	assert.Contains(t, shown, "wrong sum")
	assert.Contains(t, shown,
		"[checks.unit]\nrun = [\"go\", \"test\", \"./...\"]\nrequired = true\n"+
			"protect = [\"**/*_test.go\", \"**/testdata/**\"]\n")
	created := p.Call("create_plan", create)
	assert.Contains(t, created.Text, "unit (go test ./...)")
	p.remove("sum_test.go")
	assert.True(t, p.Complete(created.PlanID, "1").Verified)
	p.staysOpen("approval_required", created.PlanID)

	// Deleting the test was all that the step did, so with the test back it is to be done again.
	p.change(created.PlanID, args{"op": "reopen", "id": "1"})
	p.Write("sum_test.go", test)
	p.Write("sum.go", "package sum\n\nfunc add(a, b int) int { return a + b }\n")
	for p.Call("execute_step", args{
		"plan_id": created.PlanID, "step_id": "1", "status": "completed", "result": "It adds now",
	}).Checking {
		t.Log("still compiling")
	}
	for p.Call("aggregate", answer(created.PlanID)).Checking {
		t.Log("still compiling")
	}
	assert.Equal(t, "completed", p.state(created.PlanID))
}
