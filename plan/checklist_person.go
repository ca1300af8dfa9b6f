package plan

import (
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// refuseUndoing keeps a list that was written before a person's edit from silently taking it back.
// A refusal delivers no message, so an agent that means it says so with an explanation.
func (p *Plan) refuseUndoing(call Call, c Checklist, matched []*Step) (problems Refusal) {
	if c.Explanation != "" || p.LastMessage == 0 {
		return nil
	}
	items, fresh := map[*Step]Item{}, map[string]bool{}
	for i, s := range matched {
		if items[s] = c.Items[i]; c.Items[i].Status != Skipped && (s == nil || p.Spec(s).Title != c.Items[i].Step) {
			fresh[c.Items[i].Step] = true
		}
	}
	seen := map[*Step]bool{}
	for _, message := range slices.Backward(p.MessagesAfter(deliveries.read(p, recipient(call)).Seq)) {
		s := p.byID[message.StepID]
		if s == nil || message.Kind != editMessage || seen[s] {
			continue
		}
		item, listed := items[s]
		title := p.Spec(s).Title
		var did string
		switch {
		case s.skipped() && s.has(excused) && fresh[title]:
			did = fmt.Sprintf("skipped %s, and the list has it again", text.Quote(title))
		case listed && item.Step != title:
			did = fmt.Sprintf("worded it %s, and the list has %s in its place", text.Quote(title), text.Quote(item.Step))
		case listed && item.Status == Completed && s.Status != Completed && p.reopenedBy(message):
			did = fmt.Sprintf("reopened %s, and the list has it as completed", text.Quote(title))
		default:
			continue
		}
		seen[s] = true
		problems.Add(StaleRevision, at(s), "A person has %s.", did)
	}
	return problems.Advise(remedy.FollowEdit{})
}

// reopenedBy reports whether the revision that a message tells of reopened its step.
func (p *Plan) reopenedBy(message Message) bool {
	const reach = 4 // the revision, the plan's reopening, a release and the step's
	for seq := message.Seq; seq <= min(message.Seq+reach, p.Events); seq++ {
		if event := p.Event(seq); event.Kind == EventReopened && event.StepID == message.StepID {
			return true
		}
	}
	return false
}

// abandonedByPerson can tell because only a person's edit comes with a message, and no revision follows abandoning.
func (p *Plan) abandonedByPerson() bool {
	return p.State == StateAbandoned && p.LastMessage > 0 && p.Event(p.LastMessage).Revision == p.Revision
}
