package review_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/standin"
	"github.com/planstep/planstep/plan"
)

func (p *project) revert(stepID string, flags ...string) {
	p.t.Helper()
	p.Run(append([]string{"step", "revert", p.planID, stepID, "--yes"}, flags...)...)
}

// refusesRevert returns why, and makes sure that neither the branch nor the plan has changed.
func (p *project) refusesRevert(stepID, answer string) string {
	p.t.Helper()
	state := func() string { return p.sh("git for-each-ref") + p.Run("history", p.planID) }
	before := state()
	outcome := p.Try(answer, "step", "revert", p.planID, stepID)
	assert.Equal(p.t, 1, outcome.Code)
	assert.Equal(p.t, before, state())
	return outcome.Stderr
}

func (p *project) onBranch() string {
	return p.sh("git ls-tree --name-only " + p.branch() + " | grep -v '^[.]' | xargs")
}

func (p *project) withStatus(status plan.Status) (ids []string) {
	for _, step := range p.review().Steps {
		if step.Status == status {
			ids = append(ids, step.ID)
		}
	}
	return ids
}

func (p *project) lastPrompt(stepID string) string {
	starts := slices.DeleteFunc(standin.Starts(p.folder), func(s standin.Start) bool { return s.Of != stepID })
	return starts[len(starts)-1].Prompt
}

// held starts a command, and returns once it is running the project's check, which waits.
func (p *project) held(args ...string) *exec.Cmd {
	p.Write(p.hold(), "")
	cmd := p.Command(args...)
	require.NoError(p.t, cmd.Start())
	p.t.Cleanup(func() { _ = cmd.Process.Kill() })
	require.Eventually(p.t, func() bool {
		info, err := os.Stat(p.hold())
		return err == nil && info.Size() > 0
	}, time.Minute, 20*time.Millisecond)
	return cmd
}

func TestAStepAndThoseAfterItAreRevertedAndDoneAfresh(t *testing.T) {
	p := newProject(t, nil, files{"tasks.md": "# Tea\n\n- [ ] Boil\n- [ ] Steep\n- [ ] Pour\n"})
	p.run(0)
	p.sh("git switch -q " + p.branch())
	asked := p.refusesRevert("2", "n\n")
	assert.Regexp(t, `(?s)2  Steep\n  3  Pour\n.*2\.txt.*3\.txt.*not confirmed`, asked)

	p.revert("2", "--reason", "Too bitter.")
	assert.Equal(t, "1.txt tasks.md", p.sh("git status --porcelain; ls | xargs"))
	assert.Equal(t, "- [x] Boil\n- [ ] Steep\n- [ ] Pour", p.sh("tail -n 3 tasks.md"))
	assert.Equal(t, []string{"2", "3"}, p.withStatus(plan.Pending))
	reverted := p.review().Steps[1]
	assert.Empty(t, reverted.Commit)
	assert.Empty(t, reverted.Files)
	assert.Contains(t, p.refusesRevert("2", "y\n"), "has no work on")

	p.sh("git switch -q main")
	p.sh(p.command("To go on"))
	assert.Contains(t, p.lastPrompt("2"), "no longer in the files. Too bitter.")
	assert.NotContains(t, p.lastPrompt("2"), "2.txt")
	assert.Equal(t, "1.txt 2.txt 3.txt tasks.md", p.onBranch())
	assert.True(t, p.review().Ready)

	p.revert("1")
	assert.Equal(t, "tasks.md", p.onBranch())
	assert.Empty(t, p.sh("git diff main "+p.branch()+"; git worktree list | tail -n +2"))
}

func TestTicksThatWereMergedDoNotStandForRevertedWork(t *testing.T) {
	p := newProject(t, nil, files{"tasks.md": tasks})
	p.run(0)
	p.sh(p.command("To merge"))
	p.revert("2")
	p.Run("run", "tasks.md", "--host", "claude-code")
	assert.Equal(t, "1.txt 2.txt tasks.md", p.onBranch())
}

func TestReopeningKeepsTheCodeAndARevertStillTakesIt(t *testing.T) {
	p := newProject(t, script{"a": append(writes("a.txt", "1\n"), writes("more.txt", "2\n")...)}, nil).
		steps("a", "b: a", "other")
	p.run(0)
	p.Run("step", "reopen", p.planID, "a")
	p.run(1, "--call-budget", "2") // the step, and its review
	assert.Contains(t, p.lastPrompt("a"), "still in the files")
	assert.Equal(t, "a.txt b.txt more.txt other.txt", p.onBranch())
	p.revert("a")
	assert.Equal(t, "other.txt", p.onBranch())
	assert.Equal(t, []string{"other"}, p.withStatus(plan.Completed))
}

func TestARevertThatIsNotCleanChangesNothing(t *testing.T) {
	p := newProject(t, script{"edits": writes("a.txt", "edited\n"), "needs": writes("n.txt", "needs b.txt")}, nil).
		steps("a", "b", "edits", "needs", "c")
	p.run(0, "--parallel", "1")
	assert.Regexp(t, `build on the work of step "a" in "a.txt".*revert "edits" first`, p.refusesRevert("a", "y\n"))
	assert.Contains(t, p.refusesRevert("b", "y\n"), "n.txt needs b.txt")
	assert.Contains(t, p.refusesRevert("nope", "y\n"), "no step")
	p.sh("git switch -q " + p.branch() + " && echo mine >> c.txt")
	assert.Contains(t, p.refusesRevert("c", "y\n"), "cannot follow it")
	assert.Equal(t, "made\nmine", p.sh("cat c.txt && git checkout -q ."))
	assert.True(t, p.review().Ready)
}

func TestTestsThatLandedWithRevertedWorkWaitAgain(t *testing.T) {
	p := newProject(t, script{"tests": writes("tea_test.go", "needs code.txt")}, nil)
	p.steps("tests", "code: tests").run(0)
	p.revert("code")
	assert.Empty(t, p.onBranch())
	assert.Equal(t, []string{"tests"}, p.withStatus(plan.Completed))
	p.run(0)
	assert.Equal(t, "code.txt tea_test.go", p.onBranch())
	p.revert("tests")
	assert.Empty(t, p.onBranch())
	assert.Empty(t, p.withStatus(plan.Completed))
}

func TestARevertAndARunKeepEachOtherOut(t *testing.T) {
	p := newProject(t, nil, nil).steps("a", "b: a")
	p.run(0)
	reverting := p.held("step", "revert", p.planID, "b", "--yes")
	p.Run("step", "reopen", p.planID)
	assert.Contains(t, p.run(1), "another run is working on it")
	require.NoError(t, reverting.Process.Kill())
	require.Error(t, reverting.Wait())
	require.NoError(t, os.Remove(p.hold()))
	assert.Equal(t, "a.txt b.txt", p.onBranch())
	p.revert("b")

	running := p.held("run", "--resume", p.planID, "--host", "claude-code")
	assert.Contains(t, p.refusesRevert("a", "y\n"), "a run is working on the plan")
	assert.Contains(t, p.review().Headline, "a run is under way")
	require.NoError(t, os.Remove(p.hold()))
	require.NoError(t, running.Wait())
	assert.Equal(t, "a.txt b.txt", p.onBranch())
}

// A git of the test's own kills planstep just before or just after the branch moves.
func TestARevertThatIsKilledIsSettled(t *testing.T) {
	for name, c := range map[string]struct{ moves, then string }{
		"before, then a revert": {"", "revert"}, "after, then a revert": {"moves", "revert"},
		"after, then a run": {"moves", "run"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, nil, nil).steps("a")
			p.run(0)
			git := p.sh("command -v git")
			killer := p.Write(filepath.Join(p.folder, "git"), "#!/bin/sh\ncase \"$*\" in *update-ref*refs/heads/*)\n"+
				"[ -n '"+c.moves+"' ] && "+git+" \"$@\"; kill -9 $PPID; exit;; esac\nexec "+git+" \"$@\"\n")
			p.sh("chmod +x " + killer)
			assert.Equal(t, -1, p.Try("y\n", "step", "revert", p.planID, "a").Code)
			require.NoError(t, os.Remove(killer))
			assert.False(t, p.review().Ready)
			if c.then == "revert" {
				p.revert("a")
				assert.Empty(t, p.onBranch())
				assert.Equal(t, []string{"a"}, p.withStatus(plan.Pending))
			}
			p.run(0)
			assert.Equal(t, "a.txt", p.onBranch())
			assert.Equal(t, "3", p.sh("git rev-list --count main.."+p.branch()))
			assert.True(t, p.review().Ready)
		})
	}
}
