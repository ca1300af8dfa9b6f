package plan

import (
	"strings"
	"time"
)

// Run is the state of a plan's latest `planstep run`, which that process keeps up for others to read.
type Run struct {
	// ID is empty if the plan has never been run.
	ID string `json:"id,omitempty"`
	// Machine and PID name the process, and Lock is a file there that it holds while it lives.
	Machine string `json:"machine,omitempty"`
	PID     int    `json:"pid,omitempty"`
	Lock    string `json:"lock,omitempty"`
	RunBy
	Began time.Time `json:"began,omitzero"`
	// Seen is the last sign of life. Ended stays zero if the run was killed.
	Seen  time.Time `json:"seen,omitzero"`
	Ended time.Time `json:"ended,omitzero"`
	// Tasks are under way, in the order in which they entered their phases. Those that are queued are the queue.
	Tasks []RunTask `json:"tasks,omitempty"`
	Pause *Pause    `json:"pause,omitempty"`
	// Spent is what the starts of hosts have cost, in this run and all before it.
	Spent Spending `json:"spent,omitempty"`
}

// RunBy says who does a run's work. It is the zero value for a run by models.
type RunBy struct {
	Host string `json:"host,omitempty"`
	// Review and InPlace are the flags of those names, as they were given.
	Review  string `json:"review,omitempty"`
	InPlace bool   `json:"in_place,omitempty"`
}

// RunSilence is how long a run may give no sign of life before it is taken for dead.
const RunSilence = time.Minute

// Live reports whether the run is under way, as far as the store can tell.
func (r Run) Live(now time.Time) bool {
	return r.ID != "" && r.Ended.IsZero() && now.Sub(r.Seen) < RunSilence
}

// RunTask is one thing that a run is doing.
type RunTask struct {
	// StepID is empty for work on the plan as a whole.
	StepID string `json:"step_id,omitempty"`
	Title  string `json:"title,omitempty"`
	// Worker counts from 1. It is 0 in a phase that needs none.
	Worker int       `json:"worker,omitempty"`
	Phase  Phase     `json:"phase"`
	Since  time.Time `json:"since"`
}

// Phase is how far a task has come.
type Phase string

// The phases. They are stored.
const (
	PhasePreparing  Phase = "preparing"
	PhaseWorking    Phase = "working"
	PhaseReviewing  Phase = "reviewing"
	PhaseQueued     Phase = "queued"
	PhaseLanding    Phase = "landing"
	PhaseReplanning Phase = "replanning"
	PhaseClosing    Phase = "closing"
)

// NeedsWorker is false for a step that only waits to land, or is landing.
func (p Phase) NeedsWorker() bool { return p != PhaseQueued && p != PhaseLanding }

// Pause is an outage that a run is waiting out.
type Pause struct {
	Reason string    `json:"reason"`
	Since  time.Time `json:"since"`
	// Until is the reset that the host named, or with Probing the time of the next probe.
	Until   time.Time `json:"until"`
	Probing bool      `json:"probing,omitempty"`
}

// Spending has a tally for each role in which a host was started: plan, step, review, replan, answer or probe.
type Spending map[string]Tally

// Total adds up the roles.
func (s Spending) Total() (total Tally) {
	for _, tally := range s {
		total = total.Plus(tally)
	}
	return total
}

// Plus returns the sum of two spendings, and changes neither.
func (s Spending) Plus(other Spending) Spending {
	sum := Spending{}
	for _, each := range []Spending{s, other} {
		for role, tally := range each {
			sum[role] = sum[role].Plus(tally)
		}
	}
	return sum
}

// Tally adds up starts of a host. Its Usage is that of the starts that reported any, and Unknown counts the others.
type Tally struct {
	Starts  int `json:"starts"`
	Unknown int `json:"unknown,omitempty"`
	Usage
}

// Plus returns the sum of two tallies.
func (t Tally) Plus(other Tally) Tally {
	return Tally{t.Starts + other.Starts, t.Unknown + other.Unknown, t.Usage.Plus(other.Usage)}
}

// Plus returns the sum of what is known of two usages.
func (u Usage) Plus(other Usage) Usage {
	return Usage{
		addKnown(u.InputTokens, other.InputTokens), addKnown(u.OutputTokens, other.OutputTokens),
		addKnown(u.CostUSD, other.CostUSD),
	}
}

// Tokens returns the tokens read and written, or nil if neither is known.
func (u Usage) Tokens() *int64 { return addKnown(u.InputTokens, u.OutputTokens) }

func addKnown[N int64 | float64](a, b *N) *N {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return new(*a + *b)
}

// RunAgentPrefix begins the name of each agent that a run works as.
const RunAgentPrefix = "planstep-run-"

// HeldByRun reports whether a run, living or not, has the step in hand.
func (s *Step) HeldByRun() bool {
	return s.Status == InProgress && strings.HasPrefix(s.Agent, RunAgentPrefix)
}

var runs = recordKind[Run]{name: "run"}

// Run returns the state of the plan's latest run.
func (p *Plan) Run() Run { return runs.read(p, "") }

// KeepRun stores a run's state as a sign of life, which also renews the leases of its steps.
func (p *Plan) KeepRun(call Call, run Run) {
	run.Seen = call.Now
	*runs.edit(p, call, "") = run
	for _, s := range p.Steps {
		if s.HeldByRun() && run.Ended.IsZero() {
			s.LeaseUntil = call.Now.Add(call.Lease)
		}
	}
}
