// Package plan is the plan and its state machine. It does no I/O and reads no
// clock: the time comes with each Call, and texts come from a Source.
//
// A method that returns an error may have changed the Plan in part. Discard it
// and load it again: that is how a refused call changes nothing.
package plan

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"time"

	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/internal/sys/text"
)

// Plan is a goal and the graph of steps that reach it.
type Plan struct {
	Header
	Steps []*Step

	byID    map[string]*Step
	source  Source
	read    Texts
	unsaved Texts
	changed bool
	beside  []Exhibit
	// outputs bounds the matching of one report, however many steps it names.
	outputs *schema.Matcher
	// filesKept counts the changed files that attempts have been given since the plan was loaded.
	filesKept int
	// overtakers is nil until noteOvertakers has looked for them.
	overtakers []*Step
}

// Header is what a list shows of a plan, and the few facts beside the graph
// that every operation needs.
type Header struct {
	ID        string `json:"id"`
	Tenant    string `json:"tenant,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	// Dir is the folder in which checks run.
	Dir string `json:"dir,omitempty"`
	// Headline is the start of the goal.
	Headline string    `json:"headline"`
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"updated"`
	Revision int       `json:"revision"`
	State    State     `json:"state"`
	// Done and Total count completed steps and those that are not skipped.
	Done  int `json:"done"`
	Total int `json:"total"`
	// Skipped counts the rest.
	Skipped int `json:"skipped,omitempty"`
	// Counting is the number of findings that count, and CheckFailed says that a required check's
	// latest run failed. Both are set only while no step is left to do, or the plan is closed.
	Counting    int  `json:"counting,omitempty"`
	CheckFailed bool `json:"check_failed,omitempty"`
	// Reopened is true from a person's reopening of a finished plan until there is a step to do, or a revision.
	Reopened bool `json:"reopened,omitempty"`
	// Held counts the steps that wait for a person, which State hides while others go on. A closing that waits is 1.
	Held int `json:"held,omitempty"`
	Cap  int `json:"cap"`
	// TotalCap holds for all levels together, and Cap for each. Only a plan with sub-steps has it.
	TotalCap  int  `json:"total_cap,omitempty"`
	Events    int  `json:"events"`
	Checklist bool `json:"checklist,omitempty"`
	Approval  bool `json:"approval,omitempty"`
	Approved  bool `json:"approved,omitempty"`
	// Denied is when a person last denied a step.
	Denied time.Time `json:"denied,omitzero"`
	// Reported is set by the first report, after which a check can no longer
	// show how things stood before the work.
	Reported bool `json:"reported,omitempty"`
	// Fingerprint identifies the call that made the plan, or that last wrote a checklist.
	Fingerprint string `json:"fingerprint,omitempty"`
	// GoalDigest is of the goal that the plan was made with, by which a repeat of that call finds it.
	GoalDigest string `json:"goal_digest"`
	// Secret signs questions put to a person. It is never shown or exported.
	Secret string `json:"secret,omitempty"`
	// LastMessage is the Seq of the latest Message, so that a plan with none costs no read.
	LastMessage int `json:"last_message,omitempty"`
	// Delivered is the Seq of the latest Message that some agent has been given.
	Delivered int `json:"delivered,omitempty"`
	// File is the path of the linked file from a worktree's root, with slashes.
	// FilePart says which of its plans this is, if it can have several.
	File     string `json:"file,omitempty"`
	FilePart string `json:"file_part,omitempty"`
	// HasRuling and HasCalls spare a plan that never had an owner's rules, or a tool step, the reads that look for them.
	HasRuling bool `json:"has_ruling,omitempty"`
	HasCalls  bool `json:"has_calls,omitempty"`
}

// Charter holds the texts of the plan as a whole.
type Charter struct {
	Goal        string `json:"goal"`
	Constraints string `json:"constraints,omitempty"`
	Answer      string `json:"answer,omitempty"`
	// Untitled is true while a checklist has the goal that was made up for it.
	Untitled bool         `json:"untitled,omitempty"`
	Asked    AskedCharter `json:"asked,omitzero"`
	// PassedAtStart names the checks that passed before any work was done.
	PassedAtStart []string `json:"passed_at_start,omitempty"`
	// FirstCommit was checked out when the plan was made.
	FirstCommit string `json:"first_commit,omitempty"`
	// Unmet says what the plan lacked when it closed, beside unfinished steps, that no person can accept.
	Unmet []string `json:"shortfall,omitempty"`
	// LastUpdate and LastEffect let a repeated update be answered as before.
	LastUpdate string `json:"last_update,omitempty"`
	LastEffect Effect `json:"last_effect,omitzero"`
}

// Actor is the kind of caller. The rules bind an agent more tightly than a person.
type Actor int

// The kinds of caller.
const (
	ByAgent Actor = iota
	ByPerson
)

// Call says who acts, when, and under which settings.
type Call struct {
	Now time.Time
	By  Actor
	// FromFile is true for the edits of a linked file, whose author is not known.
	FromFile bool
	// News is nil if the linked file has not changed, or was not read.
	News FileNews
	// Agent is the name that the worker gave itself, if any.
	Agent string
	// Caller is who signed in, or the person who decided.
	Caller      string
	Lease       time.Duration
	MaxAttempts int
	// Worktree is the folder in which the caller works, and Via that of the server that it came through.
	// Each is empty unless it is one of the plan's repository.
	Worktree, Via string
	// Seen is nil if the caller has not looked at the files.
	Seen *Sighting
	// Ruled is true if an owner's rules have a say in closing the plan. A finished checklist
	// or import then stays open, for the caller to close once it has looked at the files.
	Ruled bool
	// Outputs, if set, has already matched a report's output, outside the store's lock. See MatchOutput.
	Outputs *schema.Matcher
}

// Step returns the step with this id, or nil.
func (p *Plan) Step(id string) *Step { return p.byID[id] }

// Find is Step with a refusal for an unknown id.
func (p *Plan) Find(id string) (*Step, error) {
	if s := p.byID[id]; s != nil {
		return s, nil
	}
	ids := idsOf(p.Steps)
	return nil, Refuse(UnknownStep, "", "The plan has no step %s.%s Its steps are %s.",
		text.Quote(id), text.Suggest(id, ids), text.List(ids))
}

func (p *Plan) setGoal(goal string) {
	const headlineBytes = 200
	charter := p.editCharter()
	charter.Goal, charter.Untitled = goal, charter.Untitled && goal == charter.Goal
	p.Headline = text.Clip(goal, headlineBytes)
}

func idsOf(steps []*Step) []string {
	ids := make([]string, len(steps))
	for i, s := range steps {
		ids[i] = s.ID
	}
	return ids
}

// digest identifies a call's arguments.
func digest(parts ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(parts) // the parts are our own types, and a hash takes any write
	return base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:15])
}
