package tools

import (
	"slices"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/tools/paging"
)

// This file cuts the parts of a brief that long jobs add: its parents and its notes.

func cutEnclosing(c *paging.Cutter, parent *plan.Enclosing) *plan.Enclosing {
	if parent == nil {
		return nil
	}
	rest := inStep(parent.ID)
	return &plan.Enclosing{
		ID: parent.ID, Title: c.Own().Text(parent.Title, rest), Details: c.Own().Text(parent.Details, rest),
		Inputs: cutInputs(c, "parent.inputs", parent.Inputs), Notes: cutNotes(c, "parent.notes", parent.Notes, rest),
		Questions: cutQuestions(c, parent.Questions, rest), Messages: cutMessages(c, parent.Messages, rest),
		Parent: cutEnclosing(c, parent.Parent),
	}
}

// cutNotes keeps the newest whole, in place of a part of each. The last one counts as an instruction.
func cutNotes(c *paging.Cutter, name string, notes []string, rest string) []string {
	if len(notes) == 0 {
		return nil
	}
	const textsWorth = 4
	last := len(notes) - 1
	first := last
	for room := textsWorth * c.TextBytes; first > 0 && len(notes[first-1]) <= room; first-- {
		room -= len(notes[first-1])
	}
	c.NoteMore(name, first, rest)
	return append(slices.Clone(notes[first:last]), c.Own().Text(notes[last], rest))
}
