package plan

import "encoding/json"

// completion is what a step is completed with.
type completion struct {
	route            Route
	result, evidence string
	output           json.RawMessage
	// runs are those of its checks, which have all passed.
	runs []CheckRun
	// committed is true for a tick that the checked-out commit has too.
	committed bool
	// explanation goes in the history.
	explanation string
}

// complete is the one way in which a step becomes completed. Its caller has made sure that the step may be.
func (p *Plan) complete(call Call, s *Step, done completion) {
	byWorker := done.route == ByReport || done.route == ByChecklist
	if s.Status == InProgress && (!byWorker || s.Agent != call.Agent) {
		s.Claim++ // its holder's report is now stale
	}
	if byWorker || !p.LatestAttempt(s).open() {
		p.joinAttempt(call, s)
	}
	p.endAttempt(call, s, Completed)
	p.noteVerdict(s, done.runs)
	if done.route != ByTick { // nobody knows who ticked a file
		s.Agent = call.Agent
	}
	s.endClaim(Completed)
	s.set(released|revised, false)
	s.set(onAgentsWord, call.By != ByPerson && !done.committed)
	p.Reported = true
	p.record(call, EventCompleted, s, done.explanation)

	work := p.editWork(s)
	work.Attempt.Route = done.route
	work.Result, work.Evidence, work.Output = done.result, done.evidence, done.output
	work.Unexpected, work.Reason = false, ""
	if work.CheckRuns, work.Verified = done.runs, verifies(done.runs, p.Spec(s).Checks); work.Verified {
		work.FinishedAt = p.Events
	}
}
