package plan

import (
	"cmp"
	"slices"
)

// This file begins, moves and ends attempts. sighting.go gives them their snapshots.

func (a Attempt) open() bool { return a.Number > 0 && a.Ended.IsZero() }

func (p *Plan) editAttempt(s *Step) *Attempt { return &p.editWork(s).Attempt }

func (p *Plan) editAttemptNumbered(call Call, s *Step, number int) *Attempt {
	if number == p.LatestAttempt(s).Number {
		return p.editAttempt(s)
	}
	return earlierAttempts.edit(p, call, attemptID(s, number))
}

// dirOf is the folder in which a call works.
func (p *Plan) dirOf(call Call) string { return cmp.Or(call.Worktree, p.Dir) }

// beginAttempt starts one in the call's folder, from a snapshot.
func (p *Plan) beginAttempt(call Call, s *Step, before string) {
	p.endAttempt(call, s, Pending)
	previous := p.LatestAttempt(s)
	next := Attempt{
		Number: previous.Number + 1, Claim: s.Claim, Agent: call.Agent, Dir: p.dirOf(call), Via: call.Via,
		Began: call.Now, Before: before,
	}
	if previous.Number > 0 {
		*earlierAttempts.edit(p, call, attemptID(s, previous.Number)) = previous
		unseen := p.stopWatching(call, s)
		if previous.Dir == next.Dir && previous.Before != "" && !call.Seen.given() &&
			(unseen || before != "" && previous.After == before) {
			next.Before, next.After, next.Diff = previous.Before, previous.After, previous.Diff
			next.SharedWith = slices.Clone(previous.SharedWith)
		}
	}
	*p.editAttempt(s) = next
	p.shareWithOvertakers(call, s)
	p.watch(call, s)
}

// joinAttempt makes sure that work which is being reported has an open attempt, in the folder that it was done in.
func (p *Plan) joinAttempt(call Call, s *Step) {
	attempt := p.LatestAttempt(s)
	if !attempt.open() || attempt.Agent != call.Agent {
		p.beginAttempt(call, s, p.startOfUntaken(call))
	} else if attempt.Dir != p.dirOf(call) {
		p.moveAttempt(call, s, p.dirOf(call))
	}
}

// startOfUntaken is the snapshot from which work starts that was not taken first.
func (p *Plan) startOfUntaken(call Call) string {
	if call.Seen != nil {
		return call.Seen.Start
	}
	f, _ := p.folder(p.dirOf(call))
	return f.Last
}

// moveAttempt leaves it to the first sighting in the new folder to say what the attempt starts from.
func (p *Plan) moveAttempt(call Call, s *Step, dir string) {
	p.stopWatching(call, s)
	attempt := p.editAttempt(s)
	attempt.Dir, attempt.Moved = dir, true
	attempt.Before, attempt.After, attempt.Diff, attempt.SharedWith = "", "", nil, nil
	p.watch(call, s)
}

// FollowAgent moves the attempt under a claim, when its agent is seen to have gone from one worktree to another.
// With no from, the agent is seen for the first time, and was thought to be where its server is.
func (p *Plan) FollowAgent(call Call, stepID string, claim int, from, to string) {
	if !p.Holds(stepID, claim) {
		return
	}
	s := p.byID[stepID]
	attempt := p.LatestAttempt(s)
	choseFolder := attempt.Via != "" && attempt.Dir != attempt.Via
	if attempt.open() && attempt.Dir != to && from != to && (from != "" || !choseFolder) {
		p.moveAttempt(call, s, to)
		p.touch(call)
	}
}

func (p *Plan) endAttempt(call Call, s *Step, outcome Status) {
	if p.LatestAttempt(s).open() {
		attempt := p.editAttempt(s)
		attempt.Ended, attempt.Outcome = call.Now, outcome
		// Until the next snapshot, an earlier one would pass for all that was done.
		if call.Seen == nil && (outcome == Completed || attempt.After == attempt.Before) {
			attempt.After, attempt.Diff = "", nil
		}
	}
}

// interrupt gives a step another status from outside, as a revision or a person does. That cuts
// its attempt short, and makes a report in the same words a new one.
func (p *Plan) interrupt(call Call, s *Step, status Status) {
	p.endAttempt(call, s, Pending)
	if p.LatestAttempt(s).Report != "" {
		p.editAttempt(s).Report = ""
	}
	s.endClaim(status)
}

// noteVerdict keeps a verdict's runs with the attempt. Their output is with the step's result or failure.
func (p *Plan) noteVerdict(s *Step, runs []CheckRun) {
	runs = slices.Clone(runs)
	for i := range runs {
		runs[i].Output = ""
	}
	p.editAttempt(s).Checks = runs
}

// Account lets a run add what it knows to a step's latest attempt under a claim.
func (p *Plan) Account(call Call, stepID string, claim int, edit func(*Account)) error {
	s, err := p.Find(stepID)
	if err != nil {
		return err
	}
	for attempt := range p.attemptsBackward(s) {
		if attempt.Claim == claim {
			edit(&p.editAttemptNumbered(call, s, attempt.Number).Account)
			p.touch(call)
			return nil
		}
	}
	return Refuse(StaleClaim, at(s), "It has had no claim %d.", claim)
}

// KeepClaim renews the lease of an agent that waits for a step's checks, which began in this epoch.
// It reports whether the claim still stands.
func (p *Plan) KeepClaim(call Call, stepID string, epoch int) bool {
	s := p.byID[stepID]
	if s == nil || !s.claimedBy(call.Agent) || s.Epoch != epoch || p.State.Closed() {
		return false
	}
	if s.LeaseUntil.Sub(call.Now) < call.Lease*9/10 { // a fresh lease is not worth a write
		s.LeaseUntil = call.Now.Add(call.Lease)
		p.touch(call)
	}
	return true
}
