package engine

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/store/layout"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// withoutMarks leaves out the linked files of a folder in which only status marks differ. Those of any plan count,
// so that one plan's progress does not disturb another. When in doubt, a file has changed.
func (e *Engine) withoutMarks(ctx context.Context, dir string, changes []repo.Change) []repo.Change {
	const largest = 16 << 20
	var edited []string
	for _, change := range changes {
		if change.Before.HasContent() && change.Before.Mode == change.After.Mode {
			edited = append(edited, change.Path)
		}
	}
	linked := e.linkedAmong(ctx, dir, edited)
	return slices.DeleteFunc(changes, func(c repo.Change) bool {
		if !slices.Contains(linked, c.Path) {
			return false
		}
		contents, _ := e.snapshots.Read(ctx, largest, c.Before, c.After)
		before, after := contents[c.Before.ID], contents[c.After.ID]
		return len(contents) == 2 && max(len(before), len(after)) < largest && planfile.OnlyMarksDiffer(before, after)
	})
}

// linkedAmong returns those of a folder's files that a plan is linked to.
func (e *Engine) linkedAmong(ctx context.Context, dir string, files []string) (linked []string) {
	// Asking the store about every source file would cost more than the snapshot.
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return !slices.Contains([]string{".md", ".markdown", ".mdx", ".mdc", ".txt", ".json", ".jsonl", ""},
			strings.ToLower(path.Ext(file)))
	})
	if len(files) == 0 {
		return nil
	}
	workspaces := slices.Compact([]string{workspace.Folder(dir).Workspace, dir})
	_ = e.read(ctx, func(t *txn) error {
		for _, file := range files {
			for _, in := range workspaces {
				err := t.Headers(layout.TagFile(t.who.Tenant, in, file), func(plan.Header) bool {
					linked = append(linked, file)
					return false
				})
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
	return linked
}
