package plan

import "slices"

// This file has what the plan knows of its steps' work, for the findings that compare that with the files.

// DoneStep is a completed step, and what it did to the files.
type DoneStep struct {
	ID string
	StepChange
	// Persons is true for a person's step.
	Persons bool
	// Landed is true if a run committed its work on the plan's branch.
	Landed bool
}

// DoneSteps returns the completed steps whose change is known and is not empty, in the order in which they ended.
func (p *Plan) DoneSteps() (done []DoneStep) {
	steps := slices.DeleteFunc(p.InOrder(), func(s *Step) bool { return s.Status != Completed })
	slices.SortStableFunc(steps, func(a, b *Step) int {
		return p.LatestAttempt(a).Ended.Compare(p.LatestAttempt(b).Ended)
	})
	for _, s := range steps {
		if change := p.StepChange(s); change.Diff != nil && len(change.Diff.Files) > 0 {
			done = append(done, DoneStep{s.ID, change, s.has(persons | agreed), p.LatestAttempt(s).Commit != ""})
		}
	}
	return done
}

// Claimed is the work that a person asked for and that was completed on an agent's word.
type Claimed struct {
	StepIDs []string
	// Approved is true if one of the steps passed an approval gate of its own: its work may lie outside the files.
	Approved bool
	// BeforePlan is true if one was ticked before the plan was made, so that its work may be older too.
	BeforePlan bool
	// BeforeSnapshots is true if a step was worked on before the plan had any snapshot.
	BeforeSnapshots bool
}

// Claimed sums those steps up.
func (p *Plan) Claimed() (claimed Claimed) {
	for _, s := range p.Steps {
		if s.Status != Completed {
			continue
		}
		attempt := p.LatestAttempt(s)
		if attempt.Number > 0 && attempt.Began.IsZero() {
			claimed.BeforeSnapshots = true
		}
		if s.claimed() {
			claimed.StepIDs = append(claimed.StepIDs, s.ID)
			claimed.Approved = claimed.Approved || s.has(approved)
			claimed.BeforePlan = claimed.BeforePlan || attempt.Route == ByTick && attempt.Ended.Equal(p.Created)
		}
	}
	return claimed
}

func (s *Step) claimed() bool {
	return s.Status == Completed && s.has(persons|agreed) && s.has(onAgentsWord)
}

// noChangeFindings leave out a parent and a tool step, which are not meant to change a file.
func (p *Plan) noChangeFindings() (found Findings) {
	if p.Folders() == nil {
		return nil
	}
	for _, s := range p.Steps {
		if s.Status != Completed || !s.has(onAgentsWord) || s.children != nil || p.hasCall(s) {
			continue
		}
		if diff := p.StepChange(s).Diff; diff != nil && len(diff.Files) == 0 {
			found = append(found, s.finding(FindingNoChange, false, "changed no file.")...)
		}
	}
	return found
}
