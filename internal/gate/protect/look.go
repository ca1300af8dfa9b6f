package protect

import (
	"context"
	"os"
	"path/filepath"

	"github.com/planstep/planstep/internal/repo"
)

// Folder is a folder as it is now.
type Folder struct {
	Dir string
	repo.Snapshot
	// Walked is true if git did not list its files.
	Walked   bool
	Approved Approved
}

// Look takes a snapshot of a folder. Where git cannot, or if walk is set, that has only the guarded files' content.
func (g Guard) Look(ctx context.Context, dir string, walk bool) (Folder, error) {
	if !walk {
		taken, err := g.Snapshots.Take(ctx, g.Owner, dir)
		if err == nil || ctx.Err() != nil {
			return Folder{Dir: dir, Snapshot: taken}, err
		}
	}
	named := map[string]bool{}
	r := runnerOf(g.Commands, func(file string) (string, bool) {
		onDisk := filepath.Join(dir, filepath.FromSlash(file))
		if info, err := os.Stat(onDisk); err != nil || !info.Mode().IsRegular() || info.Size() > largestRead {
			return "", false
		}
		named[file] = true
		content, err := os.ReadFile(onDisk)
		return string(content), err == nil
	})
	taken, err := g.Snapshots.Walk(ctx, g.Owner, dir, func(file string) bool {
		return named[file] || g.Patterns.Cover(file) || r.settingsFor(file) != nil
	})
	return Folder{Dir: dir, Snapshot: taken, Walked: true}, err
}
