package engine

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/gate/protect"
	"github.com/planstep/planstep/internal/store/layout"
	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/plan"
)

// folderRecord is what a folder's protected files should be. It outlives plans, so that starting over does not make a
// changed file the new normal.
type folderRecord struct {
	// Baseline holds from the first plan that is made or worked on here, until one settles the folder.
	Baseline plan.Baseline `json:"baseline,omitzero"`
	// Plans have worked here since then.
	Plans []string `json:"plans,omitempty"`
	// Approved are the changes that a person has approved since then, which count for every plan.
	Approved protect.Approved `json:"approved,omitempty"`
	// Settled is the snapshot with which a plan was completed, while no other was under way.
	// What is committed after that, and before any more work, is taken as people's own.
	Settled string `json:"settled,omitempty"`
}

// recordKey names the record that a plan's work in a folder counts in. A run's checkouts come and go, so those of one
// branch share a record.
func recordKey(p *plan.Plan, dir string) string {
	if branch := p.Branch().Name; branch != "" {
		return "branch " + branch + " of " + p.ID
	}
	return dir
}

func folderRecordName(h plan.Header, dir string) layout.SharedName {
	return layout.SharedName{Tenant: h.Tenant, Workspace: h.Workspace, Kind: "baseline", Key: dir}
}

func (t *txn) readFolderRecord(h plan.Header, dir string) (record folderRecord, err error) {
	err = t.ReadShared(folderRecordName(h, dir), &record)
	return record, err
}

func (t *txn) editFolderRecord(h plan.Header, dir string, change func(*folderRecord)) error {
	var record folderRecord
	return t.EditShared(folderRecordName(h, dir), &record, func() error {
		change(&record)
		return nil
	})
}

// join holds the folder to a plan's baseline, unless it is held to one already.
func (r *folderRecord) join(planID string, base plan.Baseline) {
	const mostPlans = 20
	r.Baseline, r.Settled = cmp.Or(r.Baseline, base), ""
	if !slices.Contains(r.Plans, planID) {
		r.Plans = lists.AppendLatest(r.Plans, planID, mostPlans)
	}
}

// baselineIn returns what a plan expects of a folder. Only its own folder had its uncommitted files.
func baselineIn(p *plan.Plan, dir string) plan.Baseline {
	base := cmp.Or(p.Baseline(), plan.Baseline{Commit: p.Charter().FirstCommit})
	branch := p.Branch()
	if branch.Name != "" && branch.Base != base.Commit {
		return plan.Baseline{Commit: branch.Base}
	}
	if dir != p.Dir || branch.Name != "" {
		base.Uncommitted = ""
	}
	return base
}

// carryOver makes a new plan's baseline that of its folder.
func (t *txn) carryOver(p *plan.Plan, o origin) error {
	return t.editFolderRecord(p.Header, p.Dir, func(r *folderRecord) {
		if r.Settled != "" {
			r.Approved = o.accepted
		}
		for _, path := range o.restored {
			delete(r.Approved, path)
		}
		r.Baseline = o.baseline
		r.join(p.ID, o.baseline)
	})
}

// carryTo holds a folder in which a plan is worked on to that plan's baseline, for its later plans too.
func (t *txn) carryTo(p *plan.Plan, dir string) error {
	if p.Baseline() == (plan.Baseline{}) || p.State == plan.StateCompleted || p.Branch().Name != "" {
		return nil
	}
	dir = cmp.Or(dir, p.Dir)
	if record, err := t.readFolderRecord(p.Header, dir); err != nil || slices.Contains(record.Plans, p.ID) {
		return err
	}
	return t.editFolderRecord(p.Header, dir, func(r *folderRecord) { r.join(p.ID, baselineIn(p, dir)) })
}

// carryCompared keeps in each folder what a closing found. A completed plan settles those that are intact,
// and any other leaves them held to its baseline.
func (t *txn) carryCompared(p *plan.Plan, call plan.Call, found comparison) error {
	if p.Branch().Name != "" {
		return t.leaveFolder(p)
	}
	for _, folder := range found.folders {
		if p.State.Closed() && !folder.Walked {
			p.NoteEnd(call, folder.Dir, folder.Tree)
		}
		var failure error
		err := t.editFolderRecord(p.Header, folder.Dir, func(r *folderRecord) {
			if p.State != plan.StateCompleted {
				r.join(p.ID, baselineIn(p, folder.Dir))
				return
			}
			var busy bool
			if busy, failure = t.anotherUnderWay(p, r.Plans); !busy && folder.intact {
				*r = folderRecord{Approved: r.Approved, Settled: folder.Tree}
			}
		})
		if err = cmp.Or(err, failure); err != nil {
			return err
		}
	}
	return nil
}

// leaveFolder ends the hold on its own folder of a plan that was worked on a branch, and so never touched it.
func (t *txn) leaveFolder(p *plan.Plan) error {
	return t.editFolderRecord(p.Header, p.Dir, func(r *folderRecord) {
		if slices.Equal(r.Plans, []string{p.ID}) {
			*r = folderRecord{Approved: r.Approved}
		}
	})
}

// anotherUnderWay looks among some plans. One that has been left open for long does not count: many are never closed.
func (t *txn) anotherUnderWay(p *plan.Plan, among []string) (found bool, _ error) {
	const leftAfter = 24 * time.Hour
	err := t.Headers(layout.TagHere(p.Tenant, p.Workspace, false), func(h plan.Header) bool {
		found = h.ID != p.ID && slices.Contains(among, h.ID) && p.Updated.Sub(h.Updated) < leftAfter
		return !found
	})
	return found, err
}

// approveFiles makes a difference that a person has approved what its folders should have.
func (t *txn) approveFiles(p *plan.Plan, files []plan.ChangedFile) error {
	byDir := map[string]protect.Approved{}
	for _, file := range files {
		key := recordKey(p, file.Dir)
		if byDir[key] == nil {
			byDir[key] = protect.Approved{}
		}
		byDir[key][file.Path] = file.Mark
	}
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		err := t.editFolderRecord(p.Header, dir, func(r *folderRecord) {
			if r.Approved == nil {
				r.Approved = protect.Approved{}
			}
			maps.Copy(r.Approved, byDir[dir])
		})
		if err != nil {
			return err
		}
	}
	return nil
}
