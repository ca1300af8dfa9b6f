package repo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// Change is a file that differs between two snapshots. Its path has slashes, and need not be UTF-8.
type Change struct {
	Path          string
	Before, After Entry
}

// Noted reports whether the content before or after is unknown, so that no patch can show the change.
func (c Change) Noted() bool { return c.Before.Mode == Noted || c.After.Mode == Noted }

// Changes lists the files that differ between two snapshots, by path. It starts no process.
func (s *Snapshots) Changes(from, to string) ([]Change, error) {
	o, err := s.objectsOf(from, to)
	if err != nil {
		return nil, err
	}
	changes, err := o.compare(nil, "", from, to)
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, err
}

// Files returns all of a snapshot's files, by path.
func (s *Snapshots) Files(tree string) (map[string]Entry, error) {
	o, err := s.objectsOf(tree)
	if err != nil {
		return nil, err
	}
	all, err := o.compare(nil, "", "", tree)
	files := make(map[string]Entry, len(all))
	for _, file := range all {
		files[file.Path] = file.After
	}
	return files, err
}

// Lookup returns a snapshot's file at a path, which is the zero Entry if there is none.
func (s *Snapshots) Lookup(tree, path string) (Entry, error) {
	o, err := s.objectsOf(tree)
	if err != nil {
		return Entry{}, err
	}
	entry, err := o.lookup(tree, path)
	return entry.asFile(), err
}

// Read returns up to limit bytes of each file, by its id. One whose content is not kept is left out.
func (s *Snapshots) Read(ctx context.Context, limit int64, files ...Entry) (contents map[string][]byte, err error) {
	first := slices.IndexFunc(files, Entry.HasContent)
	if first < 0 {
		return nil, nil
	}
	o, err := s.objectsOf(files[first].ID)
	if err != nil {
		return nil, err
	}
	err = s.using(ctx, func() error {
		contents, err = o.read(ctx, o.git(), files, limit)
		return err
	})
	return contents, err
}

// read starts git only for a blob that is not loose.
func (o objects) read(ctx context.Context, git Git, files []Entry, limit int64) (map[string][]byte, error) {
	contents := map[string][]byte{}
	var packs *catFile
	for _, file := range files {
		if !file.HasContent() || !isID(file.ID) {
			continue
		}
		content, err := o.readLoose(file.ID, "blob", limit)
		if err != nil {
			if packs == nil {
				if packs, err = git.catFile(ctx); errors.Is(err, exec.ErrNotFound) {
					continue // without git nothing was packed
				} else if err != nil {
					return nil, err
				}
				defer packs.stop()
			}
			var blob object
			if blob, err = packs.open(file.ID); err == nil {
				content, err = io.ReadAll(io.LimitReader(blob.content, limit))
			}
		}
		if err == nil {
			contents[file.ID] = content
		} else if !errors.Is(err, ErrGone) {
			return nil, err
		}
	}
	return contents, nil
}

// Stat is a change with its size. A binary or noted file has no lines.
type Stat struct {
	Change
	Added, Removed int
	Binary         bool
}

// Count returns the lines that each change adds and removes.
func (s *Snapshots) Count(ctx context.Context, changes []Change) ([]Stat, error) {
	// Under their numbers the files make one small tree for each side, whatever their folders.
	stats, numbered := make([]Stat, len(changes)), slices.Clone(changes)
	for i, change := range changes {
		stats[i].Change, numbered[i].Path = change, strconv.Itoa(i)
	}
	var out strings.Builder
	if err := s.diff(ctx, &out, numbered, "", "--numstat"); err != nil {
		return nil, err
	}
	for line := range strings.Lines(out.String()) {
		var added, removed string
		var i int
		if _, err := fmt.Sscan(line, &added, &removed, &i); err != nil || i >= len(stats) {
			return nil, fmt.Errorf("git's count is not understood: %q", line)
		}
		stats[i].Binary = added == "-"
		stats[i].Added, _ = strconv.Atoi(added)
		stats[i].Removed, _ = strconv.Atoi(removed)
	}
	return stats, nil
}

// PatchForm says how a patch is written.
type PatchForm struct {
	// Prefix goes before each path. git apply wants paths from the worktree's root.
	Prefix string
	// Binary includes the content of binary files, so that the patch can be applied.
	Binary bool
}

// Patch writes changes as git diff does, but for those that are only noted.
func (s *Snapshots) Patch(ctx context.Context, w io.Writer, changes []Change, form PatchForm) error {
	if form.Binary {
		return s.diff(ctx, w, changes, form.Prefix, "--patch", "--binary", "--full-index")
	}
	return s.diff(ctx, w, changes, form.Prefix, "--patch")
}

// diff has git compare two trees that hold only the changed files, so that the changes may be any selection.
func (s *Snapshots) diff(ctx context.Context, w io.Writer, changes []Change, prefix string, flags ...string) error {
	before, after := map[string]Entry{}, map[string]Entry{}
	var ids []string
	for _, change := range changes {
		if !change.Noted() {
			before[prefix+change.Path], after[prefix+change.Path] = change.Before, change.After
			ids = append(ids, change.Before.ID, change.After.ID)
		}
	}
	if ids = slices.DeleteFunc(ids, func(id string) bool { return id == "" }); len(ids) == 0 {
		return nil
	}
	o, err := s.objectsOf(ids...)
	if err != nil {
		return err
	}
	return s.using(ctx, func() error {
		from, fromErr := o.edit("", before)
		to, toErr := o.edit("", after)
		if err := errors.Join(fromErr, toErr); err != nil {
			return err
		}
		git := o.git()
		git.Config = []string{"core.quotePath=false"}
		return git.Pipe(ctx, nil, w, slices.Concat([]string{"diff-tree", "-r", "--no-renames"}, flags,
			[]string{from, to})...)
	})
}
