package plan

import (
	"math"
	"slices"
)

// This file rewires the steps that waited for skipped ones. A run of skips is bypassed
// in one pass, so that each step is rewired, and gets an event, once for them all.

// skip is some steps that one change skipped.
type skip struct {
	steps  []*Step
	rewire bool
}

// bypassSkips ends a run of skips. It must come before any other change.
func (r *revision) bypassSkips() {
	if slices.ContainsFunc(r.skips, func(s skip) bool { return s.rewire }) {
		r.bypass(r.skips)
	}
	r.skips = nil
}

// junction is what a bypass knows of one id among the prerequisites. Its step is nil if the id is unknown.
type junction struct {
	id   string
	step *Step
	// turn is the place, from 1, of the skip that took the step. passable says that this skip rewires its dependents.
	turn     int
	passable bool
	// own is the step's own prerequisites, once they are looked up.
	own []*junction
	// listedBy is the latest dependent to have met it, and followedBy the latest to have taken its prerequisites.
	// They stand in for a set of visits for each dependent.
	listedBy, followedBy *Step
}

type bypassing struct {
	*revision
	junctions map[string]*junction
}

// bypass gives the steps that waited for skipped ones the prerequisites of those.
// A step that was skipped among them is rewired past the ones that went before it.
func (r *revision) bypass(skips []skip) {
	r.spendOnGraph()
	b := bypassing{r, map[string]*junction{}}
	for i, skip := range skips {
		for _, s := range skip.steps {
			j := b.junction(s.ID)
			j.turn, j.passable = i+1, skip.rewire
		}
	}
	for i, skip := range skips {
		for _, s := range skip.steps {
			b.pass(s, i+1)
		}
	}
	for _, s := range r.Steps {
		if !s.skipped() {
			b.pass(s, math.MaxInt)
		}
	}
}

func (b bypassing) junction(id string) *junction {
	j := b.junctions[id]
	if j == nil {
		j = &junction{id: id, step: b.byID[id]}
		b.junctions[id] = j
	}
	return j
}

func (b bypassing) lookUp(ids []string) []*junction {
	junctions := make([]*junction, len(ids))
	for i, id := range ids {
		junctions[i] = b.junction(id)
	}
	return junctions
}

// pass rewires one step past those that were skipped before a turn.
func (b bypassing) pass(dependent *Step, turn int) {
	passes := func(j *junction) bool { return j != nil && j.passable && j.turn < turn && !j.step.within(dependent) }
	idPasses := func(id string) bool { return passes(b.junctions[id]) }
	if b.exhausted() || !slices.ContainsFunc(dependent.DependsOn, idPasses) {
		return
	}
	var dependsOn []string
	var follow func([]*junction)
	follow = func(junctions []*junction) {
		b.effort += len(junctions)
		for _, j := range junctions {
			switch {
			case j.listedBy == dependent:
			case !passes(j):
				j.listedBy, dependsOn = dependent, append(dependsOn, j.id)
			default:
				j.listedBy = dependent
				// What the dependent inherits from an ancestor of its own need not be written.
				for j.followedBy != dependent && j.step != dependent && !dependent.within(j.step) {
					if j.followedBy = dependent; j.own == nil {
						j.own = b.lookUp(b.own(j.step))
					}
					if follow(j.own); j.step.parent != nil {
						j = b.junction(j.step.Parent)
					}
				}
			}
		}
	}
	follow(b.lookUp(dependent.DependsOn))
	b.rewire(dependent, dependsOn)
	b.amend(dependent)
	b.junction(dependent.ID).own = nil
}
