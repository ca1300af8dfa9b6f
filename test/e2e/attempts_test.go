package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/plan"
)

// changeOf reads a step's change as "a.txt+1-0 b.txt+0-2 with [c]".
func (p testPlan) changeOf(t *testing.T, id string) (change string) {
	var reply struct{ Step plan.Changes }
	require.NoError(t, json.Unmarshal([]byte(p.Call("get_plan", p.args(args{"step_id": id})).Text), &reply))
	for _, file := range reply.Step.Files {
		change += fmt.Sprintf(" %s+%d-%d", file.Path, file.Added, file.Removed)
	}
	if reply.Step.SharedWith != nil {
		change += fmt.Sprint(" with ", reply.Step.SharedWith)
	}
	if reply.Step.FilesUnknown {
		change += " unknown"
	}
	return change[min(len(change), 1):]
}

// filesInBrief returns what a reply's brief says of files.
func filesInBrief(t *testing.T, reply mcptest.Reply) (left plan.FileList, inputs []plan.Input) {
	var parsed struct {
		Step struct {
			LeftChanged plan.FileList `json:"left_changed"`
			Inputs      []plan.Input
		}
	}
	require.NoError(t, json.Unmarshal([]byte(reply.Text), &parsed))
	return parsed.Step.LeftChanged, parsed.Step.Inputs
}

func (r repository) addWorktree() string {
	const name = "side"
	dir := filepath.Join(r.Home, name)
	r.git("worktree", "add", "-q", "-b", name, dir)
	return dir
}

func TestEachStepKnowsItsOwnChangeAndTheRepositoryIsLeftAlone(t *testing.T) {
	r := newRepository(t)
	r.Write("mine.txt", "before the plan\n")
	p := newPlan(r.Stdio(), step("a"), checked(step("b", "a"), "unit"), step("c", "b"))
	state := func() string {
		index, err := os.ReadFile(filepath.Join(r.Dir, ".git", "index"))
		require.NoError(t, err)
		return r.git("count-objects", "-v") + r.git("for-each-ref") + string(index)
	}
	p.take()
	r.Write("source.txt", "one\ntwo\n")
	r.git("commit", "-qam", "Two")
	r.Write("new.txt", "new\n")
	asLeft := state()

	_, inputs := filesInBrief(t, p.send("a", "completed"))
	assert.Equal(t, plan.FileList{Files: []string{"new.txt", "source.txt"}}, inputs[0].FileList)
	r.Write("mended", "yes\n")
	require.NoError(t, os.Remove(filepath.Join(r.Dir, "new.txt")))
	p.complete("b", "c")

	assert.Equal(t, "new.txt+1-0 source.txt+2-1", p.changeOf(t, "a"))
	assert.Equal(t, "mended+1-0 new.txt+0-1", p.changeOf(t, "b"))
	assert.Empty(t, p.changeOf(t, "c"))
	assert.Contains(t, r.Run("show", p.id, "a"), "source.txt (+2 -1)")
	assert.Contains(t, r.Run("diff", p.id, "a"), "+two\n")
	assert.NotContains(t, r.Run("diff", p.id, "b"), "source.txt")
	assert.NotContains(t, r.Run("diff", p.id), "mine.txt")
	assert.Equal(t, asLeft, state())

	r.git("apply", "-R", r.Write(filepath.Join(r.Home, "b.patch"), r.Run("diff", p.id, "b")))
	assert.FileExists(t, filepath.Join(r.Dir, "new.txt"))
	assert.NoFileExists(t, filepath.Join(r.Dir, "mended"))
}

func TestStepsThatOverlapOrAreReportedTogetherShareTheirChange(t *testing.T) {
	r := newRepository(t)
	p := newPlan(r.Stdio(), step("a"), step("b"), step("c"), step("d"), step("e"))
	stay := args{"take_next": false}
	p.take(args{"agent": "ann"})
	p.take(args{"agent": "bob"})
	r.Write("first.txt", "x\n")
	p.send("a", "completed", stay, args{"agent": "ann"})
	p.send("b", "completed", stay, args{"agent": "bob"})
	r.Write("second.txt", "x\n")
	p.Call("execute_step", p.args(stay, args{"step_ids": []string{"c", "d"}, "status": "completed", "result": "Both"}))
	r.Write("third.txt", "x\n")
	p.complete("e")

	for id, want := range map[string]string{
		"a": "first.txt+1-0 with [b]", "b": "first.txt+1-0 with [a]",
		"c": "second.txt+1-0 with [d]", "d": "second.txt+1-0 with [c]", "e": "third.txt+1-0",
	} {
		assert.Equal(t, want, p.changeOf(t, id), id)
	}
}

func TestAnAgentThatLostItsContextIsToldWhatItHasChangedSoFar(t *testing.T) {
	r := newRepository(t)
	p := newPlan(r.Stdio(), step("a"))
	p.take()
	r.Write("half.txt", "x\n")
	assert.Contains(t, p.Call("get_plan", args{}).Text, `"left_changed":{"files":["half.txt"]}`)
}

func TestALaterAttemptIsToldWhatEarlierOnesLeftChanged(t *testing.T) {
	r := newRepository(t)
	p := newPlan(r.Stdio(), step("a"), step("b"))
	left := func(reply mcptest.Reply) []string {
		list, _ := filesInBrief(t, reply)
		return list.Files
	}
	assert.Empty(t, left(p.take()))
	r.Write("half.txt", "x\n")
	assert.Equal(t, []string{"half.txt"}, left(p.take()), "resumed")
	r.Write("wrong.txt", "x\n")
	takenOver := p.take(args{"step_id": "a", "agent": "bob", "take_over": true})
	assert.Equal(t, []string{"half.txt", "wrong.txt"}, left(takenOver), "taken over")
	p.send("a", "failed", args{"agent": "bob", "take_next": false})

	p.take(args{"step_id": "b"})
	r.Write("other.txt", "x\n")
	p.complete("b")
	assert.Equal(t, []string{"half.txt", "wrong.txt"}, left(p.take()), "tried again after other work")
	require.NoError(t, os.Remove(filepath.Join(r.Dir, "wrong.txt")))
	p.complete("a")
	assert.Equal(t, "half.txt+1-0", p.changeOf(t, "a"))
	assert.Equal(t, "other.txt+1-0", p.changeOf(t, "b"))
}

func TestUnnamedCallersInTwoWorktreesAreTwoAgents(t *testing.T) {
	for _, route := range []string{"a server each", "one server and dir"} {
		t.Run(route, func(t *testing.T) {
			r := newRepository(t)
			side := r.addWorktree()
			here := newPlan(r.Stdio(), step("a"), step("b"), step("c", "a", "b"))
			there, from := here, args{"dir": side}
			if route == "a server each" {
				elsewhere := *r.Machine
				elsewhere.Dir = side
				there.Client, from = elsewhere.Stdio(), args{}
			}
			assert.Equal(t, "a", here.take().Step.ID)
			taken := there.take(from)
			assert.Equal(t, "b", taken.Step.ID)
			assert.NotContains(t, taken.Next, "agent")
			assert.Equal(t, "a", here.take().Step.ID)
			assert.Equal(t, "b", there.take(from).Step.ID)
			there.Refused("step_held", "execute_step", there.args(from, args{"step_id": "a"}))

			r.Write("here.txt", "x\n")
			r.Write(filepath.Join(side, "there.txt"), "x\n")
			there.complete("b")
			assert.True(t, there.complete("b").Repeated)
			_, inputs := filesInBrief(t, here.send("a", "completed"))
			assert.Equal(t, plan.FileList{Files: []string{"here.txt"}}, inputs[0].FileList)
			assert.Equal(t, plan.FileList{Files: []string{"there.txt"}, Dir: side}, inputs[1].FileList)
		})
	}
}

func TestAnAgentThatRestartsInAnotherWorktreeIsToldHowToGoOn(t *testing.T) {
	r := newRepository(t)
	main := r.Dir
	p := newPlan(r.Stdio(), step("a"))
	p.take()
	r.Write("half.txt", "x\n")
	p.send("a", "in_progress")
	r.Dir = r.addWorktree()
	p.Client = r.Stdio()
	assert.Contains(t, p.take().Next, "take_over true if you are that agent")
	left, _ := filesInBrief(t, p.take(args{"step_id": "a", "take_over": true}))
	assert.Equal(t, plan.FileList{Files: []string{"half.txt"}, Dir: main}, left)
}

func TestAReportsDirMovesTheAttemptAndItsChecks(t *testing.T) {
	r := newRepository(t)
	r.Write("mended", "only in the main checkout\n")
	p := newPlan(r.Stdio(), checked(step("a"), "unit"), step("b", "a"))
	p.take()
	side := r.addWorktree()
	r.Write(filepath.Join(side, "feature.txt"), "x\n")
	r.git("-C", side, "add", "-A")
	r.git("-C", side, "commit", "-qm", "Feature")
	p.Refused("check_failed", "execute_step", p.report("a", "completed", args{"dir": side}))
	p.Refused("check_failed", "execute_step", p.report("a", "completed"))

	r.Write(filepath.Join(side, "mended"), "yes\n")
	assert.Equal(t, "b", p.send("a", "completed").Step.ID)
	r.Write(filepath.Join(side, "more.txt"), "x\n")
	p.complete("b")
	assert.Equal(t, "feature.txt+1-0 mended+1-0", p.changeOf(t, "a"))
	assert.Equal(t, "more.txt+1-0", p.changeOf(t, "b"))
}

func TestAStepThatAPersonMarksDoneKeepsItsAgentsChange(t *testing.T) {
	r := newRepository(t)
	side := r.addWorktree()
	p := newPlan(r.Stdio(), step("a"))
	p.take(args{"agent": "ann", "dir": side})
	r.Write(filepath.Join(side, "work.txt"), "x\n")
	r.Run("step", "done", p.id, "a")
	assert.Equal(t, "work.txt+1-0", p.changeOf(t, "a"))
}

func TestWorkOnAStepThatIsSplitStaysWithThatStep(t *testing.T) {
	r := newRepository(t)
	p := newPlan(r.Stdio(), step("a"))
	p.take()
	r.Write("survey.txt", "x\n")
	p.update(args{"op": "add", "id": "part", "title": "A part", "parent": "a"})
	p.take()
	r.Write("part.txt", "x\n")
	p.send("part", "completed")
	p.complete("a")
	assert.Equal(t, "survey.txt+1-0", p.changeOf(t, "a"))
	assert.Equal(t, "part.txt+1-0", p.changeOf(t, "part"))
}

func TestChecklistItemsKnowTheirChanges(t *testing.T) {
	r := newRepository(t)
	c := r.Stdio()
	list := func(first, second string) testPlan {
		items := []args{{"step": "Draft it", "status": first}, {"step": "Polish it", "status": second}}
		return testPlan{c, c.Call("update_plan", args{"plan": items}).PlanID}
	}
	list("in_progress", "pending")
	r.Write("draft.txt", "x\n")
	list("completed", "in_progress")
	r.Write("polish.txt", "x\n")
	p := list("completed", "completed")
	assert.Equal(t, "draft.txt+1-0", p.changeOf(t, "1"))
	assert.Equal(t, "polish.txt+1-0", p.changeOf(t, "2"))
}

func TestASnapshotThatFailsFailsNoReport(t *testing.T) {
	r := newRepository(t)
	p := newPlan(r.Stdio(), step("a"), step("b", "a"), step("c", "b"))
	p.take()
	r.Write("work.txt", "x\n")
	index := filepath.Join(r.Dir, ".git", "index")
	r.Write(index, "damaged")
	assert.Equal(t, "b", p.send("a", "completed").Step.ID)
	require.NoError(t, os.Remove(index))
	r.git("reset", "-q")
	p.complete("b")
	r.Write("later.txt", "x\n")
	p.complete("c")

	assert.Equal(t, "unknown", p.changeOf(t, "a"))
	assert.Equal(t, "unknown", p.changeOf(t, "b"))
	assert.Equal(t, "later.txt+1-0", p.changeOf(t, "c"))
	assert.Contains(t, r.Run("show", p.id, "a"), "unknown, since a snapshot is missing")
}

func TestNoCheckRunsBeforeItsStepIsApproved(t *testing.T) {
	m, c := serveWithChecks(t)
	m.Write("armed", "yes")
	m.Write("finish", "yes")
	c.Call("create_plan", args{"goal": "Gated step", "steps": gated(checked(step("a"), "slow")), "start": true})
	created := c.Call("create_plan", args{"goal": "Gated plan", "approval": true, "steps": checked(step("a"), "slow")})
	p := testPlan{c, created.PlanID}
	p.take()
	assert.Zero(t, running(m))

	m.Run("approve", p.id, "--yes")
	assert.Zero(t, running(m))
	warnings := p.take().Warnings
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], `"slow" already passed`)
	p.take()
	assert.Equal(t, 1, running(m))
}
