package plan

import (
	"slices"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// Exchange is what an agent asked about a step, and what a person answered through planstep, if they did.
type Exchange struct {
	Question string `json:"question"`
	Answer   string `json:"answer,omitempty"`
}

// mostExchanges bounds those that a step keeps. Older ones are left to the history.
const mostExchanges = 20

// Question is an agent's question that waits for a person.
type Question struct {
	StepID string `json:"step_id"`
	Title  string `json:"title"`
	Text   string `json:"question"`
	// Token changes when the question does.
	Token string `json:"token"`
}

// ask pauses a step until a person answers. It is no gate: the agent can go on by naming the step.
func (p *Plan) ask(call Call, s *Step, r Report) {
	s.Status = NeedsInput
	s.set(questioned, true)
	work := p.editWork(s)
	work.Questions = lists.AppendLatest(work.Questions, Exchange{Question: r.Result}, mostExchanges)
	p.record(call, EventNeedsInput, s, r.Result, r.attachments()...)
}

// settleQuestion withdraws the question of a step that could no longer be taken,
// so that going on from a question never passes a gate or a prerequisite.
func (p *Plan) settleQuestion(s *Step) {
	if s.Status == NeedsInput && (p.awaitsApproval(s) || !p.unlocked(s)) {
		s.Status = Pending
	}
}

// Question returns what a step waits to be told.
func (p *Plan) Question(stepID string) (Question, error) {
	if err := p.refuseIfClosed(); err != nil {
		return Question{}, err
	}
	s, err := p.Find(stepID)
	if err != nil {
		return Question{}, err
	}
	asked := p.Work(s).Questions
	if s.Status != NeedsInput || len(asked) == 0 {
		return Question{}, Refuse(InvalidArguments, at(s), "It is %s, and does not wait for an answer.", s.Status).
			Advise(remedy.LeaveNote{PlanID: p.ID, StepID: s.ID})
	}
	question := Question{StepID: s.ID, Title: p.Spec(s).Title, Text: asked[len(asked)-1].Question}
	question.Token = digest(question, s.Claim, len(asked))
	return question, nil
}

// AnswerQuestion gives a step a person's answer, and makes it ready again. The
// token, if there is one, is that of the Question that they were shown.
func (p *Plan) AnswerQuestion(call Call, stepID, token, answer string) error {
	if err := p.refuseWords(call, answer); err != nil {
		return err
	}
	question, err := p.Question(stepID)
	if err != nil {
		return err
	}
	if token != "" && token != question.Token {
		return Refuse(StaleRevision, "",
			"The question has changed since it was shown. Read it again before you answer.")
	}
	s := p.byID[stepID]
	s.endClaim(Pending)
	asked := p.editWork(s).Questions
	asked[len(asked)-1].Answer = answer
	p.record(call, EventInputGiven, s, answer)
	p.tell(call, p.Events, answerMessage, s.ID, answer)
	p.settle()
	return nil
}

// questionFindings list a question that the agent went on from. It may have had its answer in the chat.
func (p *Plan) questionFindings(s *Step) Findings {
	if !s.has(questioned) || !s.started() {
		return nil
	}
	for _, exchange := range slices.Backward(p.Work(s).Questions) {
		if exchange.Answer == "" {
			return s.finding(FindingUnanswered, false, "went on with no answer through planstep to its question %s.",
				excerpt(exchange.Question))
		}
	}
	return nil
}

// importedQuestions leaves out a file's answers, since it cannot show that a person gave them.
func importedQuestions(d DocumentStep) (asked []Exchange) {
	for _, exchange := range d.Questions[max(len(d.Questions)-mostExchanges, 0):] {
		if !text.Blank(exchange.Question) {
			asked = append(asked, Exchange{Question: exchange.Question})
		}
	}
	if asked == nil && d.Status == NeedsInput {
		return []Exchange{{Question: "The imported file does not say what was asked."}}
	}
	return asked
}
