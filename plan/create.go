package plan

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
)

// Draft is a plan as its author sends it.
type Draft struct {
	Goal        string      `json:"goal"`
	Constraints string      `json:"constraints,omitempty"`
	Approval    bool        `json:"approval,omitempty"`
	Steps       []DraftStep `json:"steps,omitempty"`
	// FromTemplate makes the goal, the constraints and the steps a person's.
	FromTemplate bool `json:"-"`
}

// Fingerprint is the same for equal drafts.
func (d Draft) Fingerprint() string { return digest(d) }

// DraftStep is a step as its author sends it.
type DraftStep struct {
	ID     string `json:"id,omitempty"`
	Parent string `json:"parent,omitempty"`
	Spec
	// DependsOn is nil when left out, which differs from empty.
	DependsOn []string `json:"depends_on,omitzero"`
}

// New makes a plan. The header gives its identity, place and cap. The plan is
// returned even with a refusal, so that Admit can add the problems of its graph.
func New(call Call, header Header, draft Draft) (*Plan, error) {
	p := begin(call, header, draft)
	var problems Refusal
	previous := map[string][]string{} // by parent
	for i, d := range draft.Steps {
		if d.ID == "" {
			d.ID = strconv.Itoa(i + 1)
		}
		if d.DependsOn == nil {
			d.DependsOn = previous[d.Parent]
		}
		problems = append(problems, p.insert(len(p.Steps), d, fmt.Sprintf("steps[%d].id", i))...)
		previous[d.Parent] = []string{d.ID}
	}
	for _, s := range p.Steps {
		s.set(persons, draft.FromTemplate)
	}
	if draft.FromTemplate {
		p.confirmCharter()
	}
	p.link()
	p.record(call, EventCreated, nil, "")
	p.settle()
	return p, problems.Err()
}

func begin(call Call, header Header, draft Draft) *Plan {
	p := &Plan{Header: header, byID: map[string]*Step{}, read: newTexts(), unsaved: newTexts()}
	p.Created, p.Revision, p.Approval = call.Now, 1, draft.Approval || header.Approval
	p.read.Charter = &Charter{Constraints: draft.Constraints}
	p.GoalDigest = digest(draft.Goal)
	p.setGoal(draft.Goal)
	return p
}

func (p *Plan) insert(position int, d DraftStep, where string) Refusal {
	if old := p.byID[d.ID]; old != nil {
		return Refuse(DuplicateID, where, "A %s step already has the id %s, and ids are never reused. Choose another.", old.Status, text.Quote(d.ID))
	}
	s := &Step{ID: d.ID, Parent: d.Parent, DependsOn: lists.Distinct(d.DependsOn), Status: Pending}
	p.Steps = slices.Insert(p.Steps, position, s)
	p.byID[s.ID] = s
	p.setSpec(s, d.Spec)
	s.DependsOn = lists.Distinct(append(s.DependsOn, p.sources(s)...))
	p.read.Works[s.ID] = &Work{}
	return nil
}

// NotePassedAtStart records a check that passed before any work was done. Once
// a step has been reported it is too late to tell, and nothing is recorded.
func (p *Plan) NotePassedAtStart(call Call, check string) {
	if p.Reported || slices.Contains(p.Charter().PassedAtStart, check) {
		return
	}
	charter := p.editCharter()
	charter.PassedAtStart = append(charter.PassedAtStart, check)
	slices.Sort(charter.PassedAtStart)
	p.record(call, EventBaseline, nil, fmt.Sprintf("Check %s already passes.", text.Quote(check)))
}
