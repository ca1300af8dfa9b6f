package repo_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/repo"
)

func TestASnapshotIsWhatGitWouldCommit(t *testing.T) {
	for _, flag := range []string{"--object-format=sha1", "--object-format=sha256", "--ref-format=reftable"} {
		t.Run(flag, func(t *testing.T) {
			s := newScratch(t, flag)
			assert.Empty(t, s.take().Commit)
			s.write(".gitignore", "*.log\n")
			for _, file := range []string{"a", "a.b/c", "a-b", "d/e/f", "d/g h", "build.log"} {
				s.write(file, file)
			}
			s.write("binary", "\x00\xff\r\n")
			s.agreesWithGit()

			s.remove("a")
			s.write("a/now a folder", "1")
			s.remove("d")
			s.write("d", "now a file")
			s.git("mv", "a-b", "moved")
			s.write("staged", "one")
			s.write("intended", "1")
			s.git("add", "staged")
			s.git("add", "-N", "intended")
			s.git("rm", "-q", "--cached", "binary")
			assert.True(t, s.take().Dirty)
			s.write("staged", "two")
			s.agreesWithGit()
		})
	}
}

func TestRandomEditsAgreeWithGit(t *testing.T) {
	s, random := newScratch(t), rand.New(rand.NewPCG(1, 2))
	names := []string{"a", "b", "a.x"}
	for round := range 12 {
		s.write("round", fmt.Sprint(round))
		for range 5 {
			parts := make([]string, 1+random.IntN(3))
			for i := range parts {
				parts[i] = names[random.IntN(len(names))]
				if info, err := os.Stat(s.path(filepath.Join(parts[:i+1]...))); err == nil &&
					(!info.IsDir() || i == len(parts)-1) {
					s.remove(filepath.Join(parts[:i+1]...))
				}
			}
			if random.IntN(4) > 0 {
				s.write(filepath.Join(parts...), fmt.Sprint(random.IntN(3)))
			}
			if random.IntN(5) == 0 {
				s.git("add", "-A")
			}
		}
		s.agreesWithGit()
	}
}

func TestOddNamesModesAndLinksAreSeen(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux allows every name")
	}
	s := newScratch(t)
	s.write("run.sh", "true")
	s.commit()
	first := s.take()
	names := []string{`"quoted\`, ":(glob)*", "caf\xe9_test.go", "line\nbreak", "tab\t\r"}
	for _, name := range names {
		s.write(name, "one\r\n")
	}
	assert.Equal(t, names, s.since(first))
	require.NoError(t, os.Chmod(s.path("run.sh"), 0o755))
	require.NoError(t, os.Symlink("run.sh", s.path("link")))
	stats, err := s.Count(t.Context(), s.changes(first, s.take()))
	require.NoError(t, err)
	for _, stat := range stats {
		assert.Equal(t, stat.Path != "run.sh", stat.Added == 1, stat.Path)
	}
	s.agreesWithGit()
}

func TestTheUsersRepositoryIsLeftAsItWasAndRunsNothing(t *testing.T) {
	s := newScratch(t)
	s.write(".gitattributes", "*.txt filter=a=b\n")
	s.write("a.txt", "one")
	s.commit()
	s.write("staged", "1")
	s.git("add", "staged")
	for _, key := range []string{"filter.a=b.clean", "core.fsmonitor"} {
		s.git("config", key, "touch .git/ran; cat")
	}
	s.git("config", "filter.a=b.required", "true")
	s.write("a.txt", "t\r\n")
	s.write("new", "\x00")
	before := s.gitFolder()
	assert.True(t, s.take().Dirty)
	assert.Equal(t, before, s.gitFolder())
}

func TestASnapshotOutlivesTheUsersObjects(t *testing.T) {
	for _, files := range []int{3, 150} { // copied one by one, and as a pack
		t.Run(fmt.Sprint(files), func(t *testing.T) {
			s := newScratch(t)
			for i := range files {
				s.write(fmt.Sprint("src/", i), fmt.Sprintln("first", i))
			}
			s.commit()
			s.write("staged", "only in the index\n")
			s.git("add", "staged")
			first := s.take()
			s.git("rm", "-rqf", "src", "staged")
			s.write("other", "1")
			s.git("add", "-A")
			s.git("commit", "-q", "--amend", "-m", "Again")
			s.git("reflog", "expire", "--expire=now", "--all")
			s.git("gc", "-q", "--prune=now")
			second := s.take()
			s.remove(".git")
			assert.Contains(t, s.patch(first, second, ""), "-first 2\n")
			assert.Contains(t, s.patch(first, second, ""), "-only in the index\n")
		})
	}
}

func TestIgnoredFilesAreNotCopiedAndLargeOnesAreOnlyNoted(t *testing.T) {
	s := newScratch(t)
	s.write(".gitignore", ".env\n")
	large := strings.Repeat("x", repo.LargestUntracked+1)
	s.write("tracked.bin", large)
	s.commit()
	first := s.take()
	s.write(".env", "KEY=hunter2")
	s.write("dump.bin", large+"untracked")
	s.write("tracked.bin", large+"edited")
	second := s.take()
	changes := s.changes(first, second)
	require.Len(t, changes, 2)
	assert.Equal(t, []bool{true, false}, []bool{changes[0].Noted(), changes[1].Noted()})
	kept := s.kept()
	assert.False(t, strings.Contains(kept, "hunter2") || strings.Contains(kept, "untracked"))
	assert.NotContains(t, s.patch(first, second, "")[:200], "dump.bin")
	assert.Empty(t, s.since(second))
	s.write("dump.bin", large+"grown again")
	assert.Equal(t, []string{"dump.bin"}, s.since(second))
}

func (s scratch) touch(file string) {
	later := time.Now().Add(time.Minute)
	require.NoError(s.t, os.Chtimes(s.path(file), later, later))
}

func TestLineEndsThatGitConvertsAreNoChange(t *testing.T) {
	s := newScratch(t)
	s.write("committed with CRLF", "one\r\ntwo\r\n")
	s.commit()
	s.git("config", "core.autocrlf", "true")
	s.git("config", "core.safecrlf", "false")
	s.write("a", "one\r\ntwo\r\n")
	s.agreesWithGit()
	clean := s.take()
	s.touch("a")
	s.touch("committed with CRLF")
	assert.Equal(t, clean, s.take())
	s.write("a", "one\r\n2\r\n")
	s.write("committed with CRLF", "one\r\n2\r\n")
	s.agreesWithGit()
}

func TestASparseCheckoutIsNoChange(t *testing.T) {
	for _, flag := range []string{"--no-sparse-index", "--sparse-index"} {
		t.Run(flag, func(t *testing.T) {
			s := newScratch(t)
			s.write("in/a", "1")
			s.write("out/b", "1")
			s.commit()
			whole := s.take()
			s.git("sparse-checkout", "set", "--cone", flag, "in")
			before := s.gitFolder()
			assert.Equal(t, whole, s.take())
			assert.Equal(t, before, s.gitFolder())
			s.write("out/b", "2")
			assert.Equal(t, []string{"out/b"}, s.since(whole))
		})
	}
}

func TestAPartialCloneFetchesNothing(t *testing.T) {
	s := newScratch(t)
	s.write("top", "1\n")
	for i := range 150 {
		s.write(fmt.Sprint("out/", i), fmt.Sprint("far ", i))
	}
	s.commit()
	s.git("config", "uploadpack.allowFilter", "true")
	s.git("clone", "-q", "--filter=blob:none", "--sparse", "file://"+filepath.ToSlash(s.dir), "../clone")
	s = s.in("../clone")
	before, first := s.gitFolder(), s.take()
	s.write("top", "2\n")
	assert.Contains(t, s.patch(first, s.take(), ""), "-1\n+2\n")
	assert.Equal(t, before, s.gitFolder())
}

func TestFilesInLFSAreComparedByTheirPointers(t *testing.T) {
	if _, err := exec.LookPath("git-lfs"); err != nil {
		t.Skip("git-lfs is not installed")
	}
	s := newScratch(t)
	s.git("lfs", "install", "--local", "--skip-repo")
	s.git("lfs", "track", "*.bin")
	s.write("a.bin", "first")
	s.write("empty.bin", "")
	s.commit()
	clean := s.take()
	s.touch("a.bin")
	before := s.gitFolder()
	assert.Equal(t, clean, s.take())
	s.write("a.bin", strings.Repeat("second", 500))
	assert.Equal(t, []string{"a.bin"}, s.since(clean))
	assert.Equal(t, before, s.gitFolder())
	s.agreesWithGit()
}

func TestEditsThatTheIndexHidesAreSeen(t *testing.T) {
	for _, flag := range []string{"--skip-worktree", "--assume-unchanged"} {
		t.Run(flag, func(t *testing.T) {
			s := newScratch(t)
			s.write("a", "1")
			s.write("b", "1")
			s.commit()
			clean := s.take()
			s.git("update-index", flag, "a", "b")
			assert.Equal(t, clean, s.take())
			s.write("a", "2")
			s.remove("b")
			assert.Equal(t, []string{"a", "b"}, s.since(clean))
		})
	}
}

func TestAConflictedFileIsReadAsItIs(t *testing.T) {
	s := newScratch(t)
	s.write("a b", "1\n")
	s.commit()
	s.write("a b", "2\n")
	s.git("stash", "-q")
	s.write("a b", "3\n")
	s.commit()
	_, err := s.try("", "stash", "pop")
	require.Error(t, err)
	s.agreesWithGit()
}

func TestFilesInSubmodulesAreSeenButNotThoseOfOtherRepositories(t *testing.T) {
	s := newScratch(t)
	lib := s.in("../lib")
	lib.write("a_test.go", "real\n")
	lib.git("init", "-q")
	lib.commit()
	s.git("submodule", "add", "-q", lib.dir, "vendor/lib")
	s.commit()
	clean := s.take()
	assert.False(t, clean.Dirty)
	s.git("worktree", "add", "-q", "--detach", "nested")
	assert.Equal(t, clean, s.take())

	s.write("vendor/lib/a_test.go", "gutted\n")
	assert.True(t, s.take().Dirty)
	assert.Equal(t, []string{"vendor/lib/a_test.go"}, s.since(clean))
	s.in("vendor/lib").commit()
	assert.Equal(t, []string{"vendor/lib/a_test.go"}, s.since(clean))
	committed, err := s.OfCommit(t.Context(), "plan", s.dir, "HEAD")
	require.NoError(t, err)
	assert.Equal(t, clean, committed)
}

func TestASubFolderHasOnlyItsOwnFiles(t *testing.T) {
	s := newScratch(t)
	s.write(".gitignore", "scratch/\n")
	s.write("svc/a", "1\r\n")
	s.write("other/b", "elsewhere")
	s.commit()
	svc := s.in("svc")
	first := svc.take()
	assert.Equal(t, s.git("rev-parse", "HEAD:svc"), first.Tree)
	s.write("other/b", "2")
	assert.Equal(t, first, svc.take())
	s.write("svc/a", "2\r\n")
	s.write("svc/c/d", "3")
	assert.Equal(t, []string{"a", "c/d"}, svc.since(first))
	assert.NotContains(t, s.kept(), "elsewhere")

	s.write("new/a", "1")
	assert.True(t, s.in("new").take().Dirty)
	s.write("scratch/a", "1")
	_, err := s.Take(t.Context(), "plan", s.path("scratch"))
	assert.ErrorIs(t, err, repo.ErrNoRepository)
}

func TestGitUndoesAPatch(t *testing.T) {
	s := newScratch(t)
	for _, file := range []string{"svc/text", "svc/gone", "svc/naïve name"} {
		s.write(file, "one\ntwo")
	}
	s.write("svc/binary", "\x00\x01")
	s.commit()
	svc := s.in("svc")
	first := svc.take()
	svc.write("text", "one\n\x1b[2J\xe9\r\n")
	svc.write("naïve name", "")
	svc.write("binary", "\x00\x02")
	svc.write("new/empty", "")
	svc.remove("gone")
	output, err := svc.try(svc.patch(first, svc.take(), "svc/"), "apply", "-R")
	require.NoError(t, err, output)
	assert.Equal(t, first, svc.take())
}

func TestAWalkCopiesOnlyWhatIsWanted(t *testing.T) {
	s := newScratch(t)
	s.remove(".git")
	s.write("tests/a", "real")
	s.write(".env", "KEY=hunter2")
	_, err := s.Take(t.Context(), "plan", s.dir)
	require.ErrorIs(t, err, repo.ErrNoRepository)
	walk := func() repo.Snapshot {
		taken, err := s.Walk(t.Context(), "plan", s.dir, func(path string) bool { return path == "tests/a" })
		require.NoError(t, err)
		return taken
	}
	first := walk()
	s.write("tests/a", "gutted")
	s.write(".env", "KEY=hunter22")
	changes := s.changes(first, walk())
	require.Len(t, changes, 2)
	contents, err := s.Read(t.Context(), 100, changes[1].Before, changes[0].Before)
	require.NoError(t, err)
	assert.Equal(t, map[string][]byte{changes[1].Before.ID: []byte("real")}, contents)
	assert.NotContains(t, s.kept(), "hunter2")
}

func TestReleasingAnOwnerRemovesOnlyWhatNoOtherHas(t *testing.T) {
	s := newScratch(t)
	for i := range 150 {
		s.write(fmt.Sprint("src/", i), fmt.Sprintln("shared", i))
	}
	s.write("committed", "packed secret")
	s.commit()
	s.write("untracked", "loose secret")
	first := s.take()
	s.remove("committed")
	s.remove("untracked")
	s.commit()
	second, err := s.Take(t.Context(), "", s.dir)
	require.NoError(t, err)
	require.NoError(t, s.Keep(t.Context(), "other", second.Tree, ""))

	require.NoError(t, errors.Join(s.Release("plan"), s.Sweep(t.Context())))
	assert.NotContains(t, s.kept(), "secret")
	assert.Contains(t, s.kept(), "shared 149")
	_, err = s.Changes(first.Tree, second.Tree)
	assert.ErrorIs(t, err, repo.ErrGone)

	require.NoError(t, errors.Join(s.Release("other"), s.Sweep(t.Context())))
	assert.Empty(t, s.kept())
	assert.Equal(t, second, s.take())
	assert.Contains(t, s.kept(), "shared 149")
}

func TestASweepTakesNothingFromSnapshotsThatAreBeingTaken(t *testing.T) {
	s := newScratch(t)
	s.write("a", "0\n")
	s.commit()
	ctx, stop := context.WithCancel(t.Context())
	var sweeper sync.WaitGroup
	defer sweeper.Wait()
	defer stop()
	sweeper.Go(func() {
		for other := repo.SnapshotsIn(s.data); ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			assert.NoError(t, other.Sweep(t.Context()))
		}
	})
	last := s.take()
	for i := range 10 {
		s.write("a", fmt.Sprintln(i+1))
		next := s.take()
		assert.Contains(t, s.patch(last, next, ""), fmt.Sprintf("-%d\n+%d\n", i, i+1))
		last = next
	}
}

func TestWhatCannotBeKnownIsAnError(t *testing.T) {
	s := newScratch(t)
	s.write("a", "1")
	s.commit()
	first := s.take()
	for _, id := range []string{"", "--output=x", "../../" + first.Tree[6:], strings.Repeat("1", 40)} {
		_, err := s.Changes(id, first.Tree)
		assert.ErrorIs(t, err, repo.ErrGone, id)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := s.Take(ended, "plan", s.dir)
	assert.ErrorIs(t, err, context.Canceled)
	s.write(".git/index", "damaged")
	taken, err := s.Take(t.Context(), "plan", s.dir)
	assert.ErrorContains(t, err, "index")
	assert.Zero(t, taken)
}

func TestAFilteredFileIsNeverCopiedAndTouchingItIsNoChange(t *testing.T) {
	s := newScratch(t)
	s.git("config", "filter.crypt.clean", "tr a-z n-za-m")
	s.write(".gitattributes", "*.key filter=crypt\n")
	s.write("db.key", "secret")
	past := time.Now().Add(-time.Hour)
	require.NoError(t, os.Chtimes(s.path("db.key"), past, past))
	s.commit()
	first := s.take()
	assert.False(t, first.Dirty)

	s.write("db.key", "secret")
	assert.Equal(t, first, s.take())

	s.write("db.key", "other")
	s.write("new.key", "third")
	changes := s.changes(first, s.take())
	require.Len(t, changes, 2)
	for _, change := range changes {
		assert.Equal(t, repo.Noted, change.After.Mode, change.Path)
	}
}

func TestASweepThatWasPutOffIsStillMade(t *testing.T) {
	s := newScratch(t)
	s.write("a", "text")
	taken := s.take()
	require.NoError(t, s.Release("plan"))
	require.NoError(t, s.SweepIfDue(t.Context()))
	assert.True(t, s.Has(taken.Tree), "none was due")

	s.SweepLater()
	require.NoError(t, s.SweepIfDue(t.Context()))
	assert.False(t, s.Has(taken.Tree))
}
