//go:build unix

package hostrun_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// wrapGit puts a script on PATH in place of git. $git in it is the real one.
func (p *project) wrapGit(script string) (remove func()) {
	path := p.Write(filepath.Join(p.folder, "git"), fmt.Sprintf("#!/bin/sh\ngit='%s'\n%s\nexec \"$git\" \"$@\"\n",
		must(exec.LookPath("git")), script))
	require.NoError(p.t, os.Chmod(path, 0o755))
	return func() { require.NoError(p.t, os.Remove(path)) }
}

func TestAKillJustAfterTheBranchMovesLandsNothingTwice(t *testing.T) {
	p := newProject(t, nil, nil).steps("a", "b: a")
	remove := p.wrapGit(`case "$1 $4 $6" in "update-ref refs/heads/"*" "?*) "$git" "$@"; kill -9 $PPID; exit;; esac`)
	assert.Equal(t, -1, p.resume().Code)
	assert.Equal(t, []string{"a"}, p.landed())
	assert.Equal(t, "in_progress", p.step("a").Status)
	remove()

	assert.Contains(t, p.finish(), "step a had landed")
	p.isSound()
	assert.Len(t, p.startsOf("a"), 1)
	assert.True(t, p.step("a").Verified)
}

func TestAStartThatAKillCutsShortStillCounts(t *testing.T) {
	p := newProject(t, nil, nil).steps("a")
	p.Configure("[hosts.killer]\nrun = ['/bin/sh', '-c', 'kill -9 $PPID']")
	require.Equal(t, -1, p.resume("--host", "killer").Code)
	assert.Contains(t, p.finish(), "3 starts, 220 tokens, $0.50, and 1 whose cost is unknown")
}

func TestAKillAfterClosingLeavesNoWorktree(t *testing.T) {
	p := newProject(t, nil, nil).steps("a")
	// The run is killed by the first git command that it starts once the plan is closed.
	remove := p.wrapGit(fmt.Sprintf(`if [ -e '%s/answer.1' ] && '%s' list --json | grep -q '"completed"'; then `+
		`kill -9 $PPID; exit; fi`, p.folder, p.Command().Path))
	require.Equal(t, -1, p.resume().Code)
	remove()
	// A kill can also come between the removal of a worktree's files and of git's entry for it.
	gone := filepath.Join(p.Home, ".local", "share", "planstep", "runs", p.planID, "gone")
	p.git("worktree", "add", "--quiet", "--detach", gone)
	require.NoError(t, os.RemoveAll(gone))

	p.finish()
	p.isSound()
}

// A test cannot fill a disk, so each command with which git writes fails in turn as it would on one.
func TestAFullDiskLosesNoWork(t *testing.T) {
	for _, command := range []string{"add", "commit-tree", "update-ref", "checkout"} {
		t.Run(command, func(t *testing.T) {
			p := newProject(t, script{
				"b": {{{Write: "dear"}, {Exec: touch("full")}, done}, {done}},
			}, nil).steps("a", "b: a")
			remove := p.wrapGit(fmt.Sprintf(
				`if [ "$1" = %s ] && [ -e '%s/full' ]; then echo 'fatal: No space left on device' >&2; exit 128; fi`,
				command, p.folder))
			assert.Contains(t, p.stops(), "No space left on device")
			assert.Equal(t, []string{"a"}, p.landed())
			remove()

			p.finish()
			p.isSound()
			assert.Equal(t, "made", p.show("dear"))
			assert.Empty(t, p.step("b").Failures)
		})
	}
}

func TestKillsAtRandomMoments(t *testing.T) { killAtRandom(t, 1, 6) }

// killAtRandom kills a run and its git commands again and again. Each start of a step writes a file that no other
// does, and says so, so any work that is lost shows.
func killAtRandom(t *testing.T, seed uint64, kills int) {
	ids, acts := []string{"a", "b", "c", "d", "e", "f"}, script{}
	for _, id := range ids {
		for n := range kills + 1 {
			file := fmt.Sprint(id, n, ".txt")
			acts[id] = append(acts[id], []act{{Write: file}, {Exec: touch(file)}, done})
		}
	}
	p := newProject(t, acts, nil).steps("a", "b: a", "c: a", "d: a", "e: b c", "f: d e")
	random := rand.New(rand.NewPCG(seed, 0))
	for range kills {
		run := p.Command("run", "--resume", p.planID, "--host", "claude-code")
		run.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		require.NoError(t, run.Start())
		time.Sleep(time.Duration(random.Int64N(int64(900 * time.Millisecond))))
		_ = syscall.Kill(-run.Process.Pid, syscall.SIGKILL) // it may have finished
		_ = run.Wait()
	}
	p.finish()
	p.isSound()
	assert.ElementsMatch(t, ids, p.landed())
	onBranch := strings.Fields(p.git("ls-tree", "--name-only", p.branch()))
	for _, written := range must(filepath.Glob(filepath.Join(p.folder, "*.txt"))) {
		assert.Contains(t, onBranch, filepath.Base(written))
	}
}
