package plan

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/plan/remedy"
)

// reportMany applies one report to each of its StepIDs in turn. Their checks run
// before any of them changes, and each check once, since one result stands for all.
func (p *Plan) reportMany(call Call, r Report, verdict *Verdict) (Move, error) {
	steps, reports := p.split(call, r)
	const mostStored = 8 << 20
	if size := len(steps) * (len(r.Result) + len(r.Evidence) + len(r.Output)); size > mostStored {
		return Move{}, Refuse(TooLarge, "step_ids", "Each step keeps a copy of the report, which makes %d bytes, "+
			"and the limit is %d. Shorten it, or name fewer steps.", size, mostStored)
	}
	var due Move
	if r.Status == Completed {
		var err error
		if due, err = p.rehearse(call, steps, reports); err != nil {
			return Move{}, err
		}
	}
	if verdict != nil && verdict.Epoch != due.Epoch && due.ChecksDue != nil {
		return Move{}, Refuse(StaleClaim, "step_ids",
			"One of the steps changed while their checks ran, so the outcome was dropped. Read them, and report again.")
	}
	if due.ChecksDue != nil && !verdict.decides(due.ChecksDue) {
		return due, nil
	}
	for i, s := range steps {
		// A failure counts against its step, but no step before it is completed.
		if own := p.verdictOn(s, verdict); own.failed() {
			p.Reported = true
			return p.failChecks(call, s, reports[i], own), nil
		}
	}
	all, now := Move{Repeated: true, Verified: true}, p.Overview(call.Now).Situation(call.Agent)
	for i, s := range steps {
		move, err := p.reportOne(call, reports[i], p.verdictOn(s, verdict))
		if err != nil {
			return Move{}, noneStored(Problems(err), now)
		}
		move.Repeated, move.Verified = move.Repeated && all.Repeated, move.Verified && all.Verified
		if move.Replan == nil {
			move.Replan = all.Replan
		}
		all = move
	}
	return all, nil
}

// split makes a report for each step. The claim goes with the step in hand.
func (p *Plan) split(call Call, r Report) (steps []*Step, reports []Report) {
	for _, s := range p.withGroupingParents(r) {
		// Whoever reports a parent with one of its children knows of the split that ended the claim on it.
		if slices.ContainsFunc(steps, func(earlier *Step) bool { return earlier.parent == s }) {
			s.set(released, false)
		}
		steps = append(steps, s)
	}
	claimed := slices.IndexFunc(steps, func(s *Step) bool {
		return r.Claim != nil && s.Claim == *r.Claim && s.Agent == call.Agent
	})
	for i, s := range steps {
		one := r
		one.StepID, one.StepIDs = s.ID, nil
		if i != max(claimed, 0) {
			one.Claim = nil
		}
		reports = append(reports, one)
	}
	return steps, reports
}

// withGroupingParents returns a report's steps, with each parent that only groups them put after its last.
// A parent with children that were completed earlier is left to be summed up, unless the report goes on past it.
func (p *Plan) withGroupingParents(r Report) (steps []*Step) {
	ids := r.Steps()
	named, reached := lists.Set(ids), map[*Step]bool{}
	for i, id := range ids {
		s := p.byID[id]
		steps, reached[s] = append(steps, s), true
		left := func(child *Step) bool { return !reached[child] && (child.Status != Completed || i == len(ids)-1) }
		for s = s.parent; r.Status == Completed && s != nil && !named[s.ID] && !reached[s]; s = s.parent {
			if slices.ContainsFunc(s.standingChildren(), left) || !p.onlyGroups(s) {
				break
			}
			steps, reached[s] = append(steps, s), true
		}
	}
	return steps
}

// onlyGroups reports whether a parent is pending, and asks for nothing beyond its sub-steps.
func (p *Plan) onlyGroups(s *Step) bool {
	return s.Status == Pending && !p.awaitsApproval(s) && p.Gates(s) == nil && p.Spec(s).DoneWhen == "" && !p.hasCall(s)
}

// rehearse says why the steps could not be completed in turn, or else which checks
// that needs. It leaves the plan as it was. The Epoch is the sum of the steps', which only rise.
func (p *Plan) rehearse(call Call, steps []*Step, reports []Report) (due Move, _ error) {
	before := make([]Status, len(steps))
	for i, s := range steps {
		before[i] = s.Status
	}
	now := p.Overview(call.Now).Situation(call.Agent)
	defer func() {
		for i, s := range steps {
			s.Status = before[i]
		}
		p.noteOpenParents()
	}()
	for i, s := range steps {
		r := p.unquoted(s, reports[i])
		if due.Epoch += s.Epoch; p.repeats(call, s, r) {
			continue
		}
		if err := p.refuseReport(call, s, r, nil); err != nil {
			return Move{}, noneStored(Problems(err), now)
		}
		if s.has(checked) {
			due.ChecksDue = append(due.ChecksDue, p.Spec(s).Checks...)
		}
		s.Status = Completed
		p.noteOpenParents()
	}
	if due.Status = before[0]; due.ChecksDue != nil {
		due.ChecksDue = lists.Distinct(due.ChecksDue)
	}
	return due, nil
}

// noneStored rewords the refusal of one of the steps, whose advice takes those before it for reported.
func noneStored(problems Refusal, now *remedy.Situation) Refusal {
	for i, problem := range problems {
		switch way := problem.remedy.(type) {
		case remedy.Proceed:
			problems[i].remedy = remedy.Proceed{Now: now}
		case remedy.ReopenStep:
			problems[i].remedy = remedy.ReopenStep{Now: now}
		case remedy.TakeOver:
			problems[i].remedy = remedy.TakeOver{Now: now}
		case remedy.AwaitApproval:
			heldAlready := way.StepID == "" && now.PlanHeld || slices.Contains(now.Held, way.StepID)
			if !heldAlready {
				problems[i].remedy = remedy.ReportApart{}
			}
		case nil:
			continue
		}
		problems[i].cause = strings.TrimSpace("None of step_ids was stored. " + problem.cause)
	}
	return problems.For(unworded)
}

// verdictOn picks out the runs of one step's checks. It is nil if the step has none to pass.
func (p *Plan) verdictOn(s *Step, all *Verdict) *Verdict {
	if all == nil || !s.has(checked) || s.Status == Completed {
		return nil
	}
	own := Verdict{Epoch: s.Epoch, Unheard: all.Unheard}
	runs := make(map[string]CheckRun, len(all.Runs))
	for _, run := range slices.Backward(all.Runs) {
		runs[run.Name] = run
	}
	for _, name := range p.Spec(s).Checks {
		if run, ran := runs[name]; ran {
			own.Runs = append(own.Runs, run)
		}
	}
	return &own
}

func (v *Verdict) failed() bool {
	return v != nil && slices.ContainsFunc(v.Runs, func(run CheckRun) bool { return !run.Passed })
}
