package link

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// reach is how much of a copy's edits is brought in. Each includes those before it.
type reach int

const (
	// unasked is what a take or a report brings in: additions and rewordings.
	unasked reach = iota
	// unconfirmed is what a sync brings in that nobody confirmed: all that neither reopens nor drops a step.
	unconfirmed
	confirmed
)

// These name two of the changes that wait for a sync. Saving an editor's stale buffer makes both.
const (
	unticked       = "unticked"
	wordedAsBefore = "worded as it once was"
)

// comparison works out how a copy differs from its last reading.
type comparison struct {
	*state
	v     *version
	reach reach

	// stepOf gives the step of each id in the file. present has those steps, and fresh the ones to be added.
	stepOf         map[string]string
	present, fresh map[string]bool
	// reworded are the steps that get their item's new wording.
	reworded map[string]bool

	edits plan.FileEdits
	// next is the reading to store. It leaves out the changes that are out of reach, so that they are found again.
	next reading
	// waiting has the steps of those changes, by what happened to them.
	waiting  map[string][]string
	warnings []string
}

func (st *state) compare(v *version, reach reach) *comparison {
	c := &comparison{state: st, v: v, reach: reach, reworded: map[string]bool{}, waiting: map[string][]string{}}
	c.name()
	doc := v.doc()
	c.next = reading{EndsLine: v.endsLine()}
	c.compareCharter(doc)
	written := stepsByID(v)
	// That a whole plan is done says nothing of a task that it has gained since.
	doneBefore := v.file.Format == draft.FormatGSD && slices.ContainsFunc(c.catalogue().Entries, func(e entry) bool {
		return !e.Markable && e.Mark == plan.Completed
	})
	for at, it := range v.items() {
		step := written[it.ID]
		now := entry{Item: it, Step: c.stepOf[it.ID], Fields: fieldDigests(step.Spec)}
		now.PutOff = step.Status == plan.Blocked
		for _, id := range step.DependsOn {
			now.Needs = append(now.Needs, c.stepOf[id])
		}
		if v.was[at] == nil {
			c.add(at, now, step)
			if doneBefore && v.followsWhole(it) && it.Mark == plan.Completed {
				c.warnings = append(c.warnings,
					"Step "+text.Quote(now.Step)+" is new since the file's plan was done, so it is open.")
			} else {
				c.compareMark(&now, plan.Pending)
			}
		} else {
			c.compareItem(at, &now, step)
		}
		c.next.Entries = append(c.next.Entries, now)
	}
	c.noteRemovals()
	return c
}

// name gives a new item its id in the file if that is free, since ids are never reused.
func (c *comparison) name() {
	c.stepOf, c.present, c.fresh = map[string]string{}, map[string]bool{}, map[string]bool{}
	number := len(c.steps)
	for at, it := range c.v.items() {
		id := it.ID
		if was := c.v.was[at]; was != nil {
			id = was.Step
		} else {
			for c.steps[id].ID != "" || c.fresh[id] {
				number++
				id = strconv.Itoa(number)
			}
			c.fresh[id] = true
		}
		c.stepOf[it.ID], c.present[id] = id, true
	}
}

func fieldDigests(spec plan.Spec) map[string]string {
	digests := map[string]string{}
	for _, field := range plan.Fields() {
		if value := field.Text(spec); value != "" {
			digests[field.Name] = digest(value)
		}
	}
	return digests
}

func (c *comparison) add(at int, now entry, step plan.DocumentStep) {
	change := plan.Change{Op: plan.OpAdd}
	change.DraftStep = plan.DraftStep{
		ID: now.Step, Parent: c.stepOf[step.Parent], Spec: step.Spec, DependsOn: now.Needs,
	}
	if next := slices.IndexFunc(c.v.was[at:], func(e *entry) bool { return e != nil }); next >= 0 {
		change.Before = []string{c.v.was[at+next].Step}
	}
	c.edits.Changes = append(c.edits.Changes, change)
	if now.PutOff {
		c.edits.Deferred = append(c.edits.Deferred, now.Step)
	} else if step.Status == plan.Skipped { // it may be so by its parent's mark alone
		c.edits.Skipped = append(c.edits.Skipped, now.Step)
	}
}

func (c *comparison) compareItem(at int, now *entry, step plan.DocumentStep) {
	was := *c.v.was[at]
	if c.v.unseen[at] {
		// This copy may be behind the plan, so only what is new to every copy counts.
		was.Needs = slices.DeleteFunc(slices.Clone(now.Needs), func(id string) bool { return c.fresh[id] })
		if slices.Contains(was.Former, now.Wording) {
			was.Wording, was.Fields = now.Wording, now.Fields
		}
		if was.Mark = plan.Pending; was.Removed && c.steps[now.Step].Status == plan.Skipped && !c.neverRead() {
			was.Mark = plan.Skipped
		}
	}
	change := c.compareWording(was, now, step.Spec)
	if change.DependsOn = c.rewired(was, now); change.Op != "" || change.DependsOn != nil {
		change.Op, change.ID = plan.OpEdit, now.Step
		c.edits.Changes = append(c.edits.Changes, change)
	}
	c.compareMark(now, was.Mark)
	c.comparePutOff(now, was.PutOff, change.Op != "", c.v.unseen[at])
}

// compareWording returns the edit that rewords an item's step. Its Op is empty if there is none within reach.
func (c *comparison) compareWording(was entry, now *entry, spec plan.Spec) plan.Change {
	change := rewording(was, *now, spec)
	if change.Op == "" {
		return change
	}
	known := c.known()[now.Step]
	if rewording(known, *now, spec).Op == "" { // it came through another copy
		return plan.Change{}
	}
	// The work was done for other words, so the step cannot both take these and stay completed.
	undone := c.steps[now.Step].Status == plan.Completed && now.Markable && markOf(now.Mark) == plan.Pending
	switch {
	case undone && was.Mark != plan.Completed && planfile.SameTitle(known.Item, now.Item):
		// The copy only lacks the mark, and new details, such as a heading's name, are too little to reopen a step.
	case undone && c.reach < confirmed:
		c.wait("reworded after it was completed", now.Step)
	case c.reach == unasked && slices.Contains(known.Former, now.Wording):
		c.wait(wordedAsBefore, now.Step)
	default:
		if undone {
			c.edits.Unticked = append(c.edits.Unticked, now.Step)
		}
		c.reworded[now.Step], change.Filing = true, spec.Filing
		return change
	}
	now.Title, now.Wording, now.Fields = was.Title, was.Wording, was.Fields
	return plan.Change{}
}

// rewording gives only the fields that the file has changed, so that what an agent added to the step stays.
// Its Op is empty if there are none.
func rewording(was, now entry, spec plan.Spec) (change plan.Change) {
	var all map[string]json.RawMessage
	given := map[string]json.RawMessage{}
	for _, field := range plan.Fields() {
		// The details may tell of the item's status, which its Wording leaves out.
		if was.Fields[field.Name] == now.Fields[field.Name] || field.Name == "details" && was.Wording == now.Wording {
			continue
		}
		if change.Op = plan.OpEdit; all == nil {
			all = note[map[string]json.RawMessage](text.JSON(spec))
		}
		if given[field.Name] = all[field.Name]; all[field.Name] == nil {
			change.Clear = append(change.Clear, field.Name)
		}
	}
	if change.Op != "" {
		_ = json.Unmarshal(text.JSON(given), &change) // these are a Spec's own members
	}
	return change
}

// rewired returns a step's prerequisites with the file's changes to them, or nil if they stay as they are.
func (c *comparison) rewired(was entry, now *entry) []string {
	step := c.steps[now.Step]
	gained, lost := without(now.Needs, was.Needs), without(was.Needs, now.Needs)
	if now.Mark == plan.Completed || now.Mark == plan.InProgress {
		// The reader drops the open prerequisites of an item that is marked as begun. The author has not.
		now.Needs, lost = append(now.Needs, lost...), nil
	}
	changed := append(without(step.DependsOn, lost), without(gained, step.DependsOn)...)
	lostOpen := slices.DeleteFunc(lost, c.finished)
	if c.finished(now.Step) || slices.Equal(changed, step.DependsOn) || len(gained)+len(lostOpen) == 0 {
		return nil
	}
	toFresh := slices.DeleteFunc(slices.Clone(gained), func(id string) bool { return !c.fresh[id] })
	passesRemoved := slices.ContainsFunc(lostOpen, func(id string) bool { return !c.present[id] })
	if c.reach == confirmed || !passesRemoved && (c.reach == unconfirmed || len(toFresh) > 0) {
		return changed
	}
	now.Needs = slices.Concat(was.Needs, toFresh)
	if !passesRemoved {
		c.wait("reordered", now.Step)
	}
	if len(toFresh) == 0 {
		return nil
	}
	return slices.Concat(step.DependsOn, toFresh)
}

// without never returns nil, which a plan.Change takes for prerequisites that are not given.
func without(ids, others []string) []string {
	out := lists.Set(others)
	return slices.DeleteFunc(append([]string{}, ids...), func(id string) bool { return out[id] })
}

// noteRemovals keeps an item that has gone in the reading, where it was, until its removal is brought in.
func (c *comparison) noteRemovals() {
	for at, e := range c.last().Entries {
		switch {
		case c.present[e.Step]:
		case c.reach == confirmed || c.reach == unconfirmed && c.finished(e.Step):
			c.edits.Removed = append(c.edits.Removed, e.Step)
		default:
			if !c.finished(e.Step) {
				c.wait("removed", e.Step)
			}
			c.next.Entries = slices.Insert(c.next.Entries, min(at, len(c.next.Entries)), e)
		}
	}
}

func (c *comparison) finished(step string) bool { return markOf(c.steps[step].Status) != plan.Pending }

func (c *comparison) wait(what, step string) { c.waiting[what] = append(c.waiting[what], step) }

func (c *comparison) describeWaiting() string {
	var parts []string
	for _, what := range slices.Sorted(maps.Keys(c.waiting)) {
		parts = append(parts, what+": "+text.Clip(text.List(c.waiting[what]), 100))
	}
	return strings.Join(parts, "; ")
}
