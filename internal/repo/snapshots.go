package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/singleflight"

	"github.com/planstep/planstep/internal/sys/workspace"
)

var (
	// ErrNoRepository means that git keeps none of a folder's files, or is not installed.
	ErrNoRepository = errors.New("the folder is not in a git repository")
	// ErrGone means that a snapshot is not in this data folder, or is damaged.
	ErrGone = errors.New("the snapshot is not kept here")
)

// Snapshot is a folder's files at one moment, without those that git ignores. The zero value is unknown.
type Snapshot struct {
	// Tree identifies the files, and names the snapshot to Snapshots. Its paths start from the folder.
	Tree string
	// Commit was checked out. It is empty before the first commit, and outside a repository.
	Commit string
	// Dirty is true if the files differ from the commit's.
	Dirty bool
}

// Snapshots is the folder that keeps snapshots. Any number of processes may share it. Each snapshot has owners, such
// as plans, and goes when the last is released. Taking one writes nothing to the user's repository.
type Snapshots struct {
	dir     string
	leftOut []string
	// checkouts has a *checkout for each folder that was looked at.
	checkouts sync.Map
	copying   singleflight.Group
	later     laterSweep
	spare     spareExports
}

// SnapshotsIn returns the snapshots of a folder, which is made when the first is taken. Unless git tracks them,
// they leave out that folder, some other paths, and what adds an extension to those, such as a lock file.
func SnapshotsIn(dir string, leftOut ...string) *Snapshots {
	return &Snapshots{dir: dir, leftOut: append(leftOut, dir)}
}

// leftOutOf returns a test for the files of a folder that are in no snapshot.
func (s *Snapshots) leftOutOf(dir string) func(file string) bool {
	var inside []string
	for _, path := range s.leftOut {
		if below, ok := workspace.Rel(dir, path); ok && filepath.IsAbs(path) {
			inside = append(inside, filepath.ToSlash(below))
		}
	}
	return func(file string) bool {
		return slices.ContainsFunc(inside, func(path string) bool {
			rest, ok := strings.CutPrefix(file, path)
			return ok && (rest == "" || rest[0] == '/' || rest[0] == '.')
		})
	}
}

func (s *Snapshots) objects(idLength int) objects {
	o := objects{idLength: idLength}
	o.dir = filepath.Join(s.dir, o.format()+".git")
	return o
}

// objectsOf returns where some objects are kept. Ids come from stored plans, so their form is checked.
func (s *Snapshots) objectsOf(ids ...string) (objects, error) {
	for _, id := range ids {
		if !isID(id) || len(id) != len(ids[0]) {
			return objects{}, ErrGone
		}
	}
	return s.objects(len(ids[0])), nil
}

// Has reports whether a snapshot can be read.
func (s *Snapshots) Has(tree string) bool {
	o, err := s.objectsOf(tree)
	return err == nil && o.hasLoose(tree)
}

const lockRetry = 10 * time.Millisecond

func (s *Snapshots) lock() *flock.Flock { return flock.New(filepath.Join(s.dir, "lock")) }

// using runs work while no sweep does, since what it writes has no owner yet.
func (s *Snapshots) using(ctx context.Context, work func() error) error {
	if !filepath.IsAbs(s.dir) {
		return errors.New("there is no data folder to keep snapshots in")
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	lock := s.lock()
	if _, err := lock.TryRLockContext(ctx, lockRetry); err != nil {
		return fmt.Errorf("cannot lock %s: %w", s.dir, err)
	}
	defer func() { _ = lock.Close() }()
	return work()
}

// making gives an owner to the tree that is made.
func (s *Snapshots) making(ctx context.Context, owner string, build func() (string, error)) (tree string, err error) {
	err = s.using(ctx, func() error {
		if tree, err = build(); err != nil {
			return err
		}
		return s.own(owner, tree)
	})
	if err != nil {
		return "", err
	}
	return tree, nil
}

// Take returns a snapshot of a folder in a git worktree. With no owner it must soon be given to Keep.
func (s *Snapshots) Take(ctx context.Context, owner, dir string) (taken Snapshot, err error) {
	c, err := s.checkout(ctx, dir)
	if err != nil {
		return taken, err
	}
	_, err = s.making(ctx, owner, func() (string, error) {
		taken, err = c.take(ctx)
		return taken.Tree, err
	})
	if err != nil {
		s.checkouts.Delete(dir) // the folder may have become another repository
		return Snapshot{}, err
	}
	return taken, nil
}

// OfCommit returns the snapshot that a folder would have with a revision checked out, such as "HEAD".
// With no revision it is empty.
func (s *Snapshots) OfCommit(ctx context.Context, owner, dir, revision string) (Snapshot, error) {
	c, err := s.checkout(ctx, dir)
	if err != nil {
		return Snapshot{}, err
	}
	commit := revision
	if commit != "" && (len(commit) != c.objects.idLength || !isID(commit)) {
		commit, err = c.git.Run(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
		if err != nil {
			return Snapshot{}, err
		}
	}
	tree, err := s.making(ctx, owner, func() (string, error) { return c.withSubmodulesOf(ctx, commit) })
	if err != nil {
		return Snapshot{}, err
	}
	return Snapshot{Tree: tree, Commit: commit}, nil
}

// Prefix returns a folder's path from the root of its worktree, as a PatchForm takes it.
func Prefix(dir string) string {
	below, err := filepath.Rel(workspace.CheckoutRoot(dir), dir)
	if err != nil || below == "." {
		return ""
	}
	return filepath.ToSlash(below) + "/"
}

// Edit returns a snapshot with some files set to entries of other snapshots, or removed by a zero Entry.
func (s *Snapshots) Edit(ctx context.Context, owner, tree string, files map[string]Entry) (string, error) {
	o, err := s.objectsOf(tree)
	if err != nil {
		return "", err
	}
	return s.making(ctx, owner, func() (string, error) { return o.edit(tree, files) })
}

// Write stores a file's content, which an Edit of the tree must soon take in.
func (s *Snapshots) Write(ctx context.Context, tree string, content []byte) (Entry, error) {
	o, err := s.objectsOf(tree)
	if err != nil {
		return Entry{}, err
	}
	file := Entry{Mode: File}
	err = s.using(ctx, func() (err error) {
		file.ID, err = o.write("blob", content)
		return err
	})
	return file, err
}
