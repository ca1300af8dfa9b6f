package repo

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A sighting is one more of an owner's empty files, whose name adds the folder to the tree.
func sightingSuffix(dir string) string { return fmt.Sprintf(".%.8x", sha256.Sum256([]byte(dir))) }

// Sighted records that a folder held one of an owner's snapshots just now. If that fails, it is only forgotten.
func (s *Snapshots) Sighted(owner, dir, tree string) {
	if owner == "" || !isID(tree) {
		return
	}
	path := filepath.Join(s.ownerFolder(owner), tree+sightingSuffix(dir))
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close() // it is empty
	}
}

// Sightings returns the snapshots that some owners have seen in a folder, in the order in which they first did.
func (s *Snapshots) Sightings(dir string, owners ...string) (trees []string) {
	first := map[string]time.Time{}
	for _, owner := range owners {
		entries, _ := os.ReadDir(s.ownerFolder(owner)) // one that was released has none
		for _, entry := range entries {
			tree, isSighting := strings.CutSuffix(entry.Name(), sightingSuffix(dir))
			if _, known := first[tree]; !isSighting || known {
				continue
			}
			if info, err := entry.Info(); err == nil {
				first[tree], trees = info.ModTime(), append(trees, tree)
			}
		}
	}
	slices.SortStableFunc(trees, func(a, b string) int { return first[a].Compare(first[b]) })
	return trees
}

// WrittenSince returns the files of a folder's snapshot that were written after a time, even if they were put back.
func (s *Snapshots) WrittenSince(dir, tree string, since time.Time) (paths []string, _ error) {
	files, err := s.Files(tree)
	now := time.Now()
	for path := range files {
		info, err := os.Lstat(filepath.Join(dir, filepath.FromSlash(path)))
		if err == nil && !info.IsDir() && info.ModTime().After(since) && info.ModTime().Before(now) {
			paths = append(paths, path)
		}
	}
	return paths, err
}
