package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// repository is a machine with checks, whose folder has one commit.
type repository struct {
	*mcptest.Machine
	t *testing.T
}

func newRepository(t *testing.T) repository {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Parallel()
	r := repository{mcptest.New(t), t}
	r.Configure(checkTables(t))
	r.git("init", "-q")
	r.Write("source.txt", "one")
	r.commit()
	return r
}

func (r repository) git(arguments ...string) string {
	author := []string{"-c", "user.name=test", "-c", "user.email=test@example.com"}
	git := exec.Command("git", append(author, arguments...)...)
	git.Dir, git.Env = r.Dir, r.Env
	output, err := git.CombinedOutput()
	require.NoError(r.t, err, string(output))
	return strings.TrimSpace(string(output))
}

func (r repository) commit() {
	r.git("add", "-A")
	r.git("commit", "-qm", "Work")
}

func TestChecksRunInTheReportingServersWorktree(t *testing.T) {
	r := newRepository(t)
	main, side := r.Dir, filepath.Join(r.Home, "side tree")
	r.git("worktree", "add", "-q", "-b", "side", side)
	p := newPlan(r.Stdio(), checked(step("a"), "unit"), checked(step("b"), "unit"),
		checked(step("c"), "file:"+side+"/mended"))
	r.Write("mended", "only in the main checkout")

	r.Dir = side
	p.Client = r.Stdio()
	assert.Contains(t, p.Refused("check_failed", "execute_step", p.report("a", "completed")), "side tree at ")
	assert.True(t, p.send("a", "completed", args{"dir": main, "take_next": false}).Verified)
	r.Write("mended", "yes")
	assert.True(t, p.complete("b").Verified)
	assert.True(t, p.complete("c").Verified)
	assert.Contains(t, r.Run("show", p.id, "b"),
		"side tree at "+r.git("rev-parse", "--short=8", "HEAD")+", with uncommitted files")
}

func TestAPlanOutlivesTheWorktreeThatItWasMadeIn(t *testing.T) {
	r := newRepository(t)
	main, side := r.Dir, filepath.Join(r.Home, "side")
	r.git("worktree", "add", "-q", "-b", "side", side)
	r.Dir = side
	p := newPlan(r.Stdio(), checked(step("a"), "unit"))
	require.NoError(t, p.Session.Close())
	r.Dir = main
	r.git("worktree", "remove", side)
	r.Write("mended", "yes")
	p.Client = r.Stdio()
	assert.True(t, p.complete("a").Verified)
}

func TestAPassSaysWhenFilesHaveChangedSince(t *testing.T) {
	r := newRepository(t)
	p := newPlan(r.Stdio(), checked(step("a"), "unit"))
	r.Write("mended", "yes")
	p.complete("a")
	changed := func() bool {
		shown, gathered := r.Run("show", p.id), p.Call("aggregate", p.args())
		assert.Contains(t, gathered.Text, "with uncommitted files")
		assert.Equal(t, strings.Contains(shown, "files have changed since"), len(gathered.Warnings) == 1, gathered.Text)
		return len(gathered.Warnings) > 0
	}
	assert.False(t, changed())
	r.commit()
	assert.False(t, changed(), "a commit changes no file")
	r.Write("source.txt", "two")
	assert.True(t, changed())
	r.Write("source.txt", "one")
	assert.False(t, changed())
	r.Write("mended", "not")
	r.commit()
	assert.True(t, changed())
}

func TestAnApprovalShowsTheWorkSoFar(t *testing.T) {
	r := newRepository(t)
	r.git("pack-refs", "--all")
	earlier := time.Now().Add(-time.Hour)
	require.NoError(t, os.Chtimes(r.Write("older.txt", "mine"), earlier, earlier))
	p := newPlan(r.Stdio(), checked(step("a"), "unit"), gated(step("ship", "a")))
	r.Write("mended", "yes")
	r.git("add", "mended")
	r.git("commit", "-qm", "Mend")
	p.complete("a")
	r.Write("new folder/é x.txt", "text")
	require.NoError(t, os.Remove(filepath.Join(r.Dir, "source.txt")))

	shown := r.Run("approve", p.id, "--yes")
	assert.Contains(t, shown, "  | mended\n  | new folder/é x.txt\n  | source.txt\n")
	assert.NotContains(t, shown, "older.txt")
	assert.Regexp(t, `Check "unit" passed for step "a" in .*, and files have changed since`, shown)
}

func TestLookingAtFilesRunsNothingThatTheRepositoryNames(t *testing.T) {
	r := newRepository(t)
	ran := filepath.Join(r.Home, "ran")
	r.Write(".gitattributes", "* filter=note\n")
	r.git("config", "filter.note.clean", "touch '"+ran+"'; cat")
	r.git("config", "filter.note.required", "true")
	r.git("config", "core.fsmonitor", "touch '"+ran+"'; false")
	r.Write("source.txt", "two")
	p := newPlan(r.Stdio(), checked(step("a"), "file:source.txt"))
	p.complete("a")
	assert.Contains(t, r.Run("show", p.id), "with uncommitted files")
	assert.NoFileExists(t, ran)
}
