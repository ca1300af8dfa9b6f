package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// Edit is a person's own change to a plan, which the agents are told of. It is
// an Update with one change, and must be admitted as one. The reason may be empty.
func (p *Plan) Edit(call Call, c Change, reason string, revision *int) (Effect, error) {
	if err := cmp.Or(refuseAgent(call), refuseLongWords("reason", reason)); err != nil {
		return Effect{}, err
	}
	if c.Op == OpReopen && c.ID == "" && !p.State.Closed() {
		return Effect{}, Refuse(InvalidArguments, "", "The plan is open already.")
	}
	// An agent's repeat of its latest update stays a repeat, and a person's edit is never one.
	agents := p.Charter()
	p.editCharter().LastUpdate = ""
	seq, s := p.Events+1, p.byID[c.ID]
	wasApproved := s != nil && s.has(approved)
	effect, err := p.Update(call, Update{Explanation: reason, Changes: []Change{c}, Revision: revision})
	charter := p.editCharter()
	charter.LastUpdate, charter.LastEffect = agents.LastUpdate, agents.LastEffect
	if problems := Problems(err); problems != nil {
		for i := range problems {
			problems[i].Where = strings.TrimPrefix(problems[i].Where, "changes[0]")
		}
		return effect, problems
	}
	if s != nil {
		p.settleOwnGate(s, c, wasApproved)
	}
	p.tell(call, seq, editMessage, c.ID, withReason(c.account(effect), reason))
	return effect, nil
}

// settleOwnGate spares a person the question about what they have just written themselves.
func (p *Plan) settleOwnGate(s *Step, c Change, wasApproved bool) {
	// They have not seen what the references of a new call stand for.
	sameInputs := !c.setsEdges() && (c.Call == nil || !s.has(refers))
	switch {
	case c.Approval != nil && !*c.Approval || slices.Contains(c.Clear, "approval"):
		if s.has(watched) {
			p.endWatch(s)
		}
		s.set(gated|standIn, false)
		p.editWork(s).Holds = nil
	case c.Op == OpEdit && c.Approval == nil && sameInputs:
		s.set(approved, wasApproved)
	}
	p.settle()
}

// account tells an agent what a person did. It has no text but theirs and ours, and ids.
func (c Change) account(effect Effect) string {
	lines := []string{map[Op]string{
		OpAdd: "Added this step.", OpEdit: "Edited this step.", OpSkip: "Skipped this step: do not do it.",
		OpReopen: "Reopened this step.", OpAbandon: "Abandoned the plan: stop work on it.",
	}[c.Op]}
	if c.Op == OpReopen && c.ID == "" {
		lines[0] = "Reopened the plan."
	}
	for _, field := range fields {
		if c.Gives(field) {
			lines = append(lines, field.Name+": "+cmp.Or(field.Text(c.spec()), "none"))
		}
	}
	if c.DependsOn != nil {
		lines = append(lines, "depends_on: "+cmp.Or(strings.Join(c.DependsOn, ", "), "none"))
	}
	for _, name := range c.Clear {
		lines = append(lines, name+": none")
	}
	also := func(what string, ids []string) {
		if others := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == c.ID }); len(others) > 0 {
			lines = append(lines, "Also "+what+": "+text.List(others)+".")
		}
	}
	also("to be done again", effect.Reopened)
	also("skipped", effect.Skipped)
	if effect.Released != nil {
		lines = append(lines, fmt.Sprintf("This ended the claim on %s.", text.List(effect.Released)))
	}
	return strings.Join(lines, "\n")
}

// withReason puts the reason after the first line, so that long fields cannot push it out of the message.
func withReason(account, reason string) string {
	if text.Blank(reason) {
		return account
	}
	first, rest, _ := strings.Cut(account, "\n")
	return strings.TrimSpace(first + " " + reason + "\n" + rest)
}

// MarkDone completes a step on a person's word. Its checks do not run, so it is not verified.
func (p *Plan) MarkDone(call Call, stepID, result string, revision *int) error {
	if err := cmp.Or(refuseAgent(call), refuseLongWords("result", result), p.refuseIfClosed()); err != nil {
		return err
	}
	if revision != nil && *revision != p.Revision {
		return p.staleRevision(*revision)
	}
	s, err := p.Find(stepID)
	if err != nil {
		return err
	}
	if s.finished() {
		return refuseFinished(s)
	}
	if !p.unlocked(s) {
		unmet := slices.DeleteFunc(p.waitsFor(s), p.completed)
		if len(unmet) == 0 {
			return Refuse(ApprovalRequired, at(s), "It is part of step %s, which must be approved first.",
				text.Quote(s.ancestor(p.awaitsApproval).ID))
		}
		return Refuse(PrerequisiteUnmet, at(s), "These must be completed first: %s.", text.List(unmet))
	}
	done := completion{route: ByMarkDone, result: result, explanation: result}
	if text.Blank(result) {
		done.result = "Marked as done by " + call.Caller + "."
	}
	p.complete(call, s, done)
	p.sight(call)
	p.tell(call, p.Events, editMessage, s.ID, withReason("Marked this step as done: do not do it.", result))
	p.settle()
	return nil
}
