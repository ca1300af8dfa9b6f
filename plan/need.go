package plan

import (
	"time"

	"github.com/planstep/planstep/internal/sys/text"
)

// Need is one thing in a plan that waits for a person.
type Need struct {
	Kind NeedKind `json:"kind"`
	// StepID is empty if it is about the plan as a whole.
	StepID string `json:"step_id,omitempty"`
	Text   string `json:"text"`
}

// NeedKind names a kind of Need for programs.
type NeedKind string

// The kinds of need.
const (
	NeedApproval NeedKind = "approval"
	NeedAnswer   NeedKind = "question"
	NeedUnblock  NeedKind = "blocked"
	NeedAccept   NeedKind = "findings"
)

// MayNeed is false for a plan that has no Needs, so that a list need not load it.
func (h Header) MayNeed() bool {
	return h.Held > 0 || h.State == StateNeedsReplan || h.State == StatePartial && h.Counting > 0 ||
		h.State == StateReadyToAggregate && h.CheckFailed
}

// Needs lists what waits for a person. It leaves out what they have denied, and what has failed for as long as
// other work goes on, since an agent may yet replan round it.
func (p *Plan) Needs(now time.Time) (needs []Need) {
	add := func(kind NeedKind, stepID, what, detail string) {
		needs = append(needs, Need{kind, stepID, what + ": " + text.Clip(text.Line(detail), 300)})
	}
	if p.State == StatePartial && p.Counting > 0 {
		if found := p.CountingFindings().Acceptable(); found != nil {
			add(NeedAccept, "", "The plan closed with "+text.Count(len(found), "finding")+" to decide", found[0].Text)
		}
	}
	o := p.Overview(now)
	if o.PlanHeld && !o.FilesDenied {
		if found := p.CountingFindings().Acceptable(); p.State == StateReadyToAggregate && found != nil {
			add(NeedApproval, "", "Closing waits for approval", found[0].Text)
		} else {
			add(NeedApproval, "", "The plan waits for approval", p.Headline)
		}
	}
	if stuck := p.State == StateNeedsApproval || p.State == StateNeedsReplan; stuck && !o.PlanHeld {
		if difference := p.Difference(); len(difference.Files) > 0 && !p.FilesDenied() {
			add(NeedAccept, "", "A finding to decide", difference.sentence())
		}
	}
	for _, id := range o.Held {
		if s := p.byID[id]; !p.awaitsPlanApproval(s) {
			add(NeedApproval, id, "Step "+text.Quote(id)+" waits for approval", p.Spec(s).Title)
		}
	}
	for _, id := range o.Asking {
		if question, err := p.Question(id); err == nil {
			add(NeedAnswer, id, "Step "+text.Quote(id)+" asks", question.Text)
		}
	}
	refused := !o.PlanHeld && !o.FilesDenied && p.refusalWaits() // the files are decided first
	if o.Blocked == nil && !refused || p.State == StateActive {
		return needs
	}
	if run := p.Run(); run.Live(now) && len(run.Tasks) > 0 { // one that only waits will replan nothing
		return needs
	}
	if refused {
		review, _ := p.lastReview("")
		add(NeedApproval, "", "Closing is blocked by a review, which you can overrule",
			"check "+text.Quote(review.Name)+" "+review.Outcome())
	}
	for _, id := range o.Blocked {
		if review, _ := p.lastReview(id); p.CanOverrule(id) {
			add(NeedUnblock, id, "Step "+text.Quote(id)+" is blocked by a review, which `planstep approve "+p.ID+" "+
				text.ShellWord(id)+"` overrules", review.Output)
		} else if s := p.byID[id]; !s.Denied() {
			add(NeedUnblock, id, "Step "+text.Quote(id)+" is blocked", p.Spec(s).Title)
		}
	}
	return needs
}

// refusalWaits reports whether a review has kept the plan from closing, and neither a step nor a person has answered
// it since. A person who upholds a review leaves a note.
func (p *Plan) refusalWaits() bool {
	if !p.CanOverrule("") {
		return false
	}
	for seq := p.ruling().RunsAt + 1; seq <= p.Events; seq++ {
		if event := p.Event(seq); event.Kind == EventCompleted || event.Kind == EventNoted && event.StepID == "" {
			return false
		}
	}
	return true
}
