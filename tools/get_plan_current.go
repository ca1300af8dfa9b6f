package tools

import (
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/tools/paging"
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

func cutCurrent(c *paging.Cutter, held inHand) (briefs []*brief) {
	const rest = "steps, as those in progress"
	for _, b := range held.briefs[:min(len(held.briefs), max(c.ListItems, 1))] {
		briefs = append(briefs, cutBrief(c, b))
	}
	c.NoteMore("current", held.count-len(briefs), rest)
	return briefs
}

// advise spares an agent that has its brief the call that would fetch it.
func (r planView) advise() string {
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
func (r planView) summaryPage(around surroundings) []byte {
	const mostReady, mostPlans = 5, 2
	counts := map[plan.Status]int{}
	for _, s := range r.Steps {
		counts[s.Status]++
	}
	if len(around.Plans) > mostPlans {
		around.Plans = around.Plans[:mostPlans]
		around.PlansCursor = paging.Cursor{Kind: paging.InPlans, Offset: mostPlans + 1}.String()
	}
	charter, ready, heard := r.Charter(), r.overview.Ready, r.heardOnPlan()
	build := func(c *paging.Cutter) any {
		reply := getReply{
			head: head{Inbox: plan.Inbox{Messages: cutMessages(c, heard, inHistory)}}, Current: cutCurrent(c, r.held),
			Counts: counts,
			Goal:   c.Own().Text(charter.Goal, inCharter), Constraints: c.Own().Text(charter.Constraints, inCharter),
			Ready: ready[:min(len(ready), mostReady)], surroundings: around.cut(c),
		}
		c.NoteMore("ready", len(ready)-len(reply.Ready), inReady)
		reply = r.finish(reply, c, paging.Cursor{})
		reply.Cursor = paging.Cursor{Kind: paging.InList}.String()
		reply.Next = advice.WithClause(reply.Next, advice.ListSteps)
		return reply
	}
	c := paging.Uncut()
	reply := text.JSON(build(c))
	if len(reply) > maxSummary {
		c = paging.Fitting(maxSummary, build)
		reply = text.JSON(build(c))
	}
	if c.OwnWasCut || len(reply) > maxSummary {
		return paging.Fit(paging.MaxReply, build)
	}
	return reply
}
