package review

import (
	"context"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/plan"
)

// readFiles counts the lines of all steps' changes at once, so that a long plan starts no more processes.
func (r *reading) readFiles(ctx context.Context) (err error) {
	works := make([]engine.Work, len(r.Steps)+1)
	for i, step := range r.Steps {
		if step.Attempts > 0 && err == nil {
			works[i], err = r.engine.WorkOf(ctx, r.PlanID, step.ID)
		}
	}
	whole := &works[len(r.Steps)]
	if r.Branch != "" && !r.engine.IsGuest() { // its tip may be newer than any that a run saw
		whole.Folders = []engine.FolderWork{r.engine.WorkOnBranch(ctx, r.PlanID, r.home(), r.Base, r.Tip)}
	} else if err == nil {
		*whole, err = r.engine.WorkOf(ctx, r.PlanID, "")
	}
	if err != nil {
		return err
	}
	superseded, earlier := r.supersededWork(ctx)
	described, err := r.describe(ctx, slices.Concat(works, earlier))
	if err != nil {
		return err
	}
	for i := range r.Steps {
		step := &r.Steps[i]
		step.SharedWith = works[i].SharedWith
		step.Files, step.FilesUnknown = filesOf(works[i], described)
	}
	r.Files, r.FilesUnknown = filesOf(*whole, described)
	r.flag(r.Files, "")
	for _, step := range r.Steps {
		if r.FilesUnknown {
			r.flag(step.Files, "")
		} else if step.Commit != "" && !step.Unlanded {
			r.flag(step.Files, step.Commit)
		}
	}
	for i, commit := range superseded {
		files, _ := filesOf(earlier[i], described)
		r.flag(files, commit)
	}
	return nil
}

// supersededWork is that of the runs' commits which are no step's latest, such as those that were reverted.
func (r *reading) supersededWork(ctx context.Context) (commits []string, works []engine.Work) {
	namesPlan := func(trailer string) bool { return strings.HasSuffix(trailer, r.PlanID) }
	for _, commit := range r.commits {
		isLatest := slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Commit == commit.ID && !s.Unlanded })
		if !isLatest && slices.ContainsFunc(commit.Trailers, namesPlan) {
			folder := r.engine.WorkOnBranch(ctx, r.PlanID, r.home(), commit.ID+"^", commit.ID)
			commits = append(commits, commit.ID)
			works = append(works, engine.Work{Folders: []engine.FolderWork{folder}})
		}
	}
	return commits, works
}

func (r *reading) describe(ctx context.Context, works []engine.Work) (map[repo.Change]File, error) {
	described, changes := map[repo.Change]File{}, []repo.Change{}
	for _, work := range works {
		for _, folder := range work.Folders {
			for _, change := range folder.Changes {
				if _, seen := described[change]; !seen {
					described[change], changes = File{}, append(changes, change)
				}
			}
		}
	}
	diffs, err := r.engine.FileDiffs(ctx, engine.FolderWork{Changes: changes})
	if err != nil {
		return nil, err
	}
	const mostInMemory = 32
	for some := range slices.Chunk(changes, mostInMemory) {
		var entries []repo.Entry
		for _, change := range some {
			entries = append(entries, change.Before, change.After)
		}
		contents, err := r.engine.Snapshots().Read(ctx, largestUsual+1, entries...)
		if err != nil {
			return nil, err
		}
		for _, change := range some {
			file := fileOf(diffs[0], !change.After.Exists())
			file.flagContent(change.After, contents[change.Before.ID], contents[change.After.ID])
			described[change], diffs = file, diffs[1:]
		}
	}
	return described, nil
}

func fileOf(diff plan.FileDiff, deleted bool) File {
	file := File{Path: diff.Path, Added: diff.Added, Removed: diff.Removed, Binary: diff.Binary, Deleted: deleted}
	file.flagName()
	return file
}

// filesOf lists once the work that was merged from one worktree into another.
func filesOf(work engine.Work, described map[repo.Change]File) (files []File, unknown bool) {
	files, listed := []File{}, map[repo.Change]bool{}
	for _, folder := range work.Folders {
		for _, change := range folder.Changes {
			if !listed[change] {
				listed[change], files = true, append(files, described[change])
			}
		}
		if folder.Unknown && folder.Recorded != nil {
			for _, diff := range folder.Recorded.Files {
				files = append(files, fileOf(diff, diff.New == "" && diff.Old != ""))
			}
		}
		unknown = unknown || folder.Unknown && (folder.Recorded == nil || folder.Recorded.More > 0)
	}
	return files, unknown
}

// flag lists the files that deserve a look, each path once. A commit is given where they may be in no later one.
func (r *reading) flag(files []File, commit string) {
	for _, file := range files {
		if file.Flag == "" || slices.ContainsFunc(r.Flagged, func(f File) bool { return f.Path == file.Path }) {
			continue
		}
		if commit != "" {
			file.Why += ", and commit " + short(commit) + " keeps it in the branch's history"
		}
		r.Flagged = append(r.Flagged, file)
	}
}

func short(commit string) string { return commit[:min(len(commit), 8)] }
