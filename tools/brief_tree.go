package tools

import (
	"slices"

	"github.com/planstep/planstep/plan"
)

// This file cuts the parts of a brief that long jobs add: its parents and its notes.

func (c *cutter) enclosing(parent *plan.Enclosing) *plan.Enclosing {
	if parent == nil {
		return nil
	}
	rest := inStep(parent.ID)
	return &plan.Enclosing{
		ID: parent.ID, Title: c.own().text(parent.Title, rest), Details: c.own().text(parent.Details, rest),
		Inputs: c.inputs("parent.inputs", parent.Inputs), Notes: c.notes("parent.notes", parent.Notes, rest),
		Questions: c.questions(parent.Questions, rest), Messages: c.messages(parent.Messages, rest),
		Parent: c.enclosing(parent.Parent),
	}
}

// notes keeps the newest whole, in place of a part of each. The last one counts as an instruction.
func (c *cutter) notes(name string, notes []string, rest string) []string {
	if len(notes) == 0 {
		return nil
	}
	const textsWorth = 4
	last := len(notes) - 1
	first := last
	for room := textsWorth * c.textBytes; first > 0 && len(notes[first-1]) <= room; first-- {
		room -= len(notes[first-1])
	}
	c.noteMore(name, first, rest)
	return append(slices.Clone(notes[first:last]), c.own().text(notes[last], rest))
}
