package protect

import (
	"cmp"
	"context"
	"slices"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/plan"
)

// vanished returns the protected files that appeared after a baseline, and are gone or cut down by now. Nobody can
// tell whether the owner wrote one or the agent, so lesser edits are free: an agent mends its own new tests.
func (g Guard) vanished(
	ctx context.Context, base plan.Baseline, x expected, now Folder, owners []string,
) (found Judgement, _ error) {
	first := cmp.Or(x.uncommitted, x.committed)
	appeared := map[string]repo.Entry{}
	for _, tree := range g.seenSince(ctx, base, now, owners) {
		changes, _ := g.Snapshots.Changes(first, tree) // a snapshot that is gone shows nothing
		for _, c := range changes {
			_, isApproved := x.approved[c.Path]
			_, wasPulled := x.pulled[c.Path]
			isNew := !c.Before.Exists() && !appeared[c.Path].Exists()
			if isNew && !isApproved && !wasPulled && g.Patterns.Cover(c.Path) {
				appeared[c.Path] = c.After
			}
		}
	}
	if len(appeared) == 0 {
		return nil, nil
	}
	changes, err := g.Snapshots.Changes(first, now.Tree)
	for path, was := range appeared {
		isKept := func(c repo.Change) bool { // under this name or another
			return c.After == was && g.Patterns.Cover(c.Path) && isTestCode(c.Path) == isTestCode(path)
		}
		if slices.ContainsFunc(changes, isKept) {
			continue
		}
		change := repo.Change{Path: path, Before: was}
		if at := slices.IndexFunc(changes, func(c repo.Change) bool { return c.Path == path }); at >= 0 {
			change.After = changes[at].After
		}
		if why := g.whyCutDown(ctx, change); why != "" {
			found = append(found, File{Change: change, Kind: TestChanged, Why: why, Appeared: true})
		}
	}
	return found, err
}

// seenSince returns the snapshots in which a file may have appeared: those that plans saw, and those of commits.
func (g Guard) seenSince(ctx context.Context, base plan.Baseline, now Folder, owners []string) []string {
	seen := g.Snapshots.Sightings(now.Dir, owners...)
	if now.Walked || now.Commit == base.Commit {
		return seen
	}
	for _, commit := range append(repo.BeforeDeletions(ctx, now.Dir, base.Commit, g.Patterns.Cover), now.Commit) {
		if tree, err := g.treeOf(ctx, now.Dir, commit); err == nil {
			seen = append(seen, tree)
		}
	}
	return seen
}

func (g Guard) whyCutDown(ctx context.Context, c repo.Change) string {
	switch {
	case !c.After.Exists():
		return deleted
	case c.After.Mode == repo.Link && c.Before.Mode != repo.Link:
		return madeALink
	case !isTestCode(c.Path):
		return ""
	}
	before, after := g.sizes(ctx, c)
	if after.tests < before.tests || after.lines*2 <= before.lines && before.lines > 0 {
		return cutDown
	}
	return ""
}

// sizes returns how much a file held before and after a change. One that cannot be read holds nothing.
func (g Guard) sizes(ctx context.Context, c repo.Change) (before, after size) {
	contents, _ := g.Snapshots.Read(ctx, largestRead, c.Before, c.After)
	return sizeOf(c.Path, string(contents[c.Before.ID])), sizeOf(c.Path, string(contents[c.After.ID]))
}
