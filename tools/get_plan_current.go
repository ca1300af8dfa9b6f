package tools

import (
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

const (
	// maxSummary is the room for a long plan's summary, unless the instructions of the steps in hand need more.
	maxSummary = 2900
	mostBriefs = 10
)

// inHand is the steps that the caller holds.
type inHand struct {
	briefs []*plan.Brief
	count  int
}

func (c *cutter) current(held inHand) (briefs []*brief) {
	const rest = "steps, as those in progress"
	for _, b := range held.briefs[:min(len(held.briefs), max(c.listItems, 1))] {
		briefs = append(briefs, c.brief(b))
	}
	c.noteMore("current", held.count-len(briefs), rest)
	return briefs
}

// advise spares an agent that has its brief the call that would fetch it.
func (r reading) advise() string {
	// A checklist that was last revised by changes may have gained what a list cannot show.
	if r.Checklist && r.State == plan.StateActive && r.Charter().LastUpdate == "" {
		return advice.KeepChecklist(false, false)
	}
	if r.held.count == 0 || r.Checklist {
		return advice.In(r.overview.Situation(r.agent)).Next()
	}
	step := adviceOn(r.held.briefs[0])
	step.GoesOn = true
	return advice.Turn{Situation: advice.In(r.overview.Situation(r.agent)), InHand: step}.Next()
}

// summaryPage stands in for a list of steps that would not fit one reply.
func (r reading) summaryPage(around surroundings) []byte {
	const mostReady, mostPlans = 5, 2
	counts := map[plan.Status]int{}
	for _, s := range r.Steps {
		counts[s.Status]++
	}
	if len(around.Plans) > mostPlans {
		around.Plans, around.PlansCursor = around.Plans[:mostPlans], cursor{kind: inPlans, offset: mostPlans + 1}.String()
	}
	charter, ready, heard := r.Charter(), r.overview.Ready, r.heardOnPlan()
	build := func(c *cutter) any {
		reply := getReply{
			head: head{Inbox: plan.Inbox{Messages: c.messages(heard, inHistory)}}, Current: c.current(r.held), Counts: counts,
			Goal: c.own().text(charter.Goal, inCharter), Constraints: c.own().text(charter.Constraints, inCharter),
			Ready: ready[:min(len(ready), mostReady)], surroundings: around.cut(c),
		}
		c.noteMore("ready", len(ready)-len(reply.Ready), inReady)
		reply = r.finish(reply, c, cursor{})
		reply.Cursor, reply.Next = cursor{kind: inList}.String(), advice.WithClause(reply.Next, advice.ListSteps)
		return reply
	}
	c := uncut()
	reply := text.JSON(build(c))
	if len(reply) > maxSummary {
		c = fitting(maxSummary, build)
		reply = text.JSON(build(c))
	}
	if c.ownWasCut || len(reply) > maxSummary {
		return fit(maxReply, build)
	}
	return reply
}
