package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/planstep/planstep/internal/sys/lists"
)

// StepChange is what a step has done to the files, over all of its attempts in its latest folder.
type StepChange struct {
	Dir string
	// Spans are oldest first. There are several if other work came between the step's attempts.
	Spans []Span
	// Diff is nil if it is not known. For a step in hand it is as of its latest take or report.
	Diff       *Diff
	SharedWith []string
}

// Span is the work between two snapshots. One is empty if it is not known.
type Span struct {
	Before, After string
	// Open is true while the work goes on, so that the folder may have changed since After.
	Open    bool
	Outside Outside
}

// StepChange reads only the step's Work, unless it has had several attempts.
func (p *Plan) StepChange(s *Step) StepChange { return p.changeUpTo(s, p.LatestAttempt(s)) }

// changeUpTo sums up a step's attempts as far as one of them. If that one landed a commit, only landed ones count.
func (p *Plan) changeUpTo(s *Step, last Attempt) StepChange {
	const mostRead = 50
	change, diffs := StepChange{Dir: last.Dir}, []*Diff{}
	if last.Before == "" && last.After == "" {
		return change
	}
	for attempt := range p.attemptsBackward(s) {
		if attempt.Number <= last.Number-mostRead {
			break
		}
		carriedOn := slices.ContainsFunc(change.Spans, func(later Span) bool {
			// Work that landed wholly outside the folder left the folder's snapshot as it was.
			return later.Before == attempt.Before && (attempt.Commit == "" || attempt.outside() == Outside{})
		})
		if attempt.Number > last.Number || carriedOn || attempt.Dir != last.Dir || last.Commit != "" && attempt.Commit == "" {
			continue
		}
		span := Span{attempt.Before, attempt.After, attempt.open(), attempt.outside()}
		change.Spans = slices.Insert(change.Spans, 0, span)
		change.SharedWith = lists.Distinct(slices.Concat(attempt.SharedWith, change.SharedWith))
		diffs = slices.Insert(diffs, 0, attempt.Diff)
	}
	if !slices.Contains(diffs, nil) {
		change.Diff = sumOf(diffs)
	}
	return change
}

func (a Attempt) outside() Outside {
	if a.Diff == nil {
		return Outside{}
	}
	return a.Diff.Outside
}

// sumOf leaves out a file that a later diff put back as it was.
func sumOf(diffs []*Diff) *Diff {
	if len(diffs) == 1 {
		return diffs[0]
	}
	sum, files := &Diff{}, map[string]FileDiff{}
	for _, diff := range diffs {
		sum.More += diff.More
		for _, file := range diff.Files {
			earlier, again := files[file.Path]
			if again {
				file.Old, file.Added, file.Removed = earlier.Old, earlier.Added+file.Added, earlier.Removed+file.Removed
			}
			if files[file.Path] = file; again && file.Old == file.New {
				delete(files, file.Path)
			}
		}
	}
	sum.Files = slices.SortedFunc(maps.Values(files), func(a, b FileDiff) int { return cmp.Compare(a.Path, b.Path) })
	return sum
}

// Cut returns a diff that lists no more than so many files, and counts the rest.
func (d *Diff) Cut(most int) *Diff {
	kept := min(len(d.Files), most)
	return &Diff{Files: d.Files[:kept:kept], More: d.More + len(d.Files) - kept, Outside: d.Outside}
}

// FileList names a few changed files for an agent.
type FileList struct {
	Files []string `json:"files,omitempty"`
	More  int      `json:"more_files,omitempty"`
	// Dir is their folder, if the agent works in another.
	Dir string `json:"dir,omitempty"`
}

// List names the first few files.
func (d *Diff) List() (list FileList) {
	const mostNamed = 8
	d = d.Cut(mostNamed)
	for _, file := range d.Files {
		list.Files = append(list.Files, file.Path)
	}
	list.More = d.More
	return list
}

// listFor is the change as an agent in a folder is told of it.
func (c StepChange) listFor(dir string) (list FileList) {
	if c.Diff != nil {
		list = c.Diff.List()
	}
	if c.Dir != dir && (c.Diff == nil || list.Files != nil) {
		list.Dir = c.Dir
	}
	return list
}

// leftChanged names what has been done so far for a step in hand: in its folder, or else in the one before.
func (p *Plan) leftChanged(s *Step) FileList {
	latest := p.LatestAttempt(s)
	list := p.StepChange(s).listFor(latest.Dir)
	if list.Files == nil && latest.Number > 1 {
		if list = p.changeUpTo(s, p.attempt(s, latest.Number-1)).listFor(latest.Dir); list.Dir == "" || list.Files == nil {
			return FileList{}
		}
	}
	return list
}

// Changes is a step's change as views and exports show it.
type Changes struct {
	// Dir is the step's folder, if that is not the plan's.
	Dir       string     `json:"dir,omitempty"`
	Files     []FileDiff `json:"files,omitempty"`
	MoreFiles int        `json:"more_files,omitempty"`
	// FilesUnknown is true if the step was worked on in a repository, and a snapshot that it needs is missing.
	FilesUnknown bool `json:"files_unknown,omitempty"`
	// SharedWith names the steps whose work these files may also hold.
	SharedWith []string `json:"shared_with,omitempty"`
}

func (p *Plan) changes(s *Step) (shown Changes) {
	latest, change := p.LatestAttempt(s), p.StepChange(s)
	if shown.SharedWith = change.SharedWith; change.Dir != p.Dir {
		shown.Dir = change.Dir
	}
	if change.Diff == nil {
		inRepository := change.Spans != nil || shown.Dir != "" || p.Charter().FirstCommit != ""
		shown.FilesUnknown = latest.Number > 0 && !latest.open() && inRepository
		return shown
	}
	shown.MoreFiles = change.Diff.More
	for _, file := range change.Diff.Files {
		file.Old, file.New = "", ""
		shown.Files = append(shown.Files, file)
	}
	return shown
}

// SpansUpTo returns the work in a folder of steps that are reported together, up to a snapshot that was taken just now.
// Where none of them is in hand, that is all since the plan last saw the folder.
func (p *Plan) SpansUpTo(stepIDs []string, dir, now string) (spans []Span, sharedWith []string) {
	folder, _ := p.folder(dir)
	last := Span{Before: folder.Last, After: now, Open: true}
	inHand := false
	for _, id := range stepIDs {
		change := p.StepChange(p.byID[id])
		if change.Dir != dir {
			continue
		}
		sharedWith = lists.Distinct(slices.Concat(sharedWith, change.SharedWith))
		for _, span := range change.Spans {
			if !span.Open {
				spans = append(spans, span)
			} else if !inHand {
				last.Before, inHand = span.Before, true
			}
		}
	}
	return append(spans, last), sharedWith
}
