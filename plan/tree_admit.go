package plan

import (
	"slices"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// pastCaps says where the plan has too many steps. A plan keeps the highest caps that it has had.
func (p *Plan) pastCaps(rules Rules) Refusal {
	p.Cap = max(p.Cap, rules.MaxSteps)
	total := max(p.TotalCap, rules.MaxTotalSteps, p.Cap)
	way := remedy.FewerSteps{Checklist: p.Checklist, KeepsCompletedItems: p.Checklist && p.Done > 0}
	if p.Total < total {
		way.InPhases = total
	}
	if p.first(func(s *Step) bool { return s.Parent != "" }) == nil {
		if p.Total <= p.Cap {
			return nil
		}
		return Refuse(TooManySteps, "steps", "The plan would have %d steps, and its cap is %d.", p.Total, p.Cap).
			Advise(way)
	}
	p.TotalCap = total
	var problems Refusal
	topLevel := 0
	for _, s := range p.Steps {
		if s.Parent == "" && !s.skipped() {
			topLevel++
		}
		if count := len(s.standingChildren()); count > p.Cap {
			problems.Add(TooManySteps, at(s), "It would have %d sub-steps, and the cap is %d.", count, p.Cap)
		}
	}
	if topLevel > p.Cap {
		problems.Add(TooManySteps, "steps", "The plan would have %d steps at its top level, and the cap is %d.",
			topLevel, p.Cap)
	}
	problems = problems.Advise(way)
	if p.Total > total {
		whole := Refuse(TooManySteps, "steps", "The plan would have %d steps in all, and its cap is %d.", p.Total, total)
		problems = append(problems, whole.Advise(remedy.FewerSteps{InAll: true})...)
	}
	return problems
}

// brokenTree reports the parents that cannot be, and the statuses that the tree rules out.
func (p *Plan) brokenTree() Refusal {
	var problems Refusal
	for _, s := range p.Steps {
		switch parent := p.byID[s.Parent]; {
		case s.Parent == "":
		case parent == nil:
			suggestion := ""
			if len(problems) < shownProblems {
				suggestion = text.Suggest(s.Parent, idsOf(p.Steps))
			}
			problems.Add(UnknownStep, at(s), "Its parent %s is no step's id.%s", text.Quote(s.Parent), suggestion)
		case s.parent == nil && p.inParentLoop(s):
			problems.Add(Cycle, at(s), "It would be a sub-step of itself.")
		case s.parent == nil:
			problems.Add(InvalidArguments, at(s), "Sub-steps go %d levels deep at most. Give it a parent nearer the top.",
				maxDepth)
		case s == parent.children[0] && p.hasCall(parent):
			problems.Add(InvalidArguments, at(parent), "It has a call, so it cannot have sub-steps. Clear its call, or add steps before it.")
		case parent.skipped() && !s.finished():
			problems = append(problems, Refuse(StepSkipped, at(s), "Its parent %s is skipped.", text.Quote(parent.ID)).
				Advise(remedy.ReopenParent{})...)
		case parent.started() && !s.finished():
			problems.Add(PrerequisiteUnmet, at(parent), "It is %s, but its sub-step %s is %s.",
				parent.Status, text.Quote(s.ID), s.Status)
		case s.started() && len(problems) <= shownProblems:
			problems = append(problems, p.startedEarly(s)...)
		}
	}
	return problems
}

// hasCall reads no text in a plan without tool steps.
func (p *Plan) hasCall(s *Step) bool { return p.HasCalls && p.Spec(s).Call != nil }

func (s *Step) started() bool { return s.Status == InProgress || s.Status == Completed }

func (p *Plan) inParentLoop(s *Step) bool {
	above := s
	for range maxDepth {
		if above = p.byID[above.Parent]; above == nil || above == s {
			break
		}
	}
	return above == s
}

// startedEarly refuses a sub-step that is started while an ancestor has to wait.
func (p *Plan) startedEarly(s *Step) Refusal {
	waiting := s.ancestor(func(a *Step) bool { return !a.open })
	if waiting == nil {
		return nil
	}
	unmet := slices.DeleteFunc(slices.Clone(p.own(waiting)), p.completed)
	return Refuse(PrerequisiteUnmet, at(s), "It is %s, but it is part of step %s, which would wait for %s.",
		s.Status, text.Quote(waiting.ID), text.List(unmet)).Advise(remedy.WaitInSubSteps{})
}
