package plan

import (
	"iter"
	"slices"
	"strconv"
	"time"
)

// Attempt is one claim on a step: who held it, where they worked, and what came of it.
// A step that is reported, ticked or marked done without being taken gets one too.
type Attempt struct {
	// Number counts a step's attempts from 1.
	Number int    `json:"number"`
	Claim  int    `json:"claim,omitempty"`
	Agent  string `json:"agent,omitempty"`
	// Dir is the folder in which the work is done and checked. It is empty outside a workspace.
	Dir string `json:"dir,omitempty"`
	// Via is the folder of the server through which the agent came, if that is in the plan's workspace.
	Via   string    `json:"via,omitempty"`
	Began time.Time `json:"began,omitzero"`
	// Ended is zero while the claim stands.
	Ended time.Time `json:"ended,omitzero"`
	// Outcome is the status that was reported, or Pending if the claim was ended from outside.
	Outcome Status `json:"outcome,omitempty"`
	// Route is how the step was completed, if it was.
	Route Route `json:"route,omitempty"`

	// Before and After are snapshots of Dir, or empty if there is none. An attempt that goes on from
	// the step's previous one, with no other change between, keeps that one's Before.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Moved is true from a move to another folder until the next snapshot there.
	Moved bool `json:"moved,omitempty"`
	// Diff is what changed from Before to After. It is nil if that is not known.
	Diff *Diff `json:"diff,omitempty"`
	// SharedWith names other steps that were in hand in Dir while its files changed.
	SharedWith []string `json:"shared_with,omitempty"`
	// Checks are the runs of the latest verdict, without their output.
	Checks []CheckRun `json:"checks,omitempty"`

	Account

	// Report is a digest of the report that ended the attempt, and HandedOver the step that its reply gave next.
	// With them a repeat gets the same reply.
	Report     string `json:"report,omitempty"`
	HandedOver string `json:"handed_over,omitempty"`
	// SetAside is a digest of its result, once a reopen has undone that, so that a late report cannot bring it back.
	SetAside string `json:"set_aside,omitempty"`
	// UnheardBy is set, by askerOf, until its agent has been told that its checks failed.
	UnheardBy string `json:"unheard_by,omitempty"`
}

// Route is a way in which a step comes to be completed.
type Route string

// The routes. They are stored.
const (
	ByReport    Route = "report"
	ByChecklist Route = "checklist"
	ByTick      Route = "tick"
	ByMarkDone  Route = "person"
)

// Account is what a run knows of an attempt that it started.
type Account struct {
	// Commit is the one that landed the work, and Ref holds work that did not land.
	Commit string `json:"commit,omitempty"`
	Ref    string `json:"ref,omitempty"`
	Usage  Usage  `json:"usage,omitzero"`
	// Log is the end of what the host printed.
	Log string `json:"log,omitempty"`
}

// Usage is what some work cost. A nil member is unknown, which is not zero.
type Usage struct {
	InputTokens  *int64   `json:"input_tokens,omitempty"`
	OutputTokens *int64   `json:"output_tokens,omitempty"`
	CostUSD      *float64 `json:"cost_usd,omitempty"`
}

// Diff lists the files that differ between two snapshots, in the order of their paths.
type Diff struct {
	Files []FileDiff `json:"files,omitempty"`
	// More counts the files past those that are kept.
	More int `json:"more,omitempty"`
	// Outside is set if a run's step changed files outside its sub-folder. Their paths begin with "../".
	Outside Outside `json:"outside,omitzero"`
}

// Outside has two snapshots of a whole checkout, and the path in it of the folder that the others are of.
type Outside struct {
	Prefix string `json:"prefix"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// FileDiff is one changed file, with the lines that it gained and lost.
type FileDiff struct {
	// Path is from the attempt's folder, with slashes.
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Binary  bool   `json:"binary,omitempty"`
	// Old and New identify the content. One is empty where there was, or is, no file.
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
}

// A step's latest attempt is part of its Work, and moves to a record of its own when the next begins.
var earlierAttempts = recordKind[Attempt]{name: "attempt"}

func attemptID(s *Step, number int) string { return strconv.Itoa(number) + ":" + s.ID }

// LatestAttempt has the Number 0 if the step has had none.
func (p *Plan) LatestAttempt(s *Step) Attempt { return p.Work(s).Attempt }

func (p *Plan) attempt(s *Step, number int) Attempt {
	if latest := p.LatestAttempt(s); number == latest.Number {
		return latest
	}
	return earlierAttempts.read(p, attemptID(s, number))
}

// attemptsBackward starts with the latest, and reads each only when it is reached.
func (p *Plan) attemptsBackward(s *Step) iter.Seq[Attempt] {
	return func(yield func(Attempt) bool) {
		for number := p.LatestAttempt(s).Number; number > 0; number-- {
			if !yield(p.attempt(s, number)) {
				return
			}
		}
	}
}

// Attempts returns all of a step's attempts, oldest first.
func (p *Plan) Attempts(s *Step) []Attempt {
	all := slices.Collect(p.attemptsBackward(s))
	slices.Reverse(all)
	return all
}
