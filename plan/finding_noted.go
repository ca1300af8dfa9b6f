package plan

import (
	"slices"

	"github.com/planstep/planstep/internal/sys/text"
)

// This file keeps the findings that the plan cannot work out by itself, since only files show them.

type notedFinding struct {
	Finding
	// Accepted outlasts the next look at the files, if that finds the same.
	Accepted bool `json:"accepted,omitempty"`
}

func (p *Plan) notedFindings() (found Findings) {
	for _, noted := range p.ruling().Findings {
		if noted.Accepted {
			noted.Counts, noted.Text = false, noted.Text+" A person accepted that."
		}
		found = append(found, noted.Finding)
	}
	return found
}

// NoteFindings replaces the findings of some kinds with those that a look at the files has just made.
func (p *Plan) NoteFindings(call Call, found Findings, kinds ...FindingKind) {
	before := p.ruling().Findings
	accepted := map[Finding]bool{}
	after := slices.DeleteFunc(slices.Clone(before), func(noted notedFinding) bool {
		accepted[noted.Finding] = noted.Accepted
		return slices.Contains(kinds, noted.Kind)
	})
	for _, f := range found {
		after = append(after, notedFinding{f, accepted[f]})
	}
	if !slices.Equal(before, after) {
		p.editRuling(call).Findings = after
		p.settle()
	}
}

// forgetClosingFindings drops those that the next closing looks for again, unless a person has accepted them.
// What is known of the plan's origin stays.
func (p *Plan) forgetClosingFindings(call Call) {
	goes := func(noted notedFinding) bool {
		ofOrigin := noted.Kind == FindingImported || noted.Kind == FindingEditedInFile || noted.Kind == FindingReworded
		return !noted.Accepted && !ofOrigin
	}
	if slices.ContainsFunc(p.ruling().Findings, goes) {
		ruling := p.editRuling(call)
		ruling.Findings = slices.DeleteFunc(ruling.Findings, goes)
	}
}

// exportedFindings are those that count, and that the steps of a document would not show by themselves.
func (p *Plan) exportedFindings() Findings {
	found := p.charterFindings()
	for _, s := range p.Steps {
		if !s.skipped() {
			found = append(found, p.wordingFindings(s)...)
		}
	}
	return append(found, p.notedFindings()...).Counting()
}

// importFindings keeps all that an export says against its own plan, so that importing it clears nothing.
func (p *Plan) importFindings(call Call, doc *Document) {
	const mostBytes, mostReasons, mostFindings = 1000, 10, 1000
	for _, d := range doc.Steps {
		if s := p.byID[d.ID]; s != nil && s.skipped() {
			p.editWork(s).ImportedSkip = text.Clip(d.Dodged, mostBytes)
		}
	}
	var found Findings
	for _, f := range doc.Findings.Acceptable() {
		s := p.byID[f.StepID]
		if len(found) < mostFindings && (s == nil && f.StepID == "" || s != nil && !s.skipped()) {
			found = append(found, Finding{FindingImported, f.StepID, text.Clip(f.Text, mostBytes), true})
		}
	}
	p.NoteFindings(call, found, FindingImported)
	if doc.State != StatePartial {
		return
	}
	charter := p.editCharter()
	for _, reason := range doc.Unmet[:min(len(doc.Unmet), mostReasons)] {
		charter.Unmet = append(charter.Unmet, text.Clip(reason, mostBytes))
	}
	if p.Done == p.Total && p.CountingFindings() == nil {
		charter.Unmet = []string{"It was partial when it was exported."}
	}
}
