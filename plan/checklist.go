package plan

import (
	"slices"
	"strconv"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// Checklist is a whole to-do list, sent anew each time it changes.
type Checklist struct {
	Explanation string
	Goal        string
	Constraints string
	Revision    *int
	Items       []Item
}

// Item is one line of a checklist. One that is cancelled has the status Skipped.
type Item struct {
	Step   string `json:"step"`
	Status Status `json:"status"`
}

// Fingerprint is the same for lists with the same items and statuses.
func (c Checklist) Fingerprint() string { return digest(c.Items) }

// Restates reports whether the list comes with another goal or other constraints.
func (c Checklist) Restates(charter Charter) bool {
	return c.Goal != "" && c.Goal != charter.Goal || c.Constraints != "" && c.Constraints != charter.Constraints
}

// NewChecklist starts a plan from a checklist.
func NewChecklist(call Call, header Header, c Checklist) (*Plan, error) {
	if err := c.inSequence(); err != nil {
		return nil, err
	}
	draft := Draft{Goal: c.Goal, Constraints: c.Constraints}
	if draft.Goal == "" {
		draft.Goal = "Checklist: " + c.Items[0].Step
	}
	for _, item := range c.Items {
		draft.Steps = append(draft.Steps, DraftStep{Spec: Spec{Title: item.Step}})
	}
	header.Checklist = true
	p, err := New(call, header, draft)
	if err != nil {
		return nil, err
	}
	p.unsaved.Events[0].Explanation = c.Explanation
	p.editCharter().Untitled = c.Goal == ""
	for s, dependsOn := range chain(p.Steps, c.Items, p.Steps) {
		s.DependsOn = dependsOn
	}
	p.Fingerprint = c.Fingerprint()
	p.revise(call, c.Explanation).tick(c, p.Steps)
	return p, nil
}

// ApplyChecklist makes a checklist plan read as the list sent.
func (p *Plan) ApplyChecklist(call Call, c Checklist) (Effect, error) {
	if !p.Checklist {
		return Effect{}, Refuse(InvalidArguments, "plan", "This plan is not a checklist.").
			Advise(remedy.LeaveChecklistForm{})
	}
	sent := c
	c.Items = p.withoutSettled(c.Items)
	matched, leftOut := p.match(c.Items)
	order := keepCompleted(c.Items, matched, leftOut, p.standing())
	closes := p.State == StateReadyToAggregate && !call.Ruled
	if p.readsAs(c, matched, order) && !closes && (!p.State.Closed() || p.Done == p.Total) {
		return Effect{Repeated: true}, nil
	}
	if err := p.refuseIfClosed(); err != nil {
		return Effect{}, err
	}
	if c.Revision != nil && *c.Revision != p.Revision {
		return Effect{}, p.staleRevision(*c.Revision)
	}
	if problems := p.refuseUndoing(call, c, matched); len(problems) > 0 {
		return Effect{}, problems
	}
	if problems := append(Problems(sent.inSequence()), p.checklistObstacles(call, c, matched, leftOut)...); problems != nil {
		return Effect{}, problems
	}

	if denial := p.refuseIfDenied(c, matched); denial != nil {
		return Effect{}, denial
	}
	c, waiting := p.asApproved(c, matched)
	if waiting != nil && p.readsAs(c, matched, order) {
		return Effect{}, p.refuseTick(waiting)
	}

	r := p.revise(call, c.Explanation)
	r.open(c.Goal, c.Constraints)
	for _, s := range leftOut {
		if s.Status != Completed {
			r.skip(s)
		}
	}
	for i, item := range c.Items {
		matched[i] = r.write(item, matched[i])
	}
	order = keepCompleted(c.Items, matched, leftOut, p.standing())
	waits := chain(order, c.Items, matched)
	for _, s := range order {
		if dependsOn, stands := waits[s]; stands && !r.exhausted() {
			r.rewire(s, dependsOn)
		}
	}
	if tooMuch := r.pastLimits(); tooMuch != nil {
		return Effect{}, tooMuch
	}
	p.Steps = append(order, slices.DeleteFunc(p.Steps, func(s *Step) bool { return s.Status != Skipped })...)
	r.keepReferences()
	r.Fingerprint = sent.Fingerprint()
	r.tick(c, matched)
	return r.finish(""), nil
}

// readsAs reports whether applying the list would change nothing.
func (p *Plan) readsAs(c Checklist, matched, order []*Step) bool {
	if c.Restates(p.Charter()) || !slices.Equal(order, p.standing()) {
		return false
	}
	for i, item := range c.Items {
		if matched[i].listed() != item.Status || p.Spec(matched[i]).Title != item.Step {
			return false
		}
	}
	return true
}

func (p *Plan) checklistObstacles(call Call, c Checklist, matched, leftOut []*Step) Refusal {
	if s := p.first(func(s *Step) bool { return s.has(checked|gated) || p.Spec(s).OutputSchema != nil }); s != nil {
		return Refuse(InvalidArguments, at(s), "It has a gate, which a checklist cannot pass.").
			Advise(remedy.LeaveChecklistForm{WasChecklist: true})
	}
	if s := p.first(func(s *Step) bool { return s.children != nil }); s != nil {
		return Refuse(InvalidArguments, at(s), "It has sub-steps, which a checklist cannot show.").
			Advise(remedy.LeaveChecklistForm{WasChecklist: true})
	}
	var problems Refusal
	var unexplained []string
	moves := func(s *Step, to Status) {
		if s.leased(call.Now) && s.Agent != call.Agent {
			problems.Add(StepHeld, at(s), "It is claimed by %s, so the checklist cannot make it %s.", s.holder(), to)
		}
		if s.Status == Completed {
			unexplained = append(unexplained, p.Spec(s).Title)
		}
		if to == Completed && p.Spec(s).DoneWhen != "" {
			unshown := Refuse(EvidenceRequired, at(s), "It has a done condition.")
			problems = append(problems, unshown.Advise(remedy.ReportWithEvidence{})...)
		}
	}
	for i, s := range matched {
		if s != nil && s.listed() != c.Items[i].Status {
			moves(s, c.Items[i].Status)
		}
	}
	for _, s := range leftOut {
		if s.Status != Completed {
			moves(s, Skipped)
			unexplained = append(unexplained, p.Spec(s).Title)
		}
	}
	if unexplained != nil && c.Explanation == "" {
		problems.Add(InvalidArguments, "explanation", "The list leaves out unfinished items or moves completed ones back: %s. "+
			"Put them back, or say why in explanation. An unfinished item that is sent as cancelled needs none.",
			text.List(unexplained))
	}
	return problems
}

// write gives an item its step, new or reworded, and undoes any status that it no longer has.
func (r *revision) write(item Item, s *Step) *Step {
	if s == nil {
		number := len(r.Steps) + 1
		for r.byID[strconv.Itoa(number)] != nil {
			number++
		}
		id := strconv.Itoa(number)
		_ = r.insert(len(r.Steps), DraftStep{ID: id, Spec: Spec{Title: item.Step}}, "") // the id is free
		r.noteAdded(r.byID[id])
		return r.byID[id]
	}
	if r.Spec(s).Title != item.Step {
		s.Epoch++
		s.set(amended, r.Approval)
		r.effect.Edited = append(r.effect.Edited, s.ID)
		r.record(r.call, EventEdited, s, "", r.rewrite(s, Change{DraftStep: DraftStep{Spec: Spec{Title: item.Step}}})...)
	}
	switch {
	case s.listed() == item.Status:
	case s.Status == Completed || s.Status == Blocked:
		r.sendBack(s, Change{})
	case item.Status == Pending:
		r.release(s)
	}
	return s
}

// tick starts, completes and skips steps as their items say, and closes a finished list.
func (r *revision) tick(c Checklist, steps []*Step) {
	for i, s := range steps {
		if c.Items[i].Status == Skipped {
			r.skip(s)
		}
	}
	var started []*Step
	for i, s := range steps {
		if r.awaitsApproval(s) && !s.finished() {
			break
		}
		switch c.Items[i].Status {
		case s.Status:
		case InProgress:
			started = append(started, s)
		case Completed:
			r.complete(r.call, s, completion{route: ByChecklist})
		}
	}
	r.sight(r.call)
	for _, s := range started {
		r.claim(r.call, s, false)
	}
	r.settle()
	if r.State == StateReadyToAggregate && !r.call.Ruled {
		r.close()
		r.record(r.call, EventCompleted, nil, "")
	}
}
