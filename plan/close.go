package plan

import (
	"fmt"
	"time"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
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
	return Refuse(PlanUnfinished, "", "Work remains: %s not finished.", advice.StepsAre(unfinished)).
		Advise(advice.FinishOrSettle{Now: p.Overview(now).Situation("")})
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
	p.record(call, EventAnswered, nil, "")
	return true, nil
}

// close is the one way to the states completed and partial, by an answer, a checklist or an import.
func (p *Plan) close() {
	p.State = StateCompleted
	if p.Shortfall() != nil {
		p.State = StatePartial
	}
	p.settle()
}

// Shortfall says why a plan is partial, or would be if it closed now. It is nil if nothing is lacking.
func (p *Plan) Shortfall() (reasons []string) {
	const mostNamed = 10
	if left := p.Total - p.Done; left > 0 {
		reasons = append(reasons, fmt.Sprintf("It has %s.", text.Count(left, "unfinished step")))
	}
	dodges := p.Dodges()
	for _, dodge := range dodges[:min(len(dodges), mostNamed)] {
		reasons = append(reasons, dodge.String())
	}
	if more := len(dodges) - mostNamed; more > 0 {
		reasons = append(reasons, fmt.Sprintf("The same goes for %s.", text.Count(more, "more step")))
	}
	return append(reasons, p.Charter().Shortfall...)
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
