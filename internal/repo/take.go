package repo

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// status is how git says that a folder's files differ from its commit.
type status struct {
	commit string
	// staged are files that are as the index has them, and a zero Entry is one that is gone.
	staged map[string]Entry
	// unread are the files to read from the worktree, each with its entry in the index if it is tracked.
	unread map[string]Entry
}

// take starts from the commit's tree, and reads only the files that may differ from it. So it costs little more than
// git status, and what git calls unchanged is unchanged.
func (c *checkout) take(ctx context.Context) (Snapshot, error) {
	var index *indexFacts
	var config settings
	var found status
	began := time.Now()
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		index, err = c.readIndex(groupCtx)
		return err
	})
	group.Go(func() (err error) {
		if config, err = c.readSettings(groupCtx); err == nil {
			found, err = c.readStatus(groupCtx, config)
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return Snapshot{}, err
	}
	committed, err := c.treeOf(ctx, found.commit)
	if err != nil {
		return Snapshot{}, err
	}
	maps.DeleteFunc(found.unread, func(file string, indexed Entry) bool {
		return !indexed.Exists() && c.isLeftOut(file)
	})
	maps.Copy(found.unread, index.assumed)
	if !config.sparse { // there git itself looks at each such file that is present
		maps.Copy(found.unread, index.skipped)
	}
	c.learnPlain(ctx, config, found.unread, began)
	files, err := c.readFiles(ctx, config, found)
	if err != nil {
		return Snapshot{}, err
	}
	tree, err := c.objects.edit(committed, files)
	if err != nil {
		return Snapshot{}, err
	}
	if tree == c.objects.emptyTree() && c.prefix != "" && c.isIgnored(ctx) {
		return Snapshot{}, ErrNoRepository
	}
	return c.withSubmodules(ctx, Snapshot{Tree: tree, Commit: found.commit, Dirty: tree != committed}, index)
}

func (c *checkout) isIgnored(ctx context.Context) bool {
	git := c.git
	git.Dir = c.root
	ignored, _ := git.Ignores(ctx, "./"+strings.TrimSuffix(c.prefix, "/"))
	return ignored
}

// Ignored lists the files that git ignores in a folder, but for those in a subfolder that it ignores whole.
func (s *Snapshots) Ignored(ctx context.Context, dir string) ([]string, error) {
	c, err := s.checkout(ctx, dir)
	if err != nil {
		return nil, err
	}
	lines, err := c.git.Fields(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	return slices.DeleteFunc(lines, func(path string) bool { return strings.HasSuffix(path, "/") }), err
}

// withSubmodules puts the files of each submodule that is checked out in the place of its commit.
func (c *checkout) withSubmodules(ctx context.Context, taken Snapshot, index *indexFacts) (_ Snapshot, err error) {
	files := map[string]Entry{}
	for path, pinned := range index.submodules {
		inner, err := c.submodule(ctx, path)
		if err != nil {
			return taken, err
		} else if inner == nil {
			continue
		}
		part, err := inner.take(ctx)
		if err != nil {
			return taken, err
		}
		files[path] = Entry{folder, part.Tree}
		taken.Dirty = taken.Dirty || part.Dirty || part.Commit != pinned.ID
	}
	taken.Tree, err = c.objects.edit(taken.Tree, files)
	return taken, err
}

func (c *checkout) readStatus(ctx context.Context, config settings) (status, error) {
	git := c.git
	git.emptied = append(config.filters, "sparse.expectFilesOutsideOfPatterns")
	args := []string{"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
		"--untracked-files=all", "--ignore-submodules=dirty"}
	if c.prefix != "" {
		args = append(args, "--", ".")
	}
	lines, err := git.Fields(ctx, args...)
	if err != nil {
		return status{}, err
	}
	found := status{staged: map[string]Entry{}, unread: map[string]Entry{}}
	for _, line := range lines {
		found.add(line, c.prefix)
	}
	return found, nil
}

// add reads a line of git status --porcelain=v2.
func (s *status) add(line, prefix string) {
	switch line[0] {
	case '#':
		if commit, ok := strings.CutPrefix(line, "# branch.oid "); ok && isID(commit) {
			s.commit = commit
		}
	case '?':
		if path := line[2:]; !strings.HasSuffix(path, "/") { // that is another repository, or a worktree
			s.unread[strings.TrimPrefix(path, prefix)] = Entry{}
		}
	case 'u':
		fields := strings.SplitN(line, " ", 11)
		s.unread[strings.TrimPrefix(fields[10], prefix)] = Entry{Mode(fields[4]), fields[8]} // our side
	case '1':
		fields := strings.SplitN(line, " ", 9)
		states, worktreeMode, path := fields[1], Mode(fields[5]), strings.TrimPrefix(fields[8], prefix)
		switch indexed := (Entry{Mode(fields[4]), fields[7]}); {
		case states[1] == 'D' || states == "D.":
			s.staged[path] = Entry{}
		case states[1] == '.' || worktreeMode == Noted:
			s.staged[path] = indexed
		default:
			s.unread[path] = indexed
		}
	}
}
