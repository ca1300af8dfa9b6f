package model

import (
	"slices"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// How much of a step's notes an executor is shown.
const recentNotes = 10

// addLongJob tells an executor what its step is part of, or consists of, and how far it had come.
func (p *passage) addLongJob(brief *plan.Brief) {
	for parent := brief.Parent; parent != nil; parent = parent.Parent {
		p.add("It is only a part of", parent.Title)
		p.add("Details of that whole", parent.Details)
		p.addNotes("Progress noted on that whole", parent.Notes)
		p.addQuestions(parent.Questions)
		p.addMessages(parent.Messages)
	}
	if brief.SumsUp {
		p.add("Its sub-steps", "they are done, and their results are among the earlier ones; "+
			"sum them up and do only what is left, repeating none of them")
	}
	p.addNotes("Progress noted so far", brief.Notes)
}

func (p *passage) addNotes(label string, notes []string) {
	for _, note := range lastOf(notes, recentNotes) {
		p.add(label, text.Clip(note, 4*excerptBytes))
	}
}

// upstream returns all that a step rests on, prerequisites first. An earlier
// parent's result sums its sub-steps up, so theirs are left out.
func upstream(p *plan.Plan, brief *plan.Brief) []plan.DocumentStep {
	needed, opened := map[string]bool{}, map[string]bool{}
	need := func(s *plan.Step) {
		for ; s != nil && !opened[s.ID]; s = p.Step(s.Parent) {
			opened[s.ID] = true
			for _, id := range s.DependsOn {
				needed[id] = true
			}
		}
	}
	need(p.Step(brief.ID))
	for _, input := range brief.Inputs {
		needed[input.ID] = true
	}
	var steps []plan.DocumentStep
	for _, s := range slices.Backward(p.InOrder()) {
		if needed[s.ID] && s.Status == plan.Completed {
			steps = append(steps, p.Whole(s))
			need(s)
		}
	}
	slices.Reverse(steps)
	return steps
}
