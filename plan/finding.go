package plan

import (
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
)

// Finding is a fact that a person should know before they trust a plan. One that counts keeps the
// plan from closing as completed. Any other is only listed.
type Finding struct {
	Kind FindingKind `json:"kind"`
	// StepID is empty for a finding about the plan as a whole.
	StepID string `json:"step_id,omitempty"`
	Text   string `json:"text"`
	Counts bool   `json:"counts"`
}

// FindingKind names a kind of Finding for programs.
type FindingKind string

// The kinds of finding that no person can accept: only more work ends them.
const (
	FindingUnfinished      FindingKind = "unfinished"
	FindingCheckFailed     FindingKind = "check_failed"
	FindingExportedPartial FindingKind = "exported_partial"
)

// The kinds of finding that may count, until a person accepts them.
const (
	FindingSkipped        FindingKind = "skipped"
	FindingReworded       FindingKind = "reworded"
	FindingEditedInFile   FindingKind = "edited_in_file"
	FindingEditedOnBranch FindingKind = "edited_on_branch"
	FindingWorkUndone     FindingKind = "work_undone"
	FindingNothingChanged FindingKind = "nothing_changed"
	FindingProtectedFiles FindingKind = "protected_files"
	FindingImported       FindingKind = "imported"
)

// The kinds of finding that are only listed.
const (
	FindingWordingAdded  FindingKind = "wording_added"
	FindingNoChange      FindingKind = "no_change"
	FindingUnanswered    FindingKind = "unanswered"
	FindingSecondTry     FindingKind = "second_try"
	FindingUnmerged      FindingKind = "unmerged"
	FindingTestsAdded    FindingKind = "tests_added"
	FindingPassedAtStart FindingKind = "passed_at_start"
	FindingChangedSince  FindingKind = "changed_since_check"
)

// Acceptable reports whether the finding counts, and a person's approval would end that.
func (f Finding) Acceptable() bool {
	return f.Counts && f.Kind != FindingUnfinished && f.Kind != FindingCheckFailed && f.Kind != FindingExportedPartial
}

// Findings is a list of them.
type Findings []Finding

// Counting returns those that count.
func (all Findings) Counting() Findings { return all.where(func(f Finding) bool { return f.Counts }) }

// Listed returns those that do not count.
func (all Findings) Listed() Findings { return all.where(func(f Finding) bool { return !f.Counts }) }

// Acceptable returns those that a person can accept.
func (all Findings) Acceptable() Findings { return all.where(Finding.Acceptable) }

func (all Findings) where(keep func(Finding) bool) (kept Findings) {
	for _, f := range all {
		if keep(f) {
			kept = append(kept, f)
		}
	}
	return kept
}

// Texts returns the texts of up to most findings of each kind, and then says how many are left out.
func (all Findings) Texts(most int) (texts []string) {
	shown, left := map[FindingKind]int{}, 0
	for _, f := range all {
		if shown[f.Kind]++; shown[f.Kind] <= most {
			texts = append(texts, f.Text)
		} else {
			left++
		}
	}
	if left > 0 {
		texts = append(texts, fmt.Sprintf("There are %d more like these.", left))
	}
	return texts
}

// UntilConfirmed warns of findings that an edit of the linked file has caused.
func (all Findings) UntilConfirmed() (warnings []string) {
	if warnings = all.Texts(3); warnings != nil {
		warnings[len(warnings)-1] += " The plan will close as partial unless a person confirms that."
	}
	return warnings
}

// Findings lists all that is known against the plan as it now stands, with those that count first.
func (p *Plan) Findings() Findings {
	all := slices.Concat(p.findingsThatMayCount(), p.checkFindings(), p.noChangeFindings())
	return append(all.Counting(), all.Listed()...)
}

func (p *Plan) findingsThatMayCount() Findings {
	return slices.Concat(p.unmetFindings(), p.closingFindings(), p.charterFindings(), p.stepFindings(p.Steps),
		p.notedFindings())
}

// CountingFindings is Findings without those that are only listed, which take more reading.
func (p *Plan) CountingFindings() Findings { return p.findingsThatMayCount().Counting() }

// FindingsCausedBy returns the findings that count about what the latest revision touched.
func (p *Plan) FindingsCausedBy(effect Effect) Findings {
	var steps []*Step
	for _, id := range lists.Distinct(slices.Concat(effect.Skipped, effect.Edited, effect.Reopened)) {
		steps = append(steps, p.byID[id])
	}
	found := p.stepFindings(steps).Counting()
	if p.Charter().Asked.Revision == p.Revision {
		return append(p.charterFindings(), found...)
	}
	return found
}

// stepFindings reads the texts only of steps whose marks say that there is something to find.
func (p *Plan) stepFindings(steps []*Step) (found Findings) {
	passes := p.lastPassesOnce()
	for _, s := range steps {
		if s.skipped() {
			found = append(found, p.skipFindings(s, passes)...)
		} else {
			found = append(append(found, p.wordingFindings(s)...), p.questionFindings(s)...)
		}
	}
	return found
}

// unmetFindings say what a plan lacked when it was closed all the same.
func (p *Plan) unmetFindings() (found Findings) {
	if left := p.Total - p.Done; left > 0 && p.State.Closed() && p.State != StateAbandoned {
		found = Findings{{
			Kind: FindingUnfinished, Counts: true, Text: fmt.Sprintf("It has %s.", text.Count(left, "unfinished step")),
		}}
	}
	kind := FindingExportedPartial
	if len(p.ruling().Runs) > 0 {
		kind = FindingCheckFailed
	}
	for _, reason := range p.Charter().Unmet {
		found = append(found, Finding{Kind: kind, Text: reason, Counts: true})
	}
	return found
}

func (s *Step) finding(kind FindingKind, counts bool, format string, args ...any) Findings {
	words := "Step " + text.Quote(s.ID) + " " + fmt.Sprintf(format, args...)
	return Findings{{Kind: kind, StepID: s.ID, Text: words, Counts: counts}}
}
