package plan

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
)

// This file revises a plan as its linked file says. The caller reads the file, and the plan judges the edits.

type fileNote struct {
	Value json.RawMessage `json:"value,omitempty"`
}

var fileNotes = recordKind[fileNote]{name: "file"}

// FileNote returns what was kept under a key about the linked file, or nil.
func (p *Plan) FileNote(key string) json.RawMessage { return fileNotes.read(p, key).Value }

// KeepFileNote keeps some JSON about the linked file.
func (p *Plan) KeepFileNote(call Call, key string, value json.RawMessage) {
	fileNotes.edit(p, call, key).Value = value
}

// FileEdits are what has changed in a linked file, by step id.
type FileEdits struct {
	Goal, Constraints string
	// Changes add and edit steps. The Before of an addition only places it: edits rewire its followers.
	Changes []Change
	// Removed steps are gone from the file. The others have a new mark.
	Removed, Skipped, Unticked []string
	// Deferred are the steps that the file puts off, and Resumed those that it has ceased to.
	Deferred, Resumed []string
	// Ticked has the id and the result of each step that is marked done.
	Ticked []DocumentStep
	// Committed are those of them whose tick is in the commit that is checked out.
	Committed []string
	// Confirmed is true if a person was shown the edits and agreed, which makes them the caller's own.
	Confirmed bool
}

// MarksOnBranch reports whether the marks are written in a run's commits, and in no worktree's copy.
// A file that git ignores is in no commit, so its marks go to the person's copy.
func (p *Plan) MarksOnBranch() bool { return p.Branch().Name != "" && !ignoredFile.read(p, "") }

var ignoredFile = recordKind[bool]{name: "ignored"}

// NoteFileIgnored records whether git ignores the linked file.
func (p *Plan) NoteFileIgnored(call Call, ignored bool) {
	if ignoredFile.read(p, "") != ignored {
		*ignoredFile.edit(p, call, "") = ignored
	}
}

// FileNews is what has changed in the linked file, for a take or a report to bring in. A refusal discards it.
type FileNews interface {
	// Outdates reports whether a step's item now asks for other work.
	Outdates(stepID string) bool
	// BringIn may be called more than once.
	BringIn(p *Plan, call Call) error
}

func (p *Plan) bringInNews(call Call) error {
	if call.News == nil || p.State.Closed() {
		return nil
	}
	return call.News.BringIn(p, call)
}

// FollowFile applies edits as one revision, and as an agent's unless they are confirmed. A tick that would pass
// a gate or a prerequisite is left out, with a warning. In a plan that is not stored yet they make no revision, and
// edits that change nothing never do: the Effect is then Repeated. Admit the result before it is stored.
func (p *Plan) FollowFile(call Call, edits FileEdits) (_ Effect, warnings []string, _ error) {
	if call.FromFile = true; !edits.Confirmed {
		call.By = ByAgent
	}
	r := &following{revision: p.revise(call, "The file "+text.Quote(p.File)+" changed."), opened: p.source == nil}
	guards, charter := p.guards(), p.Charter()
	if edits.Goal != "" && edits.Goal != charter.Goal ||
		edits.Constraints != "" && edits.Constraints != charter.Constraints {
		r.open(edits.Goal, edits.Constraints)
		r.opened = true
	}
	r.untick(edits.Unticked)
	problems := r.write(edits.Changes)
	if problems != nil {
		return Effect{}, nil, problems
	}
	r.putOff(edits.Deferred, edits.Resumed)
	r.drop(edits.Removed, edits.Skipped)
	if r.opened {
		r.passSkipped()
		if tooMuch := r.pastLimits(); tooMuch != nil {
			return Effect{}, nil, tooMuch
		}
		r.spreadChanges(guards)
	}
	// Ticks come last, so that they meet the holds that the other edits have earned.
	r.ticks = map[string]completion{}
	committed := lists.Set(edits.Committed)
	for _, tick := range edits.Ticked {
		r.ticks[tick.ID] = completion{route: ByTick, result: tick.Result, committed: committed[tick.ID]}
	}
	for _, tick := range edits.Ticked {
		r.tickOff(tick.ID)
	}
	if !r.opened {
		return Effect{Repeated: true}, r.warnings, nil
	}
	effect := r.finish("")
	return effect, append(r.warnings, p.FindingsCausedBy(effect).UntilConfirmed()...), nil
}

// following is a revision that begins only with its first change.
type following struct {
	*revision
	opened   bool
	ticks    map[string]completion
	warnings []string
}

func (r *following) begin() {
	if !r.opened {
		r.open("", "")
		r.opened = true
	}
}

func (r *following) untick(ids []string) {
	var parents []*Step
	for _, id := range ids {
		s := r.byID[id]
		if s == nil || s.unfinished() {
			continue
		}
		if r.begin(); s.skipped() || s.children == nil {
			r.reopen(s, Change{})
		} else { // its sub-steps have marks of their own
			r.sendBack(s, Change{})
			parents = append(parents, s)
		}
	}
	if parents == nil {
		return
	}
	for _, d := range r.downstream(parents...) {
		if d.started() {
			r.sendBack(d, Change{})
		}
	}
}

func (r *following) write(changes []Change) (problems Refusal) {
	for _, c := range changes {
		if c.Op == OpAdd {
			problems = append(problems, r.addItem(c)...)
		}
	}
	r.link()
	for _, c := range changes {
		if s := r.byID[c.ID]; c.Op == OpEdit && s != nil && r.reword(s, c) {
			r.refile(s, c.Filing)
		}
	}
	return problems
}

// addItem puts a step beside a finished parent, since reopening that would set results aside.
func (r *following) addItem(c Change) Refusal {
	r.begin()
	for parent := r.byID[c.Parent]; parent != nil && parent.finished(); parent = r.byID[c.Parent] {
		c.Parent = parent.Parent
	}
	before := lists.Set(c.Before)
	position := slices.IndexFunc(r.Steps, func(s *Step) bool { return before[s.ID] })
	if position < 0 {
		position = len(r.Steps)
	}
	if problems := r.insert(position, c.DraftStep, ""); problems != nil {
		return problems
	}
	r.noteAdded(r.byID[c.ID])
	if parent := r.byID[c.Parent]; parent != nil && parent.Status == InProgress {
		r.restart(parent)
	}
	return nil
}

// reword leaves a finished step its status, its result, its gates and its prerequisites.
// It reports whether any words changed.
func (r *following) reword(s *Step, c Change) bool {
	if s.finished() {
		c = Change{DraftStep: DraftStep{Spec: Spec{Title: c.Title, Details: c.Details}}}
	}
	old := r.Spec(s)
	reworded := slices.ContainsFunc(fields, func(f Field) bool {
		return (c.Gives(f) || slices.Contains(c.Clear, f.Name)) && f.Text(c.spec()) != f.Text(old)
	})
	switch {
	case reworded && s.finished():
		r.begin()
		r.effect.Edited = append(r.effect.Edited, s.ID)
		r.record(r.call, EventEdited, s, "", r.rewrite(s, c)...)
	case reworded:
		r.begin()
		r.edit(s, c)
	case c.DependsOn != nil && !slices.Equal(c.DependsOn, s.DependsOn):
		// A new neighbour is no reason to try a blocked step again, or to take a step from its holder needlessly.
		r.begin()
		r.rewire(s, c.DependsOn)
		r.amend(s)
		r.effect.Edited = append(r.effect.Edited, s.ID)
		if r.awaitsApproval(s) || slices.ContainsFunc(s.DependsOn, func(id string) bool { return !r.completed(id) }) {
			r.release(s)
		}
	}
	return reworded
}

// refile follows an item to another heading. Only a person can set a step aside, which lets it be skipped.
func (r *following) refile(s *Step, filing Filing) {
	spec := r.Spec(s)
	if r.call.By != ByPerson && filing.Aside != "" {
		filing.Aside = spec.Aside
	}
	if spec.Filing != filing {
		spec.Filing = filing
		r.setSpec(s, spec)
	}
}

// putOff blocks and frees steps. A person's denial is not the file's to lift.
func (r *following) putOff(deferred, resumed []string) {
	for _, id := range deferred {
		if s := r.byID[id]; s != nil && s.unfinished() && s.Status != Blocked {
			r.begin()
			r.release(s)
			r.fail(r.call, s, Report{Status: Blocked, Result: "The file puts it off."}, EventBlocked, nil)
		}
	}
	for _, id := range resumed {
		if s := r.byID[id]; s != nil && s.Status == Blocked && !s.Denied() {
			r.begin()
			r.sendBack(s, Change{})
		}
	}
}

// drop skips steps. A removed parent stays while any of its unfinished sub-steps does.
func (r *following) drop(removed, skipped []string) {
	gone := lists.Set(removed)
	stays := func(s *Step) bool { return s.unfinished() && !gone[s.ID] }
	for _, id := range slices.Concat(skipped, removed) {
		switch s := r.byID[id]; {
		case s == nil || s.skipped():
		case s.Status == Completed && !gone[id]:
			r.warn(s, "is marked skipped, but it is completed, and stays so")
		case s.unfinished() && (!gone[id] || !slices.ContainsFunc(s.descendants(), stays)):
			r.begin()
			r.skipWithParts(s, true)
		}
	}
}

// passSkipped rewires the steps that the file makes wait for one that only the plan knows is skipped.
func (r *revision) passSkipped() {
	r.bypassSkips()
	r.bypass([]skip{{slices.DeleteFunc(slices.Clone(r.Steps), func(s *Step) bool { return !s.skipped() }), true}})
}

// tickOff completes a ticked step, after those of its prerequisites that are ticked too.
func (r *following) tickOff(id string) {
	tick, ticked := r.ticks[id]
	s := r.byID[id]
	if delete(r.ticks, id); !ticked || s == nil || s.Status == Completed {
		return
	}
	awaited := r.waitsFor(s)
	for _, other := range awaited {
		r.tickOff(other)
	}
	switch unmet := slices.DeleteFunc(awaited, r.completed); {
	case s.skipped():
		r.warn(s, "is marked done, but it was skipped: untick it first")
	case s.has(checked) || r.Spec(s).OutputSchema != nil || r.hasCall(s):
		r.warn(s, "is marked done, but it has a gate that only a report passes: it stays pending")
	case r.awaitsApproval(s) || s.Denied() || s.ancestor(r.awaitsApproval) != nil:
		r.warn(s, "is marked done, but it needs approval: it stays pending")
	case r.MarksOnBranch() && r.Work(s).PreviousResult != "": // the mark may be the branch's own, merged before that
		r.warn(s, "is marked done, but it has been reopened on the run's branch: it stays pending")
	case len(unmet) > 0:
		r.warn(s, "is marked done, but it waits for "+text.List(unmet)+": it stays pending")
	default:
		r.begin()
		r.complete(r.call, s, tick)
	}
	if s.unfinished() && s.ancestor((*Step).skipped) != nil {
		r.skip(s)
	}
}

func (r *following) warn(s *Step, what string) {
	r.warnings = append(r.warnings, fmt.Sprintf("Step %s %s.", text.Quote(s.ID), what))
}
