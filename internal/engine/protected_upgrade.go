package engine

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/gate/protect"
	"github.com/planstep/planstep/internal/store/layout"
	"github.com/planstep/planstep/plan"
)

// This file turns the notes of store format 2 into baselines, once each. See protect.OldNote.

// oldFolderNote is a folderRecord of format 2.
type oldFolderNote struct {
	Files    protect.OldNote `json:"files,omitempty"`
	Approved protect.OldNote `json:"approved,omitempty"`
	Settled  bool            `json:"settled,omitempty"`
}

func (e *Engine) upgradeIn(g protect.Guard, now protect.Folder) protect.Upgrade {
	return protect.Upgrade{Guard: g, Now: now, Copies: e.oldCopies()}
}

// upgradeFolder does nothing for a folder that has no old note.
func (e *Engine) upgradeFolder(ctx context.Context, h plan.Header, g protect.Guard, now protect.Folder) error {
	name := layout.SharedName{Tenant: h.Tenant, Workspace: h.Workspace, Kind: "protected", Key: now.Dir}
	var old oldFolderNote
	err := e.read(ctx, func(t *txn) error { return t.ReadShared(name, &old) })
	if err != nil || len(old.Files)+len(old.Approved) == 0 {
		return err
	}
	upgrade, record := e.upgradeIn(g, now), folderRecord{Approved: protect.Approved{}}
	for path, mark := range old.Approved {
		entry, err := upgrade.Entry(ctx, path, mark)
		if err != nil {
			return err
		}
		record.Approved[protect.StoredPath(path)] = protect.Mark(entry)
	}
	files := protect.OldNote{}
	maps.Copy(files, old.Files)
	maps.Copy(files, old.Approved)
	if record.Baseline, err = upgrade.Baseline(ctx, files, now.Commit); err != nil {
		return err
	}
	if old.Settled {
		record.Baseline, record.Settled = plan.Baseline{}, record.Baseline.Committed
	}
	return e.write(ctx, Executor, func(t *txn) error {
		var still oldFolderNote
		return t.EditShared(name, &still, func() error {
			if len(still.Files)+len(still.Approved) == 0 {
				return nil // another process was first
			}
			still = oldFolderNote{}
			return t.editFolderRecord(h, now.Dir, func(r *folderRecord) { *r = record })
		})
	})
}

// upgradePlan does nothing for a plan that has no old note. folders are those that it is to be compared in.
func (e *Engine) upgradePlan(ctx context.Context, h plan.Header, g protect.Guard, folders []protect.Folder) error {
	var note protect.OldNote
	var commit string
	var waiting []plan.ChangedFile
	err := e.View(ctx, h.ID, func(p *plan.Plan, _ time.Time) error {
		note, commit, waiting = p.OldNote(), p.Charter().FirstCommit, slices.Clone(p.Difference().Files)
		return nil
	})
	if err != nil || len(note) == 0 {
		return err
	}
	in := func(dir string) protect.Upgrade {
		at := slices.IndexFunc(folders, func(f protect.Folder) bool { return f.Dir == dir })
		return e.upgradeIn(g, folders[max(0, at)])
	}
	base, err := in(h.Dir).Baseline(ctx, note, commit)
	if err != nil {
		return err
	}
	for i, file := range waiting {
		entry, err := in(file.Dir).Entry(ctx, file.Path, file.Mark)
		if err != nil {
			return err
		}
		waiting[i].Mark = protect.Mark(entry)
	}
	return e.change(ctx, h.ID, "", func(p *plan.Plan, call plan.Call) error {
		p.ReplaceOldNote(call, base, waiting)
		return nil
	})
}

// removeOldFolders removes what format 2 kept beside the trust records: its ledger of marks, and each copy of a
// protected file at the age at which that format did. What cannot be removed is tried again the next time.
func (e *Engine) removeOldFolders() {
	const copyLife = 90 * 24 * time.Hour
	if e.Checks.TrustDir == "" {
		return
	}
	_ = os.RemoveAll(filepath.Join(e.Checks.TrustDir, "marked"))
	copies, _ := os.ReadDir(e.oldCopies())
	for _, entry := range copies {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > copyLife {
			_ = os.Remove(filepath.Join(e.oldCopies(), entry.Name()))
		}
	}
}

func (e *Engine) oldCopies() string { return filepath.Join(e.Checks.TrustDir, "protected") }
