package plan

import (
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// Update is a revision of a plan.
type Update struct {
	Explanation string   `json:"explanation,omitempty"`
	Changes     []Change `json:"changes,omitempty"`
	Goal        string   `json:"goal,omitempty"`
	Constraints string   `json:"constraints,omitempty"`
	// Revision, if given, must be the current one.
	Revision *int `json:"revision,omitempty"`
}

// Effect lists the steps that a revision touched.
type Effect struct {
	Added    []string `json:"added,omitempty"`
	Edited   []string `json:"edited,omitempty"`
	Skipped  []string `json:"skipped,omitempty"`
	Reopened []string `json:"reopened,omitempty"`
	// Released are the steps whose claims it ended.
	Released []string `json:"released,omitempty"`
	// Held are the steps that now need approval because it loosened a gate.
	Held     []string `json:"held,omitempty"`
	Repeated bool     `json:"repeated,omitempty"`
}

// revision is an update under way.
type revision struct {
	*Plan
	call        Call
	explanation string
	effect      Effect
	abandon     bool
	// loosened says why each step that lost a gate must be held.
	loosened map[*Step][]HoldCause
	// misses counts the unknown ids met.
	misses int
	// skips are those not yet bypassed, and sweep is nil unless a run of reopens is under way.
	skips []skip
	sweep *sweep
	cost
	sizeBefore graphSize
}

func (p *Plan) revise(call Call, explanation string) *revision {
	return &revision{
		Plan: p, call: call, explanation: explanation, loosened: map[*Step][]HoldCause{}, sizeBefore: p.size(),
	}
}

// Update applies a revision. Its result may have a cycle, an unknown
// prerequisite or too many steps: Admit it before it is stored.
func (p *Plan) Update(call Call, u Update) (Effect, error) {
	fingerprint := digest(u)
	reopens := slices.ContainsFunc(u.Changes, func(c Change) bool { return c.Op == OpReopen })
	if charter := p.Charter(); charter.LastUpdate == fingerprint && !p.undone(u) {
		charter.LastEffect.Repeated = true
		return charter.LastEffect, nil
	}
	if u.Revision != nil && *u.Revision != p.Revision {
		return Effect{}, p.staleRevision(*u.Revision)
	}
	if err := p.refuseIfClosed(); err != nil && !reopens {
		return Effect{}, err
	}
	r := p.revise(call, u.Explanation)
	r.open(u.Goal, u.Constraints)
	guards := p.guards()
	var problems Refusal
	for i, change := range u.Changes {
		for _, problem := range r.apply(change) {
			problem.Where = fmt.Sprintf("changes[%d]", i)
			problems = append(problems, problem)
		}
		if r.exhausted() {
			break
		}
	}
	r.bypassSkips()
	if tooMuch := r.pastLimits(); tooMuch != nil {
		return Effect{}, tooMuch
	}
	r.spreadChanges(guards)
	if r.abandon {
		p.State = StateAbandoned
		p.record(call, EventAbandoned, nil, "")
	}
	return r.finish(fingerprint), problems.Err()
}

// spreadChanges follows the last change, with what the changes mean for references, approvals, gates and claims.
func (r *revision) spreadChanges(before guards) {
	r.keepReferences()
	r.voidAround()
	r.keepGates(before)
	r.releaseShutOut()
}

func (p *Plan) staleRevision(sent int) Refusal {
	return Refuse(StaleRevision, "revision", "The plan is at revision %d, not %d.", p.Revision, sent).Advise(remedy.ReadAgain{})
}

// open starts the next revision, with a new goal and constraints where given.
func (r *revision) open(goal, constraints string) {
	r.Revision++
	charter := r.editCharter()
	was := *charter
	var changes fieldChanges
	if goal != "" {
		changes.note("goal", charter.Goal, goal)
		r.setGoal(goal)
	}
	if constraints != "" {
		changes.note("constraints", charter.Constraints, constraints)
		charter.Constraints = constraints
	}
	if changes != nil {
		r.noteRestating(was)
	}
	r.record(r.call, EventUpdated, nil, r.explanation, changes...)
	r.forgetClosingFindings(r.call)
	r.Reopened = r.call.By == ByPerson && (r.Reopened || r.State.Closed())
	if r.State.Closed() {
		var answer fieldChanges
		answer.note("answer", charter.Answer, "")
		r.State, charter.Answer, charter.Unmet = StateActive, "", nil
		r.record(r.call, EventReopened, nil, "", answer...)
	}
	for _, s := range r.Steps {
		// Whoever approved the plan or the step was shown the goal and constraints.
		if len(changes) > 0 && !s.finished() && (r.Approval || s.has(approved)) {
			r.release(s)
			r.amend(s)
		}
	}
}

// find is Find, but looks for near names only while the refusal will show them.
func (r *revision) find(id string) (*Step, error) {
	if r.byID[id] == nil {
		if r.misses++; r.misses > shownProblems {
			return nil, Refuse(UnknownStep, "", "The plan has no step %s.", text.Quote(id))
		}
	}
	return r.Find(id)
}

func (r *revision) finish(fingerprint string) Effect {
	for _, ids := range []*[]string{&r.effect.Edited, &r.effect.Skipped, &r.effect.Reopened} {
		if *ids != nil {
			*ids = lists.Distinct(*ids)
		}
	}
	charter := r.editCharter()
	charter.LastUpdate, charter.LastEffect = fingerprint, r.effect
	r.settle()
	return r.effect
}

// release ends the claim on a step, if there is one.
func (r *revision) release(s *Step) {
	if s.Status != InProgress {
		return
	}
	r.interrupt(r.call, s, Pending)
	r.outdate(s, released)
	r.effect.Released = append(r.effect.Released, s.ID)
	r.record(r.call, EventReleased, s, "")
}

// outdate makes stale the reports under a step's claim, but for those of the agent that revises it.
func (r *revision) outdate(s *Step, how mark) {
	own := r.call.By == ByAgent && !r.call.FromFile && r.call.Agent == s.Agent
	s.set(selfRevised, own && (s.has(selfRevised) || !s.has(released|revised)))
	s.set(how, true)
}

// restart makes a changed step pending. One that was blocked gets fresh attempts.
func (r *revision) restart(s *Step) {
	r.release(s)
	if s.Status == Blocked {
		s.FailureCount = 0
	}
	r.interrupt(r.call, s, Pending)
	if s.Claim > 0 {
		r.outdate(s, revised)
	}
	r.amend(s)
	work := r.editWork(s)
	work.Unexpected, work.Reason = false, ""
}
