package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/planstep/planstep/internal/sys/workspace"
)

// Repository is a user's repository, for work that is to be kept there: commits, refs and worktrees.
// It changes none of the user's checkouts, but for one whose branch it is told to move.
// Paths in it start from the root, and have slashes. It is safe for concurrent use.
type Repository struct {
	// Root is that of the checkout which was opened, and Prefix the opened folder's path in it.
	Root, Prefix string
	// Anonymous is true if git knows no name for the user, so that commits are in planstep's.
	Anonymous bool

	git    Git
	common string
	// registering keeps git from reading the entry of a worktree while that is made or removed.
	registering sync.RWMutex
}

// Open returns the repository that a folder lies in, or ErrNoRepository.
func Open(ctx context.Context, dir string) (*Repository, error) {
	root := workspace.CheckoutRoot(dir)
	if dir == "" || root == "" {
		return nil, ErrNoRepository
	}
	// What is acknowledged must survive a power cut, and no command may start work in the background.
	git := Git{Dir: root, Config: []string{
		"core.fsync=committed,reference", "core.fsyncMethod=batch", "gc.auto=0", "maintenance.auto=false",
		"submodule.recurse=false", "core.splitIndex=false", "core.safecrlf=false",
	}}
	common, err := git.Run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	r := &Repository{Root: root, git: git, common: filepath.Clean(common)}
	if below, _ := workspace.Rel(root, dir); below != "." {
		r.Prefix = filepath.ToSlash(below)
	}
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		if _, err := git.Run(ctx, "var", "GIT_"+role+"_IDENT"); err != nil {
			r.Anonymous = true
			r.git.Env = append(r.git.Env, "GIT_"+role+"_NAME=planstep", "GIT_"+role+"_EMAIL=planstep@localhost")
		}
	}
	return r, nil
}

// CanMerge returns an error if git is too old to merge without a checkout.
func (r *Repository) CanMerge(ctx context.Context) error {
	version, err := r.git.Run(ctx, "version")
	var major, minor int
	if _, unread := fmt.Sscanf(version, "git version %d.%d", &major, &minor); unread == nil && major*1000+minor < 2038 {
		return fmt.Errorf("this is %s, and merging needs 2.38 or later", version)
	}
	return err
}

// Uncommitted lists the files of the opened checkout that differ from its HEAD, and that git does not ignore.
func (r *Repository) Uncommitted(ctx context.Context) ([]string, error) {
	entries, err := r.git.Fields(ctx, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
	for i, entry := range entries {
		entries[i] = entry[len("XY "):]
	}
	return entries, err
}

// withIndex gives fn a git whose index is a file of its own, which does not exist yet.
func withIndex(git Git, fn func(git Git, index string) error) error {
	folder, err := os.MkdirTemp("", "planstep-index-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	index, err := filepath.Abs(filepath.Join(folder, "index"))
	if err != nil {
		return err
	}
	git.Env = append([]string{"GIT_INDEX_FILE=" + index}, git.Env...)
	return fn(git, index)
}

// feed runs a command that reads input, and returns its output without the last line break.
func (g Git) feed(ctx context.Context, input string, args ...string) (string, error) {
	var out strings.Builder
	err := g.Pipe(ctx, strings.NewReader(input), &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// exitedWith reports whether git itself ended a command with this code.
func exitedWith(err error, code int) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && failed.Exit == code
}

// removeAll also removes what a build has made read-only, as Go does its modules.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the second try says what cannot be removed
		}
		return nil
	})
	return os.RemoveAll(dir)
}
