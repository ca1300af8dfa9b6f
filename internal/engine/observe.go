package engine

import (
	"context"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/plan"
)

// observe takes the one snapshot of a take or a report, and works out what the plan will ask of it.
func (e *Engine) observe(ctx context.Context, at site) *plan.Sighting {
	if at.outlook == nil {
		return nil
	}
	return e.sighting(ctx, at, e.snapshotOf(ctx, at.planID, at.dir).Tree)
}

// sighting never fails: what cannot be learned is left unknown.
func (e *Engine) sighting(ctx context.Context, at site, snapshot string) *plan.Sighting {
	if at.outlook == nil {
		return nil
	}
	seen := &plan.Sighting{Snapshot: snapshot, Diffs: map[string]*plan.Diff{}, Outlook: *at.outlook}
	if snapshot == "" {
		return seen
	}
	since := at.outlook.Since
	if seen.Start = at.outlook.Start; at.outlook.FromStart {
		if began := at.outlook.StartAt; !began.IsZero() {
			// Git's log of HEAD counts in seconds, and a commit in the second of the take is more likely the step's.
			revision := "HEAD@{" + began.Add(-time.Second).UTC().Format("2006-01-02 15:04:05 -0700") + "}"
			seen.Start = e.snapshotAt(ctx, at.planID, at.dir, revision).Tree
		}
		since = append([]string{seen.Start}, since...)
	}
	for _, before := range since {
		if _, done := seen.Diffs[before]; !done && before != "" && before != snapshot {
			seen.Diffs[before] = e.diff(ctx, at.dir, before, snapshot)
		}
	}
	return seen
}

// diff is nil if the snapshots cannot be compared.
func (e *Engine) diff(ctx context.Context, dir, before, after string) *plan.Diff {
	changes, known := e.changes(ctx, dir, before, after)
	if !known {
		return nil
	}
	return e.diffOf(ctx, changes)
}

func (e *Engine) diffOf(ctx context.Context, changes []repo.Change) *plan.Diff {
	const mostKept = 300
	kept := changes[:min(len(changes), mostKept)]
	ctx, cancel := context.WithTimeout(ctx, snapshotPatience)
	defer cancel()
	stats, err := e.snapshots.Count(ctx, kept)
	if err != nil {
		return nil
	}
	diff := &plan.Diff{More: len(changes) - len(kept)}
	for _, stat := range stats {
		diff.Files = append(diff.Files, fileDiff(stat))
	}
	return diff
}

func fileDiff(stat repo.Stat) plan.FileDiff {
	return plan.FileDiff{
		Path: strings.ToValidUTF8(stat.Path, "\uFFFD"), Added: stat.Added, Removed: stat.Removed,
		Binary: stat.Binary || stat.Noted(), Old: stat.Before.ID, New: stat.After.ID,
	}
}
