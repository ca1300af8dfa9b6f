package plan

import (
	"slices"

	"github.com/planstep/planstep/internal/sys/lists"
)

// This file says how sub-steps wait. A step's DependsOn has only what was written
// for it. Beside that, a step waits for its ancestors' prerequisites and approvals,
// and a parent for its children.

// maxDepth counts the top level as 1.
const maxDepth = 3

// link points each step at its parent and children. A parent that is unknown or
// too deep is left unlinked, for Admit to refuse.
func (p *Plan) link() {
	for _, s := range p.Steps {
		s.parent, s.children = nil, nil
	}
	for _, s := range p.Steps {
		if s.Parent != "" && p.fitsDepth(s) {
			if s.parent = p.byID[s.Parent]; s.parent != nil {
				s.parent.children = append(s.parent.children, s)
			}
		}
	}
	p.noteOpenParents()
}

// fitsDepth goes by ids, so it is also false for a step that is its own ancestor.
func (p *Plan) fitsDepth(s *Step) bool {
	for range maxDepth {
		if s == nil || s.Parent == "" {
			return true
		}
		s = p.byID[s.Parent]
	}
	return false
}

// within reports whether a step lies under another. It is false for nil.
func (s *Step) within(outer *Step) bool {
	return s.ancestor(func(a *Step) bool { return a == outer }) != nil
}

// ancestor returns the outermost step above s that matches.
func (s *Step) ancestor(match func(*Step) bool) (found *Step) {
	for s != nil && s.parent != nil {
		if s = s.parent; match(s) {
			found = s
		}
	}
	return found
}

// descendants returns all that lies under a step, each parent before its children.
func (s *Step) descendants() (steps []*Step) {
	for _, child := range s.children {
		steps = append(append(steps, child), child.descendants()...)
	}
	return steps
}

func (s *Step) skipped() bool { return s.Status == Skipped }

func (s *Step) unfinished() bool { return !s.finished() }

// own returns the prerequisites that a step passes on to its children. An
// imported parent also lists those children, which are not among them.
func (p *Plan) own(s *Step) []string {
	if s.children == nil {
		return s.DependsOn
	}
	return slices.DeleteFunc(slices.Clone(s.DependsOn), func(id string) bool { return p.byID[id].within(s) })
}

// prerequisites returns what must be completed before any work on a step: its own and its ancestors'.
func (p *Plan) prerequisites(s *Step) []string {
	if s.parent == nil {
		return p.own(s)
	}
	return lists.Distinct(slices.Concat(p.own(s), p.prerequisites(s.parent)))
}

// waitsFor returns all that must be completed before a step itself is: its prerequisites and its children.
func (p *Plan) waitsFor(s *Step) []string {
	return slices.Concat(p.prerequisites(s), idsOf(s.standingChildren()))
}

func (s *Step) standingChildren() []*Step {
	return slices.DeleteFunc(slices.Clone(s.children), (*Step).skipped)
}

// noteOpenParents spares each child from going through its parent's prerequisites.
func (p *Plan) noteOpenParents() {
	for _, s := range p.Steps {
		s.open = s.children != nil && p.ownCompleted(s)
	}
}

func (p *Plan) ownCompleted(s *Step) bool {
	return !slices.ContainsFunc(s.DependsOn, func(id string) bool { return !p.completed(id) && !p.byID[id].within(s) })
}

// reached reports whether a step's turn has come: its prerequisites are completed, and no ancestor holds it.
func (p *Plan) reached(s *Step) bool {
	return s.ancestor(func(a *Step) bool { return !a.open || p.awaitsApproval(a) }) == nil && p.ownCompleted(s)
}

// unlocked reports whether only a step's own approval can stand in its way.
func (p *Plan) unlocked(s *Step) bool {
	return p.reached(s) && !slices.ContainsFunc(s.children, (*Step).unfinished)
}

// node is a step being completed or, with start, a parent letting its children begin.
// With these two kinds, a walk costs no more than the edges that were written.
type node struct {
	*Step
	start bool
}

// eachAwaited visits what a node directly waits for, skipped or not.
func (p *Plan) eachAwaited(n node, visit func(node)) {
	if n.parent != nil {
		visit(node{n.parent, true})
	}
	for _, id := range n.DependsOn {
		if prerequisite := p.byID[id]; prerequisite != nil && !prerequisite.within(n.Step) {
			visit(node{Step: prerequisite})
		}
	}
	if !n.start {
		for _, child := range n.children {
			visit(node{Step: child})
		}
	}
}
