package repo

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// unownedLife is how long a snapshot waits for Keep.
const unownedLife = 2 * time.Minute

// ownerFolder has an empty file for each tree that an owner keeps.
func (s *Snapshots) ownerFolder(owner string) string {
	return filepath.Join(s.dir, "owners", fmt.Sprintf("%.16x", sha256.Sum256([]byte(owner))))
}

func (s *Snapshots) own(owner, tree string) error {
	path := filepath.Join(s.ownerFolder(owner), tree)
	err := os.WriteFile(path, nil, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(s.ownerFolder(owner), 0o700) == nil {
		err = os.WriteFile(path, nil, 0o600)
	}
	return err
}

// Keep gives snapshots one more owner. It passes over those that are unknown or not here.
func (s *Snapshots) Keep(ctx context.Context, owner string, trees ...string) error {
	if !slices.ContainsFunc(trees, s.Has) {
		return nil
	}
	return s.using(ctx, func() error {
		for _, tree := range trees {
			if !s.Has(tree) {
				continue
			}
			if err := s.own(owner, tree); err != nil {
				return err
			}
			_ = os.Remove(filepath.Join(s.ownerFolder(""), tree)) // most had an owner from the start
		}
		return nil
	})
}

// Release ends an owner. What only it kept stays until Sweep.
func (s *Snapshots) Release(owner string) error {
	if s.dir == "" {
		return nil
	}
	return os.RemoveAll(s.ownerFolder(owner))
}

// Sweep removes the content of every file that no owner's snapshot has. It reads all that are kept, and meanwhile
// none can be taken.
func (s *Snapshots) Sweep(ctx context.Context) error {
	if _, err := os.Stat(s.dir); err != nil {
		return nil // none was ever taken
	}
	lock := s.lock()
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return fmt.Errorf("cannot lock %s: %w", s.dir, err)
	}
	defer func() { _ = lock.Close() }()
	owned, err := s.ownedTrees()
	if err != nil {
		return err
	}
	return errors.Join(s.objects(sha1Length).sweep(ctx, owned), s.objects(sha256Length).sweep(ctx, owned))
}

// ownedTrees also forgets those that waited too long for an owner.
func (s *Snapshots) ownedTrees() (trees []string, _ error) {
	err := filepath.WalkDir(filepath.Join(s.dir, "owners"), func(path string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil // another process is releasing it
		} else if err != nil || entry.IsDir() {
			return err
		}
		if filepath.Dir(path) == s.ownerFolder("") {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > unownedLife {
				return os.Remove(path)
			}
		}
		trees = append(trees, entry.Name()) // a sighting's name is no tree's, and keeps nothing
		return nil
	})
	return trees, err
}

// sweep removes the objects that none of the trees holds.
func (o objects) sweep(ctx context.Context, trees []string) error {
	live := map[string]bool{}
	for _, tree := range trees {
		if isID(tree) && len(tree) == o.idLength {
			if err := o.reach(live, tree); err != nil {
				return err
			}
		}
	}
	loose, indexes, err := o.list()
	if err != nil {
		return err
	}
	// The order keeps a kill from leaving a tree without its files, which would be taken for whole.
	dead := slices.DeleteFunc(loose, func(id string) bool { return live[id] })
	for _, id := range o.outermostFirst(dead) {
		if err := os.Remove(o.path(id)); err != nil {
			return err
		}
	}
	for _, index := range indexes {
		if err := o.sweepPack(ctx, index, live); err != nil {
			return err
		}
	}
	return nil
}

// reach adds a tree and all that it holds to a set. One that is lost or damaged holds nothing.
func (o objects) reach(reached map[string]bool, id string) error {
	if reached[id] {
		return nil
	}
	entries, err := o.readTree(id)
	if errors.Is(err, ErrGone) {
		return nil
	} else if err != nil {
		return err
	}
	reached[id] = true
	for _, entry := range entries {
		if entry.Mode != folder {
			reached[entry.ID] = true
		} else if err := o.reach(reached, entry.ID); err != nil {
			return err
		}
	}
	return nil
}

// outermostFirst orders objects so that each comes before those that it names.
func (o objects) outermostFirst(ids []string) (ordered []string) {
	waiting := make(map[string]bool, len(ids))
	for _, id := range ids {
		waiting[id] = true
	}
	var visit func(id string)
	visit = func(id string) {
		if !waiting[id] {
			return
		}
		delete(waiting, id)
		entries, _ := o.readTree(id) // a blob is no tree, and names nothing
		for _, entry := range entries {
			visit(entry.ID)
		}
		ordered = append(ordered, id)
	}
	for _, id := range ids {
		visit(id)
	}
	slices.Reverse(ordered)
	return ordered
}

// list returns the loose objects and the packs' indexes. It removes the drafts that a killed process left.
func (o objects) list() (loose, indexes []string, _ error) {
	err := filepath.WalkDir(o.folder(), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil // this format was never used
		case err != nil || entry.IsDir():
			return err
		case strings.HasPrefix(entry.Name(), "tmp_"):
			return os.Remove(path)
		case filepath.Ext(path) == ".idx":
			indexes = append(indexes, path)
		}
		if id := filepath.Base(filepath.Dir(path)) + entry.Name(); isID(id) {
			loose = append(loose, id)
		}
		return nil
	})
	return loose, indexes, err
}

// sweepPack writes a pack again without its dead blobs, if it has any.
func (o objects) sweepPack(ctx context.Context, index string, live map[string]bool) error {
	file, err := os.Open(index)
	if err != nil {
		return err
	}
	var listing strings.Builder
	if err := errors.Join(o.git().Pipe(ctx, file, &listing, "show-index"), file.Close()); err != nil {
		return err
	}
	lines := splitFields(listing.String(), "\n")
	var kept []string
	for _, line := range lines {
		if id := strings.Fields(line)[1]; live[id] { // offset, id, checksum
			kept = append(kept, id)
		}
	}
	if len(kept) == len(lines) {
		return nil
	}
	if err := o.pack(ctx, o.git(), kept); err != nil {
		return err
	}
	for _, extension := range []string{".pack", ".rev", ".idx"} {
		err := os.Remove(strings.TrimSuffix(index, ".idx") + extension)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
