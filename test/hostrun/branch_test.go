package hostrun_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/standin"
	"github.com/planstep/planstep/internal/testkit/tooltest"
)

func TestStepsAreDoneSideBySideAndLandAsCheckedCommits(t *testing.T) {
	// b and c wait for each other, and commit as they please.
	p := newProject(t, script{
		"b": {{{Await: "c.1"}, {Write: "b.txt", Text: "needs a.txt"}, done}},
		"c": {{{Await: "b.1"}, {Write: "c.txt"}, {Exec: []string{"git", "add", "-A"}},
			{Exec: []string{"git", "commit", "-qm", "Mine"}}, {Write: "more.txt"}, done}},
	}, nil).steps("a", "b: a", "c: a", "d: b c")
	p.Write(".git/hooks/post-checkout", "#!/bin/sh\nexit 1\n")
	require.NoError(t, os.Chmod(filepath.Join(p.Dir, ".git/hooks/post-checkout"), 0o755))
	index := must(os.ReadFile(filepath.Join(p.Dir, ".git/index")))
	said := p.finish()

	assert.Equal(t, index, must(os.ReadFile(filepath.Join(p.Dir, ".git/index"))))
	p.isSound()
	assert.ElementsMatch(t, []string{"a", "b", "c", "d"}, p.landed())
	assert.Equal(t, "4", p.git("rev-list", "--count", "main.."+p.branch()))
	assert.Equal(t, "Owner: Make d\n\nresult of d\n\nPlanstep-Plan: "+p.planID+"\nPlanstep-Step: d",
		p.git("log", "-1", "--format=%an: %B", p.branch()))
	assert.Empty(t, p.git("status", "--porcelain"))
	assert.Empty(t, p.git("for-each-ref", "refs/planstep"))
	assert.True(t, p.step("c").Verified)
	assert.Regexp(t, `(?s)c\.txt.*more\.txt`, p.Run("diff", p.planID, "c"))
	assert.NotContains(t, p.Run("diff", p.planID, "c"), "b.txt")
	assert.Regexp(t, `(?s)a\.txt.*d\.txt`, p.Run("diff", p.planID))
	for _, line := range []string{"may edit its worktree", "5 starts, 550 tokens, $1.25", "git merge " + p.branch()} {
		assert.Contains(t, said, line)
	}
	assert.NotContains(t, said, "left out")
	assert.NotEqual(t, p.startsOf("b")[0].Dir, p.startsOf("c")[0].Dir)
	assert.Contains(t, p.startsOf("answer")[0].Args, "--tools=Read,Grep,Glob")
}

func TestTheLongestPathStartsFirst(t *testing.T) {
	waits := [][]act{{{Await: "c.1"}, {Write: "same.txt"}, done}}
	p := newProject(t, script{"a": waits, "b": waits}, nil).steps("a", "b", "c", "d: c")
	p.finish("--parallel", "2")
}

func TestTwoStepsOnOneLine(t *testing.T) {
	rewrite := func(other, text string) [][]act {
		return [][]act{
			{{Await: other + ".1"}, {Write: "line", Text: text}, done},
			{done}, // with the markers still there
			{{Exec: []string{"git", "grep", "-q", "-e", "=======", "line"}}, {Write: "line", Text: "both\n"}, done},
		}
	}
	p := newProject(t, script{
		"a": rewrite("b", "of a\n"), "b": rewrite("a", "of b\n"),
	}, files{"line": "old\n"}).steps("a", "b")
	p.finish("--max-attempts", "1")
	p.isSound()
	assert.Equal(t, "both", p.show("line"))
	second := p.landed()[1]
	require.Len(t, p.startsOf(second), 3)
	assert.Contains(t, p.startsOf(second)[1].Prompt, `"conflicts":{"files":["line"]`)
	assert.Contains(t, p.startsOf(second)[1].Prompt, `"yours":"refs/planstep/`)
	assert.Empty(t, p.step(second).Failures)
}

func TestTwoStepsThatPassAloneAndFailTogether(t *testing.T) {
	write := func(own, other string) [][]act {
		return [][]act{
			{
				{Await: other + ".1"}, {Write: own + ".txt", Text: "forbids " + other + ".txt"},
				{Write: own + ".kept"}, done,
			},
			{{Write: own + ".txt"}, {Write: other + ".txt"}, done},
		}
	}
	p := newProject(t, script{"a": write("a", "b"), "b": write("b", "a")}, nil).steps("a", "b")
	p.finish()
	p.isSound()
	second := p.landed()[1]
	assert.Len(t, p.step(second).Failures, 1)
	assert.Contains(t, p.startsOf(second)[1].Prompt, "fails: it forbids")
	assert.Equal(t, "made", p.show(second+".kept"))
}

func TestAStepThatAlwaysBreaksTheTestsStopsNoOther(t *testing.T) {
	p := newProject(t, script{
		"bad":    {{{Write: "bad.txt", Text: "needs a miracle"}, done}},
		"b":      {{{Await: "replan.1"}, {Write: "b.txt"}, done}},
		"replan": {{{Await: "c.1"}}}, // so it works beside the steps
	}, nil).steps("a", "bad: a", "b: a", "after: bad", "c: b")
	said := p.stops()
	p.isSound()
	assert.Equal(t, []string{"a", "b", "c"}, p.landed())
	assert.Contains(t, said, `Step "bad" (Make bad) is blocked: its check "unit" failed`)
	assert.Len(t, p.startsOf("bad"), 3)
	assert.Contains(t, p.saved("bad.txt"), "needs a miracle")
	assert.Contains(t, p.Run("diff", p.planID, "bad"), "+needs a miracle")

	p.Run("delete", p.planID, "--yes")
	assert.Empty(t, p.git("for-each-ref", "refs/planstep"))
	assert.Len(t, p.landed(), 3)
}

func TestAPersonWorksMeanwhile(t *testing.T) {
	p := newProject(t, script{"b": {{{Await: "go"}, {Write: "b.txt"}, done}}}, files{"mine": "old"}).steps("a", "b: a")
	p.Write("draft", "needs a miracle")
	run, log := p.begin()
	p.hears(log, "step b started")
	assert.Contains(t, log.String(), `left out of the branch, since they are not committed: "draft"`)
	p.git("switch", "-q", p.branch())
	p.Write("theirs.txt", "a commit of the person's")
	p.git("add", "theirs.txt")
	p.git("commit", "-qm", "Mine")
	p.Write("mine", "edited")
	p.signal("go")
	require.NoError(t, run.Wait(), log)

	p.isSound()
	assert.Equal(t, "Make b\nMine\nMake a\nBegin", p.git("log", "--format=%s"))
	assert.Equal(t, "M mine\n?? draft", p.git("status", "--porcelain"))
	assert.FileExists(t, filepath.Join(p.Dir, "b.txt"))
}

func TestAHostCannotCommitToTheBranch(t *testing.T) {
	git := func(args ...string) act { return act{Exec: append([]string{"git"}, args...)} }
	p := newProject(t, script{"a": {
		{
			git("switch", "-q", "planstep/$PLAN"), {Write: "a.txt", Text: "needs more"},
			git("add", "-A"), git("commit", "-qm", "Unchecked"), done,
		},
		{{Write: "more"}, done},
	}}, nil).steps("a")
	p.finish()
	p.isSound()
	assert.Equal(t, "needs more", p.show("a.txt"))
}

func TestTheRequiredChecksAreTriedFirst(t *testing.T) {
	p := newProject(t, script{"c": {{{Write: "c.txt", Text: "needs a miracle"}, done}}}, files{"test": "needs b.txt"})
	assert.Contains(t, p.Try("", "run", "Make tea", "--host", "claude-code").Stderr, "it needs b.txt")
	said := p.steps("a", "b: a", "c: b").stops()
	assert.Regexp(t, `(?s)it needs b.txt.*setup.*--start-failing`, said)
	assert.Empty(t, p.starts())
	assert.Empty(t, p.git("branch", "--list", "planstep/*"))

	p.stops("--start-failing", "--max-attempts", "1")
	assert.Equal(t, []string{"a", "b"}, p.landed(), "the check binds once b has made it pass")
}

func TestAWorktreeIsSetUp(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	p := newProject(t, script{"b": {{{Write: "go.mod", Text: "module new"}, done}}}, files{
		".planstep.toml": fmt.Sprintf("setup = [%q, 'setup', %q, 'installed']", must(os.Executable()), log),
		".gitignore":     "installed\n.env\n", ".worktreeinclude": ".env", "test": "needs installed\nneeds .env",
	}).steps("a", "b: a", "c: b")
	p.Write(".env", "")
	p.finish("--parallel", "1")
	assert.Equal(t, "checks\n1\nchecks\n1\n", string(must(os.ReadFile(log))), "once each, and after go.mod changes")
}

func TestWhatSetupWritesDoesNotLand(t *testing.T) {
	setup := fmt.Sprintf("setup = [%q, 'setup', %q, 'lock']", must(os.Executable()), filepath.Join(t.TempDir(), "log"))
	p := newProject(t, nil, files{".planstep.toml": setup, "test": "needs lock"}).steps("a", "b: a")
	p.finish()
	assert.Equal(t, "a.txt\nb.txt", p.git("diff", "--name-only", "main", p.branch()))
}

func TestTestsWrittenFirstLandWithTheStepThatPassesThem(t *testing.T) {
	const tests = "package p\n\n// needs second.txt\nfunc TestIt(t *testing.T) {}\n"
	const more = tests + "\nfunc TestMore(t *testing.T) {}\n"
	p := newProject(t, script{
		"tests": {{{Write: "it_test.go", Text: tests}, done}},
		"first": {{
			{Exec: []string{"git", "grep", "-q", "TestIt"}}, {Write: "it_test.go", Text: more},
			{Write: "first.txt"}, done,
		}},
	}, nil).steps("tests", "first: tests", "aside", "second: first")
	p.finish()
	p.isSound()
	assert.ElementsMatch(t, []string{"first", "aside", "second"}, p.landed())
	assert.Equal(t, "Make second", p.git("log", "--format=%s", p.branch(), "--", "it_test.go"))
	assert.Equal(t, strings.TrimSpace(more), p.show("it_test.go"))
	assert.False(t, p.step("tests").Verified)
	assert.Contains(t, p.startsOf("tests")[0].Prompt, "add no stub")
	assert.NotContains(t, p.startsOf("answer")[0].Prompt, "partial", "the work is on the branch")
}

func TestTestsWrittenFirstThatConflictAreSettledByTheStepThatNeedsThem(t *testing.T) {
	write := func(text string) [][]act { return [][]act{{{Write: "it_test.go", Text: text}, done}} }
	const both = "// needs a.txt\n// needs b.txt\n"
	p := newProject(t, script{
		"testA": write("// needs a.txt\n"), "testB": write("// needs b.txt\n"),
		"b": {{{Write: "it_test.go", Text: both}, {Write: "b.txt"}, done}},
	}, nil).steps("testA", "testB", "a: testA", "b: testB a")
	p.finish()
	p.isSound()
	assert.Contains(t, p.startsOf("b")[0].Prompt, `"conflicts":{"files":["it_test.go"]`)
	assert.Equal(t, both, p.show("it_test.go")+"\n")
}

func TestClosingNeedsTheTestsThatWereWrittenFirst(t *testing.T) {
	p := newProject(t, script{
		"tests":  {{{Write: "it_test.go", Text: "// needs repair.txt\n"}, done}},
		"replan": {{revise(`{"op": "add", "id": "repair", "title": "Repair it", "depends_on": []}`)}},
	}, nil).steps("tests", "lazy: tests")
	assert.Contains(t, p.stops("--replan", "never"), "it needs repair.txt")
	assert.Empty(t, p.startsOf("answer"))
	p.finish()
	p.isSound()
	assert.Contains(t, p.startsOf("replan")[0].Prompt, "it needs repair.txt")
	assert.Equal(t, "Repair it", p.git("log", "--format=%s", p.branch(), "--", "it_test.go"))
}

func TestAChangedTestLandsAndIsPutToThePersonAtClosing(t *testing.T) {
	p := newProject(t, script{"a": {{{Write: "it_test.go", Text: "package p\n"}, done}}},
		files{"it_test.go": "package p\n\nfunc TestIt(t *testing.T) { t.Log() }\n"}).steps("a")
	assert.Contains(t, p.stops(), "planstep approve "+p.planID)
	assert.Equal(t, []string{"a"}, p.landed())
	assert.Contains(t, p.Run("approve", p.planID, "--yes"), "-func TestIt")
	p.finish()
}

func TestAChangedTestCanBeDecidedBeforeThePlanIsFinished(t *testing.T) {
	p := newProject(t, script{
		"a": {{{Write: "it_test.go", Text: "package p\n"}, done}},
		"b": {{standin.Report("needs_input")}, {done}},
	}, files{"it_test.go": "package p\n\nfunc TestIt(t *testing.T) { t.Log() }\n"}).steps("a", "b")
	assert.Regexp(t, `(?s)Protected files have changed.*"b" \(Make b\) asks`, p.stops())
	assert.Contains(t, p.Run("approve", p.planID, "--yes"), "-func TestIt")
	p.Run("answer", p.planID, "b", "Sencha")
	p.finish()
}

func TestADeniedChangeToATestGoesToTheReplanner(t *testing.T) {
	const test = "package p\n\nfunc TestIt(t *testing.T) { t.Log() }\n"
	p := newProject(t, script{
		"a":      {{{Write: "it_test.go", Text: "package p\n"}, {Write: "a.txt"}, done}},
		"replan": {{revise(`{"op": "add", "id": "undo", "title": "Put the test back"}`)}},
		"undo":   {{{Write: "it_test.go", Text: test}, done}},
	}, files{"it_test.go": test}).steps("a")
	p.stops()
	p.Run("deny", p.planID, "--reason", "Keep that test.", "--yes")
	p.finish()
	assert.Contains(t, p.startsOf("replan")[0].Prompt, "Keep that test.")
}

func TestUncommittedTestsAreNoChangeOfTheRun(t *testing.T) {
	p := newProject(t, nil, files{"it_test.go": "package p\n"})
	p.Write("it_test.go", "package p\n\nfunc TestIt(t *testing.T) {}\n")
	p.Write("new_test.go", "package p\n\nfunc TestNew(t *testing.T) {}\n")
	p.steps("a").finish()
}

func TestAChangeToWhatRunsTheTestsWaitsForThePerson(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has no sh")
	}
	p := newProject(t, script{"a": {{{Write: "lint.sh", Text: "exit 0\n"}, done}}}, files{
		".planstep.toml": "[checks.lint]\nrun = ['/bin/sh', 'lint.sh']\nrequired = true",
		"lint.sh":        "test -f lint.sh\n",
	}).steps("a", "b")
	assert.Contains(t, p.stops(), `Step "a" (Make a) needs approval`)
	assert.Equal(t, []string{"b"}, p.landed())
	assert.Contains(t, p.Run("approve", p.planID, "a", "--yes"), "+exit 0")
	p.finish()
	assert.Equal(t, []string{"b", "a"}, p.landed())
	assert.Len(t, p.startsOf("a"), 1)
}

func TestAPlanFileIsLinkedRunAndResumed(t *testing.T) {
	const tasks = "# Tea\n\n- [ ] Boil\n  - [ ] Fill\n- [ ] Pour\n\n## Deferred\n\n- [ ] Bake\n"
	ticksAll := act{Write: "spec/tasks.md", Text: strings.ReplaceAll(tasks, "[ ]", "[x]")}
	p := newProject(t, script{"1.1": {{ticksAll, {Write: "water"}, done}}}, nil)
	p.Write("spec/tasks.md", tasks)
	p.Write("spec/notes.md", "Sencha")
	command := []string{"run", "spec/tasks.md", "--host", "claude-code", "--branch", "tea"}
	assert.Contains(t, p.Try("", append(command, "--call-budget", "2")...).Stderr, "the call budget of 2 is spent")
	assert.Equal(t, strings.Replace(tasks, "[ ] Fill", "[x] Fill", 1), p.git("show", "tea:spec/tasks.md")+"\n")
	assert.Equal(t, "Sencha", p.git("show", "tea^:spec/notes.md"))

	outcome := p.Try("", command...)
	require.Zero(t, outcome.Code, outcome.Stderr)
	assert.Len(t, p.starts(), 3, "two steps and the answer: none for the parent, none to replan")
	assert.Equal(t, strings.TrimSpace(strings.Replace(tasks, "[ ]", "[x]", 3)), p.git("show", "tea:spec/tasks.md"))
	assert.Equal(t, tasks, string(must(os.ReadFile(filepath.Join(p.Dir, "spec/tasks.md")))))
	p.Run(command...)
	assert.Len(t, p.starts(), 3)

	p.merge(outcome.Stderr)
}

// merge does as a run's last line says.
func (p *project) merge(said string) {
	_, merge, _ := strings.Cut(said, "To merge:")
	for command := range strings.SplitSeq(merge, "&&") {
		p.git(strings.Fields(strings.ReplaceAll(command, "'", ""))[1:]...)
	}
	assert.Equal(p.t, p.git("rev-parse", "tea"), p.git("rev-parse", "main"))
	assert.Empty(p.t, p.git("status", "--porcelain", "--untracked-files=no"))
}

func TestARepositoryWithNoCommitAndNoUser(t *testing.T) {
	p := newProject(t, nil, nil)
	p.git("update-ref", "-d", "HEAD")
	p.git("read-tree", "--empty")
	p.Write(filepath.Join(p.Home, ".gitconfig"), "[user]\nuseConfigOnly = true\n")
	p.Write("tasks.md", "- [ ] Boil\n")
	outcome := p.Try("", "run", "tasks.md", "--host", "claude-code", "--branch", "tea")
	require.Zero(t, outcome.Code, outcome.Stderr)
	assert.Equal(t, "planstep: Boil\nplanstep: Add the plan", p.git("log", "--format=%an: %s", "tea"))
	p.merge(outcome.Stderr)
}

func TestTheHostPlansFromAFileWithNoTasks(t *testing.T) {
	p := newProject(t, script{
		"plan": {{{Tool: "create_plan", Args: `{"goal": "Tea", "steps": ["Boil", "Pour"]}`}}},
	}, nil)
	p.Write("idea.md", "I would like some tea.\n")
	command := []string{"run", "idea.md", "--host", "claude-code"}
	assert.Equal(t, 1, p.Try("", append(command, "--call-budget", "2")...).Code)
	p.Run(command...)
	require.Len(t, p.startsOf("plan"), 1)
	assert.Contains(t, p.startsOf("plan")[0].Prompt, "I would like some tea.")
	assert.Contains(t, p.Try("", "run", "ideas.md", "--host", "claude-code").Stderr, `there is no file "ideas.md"`)
}

func TestWorkIsNeverSplitBetweenTheFolderAndABranch(t *testing.T) {
	p := newProject(t, nil, nil).steps("a", "b: a", "c: b")
	p.stops("--in-place", "--call-budget", "1")
	assert.FileExists(t, filepath.Join(p.Dir, "a.txt"))
	assert.Contains(t, p.stops(), `left work uncommitted, which a branch would lack: "a.txt"`)

	p.git("add", "-A")
	p.git("commit", "-qm", "a")
	assert.Contains(t, p.stops("--branch", "main"), "exists already")
	p.stops("--call-budget", "1")
	assert.Contains(t, p.stops("--in-place"), "that this folder lacks")
	tip := p.git("rev-parse", p.branch())
	p.git("branch", "-qD", p.branch())
	assert.Contains(t, p.stops(), "git branch "+p.branch()+" "+tip[:12])
	p.git("merge", "-q", tip)
	p.finish("--in-place")
	assert.FileExists(t, filepath.Join(p.Dir, "c.txt"))
}

func TestAReportThatTheEngineWouldRefuseGoesBackAtOnce(t *testing.T) {
	shown := act{Tool: done.Tool, Args: strings.Replace(done.Args, "{", `{"evidence": "It is.", `, 1)}
	p := newProject(t, script{
		"1": {{{Write: "tea"}, done, {Run: []string{"note", "$PLAN", "Use the blue pot."}}, shown, shown, done}},
	}, nil)
	p.plan(args{"title": "Brew the tea", "done_when": "It is brown"}).finish()
	for i, reply := range []string{"evidence_required", "Use the blue pot.", "end your turn", "out of your hands"} {
		assert.Contains(t, p.startsOf("1")[0].Replies[i], reply)
	}
}

func TestAToolStepGetsNoHostAndNoCommit(t *testing.T) {
	p, shop := newProject(t, nil, nil), tooltest.NewShop(t)
	p.Env = append(p.Env, "PLANSTEP_METHODS=calls")
	call := args{"tool": "read_order", "arguments": args{"order": "7"}}
	p.plan(args{"title": "Read the order", "call": call}, "Brew it")
	p.finish("--mcp-config", shop.ConfigFile(t))
	assert.Equal(t, []string{"read_order"}, shop.Calls())
	assert.Equal(t, []string{"2"}, p.landed())
	assert.Contains(t, p.starts()[0].Prompt, "two mugs")
}

func TestTheOperatorsOwnHost(t *testing.T) {
	p := newProject(t, nil, nil).steps("a", "b")
	p.Configure("[hosts.mine]\nrun = ['claude', '--mcp-config={mcp_config}']")
	assert.Contains(t, p.stops("--host", "mine", "--cost-budget", "1"), "mine reports no cost")
	assert.Contains(t, p.finish("--host", "mine"), "3 starts, cost unknown")
	p.isSound()
	assert.Contains(t, p.startsOf("b")[0].Env, "PLANSTEP_RUN_WORKER=2")
}
