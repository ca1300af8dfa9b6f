package plan

import "slices"

// This file tells a call that is made again from a new one in the same words, and from a late one.

// repeats reports whether a report has already been accepted.
func (p *Plan) repeats(call Call, s *Step, r Report) bool {
	work := p.Work(s)
	if s.Status == Completed {
		// A model that lost the reply may leave out what it has already sent.
		sameWords := r.Result == work.Result && (r.Evidence == "" || r.Evidence == work.Evidence)
		// One that was told to repeat its report until the checks end may reword it.
		return r.Status == Completed && (sameWords || work.Verified) && s.Agent == call.Agent &&
			(r.Claim == nil || *r.Claim == s.Claim) &&
			(r.Output == nil || digest(r.Output) == digest(work.Output))
	}
	last := p.lastEnded(s)
	return last.Report == r.Digest(call.Agent) && (r.Claim != nil || r.Status != Failed && last.Claim == s.Claim)
}

// lastEnded is the step's latest attempt to have ended. Its report may come again, though the step was taken since.
func (p *Plan) lastEnded(s *Step) Attempt {
	latest := p.LatestAttempt(s)
	if latest.open() && latest.Number > 1 {
		return p.attempt(s, latest.Number-1)
	}
	return latest
}

// setAside remembers the result that a reopen undoes.
func (p *Plan) setAside(call Call, s *Step) {
	work := p.editWork(s)
	if work.Attempt.Number == 0 { // it was imported as completed
		work.Attempt = Attempt{Number: 1, Ended: call.Now, Outcome: Completed}
	}
	work.PreviousResult, work.Attempt.SetAside = work.Result, digest(work.Result, work.Evidence, work.Output)
}

// revives reports whether a report would bring back a result that a reopen set aside.
// An agent that has taken the step again knows of the reopen, and may come to the same result.
func (p *Plan) revives(call Call, s *Step, r Report) bool {
	work := p.Work(s)
	if r.Status != Completed || s.claimedBy(call.Agent) || work.PreviousResult == "" {
		return false
	}
	const mostRead = 50
	sent := digest(r.Result, r.Evidence, r.Output)
	for attempt := range p.attemptsBackward(s) {
		if attempt.SetAside == sent {
			return true
		} else if attempt.Number <= work.Attempt.Number-mostRead {
			break
		}
	}
	return r.Result == work.PreviousResult && r.Evidence == "" && r.Output == nil
}

// undone reports whether the plan has since gone back to where the latest update found it,
// so that the same words ask for the same change once more. An update that names its revision never does.
func (p *Plan) undone(u Update) bool {
	abandons := slices.ContainsFunc(u.Changes, func(c Change) bool { return c.Op == OpAbandon })
	return u.Revision == nil && !abandons && slices.ContainsFunc(u.Changes, func(c Change) bool {
		s := p.byID[c.ID]
		switch c.Op {
		case OpReopen:
			return p.State.Closed() || s != nil && (s.Status == Blocked || s.Status == Completed)
		case OpEdit:
			return s != nil && s.Status == Blocked
		}
		return false
	})
}
