package rules

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (p project) gitSays(stdin string, arguments ...string) string {
	cmd := exec.Command("git", arguments...)
	cmd.Dir, cmd.Env, cmd.Stdin = p.Dir, p.Env, strings.NewReader(stdin)
	output, err := cmd.CombinedOutput()
	require.NoError(p.t, err, "%s", output)
	return string(output)
}

// repository describes all that planstep must leave alone.
func (p project) repository() []string {
	index, err := os.ReadFile(filepath.Join(p.Dir, ".git", "index"))
	require.NoError(p.t, err)
	return []string{p.gitSays("", "count-objects", "-v"), p.gitSays("", "for-each-ref"), string(index)}
}

func TestDiffShowsEachStepsOwnChangeAndGitUndoesIt(t *testing.T) {
	p := newProject(t, ownerRules)
	p.Write("notes", "The owner's own, from before the plan.\n")
	id := p.Create("Mend add", "Mend it", "Draw it", "Think")
	p.Write("add.sh", mended)
	p.git("commit", "-qam", "Mend add")
	left := p.repository()
	p.Complete(id, "1")
	p.Write("logo.png", "\x89PNG\x00\x01")
	p.Write("docs/add.md", "It adds.\n")
	p.Complete(id, "2")
	p.Complete(id, "3")
	p.Write("add.sh", "# Mended after the last report.\n"+mended)
	assert.Contains(t, p.Run("diff"), "+# Mended after")
	p.closes(id)
	p.Write("later", "Not the plan's.\n")

	assert.Equal(t, "     +1     -1  add.sh\n1 file changed, +1 -1\n", p.Run("diff", id, "1", "--stat"))
	assert.Equal(t, "     +1     -0  docs/add.md\n      not text  logo.png\n2 files changed, +1 -0\n",
		p.Run("diff", "2", "--stat"))
	nothing := p.Machine.Try("", "diff", id[:5], "3")
	assert.Equal(t, []string{"", "No file changed.\n"}, []string{nothing.Stdout, nothing.Stderr})
	assert.Equal(t, left, p.repository())

	p.gitSays(p.Run("diff", id, "2"), "apply", "-R")
	assert.NoFileExists(t, filepath.Join(p.Dir, "logo.png"))
	p.gitSays(p.Run("diff", id, "2"), "apply")
	p.gitSays(p.Run("diff", id), "apply", "-R")
	assert.Equal(t, "?? later\n?? notes\n", p.gitSays("", "status", "--short", "--", ":!add.sh"))
	assert.Empty(t, p.gitSays("", "diff", "HEAD~"))
}

func TestDiffSaysWhatItCannotShow(t *testing.T) {
	p := newProject(t, "")
	assert.Contains(t, p.Machine.Try("", "diff").Stderr, "has no plan")
	id := p.Create("Mend add", "Mend it", "Dump it", "Later")
	p.Write("add.sh", mended)
	p.Write("dump", strings.Repeat("x", 6<<20))
	p.Call("execute_step", args{"plan_id": id, "step_ids": []string{"1", "2"}, "status": "completed", "result": "Done",
		"take_next": false})
	shown := p.Machine.Try("", "diff", "1")
	assert.Contains(t, shown.Stderr, `shared with "2"`)
	assert.Contains(t, shown.Stderr, `"dump" changed too`)
	assert.NotContains(t, shown.Stdout, "dump")
	assert.Contains(t, p.Machine.Try("", "diff", "3").Stderr, "has not begun")
	assert.NotZero(t, p.Machine.Try("", "diff", id, "nine").Code)
	other := p.Create("Another goal", "Think")
	assert.Contains(t, p.Machine.Try("", "diff").Stderr, other)

	p.Env = append(p.Env, "XDG_DATA_HOME="+t.TempDir(), "HOME="+t.TempDir(), "USERPROFILE="+t.TempDir())
	elsewhere := p.Machine.Try("", "diff", id, "1")
	assert.NotZero(t, elsewhere.Code)
	assert.Contains(t, elsewhere.Stderr, "is unknown")
	assert.Contains(t, p.Run("diff", id, "1", "--stat"), "add.sh")
}

func TestSnapshotsGoWithTheirLastPlan(t *testing.T) {
	p := newProject(t, ownerRules)
	objects := func() (count int) {
		folder := filepath.Join(p.dataFolder(), "snapshots", "sha1.git", "objects")
		require.NoError(t, filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				count++
			}
			return err
		}))
		return count
	}
	first, second := p.Create("Mend add", testStep), p.Create("Another goal", "Think")
	p.Write("add.sh", mended)
	p.Complete(first, "test")
	p.closes(first)
	p.Run("delete", first, "--yes")
	assert.Contains(t, p.Run("diff", second), "-"+broken)
	assert.Positive(t, objects())
	for _, id := range []string{second, p.finished("A third goal")} {
		p.change(id, args{"op": "abandon"})
	}
	assert.Contains(t, p.Run("prune", "--older-than", "0s", "--yes"), "Deleted 2 plans")
	assert.Zero(t, objects())
}

func TestOurOwnFilesInTheWorkspaceAreNobodysWork(t *testing.T) {
	p := newProject(t, "")
	p.Store = filepath.Join(p.Dir, "plans.db")
	p.Env = append(p.Env, "XDG_DATA_HOME="+filepath.Join(p.Dir, "data"))
	p = p.in(p.Dir)
	id := p.Create("Mend add", "Mend it")
	p.Write("add.sh", mended)
	p.Complete(id, "1")
	assert.Contains(t, p.Run("diff", "--stat"), "1 file changed")
}

func TestThePatchOfARemovedWorktreeFitsTheRepository(t *testing.T) {
	p := newProject(t, "")
	p.git("worktree", "add", "-q", "--detach", "nested")
	id, side := p.Create("Mend add", "Mend it"), p.in(filepath.Join(p.Dir, "nested"))
	side.Write("add.sh", mended)
	side.Complete(id, "1")
	p.git("worktree", "remove", "--force", "nested")
	p.git("gc", "-q", "--prune=now")
	p.gitSays(p.Run("diff", "1"), "apply")
	assert.Equal(t, " M add.sh\n", p.gitSays("", "status", "--short"))
}
