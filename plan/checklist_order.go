package plan

import (
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/sys/text"
)

// inSequence refuses an item that is started or completed past a pending one.
func (c Checklist) inSequence() error {
	var problems Refusal
	pending := slices.IndexFunc(c.Items, func(item Item) bool { return item.Status == Pending })
	for i, item := range c.Items {
		if pending >= 0 && i > pending && item.Status != Pending && item.Status != Skipped {
			problems.Add(PrerequisiteUnmet, fmt.Sprintf("plan[%d]", i),
				"%s is %s, but %s comes before it and is pending. Start or cancel that one too, or reorder them.",
				text.Quote(item.Step), item.Status, text.Quote(c.Items[pending].Step))
		}
	}
	return problems.Err()
}

// chain says what each step of a list waits for. Steps that were started side
// by side form a group, and each group waits for all of the one before it.
func chain(order []*Step, items []Item, matched []*Step) map[*Step][]string {
	sent := make(map[*Step]Status, len(items))
	for i, item := range items {
		sent[matched[i]] = item.Status
	}
	waits := make(map[*Step][]string, len(order))
	var before []string
	var group []*Step
	var running bool
	for _, s := range order {
		status, listed := sent[s]
		if !listed {
			status = s.Status
		}
		if status == Skipped {
			continue
		}
		wasBeside := group != nil && s.started() && group[0].started() && slices.Equal(s.DependsOn, group[0].DependsOn)
		if status == Pending || !running && !wasBeside {
			before, group, running = idsOf(group), nil, false
		}
		group, running = append(group, s), running || status == InProgress
		waits[s] = before
	}
	return waits
}

// withoutSettled leaves out the cancelled items whose steps are already skipped.
func (p *Plan) withoutSettled(items []Item) []Item {
	if !slices.ContainsFunc(items, func(item Item) bool { return item.Status == Skipped }) {
		return items
	}
	spare, skipped := map[string]int{}, map[string]bool{}
	for _, s := range p.Steps {
		if title := p.Spec(s).Title; s.skipped() {
			skipped[title] = true
		} else {
			spare[title]++
		}
	}
	for _, item := range items {
		if item.Status != Skipped {
			spare[item.Step]--
		}
	}
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool {
		if item.Status != Skipped {
			return false
		}
		spare[item.Step]--
		return spare[item.Step] < 0 && skipped[item.Step]
	})
}
