package hostrun_test

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/standin"
)

func TestAUsageLimitIsWaitedOut(t *testing.T) {
	limited := [][]act{{{Write: "half"}, {Limit: time.Second}}, {{Write: "whole", Text: "needs half"}, done}}
	p := newProject(t, script{
		"a": limited, "b": limited, "answer": {{{Limit: time.Second}}, answer},
	}, nil).steps("a", "b", "c: a b")
	assert.Regexp(t, `paused until .*usage limit`, p.finish("--max-attempts", "1"))
	p.isSound()
	assert.Equal(t, "made", p.show("half"))
	assert.Empty(t, p.step("a").Failures)
	assert.Empty(t, p.startsOf("probe"))
	assert.GreaterOrEqual(t, p.startsOf("a")[1].At.Sub(p.startsOf("a")[0].At), time.Second)
}

func TestALimitPastTheDeadlineEndsTheRun(t *testing.T) {
	p := newProject(t, script{"a": {{{Write: "half"}, {Limit: 2 * time.Hour}}}}, nil).steps("a")
	assert.Regexp(t, `(?s)usage limit.*--until`, p.stops("--until", "1h"))
	assert.Equal(t, "made", p.saved("half"))
	assert.Contains(t, p.Run("diff", p.planID, "a"), "half")
	p.isSound()
}

func TestAnOverloadPausesOnlyAHostThatHasWorked(t *testing.T) {
	p := newProject(t, script{"b": {{{Fail: 529}}}}, nil).steps("a", "b: a")
	run, log := p.begin()
	p.hears(log, "paused, and probing until it ends: Claude Code reports an overloaded service")
	require.NoError(t, run.Process.Kill())
	require.Error(t, run.Wait())
	assert.Contains(t, p.stops(), "cannot start or sign in")
	assert.Empty(t, p.step("b").Failures)
}

func TestAnAgentThatQuotesALimitCausesNoPause(t *testing.T) {
	p := newProject(t, script{
		"a": {{{Say: "You've hit your usage limit. 429. Try again at 4:12 AM."}}},
	}, nil).steps("a")
	assert.NotContains(t, p.stops("--max-attempts", "1"), "paused")
	assert.Len(t, p.step("a").Failures, 1)
}

func TestProgressIsContinuedWithinABound(t *testing.T) {
	var progress [][]act
	for i := range 7 {
		progress = append(progress, []act{{Write: fmt.Sprint("part", i)}, standin.Report("in_progress")})
	}
	p := newProject(t, script{"a": progress, "idle": {{standin.Report("in_progress")}}}, nil).steps("a", "idle")
	p.stops("--max-attempts", "1", "--replan", "never")
	assert.Len(t, p.startsOf("a"), 6)
	assert.Len(t, p.startsOf("idle"), 1)
	assert.Contains(t, p.Run("diff", p.planID, "a"), "part0")
}

func TestASpinIsStopped(t *testing.T) {
	acts := script{}
	for _, id := range []string{"a", "b", "c", "d", "e"} {
		acts[id] = [][]act{{{Write: id + ".txt", Text: "needs database"}, done}}
	}
	p := newProject(t, acts, nil).steps("a", "b", "c", "d", "e")
	said := p.stops("--parallel", "1", "--max-attempts", "1", "--replan", "never")
	assert.Contains(t, said, `Each failed the check "unit". Each says: fails: it needs database`)
	assert.Empty(t, p.startsOf("e"))
}

func TestABudgetStartsNoMoreAndLetsWorkLand(t *testing.T) {
	for flag, value := range map[string]string{"--call-budget": "2", "--token-budget": "200", "--cost-budget": "0.5"} {
		t.Run(flag, func(t *testing.T) {
			p := newProject(t, nil, nil).steps("a", "b: a", "c: b")
			assert.Contains(t, p.stops(flag, value), "is spent")
			assert.Equal(t, []string{"a", "b"}, p.landed())
			assert.Equal(t, "pending", p.step("c").Status)
		})
	}
}

func TestWaitGoesOnAfterAnAnswer(t *testing.T) {
	p := newProject(t, script{"a": {{{Write: "half"}, standin.Report("needs_input")}, {done}}}, nil).steps("a", "b")
	run, log := p.begin("--wait")
	p.hears(log, `waiting: Step "a" (Make a) asks`)
	p.Run("answer", p.planID, "a", "Sencha")
	require.NoError(t, run.Wait(), log)
	assert.Equal(t, "made", p.show("half"))
}

func TestAnApprovedStepIsNotStartedAgainUnasked(t *testing.T) {
	p := newProject(t, script{
		"1": {{{Limit: time.Second}}, {{Write: "sent", Text: "needs receipt"}, done}, {{Write: "receipt"}, done}},
	}, nil)
	p.plan(args{"title": "Send the invoice", "approval": true})
	p.Run("approve", p.planID, "1", "--yes")
	assert.Contains(t, p.stops(), "needs approval")
	assert.Len(t, p.startsOf("1"), 2, "a start that did nothing has not used the approval")
	assert.Contains(t, p.Run("approve", p.planID, "1", "--yes"), "may have had its effect")
	p.finish()
}

func TestOneRunForAPlan(t *testing.T) {
	p := newProject(t, script{
		"a": {{{Write: "half"}, {Exec: touch("written")}, {Await: "never"}}, {done}},
	}, nil).steps("a")
	first, log := p.begin()
	p.awaits("written")
	assert.Contains(t, p.stops(), "another run is working on it")
	p.finish("--take-over")
	require.Error(t, first.Wait())
	assert.Contains(t, log.String(), "taken the plan over")
	assert.Equal(t, "made", p.show("half"))
	p.isSound()
}

func TestWorkOutlastsTheRunsEnd(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a test cannot send these there")
	}
	if signal.Ignored(syscall.SIGHUP) { // as under nohup, which a run would inherit unless it is handled here
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	for _, sent := range []syscall.Signal{syscall.SIGHUP, syscall.SIGKILL} {
		t.Run(sent.String(), func(t *testing.T) {
			p := newProject(t, script{
				"a": {{{Write: "half"}, {Exec: touch("written")}, {Await: "never"}}, {done}},
			}, nil).steps("a")
			run, log := p.begin()
			p.awaits("written")
			require.NoError(t, run.Process.Signal(sent))
			require.Error(t, run.Wait())
			assert.Equal(t, sent == syscall.SIGHUP, strings.Contains(log.String(), "interrupted"), log)
			p.finish()
			assert.Equal(t, "made", p.show("half"))
			p.isSound()
		})
	}
}

func TestAHostIsEndedOnceItsStepIsSkipped(t *testing.T) {
	skip := act{Run: []string{"step", "skip", "$PLAN", "a", "--reason", "Not now"}}
	p := newProject(t, script{"a": {{{Write: "half"}, skip, {Await: "never"}}}}, nil).steps("a", "b")
	p.finish()
	assert.Equal(t, []string{"b"}, p.landed())
	assert.Equal(t, "made", p.saved("half"))
}

func TestInPlaceAFailedRequiredCheckGoesToTheReplanner(t *testing.T) {
	p := newProject(t, script{
		"a":      {{{Write: "a.txt", Text: "needs repair.txt"}, done}},
		"replan": {{revise(`{"op": "add", "id": "repair", "title": "Repair it"}`)}},
	}, nil).steps("a")
	outcome := p.resume("--in-place", "--replan", "never", "--check-wait", "1ms")
	assert.Equal(t, 1, outcome.Code)
	assert.Empty(t, outcome.Stdout)
	p.finish("--in-place")
	assert.Equal(t, "?? a.txt\n?? repair.txt", p.git("status", "--porcelain"))
}

// touch is a command that makes a file in the stand-in's folder.
func touch(name string) []string {
	return []string{must(os.Executable()), "setup", "$FOLDER/" + name, "$FOLDER/" + name}
}

func (r *rig) awaits(name string) {
	r.t.Helper()
	r.eventually(func() bool { return must(filepath.Glob(filepath.Join(r.folder, name))) != nil })
}

func TestThePersonIsToldOfAPauseAndOfTheEnd(t *testing.T) {
	p := newProject(t, script{"a": {{{Limit: time.Second}}, {{Write: "tea"}, done}}}, nil).steps("a")
	told := filepath.Join(p.folder, "told")
	p.Configure(fmt.Sprintf("notify = [%q, 'append', %q]", must(os.Executable()), told))
	p.finish()
	assert.Regexp(t, `(?s)"run_paused","plan_id":"`+p.planID+`.*usage limit.*"run_ended".*is completed.*git merge`,
		string(must(os.ReadFile(told))))
}

func TestThePersonIsToldOnceOfAStepThatIsBlockedWhileARunWaits(t *testing.T) {
	p := newProject(t, script{
		"a": {{standin.Report("needs_input")}}, "b": {{{Await: "asked"}, standin.Report("blocked")}},
	}, nil).steps("a", "b")
	file := p.Write(filepath.Join(p.folder, "told"), "")
	p.Configure(fmt.Sprintf("notify = [%q, 'append', %q]", must(os.Executable()), file))
	told := func(words string) int { return strings.Count(string(must(os.ReadFile(file))), words) }
	run, log := p.begin("--wait")
	p.eventually(func() bool { return told("asks") > 0 })
	p.signal("asked")
	p.eventually(func() bool { return told("is blocked: Make b") > 0 })

	// Neither a change to the plan nor the end of the run tells of it again.
	p.hears(log, "waiting:")
	p.Run("note", p.planID, "I will look later.")
	p.Run("step", "skip", p.planID, "a", "--reason", "Not now")
	assert.Error(t, run.Wait())
	assert.Equal(t, 1, told("is blocked: Make b"), string(must(os.ReadFile(file))))
}
