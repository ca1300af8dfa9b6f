package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/planstep/planstep/internal/sys/workspace"
)

// copyPatience bounds the copying of a commit, which for a repository's first snapshot is all its files.
const copyPatience = 10 * time.Minute

// checkout is a folder in a git worktree, with what is worth remembering from one snapshot to the next.
type checkout struct {
	snapshots *Snapshots
	objects   objects
	git       Git
	dir, root string
	// prefix is the folder's path from the worktree's root, ending in a slash unless it is empty.
	prefix                  string
	indexFile, theirObjects string
	isLeftOut               func(file string) bool

	mu    sync.Mutex
	index *indexFacts
	// commit is the one that was copied last, and committed its tree.
	commit, committed string
	// plain has, for the id of a filtered file, the note of its content on the disk.
	plain sync.Map
}

func (s *Snapshots) checkout(ctx context.Context, dir string) (*checkout, error) {
	root := workspace.CheckoutRoot(dir)
	if root == "" {
		return nil, ErrNoRepository
	}
	if known, ok := s.checkouts.Load(dir); ok {
		// A worktree that was made again at the same path may have another index.
		if c := known.(*checkout); c.root == root && isWritten(c.indexFile) {
			return c, nil
		}
	}
	// The repository's settings cannot point git at other files, or at another commit's.
	git := Git{Dir: dir, Env: []string{"GIT_WORK_TREE=" + root, "GIT_NO_REPLACE_OBJECTS=1"}}
	output, err := git.Run(ctx,
		"rev-parse", "--show-object-format", "--git-path", "index", "--git-path", "objects", "--show-prefix")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, fmt.Errorf("%w: %w", ErrNoRepository, err)
	} else if err != nil {
		return nil, err
	}
	facts := strings.Split(output, "\n")
	if len(facts) != 4 {
		return nil, fmt.Errorf("git's answer about %s is not understood: %q", dir, output)
	}
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	c := &checkout{
		snapshots: s, objects: s.objects(sha1Length), git: git, dir: dir, root: root,
		indexFile: absolute(facts[1]), theirObjects: absolute(facts[2]), prefix: facts[3], isLeftOut: s.leftOutOf(dir),
	}
	if facts[0] == "sha256" {
		c.objects = s.objects(sha256Length)
	}
	s.checkouts.Store(dir, c)
	return c, nil
}

// treeOf returns the folder's tree in a commit, or with none an empty one. A copy that outlasts its caller's patience
// goes on, so that a later snapshot finds it done.
func (c *checkout) treeOf(ctx context.Context, commit string) (string, error) {
	if err := c.objects.create(); err != nil {
		return "", err
	}
	if commit == "" {
		return c.objects.writeTree(nil)
	}
	c.mu.Lock()
	last, tree := c.commit, c.committed
	c.mu.Unlock()
	if last == commit && c.objects.hasLoose(tree) {
		return tree, nil
	}
	done := c.snapshots.copying.DoChan(commit+":"+c.prefix, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), copyPatience)
		defer cancel()
		var copied string
		err := c.snapshots.using(ctx, func() (err error) {
			copied, err = c.objects.copyFolder(ctx, c.theirObjects, commit, c.prefix, tree)
			return err
		})
		return copied, err
	})
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case result := <-done:
		if result.Err != nil {
			return "", result.Err
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.commit, c.committed = commit, result.Val.(string)
		return c.committed, nil
	}
}

// submodule returns the checkout at a path, or nil if there is none whose trees fit into this one's.
func (c *checkout) submodule(ctx context.Context, path string) (*checkout, error) {
	dir := c.pathOf(path)
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() || workspace.CheckoutRoot(dir) != dir {
		return nil, nil
	}
	inner, err := c.snapshots.checkout(ctx, dir)
	if err != nil || inner.objects != c.objects {
		return nil, err
	}
	return inner, nil
}

// withSubmodulesOf returns a commit's tree, in which each submodule that is checked out has its files.
func (c *checkout) withSubmodulesOf(ctx context.Context, commit string) (string, error) {
	tree, err := c.treeOf(ctx, commit)
	if err != nil {
		return "", err
	}
	index, err := c.readIndex(ctx)
	if err != nil {
		return "", err
	}
	files := map[string]Entry{}
	for path := range index.submodules {
		pinned, err := c.objects.lookup(tree, path)
		if err != nil {
			return "", err
		}
		inner, err := c.submodule(ctx, path)
		if err != nil {
			return "", err
		}
		if inner == nil || pinned.Mode != Noted {
			continue
		}
		// A commit that the submodule has not fetched stays noted.
		if id, err := inner.withSubmodulesOf(ctx, pinned.ID); err == nil {
			files[path] = Entry{folder, id}
		} else if !errors.Is(err, ErrGone) {
			return "", err
		}
	}
	return c.objects.edit(tree, files)
}

func (c *checkout) pathOf(file string) string { return filepath.Join(c.dir, filepath.FromSlash(file)) }

// indexFacts are the entries of an index whose files git status does not look at.
type indexFacts struct {
	file os.FileInfo
	// assumed and skipped are marked assume-unchanged and skip-worktree.
	assumed, skipped, submodules map[string]Entry
}

// readIndex asks git again only if the index was written since.
func (c *checkout) readIndex(ctx context.Context) (*indexFacts, error) {
	file, err := os.Stat(c.indexFile)
	if err != nil {
		return &indexFacts{}, nil // nothing was ever added
	}
	c.mu.Lock()
	last := c.index
	c.mu.Unlock()
	if last != nil && os.SameFile(last.file, file) && last.file.Size() == file.Size() &&
		last.file.ModTime().Equal(file.ModTime()) {
		return last, nil
	}
	// Without --sparse, which is newer than some gits in use, listing a sparse index writes to the repository.
	listing, err := c.git.Run(ctx, "ls-files", "-z", "-v", "--stage", "--sparse")
	if err != nil {
		listing, err = c.git.Run(ctx, "ls-files", "-z", "-v", "--stage")
	}
	if err != nil {
		return nil, err
	}
	index := &indexFacts{file, map[string]Entry{}, map[string]Entry{}, map[string]Entry{}}
	for line := range strings.SplitSeq(listing, "\x00") {
		if line == "" || strings.HasPrefix(line, "H 1") && !strings.HasPrefix(line, "H "+string(Noted)) {
			continue
		}
		head, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(head) // tag, mode, id, stage
		switch entry := (Entry{Mode(fields[1]), fields[2]}); {
		case entry.Mode == Noted:
			index.submodules[path] = entry
		case fields[0] == "S" || fields[0] == "s":
			index.skipped[path] = entry
		case fields[0] == "h":
			index.assumed[path] = entry
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.index = index
	return index, nil
}

// settings are those of a repository that decide how its files are read.
type settings struct {
	// filters name the programs that git would run on a file's content. An agent can write a repository's settings,
	// and nobody has trusted those commands, so they are switched off.
	filters                         []string
	fileMode, symlinks, sparse, lfs bool
}

func (c *checkout) readSettings(ctx context.Context) (settings, error) {
	lines, err := c.git.Fields(ctx, "config", "-z", "--list")
	_, lfsErr := os.Stat(filepath.Join(filepath.Dir(c.theirObjects), "lfs"))
	read := settings{fileMode: true, symlinks: true, lfs: lfsErr == nil}
	for _, line := range lines {
		key, value, hasValue := strings.Cut(line, "\n")
		on := true
		switch strings.ToLower(value) {
		case "false", "no", "off", "0", "":
			on = !hasValue
		}
		switch {
		case strings.HasPrefix(key, "filter."):
			read.filters = append(read.filters, key)
		case key == "core.filemode":
			read.fileMode = on
		case key == "core.symlinks":
			read.symlinks = on
		case key == "core.sparsecheckout":
			read.sparse = on
		case key == "lfs.storage":
			read.lfs = true
		}
	}
	return read, err
}
