package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// Work is what a step or a whole plan did to the files, committed or not.
type Work struct {
	// Folders has one for a step. It is empty for a step that nobody has worked on, and outside a repository.
	Folders []FolderWork
	// SharedWith names the steps that overlapped with a step, or were completed with it. Their work is among its own.
	SharedWith []string
}

// FolderWork is the work in one folder. Give its Changes to the Count and Patch of Engine.Snapshots.
type FolderWork struct {
	Dir string
	// Prefix is the folder's path in its repository, for a repo.PatchForm.
	Prefix  string
	Changes []repo.Change
	// Unknown is true if a snapshot failed, or is not in this data folder. Then Recorded has what the plan itself
	// knows of a step's files, if anything.
	Unknown  bool
	Recorded *plan.Diff
}

// Paths lists the changed files.
func (f FolderWork) Paths() (paths []string) {
	for _, change := range f.Changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// stretch is the work that is asked about in one folder: between snapshots, or else between two revisions.
type stretch struct {
	dir      string
	spans    []plan.Span
	from, to string
	recorded *plan.Diff
}

// WorkOf returns the work of a step, or with no stepID of the plan. Work that goes on is taken as it is now.
func (e *Engine) WorkOf(ctx context.Context, planID, stepID string) (work Work, err error) {
	var stretches []stretch
	var home []string
	err = e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		home = []string{p.Dir, p.Workspace}
		if stepID == "" {
			stretches = stretchesOfPlan(p)
			return nil
		}
		s, err := p.Find(stepID)
		if err == nil {
			stretches, work.SharedWith = stretchesOfStep(p, s), p.StepChange(s).SharedWith
		}
		return err
	})
	for _, s := range stretches {
		spans := slices.Clone(s.spans)
		if s.to != "" {
			s.dir = e.holdingAll(ctx, planID, s.dir, s.from, s.to)
			spans = []plan.Span{{
				Before: e.snapshotAt(ctx, planID, s.dir, s.from).Tree,
				After:  e.snapshotAt(ctx, planID, s.dir, s.to).Tree,
			}}
		}
		for i, span := range spans {
			if span.Open && e.snapshots.Has(span.Before) {
				spans[i].After = cmp.Or(e.glanceAt(ctx, planID, s.dir).Tree, span.After) // the folder may be gone
			}
		}
		prefix := prefixOf(spans)
		net, known := e.netFromRoot(ctx, s.dir, prefix, spans)
		folder := FolderWork{Dir: s.dir, Unknown: !known || len(spans) == 0, Recorded: s.recorded}
		if prefix != "" && known {
			folder.Dir = workspace.CheckoutRoot(s.dir)
		} else if living := existing(append([]string{s.dir}, home...)); len(living) > 0 {
			folder.Prefix = repo.Prefix(living[0]) // it is the same in every worktree
		}
		folder.Changes = inPathOrder(net)
		work.Folders = append(work.Folders, folder)
	}
	return work, err
}

func stretchesOfPlan(p *plan.Plan) (stretches []stretch) {
	if branch := p.Branch(); branch.Tip != "" {
		return []stretch{{dir: p.Dir, from: branch.Base, to: branch.Tip}}
	}
	for _, f := range p.Folders() {
		span := plan.Span{Before: f.First, After: f.Last, Open: !p.State.Closed()}
		stretches = append(stretches, stretch{dir: f.Dir, spans: []plan.Span{span}})
	}
	if stretches == nil && p.Charter().FirstCommit != "" {
		return []stretch{{dir: p.Dir}} // it was made in a repository, and has no snapshot
	}
	return stretches
}

func stretchesOfStep(p *plan.Plan, s *plan.Step) []stretch {
	change := p.StepChange(s)
	if p.Branch().Name != "" {
		change.Dir = p.Dir // a run's worktrees come and go
	}
	if unlanded := p.RunStep(s.ID).Work; unlanded.Commit != "" && p.LatestAttempt(s).Commit == "" {
		return []stretch{{dir: p.Dir, from: unlanded.Base, to: unlanded.Commit}}
	}
	inRepository := len(p.Folders()) > 0 || p.Charter().FirstCommit != ""
	if change.Spans == nil && (p.LatestAttempt(s).Number == 0 || !inRepository) {
		return nil
	}
	return []stretch{{dir: change.Dir, spans: change.Spans, recorded: change.Diff}}
}

// netChanges sums up spans by path, and leaves out a file that a later one put back as it was.
func (e *Engine) netChanges(ctx context.Context, dir string, spans []plan.Span) (_ map[string]repo.Change, known bool) {
	net := map[string]repo.Change{}
	for _, span := range spans {
		changes, known := e.changes(ctx, dir, span.Before, span.After)
		if !known {
			return map[string]repo.Change{}, false
		}
		for _, change := range changes {
			if earlier, again := net[change.Path]; again {
				change.Before = earlier.Before
			}
			if net[change.Path] = change; change.Before == change.After {
				delete(net, change.Path)
			}
		}
	}
	return net, true
}

func inPathOrder(net map[string]repo.Change) []repo.Change {
	return slices.SortedFunc(maps.Values(net), func(a, b repo.Change) int { return strings.Compare(a.Path, b.Path) })
}

// FileDiffs lists a folder's changed files with their lines. Where that is unknown, it lists what the plan recorded.
func (e *Engine) FileDiffs(ctx context.Context, work FolderWork) ([]plan.FileDiff, error) {
	if work.Unknown && work.Recorded != nil {
		return work.Recorded.Files, nil
	}
	stats, err := e.snapshots.Count(ctx, work.Changes)
	files := make([]plan.FileDiff, len(stats))
	for i, stat := range stats {
		files[i] = fileDiff(stat)
	}
	return files, err
}

// FilePatch returns the difference in one of the files that FileDiffs lists, as git diff shows it to a reader.
// It is empty for a file that is only noted. One that is longer than a limit is cut, and then not whole.
func (e *Engine) FilePatch(
	ctx context.Context, work FolderWork, path string, limit int,
) (patch string, whole bool, err error) {
	at := slices.IndexFunc(work.Changes, func(c repo.Change) bool {
		return fileDiff(repo.Stat{Change: c}).Path == path
	})
	if at < 0 {
		return "", false, plan.Refuse(plan.InvalidArguments, "path",
			"%s is not among the changed files.", text.Quote(path))
	}
	kept := firstBytes{room: limit}
	err = e.snapshots.Patch(ctx, &kept, work.Changes[at:at+1], repo.PatchForm{})
	return strings.ToValidUTF8(kept.text.String(), "\uFFFD"), kept.room >= 0, err
}

// firstBytes keeps what is written to it while there is room.
type firstBytes struct {
	text strings.Builder
	room int
}

func (f *firstBytes) Write(p []byte) (int, error) {
	f.text.Write(p[:max(0, min(len(p), f.room))])
	f.room -= len(p)
	return len(p), nil
}
