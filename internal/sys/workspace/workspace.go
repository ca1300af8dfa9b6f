// Package workspace finds the project that a folder belongs to. It reads git's
// files itself, because starting git would cost more than the rest of start-up.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
)

// Place is where a process works. The zero value is no workspace. Both paths
// are absolute, with symbolic links resolved.
type Place struct {
	// Workspace is the main repository's root, which its worktrees share, or
	// else the folder.
	Workspace string
	// Dir is where checks run: the root of this worktree, or else the folder.
	Dir string
}

// Finder finds places. The zero value takes each repository for one workspace.
type Finder struct {
	// IsOwn reports whether a sub-folder of a repository is a workspace of its own.
	IsOwn func(Place) bool
}

// Locate is that of the zero Finder.
func Locate(explicit string) (Place, error) { return Finder{}.Locate(explicit) }

// FirstAround is that of the zero Finder.
func FirstAround(folders ...string) Place { return Finder{}.FirstAround(folders...) }

// Locate returns the place of the folder explicit or, if that is empty, the
// place that the working folder lies in. The file system's root, the home
// folder and Windows' own folders are no workspace.
func (f Finder) Locate(explicit string) (Place, error) {
	if explicit == "" {
		return f.locateWorkingFolder(), nil
	}
	dir, err := resolveFolder(explicit)
	if err != nil {
		return Place{}, fmt.Errorf("the workspace %w", err)
	}
	if tooWide(dir) {
		return Place{}, nil
	}
	if c, ok := checkoutAt(dir); ok {
		return c.place(), nil
	}
	if place, ok := f.own(dir); ok {
		return place, nil
	}
	return Place{Workspace: dir, Dir: dir}, nil
}

func (f Finder) locateWorkingFolder() Place {
	if project, inPlugin := copilotProject(); inPlugin {
		return f.FirstAround(project)
	}
	if place := f.around("."); place != (Place{}) {
		return place
	}
	return f.FirstAround(cursorProjects()...)
}

// FirstAround returns the first place that one of these absolute folders lies in.
func (f Finder) FirstAround(folders ...string) Place {
	for _, folder := range folders {
		if !filepath.IsAbs(folder) {
			continue
		}
		if place := f.around(folder); place != (Place{}) {
			return place
		}
	}
	return Place{}
}

func (f Finder) around(folder string) Place {
	dir, err := resolveFolder(folder)
	// A host may start the server in a folder that is gone or closed to it.
	if err != nil || tooWide(dir) {
		return Place{}
	}
	for c := range checkoutsAround(dir) {
		for at := dir; at != c.root; at = filepath.Dir(at) {
			if place, ok := f.own(at); ok {
				return place
			}
		}
		return c.place()
	}
	return Place{Workspace: dir, Dir: dir}
}

// own returns the place of a sub-folder, if that is a workspace of its own: in all worktrees, or else in just this one.
func (f Finder) own(dir string) (Place, bool) {
	if f.IsOwn == nil {
		return Place{}, false
	}
	for _, place := range slices.Compact([]Place{Folder(dir), {Workspace: dir, Dir: dir}}) {
		if f.IsOwn(place) {
			return place, true
		}
	}
	return Place{}, false
}

// Folder returns the place whose checks run in dir, which is a real path. That of a sub-folder of a repository is
// shared with the same sub-folder of its other worktrees.
func Folder(dir string) Place {
	for c := range checkoutsAround(dir) {
		below, _ := filepath.Rel(c.root, dir) // the checkout lies around it
		return Place{Workspace: filepath.Join(c.place().Workspace, below), Dir: dir}
	}
	return Place{Workspace: dir, Dir: dir}
}

// Worktree returns the folder in which to check a report made from dir, which
// is taken from p.Dir if it is relative. That folder is the counterpart of
// p.Dir in the worktree that dir lies in, so a caller can choose among the
// repository's worktrees but never a folder within one.
func (p Place) Worktree(dir string) (string, error) {
	if p.Dir == "" {
		return "", errors.New("there is no workspace, so dir has no meaning: leave it out")
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(p.Dir, dir)
	}
	dir, err := resolveFolder(dir)
	if err != nil {
		return "", fmt.Errorf("%w: give the folder where the work was done, or leave dir out", err)
	}
	for own := range checkoutsAround(p.Dir) {
		if own.common != "" {
			return p.counterpart(own, dir)
		}
		break
	}
	if _, inside := Rel(p.Dir, dir); !inside {
		return "", fmt.Errorf("%s is outside the plan's folder %s, which is not in a git repository: do the work there and leave dir out", dir, p.Dir)
	}
	return p.Dir, nil
}

func (p Place) counterpart(own checkout, dir string) (string, error) {
	for c := range checkoutsAround(dir) {
		if sameFolder(c.root, own.root) {
			return p.Dir, nil
		}
		if c.common != "" && !sameFolder(c.common, own.common) {
			continue // A submodule, say: the worktree may be further up.
		}
		if !c.registered {
			break
		}
		below, _ := Rel(own.root, p.Dir)
		want := filepath.Join(c.root, below)
		if got, err := resolveFolder(want); err != nil || got != want {
			return "", fmt.Errorf("checks run in the folder %s, which the worktree %s lacks or has only as a link: report from a worktree that has it", below, c.root)
		}
		return want, nil
	}
	return "", fmt.Errorf("%s is not in a worktree of the repository at %s: give a folder that `git worktree list` shows there, or leave dir out", dir, own.root)
}

// Rel returns the absolute path as seen from dir, and whether it lies in dir.
// It knows dir under any of its names, and path need not exist.
func Rel(dir, path string) (string, bool) {
	for ancestor := range upwardsFrom(filepath.Clean(path)) {
		if sameFolder(ancestor, dir) {
			rel, err := filepath.Rel(ancestor, path)
			return rel, err == nil
		}
	}
	return "", false
}

// tooWide reports whether unrelated work shares dir.
func tooWide(dir string) bool {
	if filepath.Dir(dir) == dir || isSystemFolder(dir) {
		return true
	}
	home, err := Home()
	return err == nil && sameFolder(home, dir)
}

// Home returns the user's home folder, also under a host that passes on no variables.
func Home() (string, error) {
	if folder, err := os.UserHomeDir(); err == nil {
		return folder, nil
	}
	account, err := user.Current()
	if err != nil {
		return "", err
	}
	return account.HomeDir, nil
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// resolveFolder returns the real path of an existing folder. Its errors begin
// with the path.
func resolveFolder(path string) (string, error) {
	resolved, err := filepath.Abs(path)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(resolved)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s does not exist", path)
	case err != nil:
		return "", fmt.Errorf("%s cannot be reached (%w)", path, err)
	case !info.IsDir():
		return "", fmt.Errorf("%s is not a folder", path)
	}
	return resolved, nil
}
