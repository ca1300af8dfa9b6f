package plan

import (
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// failChecks counts a failure against a step, which stays with its holder unless that blocks it.
func (p *Plan) failChecks(call Call, s *Step, r Report, verdict *Verdict) Move {
	if s.Status != InProgress || s.Agent == call.Agent {
		p.joinAttempt(call, s)
	}
	p.noteVerdict(s, verdict.Runs)
	s.Epoch++
	p.fail(call, s, r, EventCheckFailed, verdict.Runs)
	if s.Status != InProgress {
		p.endAttempt(call, s, Failed)
	}
	p.editWork(s).FinishedAt = p.Events
	p.settle()
	if s.claimedBy(call.Agent) {
		s.LeaseUntil = call.Now.Add(call.Lease)
	}
	if verdict.Unheard {
		p.editAttempt(s).UnheardBy = askerOf(call, s)
	}
	return p.checkFailure(call, s)
}

// checkFailure tells of a step's latest failure, which was one of its checks.
func (p *Plan) checkFailure(call Call, s *Step) Move {
	var way remedy.Remedy = remedy.MendAndReport{Failures: s.FailureCount, MaxAttempts: call.MaxAttempts}
	if s.Status == Blocked {
		way = remedy.Replan{JustBlocked: true}
	}
	var problems Refusal
	for _, run := range p.Work(s).lastFailure().CheckRuns {
		if !run.Passed {
			problems = append(problems, run.refusal(s, way)...)
		}
	}
	return Move{Status: s.Status, Replan: p.replan(s), CheckFailure: problems}
}

func (r CheckRun) refusal(s *Step, way remedy.Remedy) Refusal {
	output := r.printed()
	if r.Dir != "" && !r.Review {
		output = "It ran " + r.Where() + ". " + output
	}
	return Refuse(CheckFailed, at(s), "Check %s %s.", text.Quote(r.Name), r.Outcome()).adviseAndQuote(way, output)
}
