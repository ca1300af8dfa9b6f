package plan

import (
	"encoding/json"
	"time"
)

// Status is where a step stands.
type Status string

// The statuses of a step. Failed is only ever reported: the step is then
// pending again, or blocked.
const (
	Pending       Status = "pending"
	InProgress    Status = "in_progress"
	Completed     Status = "completed"
	Blocked       Status = "blocked"
	NeedsApproval Status = "needs_approval"
	NeedsInput    Status = "needs_input"
	Skipped       Status = "skipped"
	Failed        Status = "failed"
)

// Step is a node of a plan's graph. It holds only what rules about the whole
// graph need, so that a long plan is cheap to load; the texts are in its Spec
// and its Work. Callers read a Step and never write one.
type Step struct {
	ID string
	// Parent is the id of the step that this one is part of, if any. It never changes.
	Parent       string
	DependsOn    []string
	Status       Status
	FailureCount int
	// Claim rises each time the step is taken afresh.
	Claim int
	// Agent holds or last held the claim. It is empty for the unnamed agent.
	Agent      string
	LeaseUntil time.Time
	// Epoch rises whenever a check's outcome or a person's decision that is
	// under way would no longer be about this step as it stands.
	Epoch int

	marks    mark
	position int // scratch space for Graph
	// parent and children are set by link, and open by noteOpenParents.
	parent   *Step
	children []*Step
	open     bool
}

// mark is a set of facts about a step. The values are stored: only append.
type mark uint

const (
	takenByName    mark = 1 << iota
	released            // a replan ended the claim: any report is stale
	revised             // a replan changed the step: a report with the old claim is stale
	checked             // the Spec has checks
	gated               // a person must approve this very step; never cleared
	approved            // a person has, and nothing has voided it
	amended             // changed since a person approved the plan
	standIn             // held because it may be a watched step under another name
	refers              // its call takes values from other steps
	resolved            // those values are there
	denied              // a person blocked it
	deniedWithPlan      // they did so by denying the plan
	watched             // skipped or denied while it needed approval, and may yet have a stand-in
	agreed              // in the plan when a person approved it; never cleared
	excused             // a person made its latest skip, or accepted it
	selfRevised         // its agent made the revisions that released or revised it, and so knows of them
	persons             // from a plan file or a template, or added, edited or approved by a person
	rewritten           // a person's, and no longer in their words: Work.Asked has those
	skipAccepted        // an agent made its latest skip, and a person accepted that
	skippedInFile       // its latest skip was an edit of the linked file
	questioned          // an agent has asked a question about it
	onAgentsWord        // last completed by an agent's report, or by a tick that no person is known to have made
)

func (s *Step) has(m mark) bool { return s.marks&m != 0 }

func (s *Step) set(m mark, on bool) {
	if on {
		s.marks |= m
	} else {
		s.marks &^= m
	}
}

func (s *Step) finished() bool { return s.Status == Completed || s.Status == Skipped }

// HasChecks reports whether the Spec has any, without reading it.
func (s *Step) HasChecks() bool { return s.has(checked) }

// Approved reports whether a person has approved this very step, as it stands.
func (s *Step) Approved() bool { return s.has(approved) }

// Denied reports whether the step is blocked because a person said no.
func (s *Step) Denied() bool { return s.Status == Blocked && s.has(denied) }

// Spec is a step as its author wrote it. Fields describes each member but its Filing.
type Spec struct {
	Title        string          `json:"title,omitempty"`
	Details      string          `json:"details,omitempty"`
	DoneWhen     string          `json:"done_when,omitempty"`
	Tools        []string        `json:"tools,omitempty"`
	Checks       []string        `json:"checks,omitempty"`
	Approval     bool            `json:"approval,omitempty"`
	OutputSchema json.RawMessage `json:"output_schema,omitempty"`
	// Call makes it a tool step: {"tool": NAME, "arguments": {…}}.
	Call json.RawMessage `json:"call,omitempty"`
	Filing
}

// Work is what has come of a step so far.
type Work struct {
	Result   string          `json:"result,omitempty"`
	Evidence string          `json:"evidence,omitempty"`
	Output   json.RawMessage `json:"output,omitempty"`
	// Verified is true only where the step has checks and they passed.
	Verified   bool       `json:"verified,omitempty"`
	CheckRuns  []CheckRun `json:"check_runs,omitempty"`
	Unexpected bool       `json:"unexpected,omitempty"`
	// Reason is the executor's word for why the result was unexpected.
	Reason   string    `json:"reason,omitempty"`
	Failures []Failure `json:"failures,omitempty"`
	// Notes are the newest reports of progress, oldest first.
	Notes []string `json:"notes,omitempty"`
	// PreviousResult is the result that a reopen set aside.
	PreviousResult string `json:"previous_result,omitempty"`
	// Explanation says why the step was last reopened or skipped.
	Explanation string `json:"explanation,omitempty"`
	// Holds say why the step needs approval, where its Spec does not.
	Holds      []HoldCause `json:"holds,omitempty"`
	Trajectory []ToolCall  `json:"trajectory,omitempty"`
	// Questions are those that agents have asked about the step, oldest first.
	Questions []Exchange `json:"questions,omitempty"`
	// ImportedSkip is why its skip counts, as the export that it was imported from says.
	ImportedSkip string `json:"imported_skip,omitempty"`
	// FinishedAt is where in the history the step's checks last ended, and SkippedAt where it was last skipped.
	FinishedAt int `json:"finished_at,omitempty"`
	SkippedAt  int `json:"skipped_at,omitempty"`
	// Asked is the person's wording of a step that has been rewritten.
	Asked *Wording `json:"asked,omitempty"`
	// Attempt is the latest. Plan.Attempts has them all.
	Attempt Attempt `json:"attempt,omitzero"`
}

// bare leaves out what only the rules use, which is neither shown, exported nor imported.
func (w Work) bare() Work {
	w.ImportedSkip, w.FinishedAt, w.SkippedAt, w.Holds, w.Asked, w.Attempt = "", 0, 0, nil, nil, Attempt{}
	return w
}

// Failure is what one failed, blocked or denied attempt reported.
type Failure struct {
	Result    string          `json:"result,omitempty"`
	Evidence  string          `json:"evidence,omitempty"`
	Output    json.RawMessage `json:"output,omitempty"`
	Reason    string          `json:"reason,omitempty"`
	Agent     string          `json:"agent,omitempty"`
	CheckRuns []CheckRun      `json:"check_runs,omitempty"`
	// WantedTools are those that a model executor asked for, and the step did not have.
	WantedTools []string `json:"wanted_tools,omitempty"`
}

// CheckRun is the outcome of one check.
type CheckRun struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	// ExitCode is -1 for a command that did not start, or was ended.
	ExitCode   int   `json:"exit_code"`
	DurationMS int64 `json:"duration_ms"`
	// SecondTry is true if the run before it, on the same files, had failed.
	SecondTry bool `json:"second_try,omitempty"`
	// Output is the end of what a command printed, or why the check failed.
	Output string `json:"output,omitempty"`
	// Dir is the folder in which it ran. The rest is known only in a git repository.
	Dir         string `json:"dir,omitempty"`
	Commit      string `json:"commit,omitempty"`
	Uncommitted bool   `json:"uncommitted,omitempty"`
	// Files is a digest of how the files differed from Commit.
	Files string `json:"files,omitempty"`
	// Review marks a reviewer's run. Output is then its feedback, and ExitCode is -1 if it gave no verdict.
	Review bool `json:"review,omitempty"`
	// Change identifies the work that a reviewer judged. Overruled is set if that passed on a person's word alone.
	Change    string `json:"change,omitempty"`
	Overruled bool   `json:"overruled,omitempty"`
	// Usage is what a review cost.
	Usage Usage `json:"usage,omitzero"`
}

// ToolCall is one call that a model made while it carried out a step. One
// with no Ended time began and was never seen to finish.
type ToolCall struct {
	Tool      string    `json:"tool"`
	Arguments string    `json:"arguments,omitempty"`
	Claim     int       `json:"claim"`
	Began     time.Time `json:"began"`
	Ended     time.Time `json:"ended,omitzero"`
	Result    string    `json:"result,omitempty"`
	IsError   bool      `json:"is_error,omitempty"`
	// Output is the JSON that a tool step's call returned, and Reported says that a report has followed it.
	Output   string `json:"output,omitempty"`
	Reported bool   `json:"reported,omitempty"`
	// TooLarge is true if that answer could not be kept whole.
	TooLarge bool `json:"too_large,omitempty"`
}
