package plan

// Idle reports whether the calling agent has nothing to take or to hear, in a
// plan that may yet give it something. With an id, only that step would do:
// naming it ends in a refusal, which delivers no message, so one would end every wait.
func (p *Plan) Idle(call Call, stepID string) bool {
	if p.State.Closed() || stepID == "" && p.hasMessageFor(call) {
		return false
	}
	if p.State == StateReadyToAggregate {
		return stepID == "" && p.closingWaits()
	}
	takeable := func(s *Step) bool { return p.ready(s, call.Now) || s.claimedBy(call.Agent) }
	if stepID == "" {
		return p.first(takeable) == nil
	}
	s := p.byID[stepID]
	return s != nil && !takeable(s) && !s.finished() && s.Status != Blocked
}
