package repo_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/repo"
)

// scratch is a user's repository, and the snapshots of a data folder.
type scratch struct {
	*repo.Snapshots
	t         *testing.T
	dir, data string
}

func newScratch(t *testing.T, initFlags ...string) scratch {
	t.Parallel()
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	s := scratch{t: t, dir: filepath.Join(root, "project"), data: filepath.Join(root, "snapshots")}
	s.Snapshots = repo.SnapshotsIn(s.data)
	require.NoError(t, os.Mkdir(s.dir, 0o755))
	if output, err := s.try("", append([]string{"init", "-q"}, initFlags...)...); err != nil && initFlags != nil {
		t.Skip("this git cannot make such a repository: " + output)
	}
	return s
}

func (s scratch) in(dir string) scratch {
	s.dir = s.path(dir)
	return s
}

func (s scratch) path(file string) string { return filepath.Join(s.dir, file) }

func (s scratch) try(stdin string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com",
		"-c", "protocol.file.allow=always"}, args...)...)
	cmd.Dir, cmd.Stdin = s.dir, strings.NewReader(stdin)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Dir(s.data), "GIT_CONFIG_NOSYSTEM=1"}
	output, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (s scratch) git(args ...string) string {
	s.t.Helper()
	output, err := s.try("", args...)
	require.NoError(s.t, err, output)
	return output
}

func (s scratch) write(file, content string) {
	s.t.Helper()
	require.NoError(s.t, os.MkdirAll(filepath.Dir(s.path(file)), 0o755))
	require.NoError(s.t, os.WriteFile(s.path(file), []byte(content), 0o644))
}

func (s scratch) remove(file string) { require.NoError(s.t, os.RemoveAll(s.path(file))) }

func (s scratch) commit() {
	s.git("add", "-A")
	s.git("commit", "-qm", "Work")
}

func (s scratch) take() repo.Snapshot {
	s.t.Helper()
	taken, err := s.Take(s.t.Context(), "plan", s.dir)
	require.NoError(s.t, err)
	return taken
}

func (s scratch) changes(from, to repo.Snapshot) []repo.Change {
	s.t.Helper()
	changes, err := s.Changes(from.Tree, to.Tree)
	require.NoError(s.t, err)
	return changes
}

// since lists the files that differ from a snapshot now.
func (s scratch) since(from repo.Snapshot) (paths []string) {
	s.t.Helper()
	for _, change := range s.changes(from, s.take()) {
		paths = append(paths, change.Path)
	}
	return paths
}

func (s scratch) patch(from, to repo.Snapshot, prefix string) string {
	s.t.Helper()
	var patch strings.Builder
	require.NoError(s.t,
		s.Patch(s.t.Context(), &patch, s.changes(from, to), repo.PatchForm{Prefix: prefix, Binary: true}))
	return patch.String()
}

// agreesWithGit checks a snapshot against what git itself would commit, which it then does.
func (s scratch) agreesWithGit() {
	s.t.Helper()
	taken := s.take()
	s.commit()
	require.Equal(s.t, s.git("rev-parse", "HEAD^{tree}"), taken.Tree)
	require.Equal(s.t, repo.Snapshot{Tree: taken.Tree, Commit: s.git("rev-parse", "HEAD")}, s.take())
}

// gitFolder describes every file of the repository itself.
func (s scratch) gitFolder() (files []string) {
	require.NoError(s.t, filepath.Walk(s.path(".git"), func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			files = append(files, fmt.Sprint(path, info.Size(), info.ModTime()))
		}
		return err
	}))
	return files
}

// kept returns the content of every object in the data folder.
func (s scratch) kept() string {
	return s.git("--git-dir", filepath.Join(s.data, "sha1.git"), "cat-file", "--batch-all-objects", "--batch")
}
