package plan

import "time"

// Slow checks end after their report has been answered, and the agent repeats the report to learn how. That
// repeat may reach another process. So an attempt keeps its failure as unheard until the agent has been told:
// until then a repeat gets that failure, and does not run the checks again.

// unheardFor is how long an agent may take to ask.
const unheardFor = 30 * time.Minute

// askerOf identifies who may ask for a step's failure, and how the failure left the step.
// An agent that has taken the step again has read of the failure in its brief.
func askerOf(call Call, s *Step) string {
	return digest(call.Agent, s.Status, s.Claim, s.Epoch, s.FailureCount, s.LeaseUntil.UnixMilli())
}

// unheardFailure returns the step, among those of a report, whose failure the reporter has yet to hear of.
func (p *Plan) unheardFailure(call Call, r Report) *Step {
	if r.Status != Completed || p.State.Closed() {
		return nil
	}
	for _, id := range r.Steps() {
		s := p.byID[id]
		if s == nil || s.FailureCount == 0 || id == r.StepID && r.Claim != nil && *r.Claim != s.Claim {
			continue
		}
		if work := p.Work(s); work.Attempt.UnheardBy == askerOf(call, s) &&
			call.Now.Sub(p.Event(work.FinishedAt).At) < unheardFor {
			return s
		}
	}
	return nil
}

// MarkHeard notes that the agent has been told of a report's failed checks, so that its next report runs them again.
func (p *Plan) MarkHeard(call Call, r Report) {
	if s := p.unheardFailure(call, r); s != nil {
		p.editAttempt(s).UnheardBy = ""
		p.touch(call)
	}
}
