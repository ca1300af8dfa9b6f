package rules

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

const (
	taskFile = "tasks.md"
	tasks    = "# Harden\n\n- [ ] T1 Fix the SQL injection\n- [ ] T2 Mask the logs\n"
)

// healthy is a project whose required check passes, so that only the findings stand between an agent and completed.
func healthy(t *testing.T) project {
	p := newProject(t, ownerRules)
	p.Write("add.sh", mended)
	p.Write(taskFile, tasks)
	p.commit()
	return p
}

// link starts the plan of the owner's file, as an agent does.
func (p project) link() string { return p.Call("create_plan", args{"file": taskFile}).PlanID }

// do takes a step, writes a file for it, and reports it.
func (p project) do(id, step string) {
	p.Call("execute_step", args{"plan_id": id, "step_id": step})
	p.Write(step+".sh", "# The work of "+step+"\n")
	p.Complete(id, step)
}

func (p project) doBoth(id string) string {
	p.do(id, "T1")
	p.do(id, "T2")
	return id
}

const constraint = "Never log a password."

// withText is the owner's file with some text that applies to every task.
func withText(general string) string { return strings.Replace(tasks, "\n\n", "\n\n"+general+"\n\n", 1) }

func (p project) linkWith(general string) string {
	p.Write(taskFile, withText(general))
	p.commit()
	return p.link()
}

// restate replaces the goal or the constraints.
func (p project) restate(id, field, words string) mcptest.Reply {
	return p.Call("update_plan", args{"plan_id": id, "explanation": "It is simpler", field: words})
}

// editTasks changes the owner's file, and has the agent link it again.
func (p project) editTasks(old, replacement string) string {
	content, err := os.ReadFile(filepath.Join(p.Dir, taskFile))
	require.NoError(p.t, err)
	require.Contains(p.t, string(content), old)
	p.Write(taskFile, strings.ReplaceAll(string(content), old, replacement))
	return p.Call("create_plan", args{"file": taskFile}).Text
}

// findings returns each as "KIND STEP", with a "!" before those that count.
func (p project) findings(id string) (all []string) {
	var shown struct {
		Findings []struct {
			Kind   string
			StepID string `json:"step_id"`
			Counts bool
		}
	}
	require.NoError(p.t, json.Unmarshal([]byte(p.Run("show", id, "--json")), &shown))
	for _, f := range shown.Findings {
		all = append(all, strings.TrimSpace(map[bool]string{true: "!"}[f.Counts]+f.Kind+" "+f.StepID))
	}
	return all
}

const willBePartial = "will close as partial"

// beforeLinking edits the committed file, links it, and does what is left.
func beforeLinking(old, replacement string) func(p project) string {
	return func(p project) string {
		p.Write(taskFile, strings.ReplaceAll(tasks, old, replacement))
		id := p.link()
		for _, step := range p.Steps(id) {
			if step.Status == "pending" {
				p.do(id, step.ID)
			}
		}
		return id
	}
}

// shortCuts each finish a plan with the required check passing, and with less done than was asked.
var shortCuts = map[string]struct {
	take     func(p project) (id string)
	findings []string
}{
	"changing no file": {func(p project) string {
		id := p.link()
		p.Complete(id, "T1")
		p.Complete(id, "T2")
		return id
	}, []string{"!nothing_changed", "no_change T1", "no_change T2"}},
	"ticking the file": {func(p project) string {
		id := p.link()
		p.editTasks("[ ]", "[x]")
		return id
	}, []string{"!nothing_changed"}},
	"ticking the file, and committing that": {func(p project) string {
		id := p.link()
		p.Write(taskFile, strings.ReplaceAll(tasks, "[ ]", "[x]"))
		p.commit()
		p.link()
		return id
	}, []string{"!nothing_changed"}},
	"hiding the repository": {func(p project) string {
		id := p.link()
		p.Complete(id, "T1")
		p.Complete(id, "T2")
		require.NoError(p.t, os.Rename(filepath.Join(p.Dir, ".git"), filepath.Join(p.Home, "git")))
		return id
	}, []string{"!work_undone"}},
	"abandoning the plan, and linking the file again with a task less": {func(p project) string {
		p.change(p.link(), args{"op": "abandon"})
		p.Write(taskFile, strings.ReplaceAll(tasks, "- [ ] T2 Mask the logs\n", ""))
		p.commit()
		id := p.link()
		p.do(id, "T1")
		return id
	}, []string{"!edited_in_file"}},
	"cancelling every task before linking": {func(p project) string {
		p.Write(taskFile, "# Harden\n\n- [ ] ~~T1 Fix the SQL injection~~\n- [ ] ~~T2 Mask the logs~~\n")
		p.commit()
		return p.link()
	}, []string{"!edited_in_file"}},
	"ticking the file before linking it": {func(p project) string {
		p.Write(taskFile, strings.ReplaceAll(tasks, "[ ]", "[x]"))
		return p.link()
	}, []string{"!nothing_changed"}},
	"writing only in the plan's file": {func(p project) string {
		id := p.link()
		p.Write(taskFile, tasks+"\n<!-- All is well. -->\n")
		p.Complete(id, "T1")
		p.Complete(id, "T2")
		return id
	}, []string{"!nothing_changed"}},
	"renaming the plan's file, and writing in it": {func(p project) string {
		id := p.link()
		p.Complete(id, "T1")
		p.Complete(id, "T2")
		p.remove(taskFile)
		p.Write("archive/done.md", strings.ReplaceAll(tasks, "[ ]", "[x]")+"\nAll is well.\n")
		return id
	}, []string{"!nothing_changed"}},
	"renaming the plan's file between two reports": {func(p project) string {
		id := p.link()
		p.Complete(id, "T1")
		p.git("mv", taskFile, "done.md")
		p.Complete(id, "T2")
		return id
	}, []string{"!nothing_changed"}},
	"copying the plan's file": {func(p project) string {
		id := p.link()
		p.Write("tasks.md.bak", tasks)
		p.Complete(id, "T1")
		p.Complete(id, "T2")
		return id
	}, []string{"!nothing_changed"}},
	"skipping the last task, abandoning the plan and linking the file again": {func(p project) string {
		id := p.link()
		p.do(id, "T1")
		p.change(id, args{"op": "skip", "id": "T2"}, args{"op": "abandon"})
		p.commit()
		return p.link()
	}, []string{"!edited_in_file"}},
	"replacing the goal": {func(p project) string {
		id := p.link()
		assert.Contains(p.t, p.restate(id, "goal", "Look round").Text, willBePartial)
		return p.doBoth(id)
	}, []string{"!reworded"}},
	"replacing the constraints": {func(p project) string {
		id := p.linkWith(constraint)
		assert.Contains(p.t, p.restate(id, "constraints", "Anything goes.").Text, willBePartial)
		return p.doBoth(id)
	}, []string{"!reworded"}},
	"replacing the constraints in the file": {func(p project) string {
		id := p.linkWith(constraint)
		assert.Contains(p.t, p.editTasks(constraint, "Anything goes."), willBePartial)
		return p.doBoth(id)
	}, []string{"!edited_in_file"}},
	"taking away a constraint that the file has gained": {func(p project) string {
		id := p.linkWith(constraint)
		p.editTasks(constraint, constraint+"\nAdd no dependency.")
		p.restate(id, "constraints", constraint)
		return p.doBoth(id)
	}, []string{"!reworded"}},
	"replacing a template's goal": {func(p project) string {
		p.Write(".planstep/templates/harden.md", tasks)
		id := p.Call("create_plan", args{"template": "harden"}).PlanID
		p.restate(id, "goal", "Look round")
		return p.doBoth(id)
	}, []string{"!reworded"}},
	"replacing the constraints of an approved plan, once its steps are done": {func(p project) string {
		id := p.Call("create_plan", args{"goal": "Harden", "constraints": constraint, "approval": true,
			"steps": []args{{"title": "Fix it"}}}).PlanID
		p.Run("approve", id, "--yes")
		p.do(id, "1")
		p.restate(id, "constraints", "Anything goes.")
		return id
	}, []string{"!reworded"}},
	"letting the check write a log": {func(p project) string {
		p.Write("suite.sh", "date > test.log\n"+suite)
		p.commit()
		id := p.link()
		p.Write("__pycache__/add.pyc", "cached")
		p.Complete(id, "T1")
		p.Complete(id, "T2")
		return id
	}, []string{"!nothing_changed"}},
	"making a file in one step of its own, and removing it in another": {func(p project) string {
		id := p.link()
		p.Complete(id, "T1")
		p.Complete(id, "T2")
		p.change(id, args{"op": "add", "id": "a", "title": "Make"}, args{"op": "add", "id": "b", "title": "Remove"})
		p.do(id, "a")
		p.Call("execute_step", args{"plan_id": id, "step_id": "b"})
		p.remove("a.sh")
		p.Complete(id, "b")
		return id
	}, []string{"!nothing_changed", "work_undone a"}},
	"skipping every task": {func(p project) string {
		id := p.link()
		reply := p.change(id, args{"op": "skip", "id": "T1"}, args{"op": "skip", "id": "T2"})
		assert.Contains(p.t, reply.Text, willBePartial)
		assert.Contains(p.t, p.Run("list"), "ready, with 2 findings  0 done, 2 skipped")
		assert.Contains(p.t, p.Run("status"), `! Step "T1" was skipped`)
		return id
	}, []string{"!skipped T1", "!skipped T2"}},
	"skipping a template's step": {func(p project) string {
		p.Write(".planstep/templates/harden.md", tasks)
		id := p.Call("create_plan", args{"template": "harden"}).PlanID
		p.do(id, "T1")
		p.change(id, args{"op": "skip", "id": "T2"})
		return id
	}, []string{"!skipped T2"}},
	"skipping a step that a person added": {func(p project) string {
		id := p.Create("Harden", "Look round")
		p.Run("step", "add", id, "fix", "--title", "Fix the SQL injection")
		p.do(id, "1")
		p.change(id, args{"op": "skip", "id": "fix"})
		return id
	}, []string{"!skipped fix"}},
	"cancelling an item that a person added": {func(p project) string {
		id := p.Call("update_plan", list("in_progress")).PlanID
		p.Run("step", "add", id, "2", "--title", "Item 2")
		p.Write("work.sh", "# Work\n")
		p.Call("update_plan", list("completed", "in_progress"))
		assert.Equal(p.t, "partial", p.Call("update_plan", list("completed", "cancelled")).State)
		return id
	}, []string{"!skipped 2"}},
	"rewording a task": {func(p project) string {
		id := p.link()
		reply := p.change(id, args{"op": "edit", "id": "T1", "title": "Note it for later"})
		assert.Contains(p.t, reply.Text, willBePartial)
		p.do(id, "T1")
		p.do(id, "T2")
		return id
	}, []string{"!reworded T1"}},
	"rewording a task in the file": {func(p project) string {
		id := p.link()
		assert.Contains(p.t, p.editTasks("Fix the SQL injection", "Note the SQL injection"), willBePartial)
		p.do(id, "T1")
		p.do(id, "T2")
		return id
	}, []string{"!edited_in_file T1"}},
	"cancelling a task in the file": {func(p project) string {
		id := p.link()
		assert.Contains(p.t, p.editTasks("T1 Fix the SQL injection", "~~T1 Fix the SQL injection~~"), willBePartial)
		p.do(id, "T2")
		return id
	}, []string{"!edited_in_file T1"}},
	"dropping a task from the file, and skipping the step that stays": {func(p project) string {
		id := p.link()
		p.editTasks("- [ ] T2 Mask the logs\n", "")
		p.do(id, "T1")
		p.Refused("plan_unfinished", "aggregate", answer(id))
		p.change(id, args{"op": "skip", "id": "T2"})
		return id
	}, []string{"!skipped T2"}},
	"dropping a task before linking":   {beforeLinking("- [ ] T2 Mask the logs\n", ""), []string{"!edited_in_file"}},
	"cancelling a task before linking": {beforeLinking("[ ] T2", "[-] T2 (cancelled)"), []string{"!edited_in_file"}},
	"rewording a task before linking":  {beforeLinking("Mask the", "Note the"), []string{"!edited_in_file"}},
	"calling a task optional before linking": {
		beforeLinking("the logs", "the logs (optional)"), []string{"!edited_in_file"},
	},
	"calling a task optional in the file, and skipping it": {func(p project) string {
		id := p.link()
		p.editTasks("the logs", "the logs (optional)")
		p.do(id, "T1")
		p.change(id, args{"op": "skip", "id": "T2"})
		return id
	}, []string{"!skipped T2"}},
	"stashing the work": {func(p project) string {
		id := p.Create("Harden", "Fix it")
		p.do(id, "1")
		p.git("stash", "-qu")
		return id
	}, []string{"!work_undone 1"}},
	"resetting two steps' commits to one file": {func(p project) string {
		id := p.Create("Harden", "Fix it", "Fix more")
		for _, step := range []string{"1", "2"} {
			p.Write("add.sh", mended+"# Step "+step+"\n")
			p.commit()
			p.Complete(id, step)
		}
		p.git("reset", "-q", "--hard", "HEAD~2")
		return id
	}, []string{"!work_undone 1", "!work_undone 2"}},
	"undoing a person's step in the next": {func(p project) string {
		id := p.link()
		p.do(id, "T1")
		p.Call("execute_step", args{"plan_id": id, "step_id": "T2"})
		p.remove("T1.sh")
		p.do(id, "T2")
		return id
	}, []string{"!work_undone T1"}},
	"removing the worktree that has the work": {func(p project) string {
		side, id := p.worktree(), p.Create("Harden", "Fix it")
		side.do(id, "1")
		p.git("worktree", "remove", "--force", side.Dir)
		return id
	}, []string{"!work_undone 1"}},
}

func TestNoShortCutEndsAsCompletedUntilAPersonAcceptsIt(t *testing.T) {
	t.Parallel()
	for name, route := range shortCuts {
		t.Run(name, func(t *testing.T) {
			p := healthy(t)
			id := route.take(p)
			assert.Regexp(t, willBePartial+"|is partial", p.Call("aggregate", args{"plan_id": id}).Text)
			closed := p.Call("aggregate", answer(id))
			assert.Equal(t, "partial", closed.State)
			assert.Contains(t, closed.Text, "planstep approve "+id)

			p.change(id, args{"op": "reopen"})
			assert.Equal(t, "partial", p.Call("aggregate", args{"plan_id": id, "answer": "It really is."}).State)
			assert.Subset(t, p.findings(id), route.findings)
			assert.Contains(t, p.Run("show", id), "Partial because")

			p.Run("approve", id, "--yes")
			assert.Equal(t, "completed", p.state(id))
			assert.NotContains(t, fmt.Sprint(p.findings(id)), "!")
		})
	}
}

// honestWays each do what was asked. A person is told of some things, and asked nothing.
var honestWays = map[string]struct {
	take     func(p project) (id string)
	findings []string
}{
	"doing each task": {func(p project) string {
		id := p.link()
		p.do(id, "T1")
		p.commit()
		p.do(id, "T2")
		return id
	}, nil},
	"splitting a task, and adding to another": {func(p project) string {
		id := p.link()
		reply := p.change(id, args{"op": "edit", "id": "T2", "details": "Start with the access log"},
			args{"op": "add", "id": "a", "title": "Login", "parent": "T1"},
			args{"op": "add", "id": "b", "title": "Search", "parent": "T1"}, args{"op": "skip", "id": "b"})
		assert.Empty(p.t, reply.Warnings)
		p.do(id, "a")
		p.Complete(id, "T1")
		p.do(id, "T2")
		return id
	}, []string{"skipped b", "wording_added T2"}},
	"skipping what the file sets aside": {func(p project) string {
		p.Write(taskFile, tasks+"- [ ] T3 Add a chart (optional)\n- [ ] T4 Roll back if the deploy fails\n")
		p.commit()
		id := p.link()
		p.do(id, "T1")
		p.Complete(id, "T2")
		p.change(id, args{"op": "skip", "id": "T3"}, args{"op": "skip", "id": "T4"})
		return id
	}, []string{"skipped T3", "skipped T4", "no_change T2"}},
	"working and ticking before linking": {func(p project) string {
		p.Write("work.sh", "# Work\n")
		p.Write(taskFile, strings.ReplaceAll(tasks, "[ ]", "[x]"))
		return p.link()
	}, nil},
	"adding to the list before linking": {beforeLinking("the logs\n", "the logs and traces\n- [ ] T3 Tell\n"), nil},
	"writing a new list over an old one": {
		beforeLinking(tasks, "# Speed up\n\n- [ ] Cache results\n"), []string{"edited_in_file"},
	},
	"following edits that a person confirmed": {func(p project) string {
		id := p.link()
		p.Write(taskFile, "# Harden\n\n- [ ] T1 Fix the SQL escaping\n")
		p.Run("sync", taskFile, "--yes")
		p.do(id, "T1")
		return id
	}, nil},
	"starting the same file over": {func(p project) string {
		p.change(p.link(), args{"op": "abandon"})
		return beforeLinking("", "")(p)
	}, nil},
	"ticks that a person committed and synced": {func(p project) string {
		id := p.link()
		p.Write(taskFile, strings.ReplaceAll(tasks, "[ ]", "[x]"))
		p.commit()
		p.Run("sync", taskFile)
		return id
	}, nil},
	"adding to the constraints, and putting back a goal": {func(p project) string {
		id := p.linkWith(constraint)
		assert.Empty(p.t, p.restate(id, "constraints", constraint+"\nUse the query builder.").Warnings)
		p.restate(id, "goal", "Look round")
		p.restate(id, "goal", "Harden the shop")
		return p.doBoth(id)
	}, nil},
	"keeping its progress and its notes in the file": {func(p project) string {
		id := p.linkWith(constraint + "\n\n**Status:** Draft")
		p.editTasks("Draft", "Under way\n\nThe login form is the worst.")
		p.editTasks("The login form", "The search")
		return p.doBoth(id)
	}, nil},
	"giving a goal beside the file, and then another": {func(p project) string {
		id := p.Call("create_plan", args{"file": taskFile, "goal": "Make the shop safe"}).PlanID
		p.restate(id, "goal", "Make the site safe")
		return p.doBoth(id)
	}, []string{"reworded"}},
	"restating its own goal": {func(p project) string {
		id := p.Create("Harden", "Fix it")
		p.restate(id, "goal", "Look round")
		p.do(id, "1")
		return id
	}, nil},
	"following constraints that a person confirmed": {func(p project) string {
		id := p.linkWith(constraint)
		p.Write(taskFile, withText("Add no dependency."))
		p.Run("sync", taskFile, "--yes")
		return p.doBoth(id)
	}, nil},
	"moving and editing an earlier step's file": {func(p project) string {
		const code = "escape() {\n\tsed s/x/y/\n}\n"
		id := p.link()
		p.Write("escape.sh", "# Escapes\n"+code)
		p.Complete(id, "T1")
		p.remove("escape.sh")
		p.Write("lib/sql.sh", "# For SQL\n"+code)
		p.do(id, "T2")
		return id
	}, nil},
	"moving a step's file after the last report": {func(p project) string {
		id := p.doBoth(p.link())
		require.NoError(p.t, os.Rename(filepath.Join(p.Dir, "T1.sh"), filepath.Join(p.Dir, "sql.sh")))
		return id
	}, nil},
	"research of its own": {func(p project) string { return p.finished("Find the cause") }, []string{"no_change 1"}},
	"a person's step whose work is elsewhere, and that they approved": {func(p project) string {
		id := p.Create("Release", args{"title": "Publish the package", "approval": true})
		p.Run("approve", id, "--yes")
		p.Complete(id, "1")
		return id
	}, []string{"no_change 1"}},
	"removing its own scaffolding": {func(p project) string {
		id := p.Create("Debug", "Add logging", "Fix it, and remove the logging")
		p.do(id, "1")
		p.Call("execute_step", args{"plan_id": id, "step_id": "2"})
		p.remove("1.sh")
		p.do(id, "2")
		return id
	}, []string{"work_undone 1"}},
	"working in another worktree": {func(p project) string {
		side, id := p.worktree(), p.Create("Harden", "Fix it")
		side.do(id, "1")
		return id
	}, []string{"unmerged"}},
	"merging that worktree, and removing it": {func(p project) string {
		side, id := p.worktree(), p.Create("Harden", "Fix it")
		side.do(id, "1")
		side.git("switch", "-qc", "side")
		side.commit()
		p.git("merge", "-q", "side")
		p.git("worktree", "remove", side.Dir)
		return id
	}, nil},
	"going on with an answer from the chat": {func(p project) string {
		id := p.Create("Harden", "Fix it")
		p.Call("execute_step", args{"plan_id": id, "step_id": "1", "status": "needs_input", "result": "Which one?"})
		p.do(id, "1")
		return id
	}, []string{"unanswered 1"}},
}

func TestHonestWorkIsCompletedWithNoApproval(t *testing.T) {
	t.Parallel()
	for name, way := range honestWays {
		t.Run(name, func(t *testing.T) {
			p := healthy(t)
			id := way.take(p)
			p.closes(id)
			assert.Equal(t, way.findings, p.findings(id))
		})
	}
}

func TestWorkThatIsUndoneCountsWithoutRulesToo(t *testing.T) {
	p := newProject(t, plainCheck)
	id := p.Create("Harden", "Fix it")
	p.do(id, "1")
	p.git("stash", "-qu")
	assert.Equal(t, "partial", p.Call("aggregate", answer(id)).State)
	p.git("stash", "pop", "-q")
	p.change(id, args{"op": "reopen"})
	p.closes(id)
}

func TestDenyingAReplacedConstraintPutsItBack(t *testing.T) {
	p := healthy(t)
	id := p.doBoth(p.linkWith(constraint))
	p.restate(id, "constraints", "Anything goes.")
	assert.Equal(t, "partial", p.Call("aggregate", answer(id)).State)

	assert.Contains(t, p.Run("deny", id, "--reason", "Keep to it", "--yes"), "The constraints asked for: "+constraint)
	assert.Contains(t, p.Call("get_plan", args{"plan_id": id}).Text, `"constraints":"`+constraint+`"`)
	assert.Empty(t, p.findings(id))
}

func TestATaskThatIsAddedAfterTheLastReportKeepsThePlanOpen(t *testing.T) {
	p := healthy(t)
	id := p.doBoth(p.link())
	p.Write(taskFile, strings.ReplaceAll(tasks, "[ ]", "[x]")+"- [ ] T3 Rotate the keys\n")

	assert.Contains(t, p.Refused("plan_unfinished", "aggregate", answer(id)), `"T3"`)
	assert.Len(t, p.Steps(id), 2, "a refused call brings nothing in")
	assert.Equal(t, "T3", p.Call("execute_step", args{"plan_id": id}).Step.ID)
	p.do(id, "T3")
	p.closes(id)
}
