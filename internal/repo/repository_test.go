package repo_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/repo"
)

func (s scratch) open() *repo.Repository {
	r, err := repo.Open(s.t.Context(), s.dir)
	require.NoError(s.t, err)
	return r
}

// commitOf commits files, given as a path and its content in turn.
func (s scratch) commitOf(files ...string) string {
	for ; len(files) > 0; files = files[2:] {
		s.write(files[0], files[1])
	}
	s.commit()
	return s.git("rev-parse", "HEAD")
}

func (s scratch) worktree(r *repo.Repository, commit string) (*repo.Worktree, scratch) {
	w, err := r.AddWorktree(s.t.Context(), s.path("../work"), commit)
	require.NoError(s.t, err)
	require.NoError(s.t, w.CheckOut(s.t.Context(), commit))
	return w, s.in("../work")
}

func TestAMergeGoesByItsThreeTrees(t *testing.T) {
	s := newScratch(t)
	base := s.commitOf("a", "1\n2\n3\n4\n5\n")
	first, last := s.commitOf("a", "one\n2\n3\n4\n5\n"), s.commitOf("a", "1\n2\n3\n4\nfive\n")
	clash := s.commitOf("a", "uno\n2\n3\n4\n5\n")

	merged, err := s.open().Merge(t.Context(), base, first, last)
	require.NoError(t, err)
	assert.Empty(t, merged.Conflicts)
	assert.Equal(t, "one\n2\n3\n4\nfive", s.git("show", merged.Tree+":a"))

	merged, err = s.open().Merge(t.Context(), base, first, clash)
	require.NoError(t, err)
	assert.Equal(t, []string{"a"}, merged.Conflicts)
	assert.Contains(t, s.git("show", merged.Tree+":a"), "one\n=======\nuno")

	_, err = s.open().Merge(t.Context(), base, first, "nothing")
	assert.Error(t, err)
}

func TestAnEditUndoesAnyDiff(t *testing.T) {
	s := newScratch(t)
	before := s.commitOf("file", "1", "folder/deep/a", "2", "gone/b", "3", "same/c", "4")
	s.git("rm", "-rq", "file", "folder", "gone")
	after := s.commitOf("file/now a folder", "5", "folder", "6", "new/deep/d", "7")
	r := s.open()
	changes, err := r.Diff(t.Context(), before, after)
	require.NoError(t, err)
	undo, redo := map[string]repo.Entry{}, map[string]repo.Entry{}
	for _, change := range changes {
		undo[change.Path], redo[change.Path] = change.Before, change.After
	}
	tree, err := r.Edit(t.Context(), after, undo)
	require.NoError(t, err)
	assert.Equal(t, s.git("rev-parse", before+"^{tree}"), tree)
	tree, err = r.Edit(t.Context(), before, redo)
	require.NoError(t, err)
	assert.Equal(t, s.git("rev-parse", after+"^{tree}"), tree)
}

func TestAWorktreeIsCapturedWhateverWasDoneToItsGit(t *testing.T) {
	s := newScratch(t)
	base := s.commitOf(".gitignore", "*.log\n", "a", "1")
	r := s.open()
	w, agent := s.worktree(r, base)
	agent.git("switch", "-qc", "mine")
	agent.commitOf("committed", "2")
	agent.write("forced.log", "3")
	agent.git("add", "-f", "forced.log")
	agent.write("untracked", "4")
	agent.write("ignored.log", "5")
	agent.git("init", "-q", "scaffold")
	agent.write("scaffold/made", "6")
	agent.write(".git", "gitdir: /nowhere")

	tree, err := w.Capture(t.Context(), base)
	require.NoError(t, err)
	assert.Equal(t, "committed\nforced.log\nscaffold/made\nuntracked", s.git("diff", "--name-only", base, tree))

	mine := s.git("rev-parse", "mine")
	require.NoError(t, w.CheckOut(t.Context(), base))
	assert.NoFileExists(t, agent.path("untracked"))
	assert.FileExists(t, agent.path("ignored.log"))
	assert.Equal(t, mine, s.git("rev-parse", "mine"))

	require.NoError(t, r.Worktree(w.Root).Remove())
	assert.NotContains(t, s.git("worktree", "list"), w.Root)
	assert.Empty(t, s.git("status", "--porcelain"))
}

func TestAWorktreeGetsOnlyTheIgnoredFilesThatAreNamed(t *testing.T) {
	s := newScratch(t)
	base := s.commitOf(".gitignore", ".env\nbuild\n", repo.IncludeFile, ".env\nnotes\n")
	for _, file := range []string{"svc/.env", "build/out", "notes"} {
		s.write(file, "x")
	}
	w, made := s.worktree(s.open(), base)
	require.NoError(t, w.Include(t.Context()))
	assert.FileExists(t, made.path("svc/.env"))
	assert.NoDirExists(t, made.path("build"))
	assert.NoFileExists(t, made.path("notes"))
}

func TestABranchMovesOnlyFromWhereItWasSeen(t *testing.T) {
	s := newScratch(t)
	first, second, third := s.commitOf("a", "1"), s.commitOf("a", "2"), s.commitOf("a", "3")
	r, ctx := s.open(), t.Context()
	at := func(tip string) repo.Branch { return repo.Branch{Name: "work", Tip: tip} }
	require.NoError(t, r.Advance(ctx, at(""), first))
	require.ErrorIs(t, r.Advance(ctx, at(second), third), repo.ErrMoved)

	s.git("switch", "-q", "work")
	require.NoError(t, r.Advance(ctx, at(first), second))
	assert.Empty(t, s.git("status", "--porcelain"))

	s.write("a", "mine")
	require.ErrorContains(t, r.Advance(ctx, at(second), third), "cannot follow")
	assert.Equal(t, second, s.git("rev-parse", "work"))
	content, err := os.ReadFile(filepath.Join(s.dir, "a"))
	require.NoError(t, err)
	assert.Equal(t, "mine", string(content))
}
