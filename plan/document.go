package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/sys/text"
)

// Document is a whole plan as plain data: what is exported, imported and shown.
type Document struct {
	ID            string    `json:"plan_id,omitempty"`
	Goal          string    `json:"goal"`
	Constraints   string    `json:"constraints,omitempty"`
	State         State     `json:"state,omitempty"`
	Revision      int       `json:"revision,omitempty"`
	Answer        string    `json:"answer,omitempty"`
	Approval      bool      `json:"approval,omitempty"`
	Checklist     bool      `json:"checklist,omitempty"`
	Workspace     string    `json:"workspace,omitempty"`
	Created       time.Time `json:"created,omitzero"`
	Updated       time.Time `json:"updated,omitzero"`
	PassedAtStart []string  `json:"passed_at_start,omitempty"`
	// Findings are those that count, and that an import could not work out from the steps. Unmet is the Charter's.
	Findings Findings       `json:"findings,omitempty"`
	Unmet    []string       `json:"shortfall,omitempty"`
	Steps    []DocumentStep `json:"steps"`
	History  []Event        `json:"history,omitempty"`
	// GoalSupplied is true if the goal is not the file's own: it was made up, or an agent gave it.
	GoalSupplied bool `json:"-"`
}

// DocumentStep is a whole step.
type DocumentStep struct {
	ID     string `json:"id"`
	Parent string `json:"parent,omitempty"`
	Spec
	Status       Status   `json:"status"`
	DependsOn    []string `json:"depends_on"`
	Agent        string   `json:"agent,omitempty"`
	Claim        int      `json:"claim,omitempty"`
	FailureCount int      `json:"failure_count,omitempty"`
	Work
	Changes
	// HoldReason says why the step needs approval, where its Spec does not.
	HoldReason string `json:"hold_reason,omitempty"`
	// Dodged says why the step's skip counts against the plan, if it does.
	Dodged string `json:"dodged,omitempty"`
}

// Document reads the whole plan.
func (p *Plan) Document() *Document {
	charter := p.Charter()
	doc := &Document{
		ID: p.ID, Goal: charter.Goal, Constraints: charter.Constraints, State: p.State, Revision: p.Revision,
		Answer: charter.Answer, Approval: p.Approval, Checklist: p.Checklist, Workspace: p.Workspace,
		Created: p.Created, Updated: p.Updated, PassedAtStart: charter.PassedAtStart, Unmet: charter.Unmet,
		Findings: p.exportedFindings(),
	}
	whySkipCounts := p.WhySkipsCount()
	for _, s := range p.Steps {
		whole := p.Whole(s)
		whole.Dodged = whySkipCounts(s)
		doc.Steps = append(doc.Steps, whole)
	}
	for seq := 1; seq <= p.Events; seq++ {
		doc.History = append(doc.History, p.Event(seq))
	}
	return doc
}

// Whole reads all of one step.
func (p *Plan) Whole(s *Step) DocumentStep {
	work := p.Work(s).bare()
	work.Failures = p.allFailures(s)
	return DocumentStep{
		ID: s.ID, Parent: s.Parent, Spec: p.Spec(s), Status: s.Status, DependsOn: s.DependsOn,
		Agent: s.Agent, Claim: s.Claim, FailureCount: s.FailureCount, Work: work, Changes: p.changes(s),
		HoldReason: p.Work(s).HoldReason(),
	}
}

// Import makes a plan from a document. Anyone can write a document, so it
// grants no approval, no verified mark and no lease. Like New, it returns the
// plan even with a refusal.
func Import(call Call, header Header, doc *Document) (*Plan, error) {
	header.Checklist = doc.Checklist
	p := begin(call, header, Draft{Goal: doc.Goal, Constraints: doc.Constraints, Approval: doc.Approval})
	p.Revision = max(doc.Revision, 1)
	if !doc.Created.IsZero() {
		p.Created = doc.Created
	}
	p.editCharter().PassedAtStart = doc.PassedAtStart
	if p.confirmCharter(); doc.GoalSupplied {
		p.editCharter().Asked.Goal = ""
	}
	var problems Refusal
	for i, d := range doc.Steps {
		problems = append(problems, p.importStep(d, fmt.Sprintf("steps[%d]", i))...)
	}
	p.link()
	for _, s := range p.Steps {
		if s.Status == InProgress && s.ancestor(p.awaitsApproval) != nil {
			s.Status = Pending
		}
		p.shelveFailures(call, s)
	}
	for i, event := range doc.History {
		event.Seq, event.Imported = i+1, true
		p.unsaved.Events = append(p.unsaved.Events, event)
	}
	p.Events = len(doc.History)
	p.record(call, EventImported, nil, "")
	p.settle()
	p.importFindings(call, doc)
	switch {
	case doc.State == StateAbandoned:
		p.State = StateAbandoned
	case call.Ruled && p.Done == p.Total:
		if doc.Answer != "" {
			p.record(call, EventReopened, nil, "", FieldChange{Field: "answer", From: doc.Answer})
		}
		return p, problems.Err()
	case doc.State == StatePartial || doc.Answer != "" || doc.State.Closed() && p.Done == p.Total:
		p.close()
	}
	p.settle()
	p.editCharter().Answer = doc.Answer
	return p, problems.Err()
}

func (p *Plan) importStep(d DocumentStep, where string) Refusal {
	if d.Status == "" {
		d.Status = Pending
	}
	if !slices.Contains(storedStatuses, d.Status) {
		return Refuse(InvalidArguments, where+".status", "It must be one of %v.", storedStatuses)
	}
	written := DraftStep{ID: d.ID, Parent: d.Parent, Spec: d.Spec, DependsOn: d.DependsOn}
	if problems := p.insert(len(p.Steps), written, where+".id"); problems != nil {
		return problems
	}
	s := p.byID[d.ID]
	s.Status, s.Agent, s.Claim, s.FailureCount = d.Status, d.Agent, max(d.Claim, 0), max(d.FailureCount, 0)
	s.set(gated, d.Approval || d.HoldReason != "" || d.Status == NeedsApproval && !p.Approval)
	s.set(persons, !s.skipped()) // a step that the file skips already is not asked for
	// A file cannot show that a person accepted the skip of a gated step, so new wording must wait for one.
	s.set(watched, s.Status == Skipped && s.has(gated))
	if s.Status == InProgress && p.awaitsApproval(s) {
		s.Status = Pending
	}
	d.Verified, d.Questions = false, importedQuestions(d)
	d.Failures = withoutDigests(d.Failures)
	*p.editWork(s) = d.bare()
	p.editWork(s).Holds = importedCauses(d)
	p.keepNotes(s, d.Notes)
	s.set(watched, s.has(watched) || s.has(gated) && p.denial(s) != "")
	return nil
}

// importedCauses are what a file says against a step. They can only make it wait for a person.
func importedCauses(d DocumentStep) (causes []HoldCause) {
	if d.HoldReason != "" {
		causes = append(causes, HoldCause{Kind: causeAsked, Reason: d.HoldReason})
	}
	for _, failure := range slices.Backward(d.Failures) {
		if failure.Reason == deniedReason {
			return append(causes, HoldCause{Kind: causeDenied, Reason: text.Clip(failure.Result, 1000)})
		}
	}
	return causes
}
