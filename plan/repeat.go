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
	if work.LastReport == nil || work.LastReport.Digest != r.Digest(call.Agent) {
		return false
	}
	return r.Claim != nil || r.Status != Failed && work.LastReport.Claim == s.Claim
}

// setAside remembers the report that a reopen undoes.
func (w *Work) setAside() {
	const mostKept = 10
	w.PreviousResult = w.Result
	w.SetAside = append(w.SetAside[max(len(w.SetAside)+1-mostKept, 0):], digest(w.Result, w.Evidence, w.Output))
}

// revives reports whether a report would bring back a result that a reopen set aside.
// An agent that has taken the step again knows of the reopen, and may come to the same result.
func (p *Plan) revives(call Call, s *Step, r Report) bool {
	work := p.Work(s)
	if r.Status != Completed || s.heldBy(call.Agent) || work.PreviousResult == "" {
		return false
	}
	return r.Result == work.PreviousResult && r.Evidence == "" && r.Output == nil ||
		slices.Contains(work.SetAside, digest(r.Result, r.Evidence, r.Output))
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
