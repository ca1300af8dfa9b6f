package plan

import "slices"

// standing returns the steps that are not skipped.
func (p *Plan) standing() []*Step {
	return slices.DeleteFunc(slices.Clone(p.Steps), func(s *Step) bool { return s.Status == Skipped })
}

// ContinuedBy reports whether a list that names no plan is this checklist sent again, and not another one.
// In doubt it is another, since a second plan loses nothing and an overwritten one does.
func (p *Plan) ContinuedBy(list Checklist) bool {
	standing := p.standing()
	matched, taken := p.matchByText(list.Items)
	shared, goal := len(taken), p.Charter().Goal
	switch {
	case list.Goal == goal:
		return shared > 0
	case list.Goal != "" && (!p.Charter().Untitled || shared != len(standing)):
		return false
	case shared == len(list.Items) && shared > 1, shared == len(standing) && shared > 1:
		return true
	}
	// Lists end alike, with "Run the tests" and "Commit", so it must also go on from where this one stands.
	goesOn := len(standing) > 0 && !standing[0].started() && taken[standing[0]]
	for i, s := range matched {
		if status := list.Items[i].Status; s != nil && s.started() {
			goesOn = goesOn || status == s.Status || s.Status == InProgress && status != Pending
		}
	}
	return goesOn && (2*shared > len(list.Items) || 2*shared > len(standing) && shared > 1 || len(standing) == 1 && matched[0] != nil)
}

// Shared counts the items that have a step of the same text.
func (p *Plan) Shared(items []Item) int {
	_, taken := p.matchByText(items)
	return len(taken)
}

// matchByText pairs items with steps of the same text. Among equal texts it pairs
// them in order, passing over a completed step only if the list must have dropped it.
func (p *Plan) matchByText(items []Item) (matched []*Step, taken map[*Step]bool) {
	standing, byText := p.standing(), map[string][]int{}
	for position, s := range standing {
		title := p.Spec(s).Title
		byText[title] = append(byText[title], position)
	}
	wanted := map[string]int{}
	for _, item := range items {
		wanted[item.Step]++
	}
	matched, taken = make([]*Step, len(items)), map[*Step]bool{}
	reached := 0
	for i, item := range items {
		same := byText[item.Step]
		for len(same) > wanted[item.Step] && standing[same[0]].Status == Completed && (item.Status != Completed || same[0] < reached) {
			same = same[1:]
		}
		if len(same) > 0 {
			reached, byText[item.Step] = same[0], same[1:]
			matched[i], taken[standing[reached]] = standing[reached], true
		}
		wanted[item.Step]--
	}
	return matched, taken
}

// dropCompleted passes over leading completed steps while there are more than wanted.
func dropCompleted(steps []*Step, wanted int) []*Step {
	for len(steps) > wanted && steps[0].Status == Completed {
		steps = steps[1:]
	}
	return steps
}

// match gives each item its step, or nil if it is new, and returns the steps
// that the list leaves out. An item and a step that no text matches are in the
// same place when they follow the same matched step.
func (p *Plan) match(items []Item) (matched, leftOut []*Step) {
	matched, taken := p.matchByText(items)
	standing := p.standing()
	spare := map[*Step][]*Step{}
	var anchor *Step
	for _, s := range standing {
		if taken[s] {
			anchor = s
		} else {
			spare[anchor] = append(spare[anchor], s)
		}
	}
	anchor = nil
	for i := 0; i < len(items); {
		if matched[i] != nil {
			anchor = matched[i]
			i++
			continue
		}
		end := i
		for end < len(items) && matched[end] == nil {
			end++
		}
		for candidates := spare[anchor]; i < end; i++ {
			// Finished work is not reworded into work still to do.
			keep := end - i
			if items[i].Status != Completed {
				keep = 0
			}
			if candidates = dropCompleted(candidates, keep); len(candidates) > 0 {
				matched[i], taken[candidates[0]], candidates = candidates[0], true, candidates[1:]
			}
		}
	}
	return matched, slices.DeleteFunc(standing, func(s *Step) bool { return taken[s] })
}

// keepCompleted returns the steps in the order sent, with the completed ones
// that were left out put back, each as near its old place as the sequence allows.
func keepCompleted(items []Item, matched, leftOut, old []*Step) []*Step {
	order := slices.Clone(matched)
	done := 0
	for done < len(items) && items[done].Status == Completed {
		done++
	}
	for _, s := range leftOut {
		if s.Status == Completed {
			order = slices.Insert(order, min(slices.Index(old, s), done), s)
			done++
		}
	}
	return order
}
