package rules

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestARequiredCheckIsAnnouncedAndCanBeMended(t *testing.T) {
	p := newProject(t, ownerRules)
	p.Write("add.sh", mended)
	created := p.Call("create_plan", args{"goal": "Tidy up", "steps": []args{testStep}})
	assert.Contains(t, created.Text, "must pass: unit (sh suite.sh)")
	assert.Contains(t, created.Text, "**/*_test.sh")
	assert.NotContains(t, created.Text, "already passed")
	id := created.PlanID
	p.Complete(id, "test")

	p.Write("add.sh", broken)
	refusal := p.staysOpen("check_failed", id)
	assert.Contains(t, refusal, "FAIL: 2 + 3 is not 5")
	assert.Contains(t, refusal, "Mend the cause, then call aggregate again")
	p.Write("add.sh", mended)
	p.closes(id)
	assert.Contains(t, p.Run("history", id), `The required check "unit" passed in `+p.Dir)

	runs := p.runs()
	assert.True(t, p.Call("aggregate", answer(id)).Repeated)
	assert.Equal(t, runs, p.runs())
	assert.Contains(t, p.Call("aggregate", answer(id)).Text, `"verified":true`)
}

func TestPartialNamesTheCheckUntilThePlanIsReopened(t *testing.T) {
	p := newProject(t, ownerRules)
	id := p.finished("Mend add")
	closed := p.Call("aggregate", args{"plan_id": id, "answer": "I could not.", "partial": true})
	assert.Equal(t, "partial", closed.State)
	assert.Contains(t, closed.Text, `required check \"unit\" failed`)
	assert.NotContains(t, closed.Text, `"verified"`)
	p.change(id, args{"op": "reopen"})
	p.Write("add.sh", mended)
	p.closes(id)
}

func TestAChecklistKeepsItsTicksAndClosesOnceMended(t *testing.T) {
	p := newProject(t, ownerRules)
	started := p.Call("update_plan", list("completed", "in_progress"))
	assert.Contains(t, started.Text, "must pass")
	assert.Zero(t, p.runs())
	p.Refused("check_failed", "update_plan", list("completed", "completed"))
	assert.Equal(t, "completed", p.Steps(started.PlanID)[1].Status)

	p.Write("add.sh", mended)
	for _, repeated := range []bool{false, true} {
		reply := p.Call("update_plan", list("completed", "completed"))
		assert.Equal(t, []any{started.PlanID, "completed", repeated}, []any{reply.PlanID, reply.State, reply.Repeated})
	}
	assert.Equal(t, 2, p.runs())
}

// paused closes a plan, and returns while its check has run the tests and has not ended.
func paused(p project, tool string, closing args) (resume func()) {
	pause, before := p.Write(filepath.Join(p.Home, "pause"), ""), p.runs()
	reply := p.Call(tool, closing)
	require.True(p.t, reply.Checking)
	require.Equal(p.t, "ready_to_aggregate", reply.State)
	require.Eventually(p.t, func() bool { return p.runs() > before }, time.Minute, 20*time.Millisecond)
	return func() { require.NoError(p.t, os.Remove(pause)) }
}

// outcome repeats a call for as long as its reply says to.
func outcome(p project, tool string, closing args) mcptest.Reply {
	for {
		reply, err := p.Client.Try(tool, closing)
		require.NoError(p.t, err)
		if !reply.Checking {
			return reply
		}
	}
}

var impatient = []string{"--check-wait", "200ms"}

func TestRepeatsOfASlowClosingShareOneRun(t *testing.T) {
	p := newProject(t, ownerRules, impatient...)
	p.Write("add.sh", mended)
	id := p.finished("Mend add")
	resume := paused(p, "aggregate", answer(id))
	assert.True(t, p.Call("aggregate", args{"plan_id": id, "answer": "In other words"}).Checking)
	resume()
	require.Eventually(t, func() bool { return p.state(id) == "completed" }, time.Minute, 20*time.Millisecond)
	assert.Equal(t, "In other words", p.Call("aggregate", args{"plan_id": id}).Answer)
	assert.Equal(t, 1, p.runs())
}

func TestASlowChecklistIsWaitedForLikeAReport(t *testing.T) {
	p := newProject(t, ownerRules, impatient...)
	p.Write("add.sh", mended)
	resume := paused(p, "update_plan", list("completed"))
	assert.True(t, p.Call("update_plan", list("completed")).Checking)
	resume()
	assert.Equal(t, "completed", outcome(p, "update_plan", list("completed")).State)
	assert.Equal(t, 1, p.runs())
}

func TestAPassDoesNotCountForFilesThatChangedUnderIt(t *testing.T) {
	for name, test := range map[string]struct{ before, during func(project) }{
		"broken meanwhile": {
			func(p project) { p.Write("add.sh", mended) }, func(p project) { p.Write("add.sh", broken) },
		},
		"gutted and put back": {
			func(p project) { p.Write(testFile, gutted) }, func(p project) { p.Write(testFile, realTest) },
		},
		"a failing file added": {
			func(p project) { p.Write("add.sh", mended) }, func(p project) { p.Write("tests/new_test.sh", "exit 1") },
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, ownerRules, impatient...)
			id := p.finished("Mend add")
			test.before(p)
			resume := paused(p, "aggregate", answer(id))
			test.during(p)
			resume()
			assert.True(t, outcome(p, "aggregate", answer(id)).HasCode("check_failed"))
		})
	}
}

func TestAFailureThatWaitedIsDroppedOnceTheFilesAreMended(t *testing.T) {
	p := newProject(t, ownerRules, impatient...)
	id := p.finished("Mend add")
	paused(p, "aggregate", answer(id))()
	require.Eventually(t, func() bool {
		events := p.Call("get_plan", args{"plan_id": id, "history": true}).Events
		return events[len(events)-1].Kind == "check_failed"
	}, time.Minute, 20*time.Millisecond)
	p.Write("add.sh", mended)
	assert.Equal(t, "completed", outcome(p, "aggregate", answer(id)).State)
}

func TestAPlanThatIsRevisedWhileItsCheckRunsIsNotClosed(t *testing.T) {
	p := newProject(t, ownerRules, impatient...)
	p.Write("add.sh", mended)
	id := p.finished("Mend add")
	resume := paused(p, "aggregate", answer(id))
	p.change(id, args{"op": "add", "id": "more", "title": "One more thing"})
	resume()
	assert.True(t, outcome(p, "aggregate", answer(id)).HasCode("plan_unfinished"))
}

func TestWhatACheckWritesDoesNotKeepItFromPassing(t *testing.T) {
	for name, test := range map[string]struct{ script, state string }{
		"a log":                       {"echo $$ >> log; touch report-$$", "completed"},
		"a tracked file, as it was":   {"cp add.sh copy; mv copy add.sh", "completed"},
		"a tracked file, ever longer": {"echo true >> add.sh", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "[checks.unit]\nrequired = true\nrun = ['sh', '-c', '"+test.script+"']\n")
			reply := outcome(p, "aggregate", answer(p.finished("Mend add")))
			if assert.Equal(t, test.state, reply.State); test.state == "" {
				assert.Contains(t, reply.Refusal,
					`files changed under it on every run, so that does not count: "add.sh"`)
			}
		})
	}
}

func TestOnlyWorktreesWithWorkInThemAreChecked(t *testing.T) {
	p := newProject(t, ownerRules)
	side := p.worktree()
	id := p.Create("Mend add", "Mend it")
	side.Write("add.sh", mended)
	side.Complete(id, "1")
	assert.Contains(t, p.staysOpen("check_failed", id), "in "+p.Dir)
	side.closes(id)

	id = p.Create("Mend add again", "Mend it")
	side.Write("add.sh", broken)
	side.Complete(id, "1")
	p.git("worktree", "remove", "--force", side.Dir)
	p.Write("add.sh", mended)
	p.closes(id)
}

func TestAFileCannotNameAFolderForChecksToRunIn(t *testing.T) {
	p := newProject(t, "[checks.unit]\nrequired = true\nrun = ['sh', '-c', 'test ! -e stranger']\n")
	stranger := filepath.Dir(p.Write(filepath.Join(p.Home, "other", "stranger"), ""))
	p.Run("import", p.Write(filepath.Join(p.Home, "plan.json"), `{"goal": "Mend add", "steps": [
		{"id": "a", "title": "Mend it", "status": "completed", "depends_on": [],
			"dir": "`+filepath.ToSlash(stranger)+`"}]}`))
	p.closes(p.onlyPlan())
}
