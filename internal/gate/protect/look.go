package protect

import (
	"context"
	"path/filepath"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/textfile"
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
		content, err := textfile.ReadPlain(filepath.Join(dir, filepath.FromSlash(file)), largestRead)
		named[file] = err == nil
		return string(content), err == nil
	})
	taken, err := g.Snapshots.Walk(ctx, g.Owner, dir, func(file string) bool {
		return named[file] || g.Patterns.Cover(file) || r.settingsFor(file) != nil
	})
	return Folder{Dir: dir, Snapshot: taken, Walked: true}, err
}
