package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/sys/lists"
)

// Sighting is how a call's folder stood just before the call. Looking at files is
// slow, so the caller does it outside the store's lock, as an Outlook asks.
type Sighting struct {
	// Snapshot is empty if none could be taken.
	Snapshot string
	// Start is the snapshot from which work starts that was not taken in this folder.
	Start string
	// Diffs has what changed since earlier snapshots, by their ids.
	Diffs map[string]*Diff
	// Given is true if the caller vouches that Start to Snapshot is the reported step's own work, as a run does.
	Given bool
	// Outlook is what the plan asked to be looked at, before the call had the lock.
	Outlook Outlook
}

func (s *Sighting) given() bool { return s != nil && s.Given }

func (s *Sighting) snapshot() string {
	if s == nil {
		return ""
	}
	return s.Snapshot
}

// Outlook says what a call's Sighting must hold.
type Outlook struct {
	// Start is the plan's last snapshot in the folder.
	Start string
	// StartAt is set where the plan has none. Start is then the commit that was checked out at that time.
	StartAt time.Time
	// Since are the snapshots that attempts start from.
	Since []string
	// FromStart is true if some work may start from Start.
	FromStart bool
	// Events is how far the history went.
	Events int
}

// Outlook looks ahead to a call that reports or resumes some steps.
func (p *Plan) Outlook(call Call, steps []*Step, reports bool) Outlook {
	const mostDiffs = 10
	f, _ := p.folder(p.dirOf(call))
	o := Outlook{Start: f.Last, FromStart: reports && (p.Checklist || len(steps) > 1), Events: p.Events}
	began := call.Now
	for _, s := range steps {
		attempt := p.LatestAttempt(s)
		if attempt.Dir == f.Dir && attempt.Before != "" {
			o.Since = append(o.Since, attempt.Before)
		}
		if !attempt.open() {
			attempt.Began = p.Created
		}
		if reports && (!attempt.open() || attempt.Dir != f.Dir) || attempt.Moved && attempt.Before == "" {
			o.FromStart, began = true, slices.MinFunc([]time.Time{began, attempt.Began}, time.Time.Compare)
		}
	}
	for _, id := range f.Unseen {
		if s := p.byID[id]; !s.leased(call.Now) { // it has ended, or may be handed over
			o.Since = append(o.Since, p.LatestAttempt(s).Before)
		}
	}
	if f.First == "" && f.Dir != p.Dir {
		o.StartAt = began
	}
	o.Since = slices.DeleteFunc(lists.Distinct(o.Since), func(id string) bool { return id == "" })
	o.Since = o.Since[:min(len(o.Since), mostDiffs)]
	return o
}

// watch lists a step's latest attempt with its folder, until a snapshot has been taken there after its end.
func (p *Plan) watch(call Call, s *Step) {
	attempt := p.LatestAttempt(s)
	if _, known := p.folder(attempt.Dir); known || attempt.Dir != p.Dir || attempt.Before != "" || call.Seen.given() {
		f := p.editFolder(call, attempt.Dir)
		f.Unseen = append(f.Unseen, s.ID)
	}
}

// stopWatching reports whether the step's latest attempt was still listed.
func (p *Plan) stopWatching(call Call, s *Step) bool {
	f, _ := p.folder(p.LatestAttempt(s).Dir)
	i := slices.Index(f.Unseen, s.ID)
	if i >= 0 {
		p.editFolder(call, f.Dir).Unseen = slices.Delete(f.Unseen, i, i+1)
	}
	return i >= 0
}

// sight gives the call's snapshot to the attempts in its folder that have ended, and to those of some steps that go on.
func (p *Plan) sight(call Call, goingOn ...*Step) {
	seen := call.Seen
	f, known := p.folder(p.dirOf(call))
	if seen == nil || !known && seen.Snapshot == "" {
		return
	}
	p.noteOvertakers(call)
	var present, changed []*Step
	var unseen []string
	for _, id := range f.Unseen {
		s := p.byID[id]
		inHand := s.Status == InProgress && p.LatestAttempt(s).open()
		if inHand {
			unseen = append(unseen, id)
		}
		own := slices.Contains(goingOn, s)
		if (own || !inHand && !seen.Given) && p.see(call, s) {
			changed = append(changed, s)
		}
		present = append(present, s)
	}
	if !seen.Given {
		p.share(seen.Snapshot, changed, present)
	}
	if f.Last == seen.Snapshot && len(unseen) == len(f.Unseen) {
		return
	}
	edited := p.editFolder(call, f.Dir)
	if edited.Unseen = unseen; !seen.Given {
		edited.First, edited.Last = cmp.Or(f.First, seen.Start, seen.Snapshot), seen.Snapshot
	}
}

// see brings a step's latest attempt up to the call's snapshot, and reports whether files have changed under it.
func (p *Plan) see(call Call, s *Step) (changed bool) {
	// Steps that are reported together each keep their shared list, so past this many they keep only its start.
	const mostKeptByACall, fewest = 5000, 5
	seen, attempt := call.Seen, p.editAttempt(s)
	p.touch(call)
	if seen.Given || attempt.Moved && attempt.Before == "" {
		attempt.Before, attempt.Moved = seen.Start, false
	}
	switch diff := seen.Diffs[attempt.Before]; {
	case seen.Snapshot == "" || attempt.Before == "":
		attempt.Diff = nil
	case diff != nil:
		if p.filesKept += len(diff.Files); p.filesKept > mostKeptByACall {
			diff = diff.Cut(fewest)
		}
		attempt.Diff = diff
	case attempt.Before == seen.Snapshot:
		attempt.Diff = &Diff{}
	case attempt.After != seen.Snapshot:
		attempt.Diff = nil
	}
	attempt.After = seen.Snapshot
	return attempt.Diff != nil && len(attempt.Diff.Files) > 0
}

// share notes, on both sides, that steps whose files have changed were not alone in their folder.
// A step that was taken with the files as they are now had no part in it.
func (p *Plan) share(snapshot string, changed, present []*Step) {
	if changed == nil {
		return
	}
	present = slices.DeleteFunc(present, func(s *Step) bool { return p.LatestAttempt(s).Before == snapshot })
	for i, s := range changed {
		others := present
		if i > mostNamed { // those that are left out have their fill of names
			others = present[:min(len(present), mostNamed+1)]
		}
		for _, other := range others {
			if other != s {
				p.noteShared(s, other)
				p.noteShared(other, s)
			}
		}
	}
}

// mostNamed bounds an attempt's SharedWith.
const mostNamed = 20

func (p *Plan) noteShared(s, other *Step) {
	if names := p.LatestAttempt(s).SharedWith; len(names) < mostNamed && !slices.Contains(names, other.ID) {
		p.editAttempt(s).SharedWith = append(slices.Clip(names), other.ID)
	}
}
