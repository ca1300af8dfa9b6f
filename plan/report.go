package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// Report is an executor's account of a step.
type Report struct {
	StepID string `json:"step_id,omitempty"`
	// StepIDs, if any, are all reported with this one result, in order and all or nothing.
	StepIDs  []string        `json:"step_ids,omitempty"`
	Status   Status          `json:"status,omitempty"`
	Result   string          `json:"result,omitempty"`
	Evidence string          `json:"evidence,omitempty"`
	Output   json.RawMessage `json:"output,omitempty"`
	Claim    *int            `json:"claim,omitempty"`
	TakeOver bool            `json:"take_over,omitempty"`
	// TakeNext is nil to hand over the next step unless this one was taken by name.
	TakeNext   *bool `json:"take_next,omitempty"`
	Unexpected bool  `json:"unexpected,omitempty"`
	// Reason is a model executor's word for what went wrong.
	Reason string `json:"reason,omitempty"`
	// Delegated is true if a model or a tool did the step for the agent, and has not heard of its revisions.
	Delegated bool `json:"-"`
	// WantedTools are those that a model executor asks for.
	WantedTools []string `json:"wanted_tools,omitempty"`
}

// Steps returns the ids of the steps that are reported.
func (r Report) Steps() []string {
	if len(r.StepIDs) == 0 && r.StepID != "" {
		return []string{r.StepID}
	}
	return lists.Distinct(r.StepIDs)
}

// attachments are what the history keeps beside the result of a report that asks a person something.
func (r Report) attachments() (sent fieldChanges) {
	sent.note("evidence", "", r.Evidence)
	sent.note("output", "", string(r.Output))
	return sent
}

// Digest is the same for a report and its repeats by the same agent.
func (r Report) Digest(agent string) string {
	if r.StepIDs != nil {
		r.StepID = asJSON(r.StepIDs)
	}
	return digest(agent, r.StepID, r.Status, r.Result, r.Evidence, r.Output, r.Claim)
}

// Verdict is what came of the checks that a Move asked for.
type Verdict struct {
	Epoch int
	Runs  []CheckRun
	// Unheard makes a failure the answer to the report's repeats too, until MarkHeard.
	Unheard bool
}

// decides reports whether a check has failed, or each of these has passed.
func (v *Verdict) decides(checks []string) bool {
	if v == nil {
		return false
	}
	ran := map[string]bool{}
	for _, run := range v.Runs {
		if ran[run.Name] = true; !run.Passed {
			return true
		}
	}
	return !slices.ContainsFunc(checks, func(name string) bool { return !ran[name] })
}

// Move is what a report brought about.
type Move struct {
	// Status is where the reported step now stands.
	Status   Status
	Verified bool
	Repeated bool
	// Noted is true after a report of progress.
	Noted bool
	// Next is the step handed over, if any.
	Next   *Brief
	Replan *Replan
	// ChecksDue, if any, must be run, and the report made again with their
	// Verdict for this Epoch. Nothing has changed yet.
	ChecksDue []string
	Epoch     int
	// CheckFailure is the one refusal that comes with a change to be stored.
	CheckFailure Refusal
}

// Replan asks for the rest of the plan to be looked at again.
type Replan struct {
	// Trigger is "blocked" or "unexpected".
	Trigger    string    `json:"trigger"`
	StepID     string    `json:"step_id"`
	Downstream []StepRef `json:"downstream,omitempty"`
}

// StepRef names a step.
type StepRef struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// Report applies a report. The verdict is nil until a Move has asked for checks.
func (p *Plan) Report(call Call, r Report, verdict *Verdict) (Move, error) {
	p.outputs = cmp.Or(call.Outputs, &schema.Matcher{})
	if s := p.unheardFailure(call, r); s != nil {
		return p.checkFailure(call, s), nil
	}
	var steps []*Step
	for _, id := range r.Steps() {
		if p.byID[id] == nil { // it may be an item that was just added to the file
			if err := p.bringInNews(call); err != nil {
				return Move{}, err
			}
		}
		s, err := p.Find(id)
		if err != nil {
			return Move{}, err
		}
		steps = append(steps, s)
	}
	// An agent that chose its step by name chooses the next one too.
	takeNext := !slices.ContainsFunc(steps, func(s *Step) bool { return s.claimedBy(call.Agent) && s.has(takenByName) })
	if r.TakeNext != nil {
		takeNext = *r.TakeNext
	}
	apply := p.reportOne
	if len(r.StepIDs) > 0 {
		apply = p.reportMany
	}
	move, err := apply(call, r, verdict)
	if err != nil || move.ChecksDue != nil || move.Repeated && !move.Noted {
		return move, err
	}
	p.sight(call, steps...)
	if move.Noted || move.CheckFailure != nil || move.Next != nil {
		return move, nil
	}
	// The file's edits come after the report, which they therefore cannot fail, and before the next step is chosen.
	if err := p.bringInNews(call); err != nil {
		return Move{}, err
	}
	if takeNext && !r.Unexpected {
		move.Next = p.handOver(call, steps[len(steps)-1])
	}
	return move, nil
}

// handOver gives the agent its next step, if there is one, after the report of another.
func (p *Plan) handOver(call Call, reported *Step) *Brief {
	next := p.nextFor(call.Agent, call.Now)
	if next == nil {
		return nil
	}
	p.editAttempt(reported).HandedOver = next.ID
	return p.claim(call, next, false)
}

func (p *Plan) reportOne(call Call, r Report, verdict *Verdict) (Move, error) {
	s, err := p.Find(r.StepID)
	if err != nil {
		return Move{}, err
	}
	if !slices.Contains([]Status{Completed, InProgress, Failed, Blocked, NeedsApproval, NeedsInput}, r.Status) {
		return Move{}, Refuse(InvalidArguments, "status", "A step cannot be reported as %s.", text.Quote(string(r.Status)))
	}
	r = p.unquoted(s, r)
	if problems := p.refuseLargeOutput(s, r.Output); problems != nil {
		return Move{}, problems
	}
	if p.repeats(call, s, r) {
		return p.repeat(call, s), nil
	}
	if err := p.refuseReport(call, s, r, verdict); err != nil {
		return Move{}, err
	}
	if r.Status == InProgress {
		return p.noteProgress(call, s, r), nil
	}
	if r.Status == Completed && s.has(checked) && !verdict.decides(p.Spec(s).Checks) {
		return Move{Status: s.Status, ChecksDue: p.Spec(s).Checks, Epoch: s.Epoch}, nil
	}
	p.Reported = true
	if verdict.failed() {
		return p.failChecks(call, s, r, verdict), nil
	}
	var runs []CheckRun
	if verdict != nil {
		runs = verdict.Runs
	}
	p.accept(call, s, r, runs)
	p.editAttempt(s).Report = r.Digest(call.Agent)
	p.settle()
	return Move{Status: s.Status, Verified: p.Work(s).Verified, Replan: p.replanAfter(s)}, nil
}

// unquoted reads an output that its host sent as a string.
func (p *Plan) unquoted(s *Step, r Report) Report {
	if r.Output != nil {
		r.Output = p.outputs.Unquote(p.Spec(s).OutputSchema, r.Output)
	}
	return r
}

func (p *Plan) repeat(call Call, s *Step) Move {
	move := Move{Status: s.Status, Verified: p.Work(s).Verified, Repeated: true, Replan: p.replanAfter(s)}
	if next := p.byID[p.lastEnded(s).HandedOver]; next != nil && next.claimedBy(call.Agent) && !p.State.Closed() {
		move.Next = p.brief(next)
	}
	return move
}

func (p *Plan) refuseReport(call Call, s *Step, r Report, verdict *Verdict) error {
	if err := p.refuseIfClosed(); err != nil {
		return err
	}
	stale, obstacles := staleClaim(call, s, r, verdict), p.obstacles(call, s, r.TakeOver)
	if stale == nil && call.News != nil && call.News.Outdates(s.ID) {
		stale = Refuse(StaleClaim, at(s), "Its item in %s has been reworded, so this report was not stored.",
			text.Quote(p.File))
	}
	if stale == nil && p.revives(call, s, r) {
		stale = Refuse(StaleClaim, at(s), "It was reopened, and this is the result that was set aside.")
	}
	switch {
	case obstacles != nil:
		return append(stale, obstacles...)
	case stale != nil:
		return stale.Advise(remedy.Retake{Agent: call.Agent})
	case r.Status != Completed:
		return nil
	}
	spec := p.Spec(s)
	if spec.DoneWhen != "" && showsNothing(r.Evidence) {
		return Refuse(EvidenceRequired, at(s), "").Advise(remedy.GiveEvidence{DoneWhen: text.Clip(spec.DoneWhen, 1000)})
	}
	return spec.checkOutput(p.outputs, r.Output)
}

// staleClaim says why a report is about the step as it once was.
func staleClaim(call Call, s *Step, r Report, verdict *Verdict) Refusal {
	knows := s.has(selfRevised) && s.Agent == call.Agent && !r.Delegated
	switch {
	case !knows && (s.has(released) || s.has(revised) && r.Claim != nil):
		return Refuse(StaleClaim, at(s), "A revision of the plan ended the claim on it.")
	case r.Claim != nil && *r.Claim != s.Claim:
		return Refuse(StaleClaim, at(s), "Claim %d is not the latest, so this report was not stored.", *r.Claim)
	case verdict != nil && verdict.Epoch != s.Epoch:
		return Refuse(StaleClaim, at(s), "It or its inputs changed while its checks ran, so their outcome was dropped.")
	}
	return nil
}

// showsNothing also knows an empty list or object, which arrives as its JSON.
func showsNothing(evidence string) bool {
	return text.Blank(strings.Trim(evidence, `[]{}", `))
}

// accept applies a report that ends its step's attempt.
func (p *Plan) accept(call Call, s *Step, r Report, runs []CheckRun) {
	if r.Status == Completed {
		p.complete(call, s, completion{route: ByReport, result: r.Result, evidence: r.Evidence, output: r.Output, runs: runs})
	} else {
		p.giveBack(call, s, r)
	}
	work := p.editWork(s)
	work.Unexpected, work.Reason = r.Unexpected, r.Reason
	p.noteCallReported(s, work)
}

// giveBack ends an attempt that did not complete its step.
func (p *Plan) giveBack(call Call, s *Step, r Report) {
	if s.Status == InProgress && s.Agent != call.Agent {
		s.Claim++ // the former holder's claim ends with this report
	}
	p.joinAttempt(call, s)
	p.endAttempt(call, s, r.Status)
	if s.has(selfRevised) {
		s.set(released|revised, false)
	}
	s.Agent = call.Agent
	s.endClaim(Pending)
	switch r.Status {
	case NeedsApproval:
		spec := p.Spec(s)
		spec.Approval = true
		p.setSpec(s, spec)
		s.set(approved, false)
		p.editWork(s).askApproval(r.Result)
		p.record(call, EventNeedsApproval, s, r.Result, r.attachments()...)
	case NeedsInput:
		p.ask(call, s, r)
	case Blocked:
		p.fail(call, s, r, EventBlocked, nil)
	case Failed:
		p.fail(call, s, r, EventFailed, nil)
	}
}

func (s *Step) endClaim(status Status) {
	s.Status, s.LeaseUntil = status, time.Time{}
	s.set(denied|deniedWithPlan, false)
	s.Epoch++
}

// fail counts a failure, and blocks the step if it is one too many.
func (p *Plan) fail(call Call, s *Step, r Report, kind string, runs []CheckRun) {
	p.addFailure(call, s, Failure{
		Result: r.Result, Evidence: r.Evidence, Output: r.Output, Reason: r.Reason, Agent: call.Agent, CheckRuns: runs,
		WantedTools: r.WantedTools,
	})
	s.FailureCount++
	p.record(call, kind, s, text.Clip(r.Result, 300))
	if r.Status == Blocked {
		s.endClaim(Blocked)
	} else if s.FailureCount >= call.MaxAttempts {
		s.endClaim(Blocked)
		p.record(call, EventBlocked, s, fmt.Sprintf("It failed %s.", text.Count(s.FailureCount, "time")))
	}
}

func (p *Plan) replan(s *Step) *Replan {
	replan := &Replan{StepID: s.ID}
	switch {
	case s.Status == Blocked:
		replan.Trigger = "blocked"
	case p.Work(s).Unexpected:
		replan.Trigger = "unexpected"
	default:
		return nil
	}
	for _, d := range p.downstream(s) {
		replan.Downstream = append(replan.Downstream, StepRef{ID: d.ID, Title: p.Spec(d).Title})
	}
	return replan
}
