package plan

import (
	"time"

	"github.com/planstep/planstep/plan/remedy"
)

// Aggregable says why results cannot be gathered yet, if they cannot.
func (p *Plan) Aggregable(now time.Time, partial bool) error {
	if partial || p.State.Closed() || p.State == StateReadyToAggregate {
		return nil
	}
	var unfinished []string
	for _, s := range p.Steps {
		if !s.finished() {
			unfinished = append(unfinished, s.ID)
		}
	}
	return Refuse(PlanUnfinished, "", "Work remains: %s not finished.", remedy.StepsAre(unfinished)).
		Advise(remedy.FinishOrSettle{Now: p.Overview(now).Situation("")})
}

// Answer stores the answer and closes the plan. It reports false for a repeat.
func (p *Plan) Answer(call Call, answer string, partial bool) (bool, error) {
	stored := p.Charter().Answer
	if stored == answer {
		return false, nil
	}
	// A checklist closes with no answer, and may be given one later.
	awaitsAnswer := stored == "" && p.State != StateAbandoned && p.Done == p.Total
	if err := p.refuseIfClosed(); err != nil && !awaitsAnswer {
		return false, err
	}
	if err := p.Aggregable(call.Now, partial); err != nil {
		return false, err
	}
	p.close()
	p.editCharter().Answer = answer
	if p.ruling().Waiting.Text != "" {
		p.editRuling(call).Waiting = waitingAnswer{}
	}
	p.record(call, EventAnswered, nil, "")
	return true, nil
}

// waitingAnswer is an answer that could not close the plan yet. It stays good while the plan has this revision and
// count of steps done, and no person's note after the message Heard.
type waitingAnswer struct {
	Text     string `json:"text"`
	Revision int    `json:"revision"`
	Done     int    `json:"done"`
	Heard    int    `json:"heard,omitempty"`
}

// KeepAnswer keeps an answer whose closing waits for a person, so that the next run need not have it written again.
func (p *Plan) KeepAnswer(call Call, answer string) {
	p.editRuling(call).Waiting = waitingAnswer{answer, p.Revision, p.Done, p.Delivered}
}

// KeptAnswer returns that answer, or "" if it is out of date.
func (p *Plan) KeptAnswer() string {
	kept := p.ruling().Waiting
	if kept.Text == "" || kept.Revision != p.Revision || kept.Done != p.Done || len(p.notesAfter(kept.Heard)) > 0 {
		return ""
	}
	return kept.Text
}

// close is the one way to the states completed and partial, by an answer, a checklist or an import.
func (p *Plan) close() {
	p.State = StateCompleted
	if p.settle(); p.Counting > 0 {
		p.State = StatePartial
	}
}

// RefuseUnread refuses a closing once while the calling agent has a message that it has not been given,
// since that may say that the work is not done. The refusal comes with a change to be stored.
func (p *Plan) RefuseUnread(call Call) Refusal {
	if p.State.Closed() || !p.StopsClosing(call) {
		return nil
	}
	call.Now = p.Updated // the plan itself is no newer for it
	deliveries.edit(p, call, recipient(call)).Stopped = p.LastMessage
	return Refuse(UnreadMessage, "", "A person has sent a message since your last accepted call.").
		Advise(remedy.HeedMessages{Checklist: p.Checklist})
}

// RefuseUnreadNotes is RefuseUnread for a run, whose agents come and go: it holds until one has been given them.
func (p *Plan) RefuseUnreadNotes() Refusal {
	notes := p.UnreadNotes()
	if p.State.Closed() || len(notes) == 0 {
		return nil
	}
	return Refuse(UnreadMessage, "", "No agent has read the note %s. A run that may replan gives it to the replanner.",
		excerpt(notes[0].Text))
}

// StopsClosing reports whether RefuseUnread would refuse.
func (p *Plan) StopsClosing(call Call) bool {
	return p.hasMessageFor(call) && deliveries.read(p, recipient(call)).Stopped < p.LastMessage
}

// Gates names the kinds of gate that stand, or stood, on a step.
func (p *Plan) Gates(s *Step) []string {
	var gates []string
	if s.has(checked) {
		gates = append(gates, "checks")
	}
	if s.has(gated) || p.awaitsPlanApproval(s) {
		gates = append(gates, "approval")
	}
	if p.Spec(s).OutputSchema != nil {
		gates = append(gates, "output_schema")
	}
	return gates
}
