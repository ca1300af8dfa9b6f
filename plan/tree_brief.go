package plan

import (
	"slices"
	"time"

	"github.com/planstep/planstep/internal/sys/lists"
)

// Enclosing is what the brief of a sub-step says of its parent.
type Enclosing struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Details string `json:"details,omitempty"`
	// Inputs leaves out those that the brief already has.
	Inputs []Input `json:"inputs,omitempty"`
	// Notes are what was learned before the parent was split.
	Notes []string `json:"notes,omitempty"`
	// Questions and Messages are the parent's own. What a person says of a whole holds for its parts.
	Questions []Exchange `json:"questions,omitempty"`
	Messages  []Message  `json:"messages,omitempty"`
	Parent    *Enclosing `json:"parent,omitempty"`
}

// enclosing describes a step's parent, leaving out the inputs of the steps that are known.
func (p *Plan) enclosing(s *Step, known []string, dir string) *Enclosing {
	if s.parent == nil {
		return nil
	}
	all := lists.Distinct(slices.Concat(known, p.own(s.parent)))
	spec := p.Spec(s.parent)
	return &Enclosing{
		ID: s.Parent, Title: spec.Title, Details: spec.Details, Inputs: p.inputsFrom(all[len(known):], dir),
		Notes: p.Work(s.parent).Notes, Questions: p.Work(s.parent).Questions, Messages: p.MessagesOn(s.Parent),
		Parent: p.enclosing(s.parent, all, dir),
	}
}

// inputs are the outcomes of a step's own prerequisites and of its children, for an agent in a folder.
func (p *Plan) inputs(s *Step, dir string) []Input {
	return p.inputsFrom(lists.Distinct(slices.Concat(s.DependsOn, idsOf(s.children))), dir)
}

func (p *Plan) inputsFrom(ids []string, dir string) []Input {
	var inputs []Input
	for _, id := range ids {
		if from := p.byID[id]; from.Status == Completed {
			work := p.Work(from)
			inputs = append(inputs, Input{
				ID: id, Title: p.Spec(from).Title, Result: work.Result, Output: work.Output,
				FileList: p.StepChange(from).listFor(dir),
			})
		}
	}
	return inputs
}

// nextFor returns the step to hand an agent: the first that is ready, unless
// a step that was split in its hands has a part that is.
func (p *Plan) nextFor(agent string, now time.Time) *Step {
	wasInHand := func(s *Step) bool { return s.has(released) && s.Agent == agent }
	if part := p.first(func(s *Step) bool { return s.ancestor(wasInHand) != nil && p.ready(s, now) }); part != nil {
		return part
	}
	return p.first(func(s *Step) bool { return p.ready(s, now) })
}

// Current returns the briefs of the first steps that an agent holds, and how many it holds. It changes nothing.
func (p *Plan) Current(agent string, most int) (briefs []*Brief, held int) {
	for _, s := range p.Steps {
		if s.claimedBy(agent) && !p.State.Closed() {
			if held++; held <= most {
				briefs = append(briefs, p.brief(s))
				briefs[held-1].Resumed = true
			}
		}
	}
	return briefs, held
}
