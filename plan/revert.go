package plan

import "slices"

// Revert is a commit that takes a step's work off the branch, with that of the steps after it.
// It is stored just before the branch is moved, so that a crash cannot leave the two at odds.
type Revert struct {
	Commit string `json:"commit"`
	StepID string `json:"step_id"`
	Reason string `json:"reason,omitempty"`
	// Steps are all whose work goes.
	Steps []string `json:"steps"`
	// Parked has the tests of other steps that had landed with that work, and now wait for it again.
	Parked map[string]Unlanded `json:"parked,omitempty"`
}

// ApplyRevert reopens the steps of a revert that is on the branch, and has them start afresh. It must be admitted.
func (p *Plan) ApplyRevert(call Call, r Revert) (Effect, error) {
	why := "Its work was reverted, and is no longer in the files."
	if len(r.Steps) > 1 {
		why = "The work of step " + r.StepID + ", and of those after it, was reverted and is no longer in the files."
	}
	if r.Reason != "" {
		why += " " + r.Reason
	}
	effect, err := p.Edit(call, Change{Op: OpReopen, DraftStep: DraftStep{ID: r.StepID}}, why, nil)
	if err != nil {
		return effect, err
	}
	branch := p.EditBranch(call)
	branch.Tip, branch.Reverting = r.Commit, nil
	branch.Parked = slices.DeleteFunc(slices.Clone(branch.Parked), func(id string) bool {
		return slices.Contains(r.Steps, id)
	})
	for _, s := range p.Steps {
		if tests, parked := r.Parked[s.ID]; parked {
			branch.Parked, *p.EditRunStep(call, s.ID) = append(branch.Parked, s.ID), RunStep{Work: tests}
			p.editAttempts(call, s, func(a *Attempt) { a.Commit, a.Ref = "", tests.Ref })
		} else if slices.Contains(r.Steps, s.ID) {
			*p.EditRunStep(call, s.ID) = RunStep{} // work that never landed stays under its ref
			p.editAttempts(call, s, func(a *Attempt) { a.Commit, a.After, a.Diff = "", a.Before, &Diff{} })
		}
	}
	return effect, nil
}

func (p *Plan) editAttempts(call Call, s *Step, edit func(*Attempt)) {
	for number := range p.LatestAttempt(s).Number {
		edit(p.editAttemptNumbered(call, s, number+1))
	}
}

// LandedIn returns the latest commit that has put work of a step on the branch, unless that was reverted.
func (p *Plan) LandedIn(s *Step) string {
	for attempt := range p.attemptsBackward(s) {
		if attempt.Commit != "" {
			return attempt.Commit
		}
	}
	return ""
}
