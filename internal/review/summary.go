// Package review sums up a plan's work for the person who must judge it: whether it can be merged, what waits for
// them, and what each step did. The terminal, a pull request and the page all show the one Summary.
package review

import (
	"github.com/planstep/planstep/plan"
)

// Summary is a plan's work at one moment. Its texts may hold what users and agents wrote.
type Summary struct {
	PlanID string     `json:"plan_id"`
	Goal   string     `json:"goal"`
	State  plan.State `json:"state"`
	// Ready is true only if there is no Obstacle. Headline says so in one line, or why not.
	Ready     bool       `json:"ready"`
	Headline  string     `json:"headline"`
	Obstacles []Obstacle `json:"obstacles"`
	// Progress is as in "11 done, 1 skipped".
	Progress string `json:"progress"`
	Answer   string `json:"answer,omitempty"`

	// Branch is empty unless the plan was run on one. Base is where it began, and Tip where it stands now.
	Branch string `json:"branch"`
	Base   string `json:"base,omitempty"`
	Tip    string `json:"tip,omitempty"`

	Needs    []Need        `json:"needs"`
	Findings plan.Findings `json:"findings"`
	// Required has the latest run of each of the owner's required checks.
	Required []Check `json:"required_checks"`
	Steps    []Step  `json:"steps"`
	// Files is the plan's net change.
	Files []File `json:"files"`
	// Flagged are those of them that have a Flag, and those that only a commit on the way has.
	Flagged []File `json:"flagged"`
	// FilesUnknown is true if a snapshot is missing, so that Files may lack some.
	FilesUnknown bool  `json:"files_unknown,omitempty"`
	Usage        Usage `json:"usage"`
	// Commands are those that go on from here, in a POSIX shell.
	Commands []Command `json:"commands"`

	// folders are those on this machine that its texts are likely to name.
	folders []string
}

// Obstacle is a reason not to take the work yet.
type Obstacle struct {
	Kind ObstacleKind `json:"kind"`
	// Text is a clause, as in "2 steps are unfinished".
	Text string `json:"text"`
}

// ObstacleKind names a kind of Obstacle for programs.
type ObstacleKind string

// The kinds of obstacle.
const (
	Abandoned   ObstacleKind = "abandoned"
	Running     ObstacleKind = "running"
	Unfinished  ObstacleKind = "unfinished"
	NotClosed   ObstacleKind = "not_closed"
	Findings    ObstacleKind = "findings"
	CheckFailed ObstacleKind = "check_failed"
	Unchecked   ObstacleKind = "unchecked"
	Conflict    ObstacleKind = "conflict"
	Unknown     ObstacleKind = "unknown"
)

// Need is something that waits for the person, and the command that settles it.
type Need struct {
	plan.Need
	Command string `json:"command"`
}

// Step is what came of one step.
type Step struct {
	ID     string      `json:"id"`
	Parent string      `json:"parent,omitempty"`
	Title  string      `json:"title"`
	Status plan.Status `json:"status"`
	// Result is the agent's own account. Problem is why the latest attempt at an unfinished step failed.
	Result  string `json:"result,omitempty"`
	Problem string `json:"problem,omitempty"`
	// Commit landed its work on the branch, if one has.
	Commit string `json:"commit"`
	// Unlanded is true if Files are saved work that is not on the branch.
	Unlanded     bool   `json:"unlanded,omitempty"`
	Files        []File `json:"files"`
	FilesUnknown bool   `json:"files_unknown,omitempty"`
	// SharedWith names the steps whose work Files may also hold.
	SharedWith []string `json:"shared_with,omitempty"`
	// Checks are those of its latest verdict, and Review is the reviewer's.
	Checks   []Check `json:"checks"`
	Review   *Review `json:"review,omitempty"`
	Attempts int     `json:"attempts"`
	// Seconds adds up the attempts.
	Seconds int        `json:"seconds"`
	Usage   plan.Usage `json:"usage"`
}

// File is a changed file.
type File struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Binary  bool   `json:"binary,omitempty"`
	Deleted bool   `json:"deleted,omitempty"`
	// Flag is set on a file that deserves a look, and Why words it, as in "looks like a private key".
	Flag Flag   `json:"flag,omitempty"`
	Why  string `json:"why,omitempty"`
}

// Flag names what is unusual about a File.
type Flag string

// The flags.
const (
	LooksSecret Flag = "secret"
	VeryLarge   Flag = "large"
)

// Check is a check's latest run, without its output.
type Check struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	// Review is set for a required check that is a reviewer.
	Review *Review `json:"review,omitempty"`
}

// Outcome is how a Check stands.
type Outcome string

// The outcomes. Only a required check can be Outdated, by passing on other files than those to be merged, or NotRun.
const (
	Passed   Outcome = "passed"
	Failed   Outcome = "failed"
	Outdated Outcome = "outdated"
	NotRun   Outcome = "not_run"
)

// Review is a reviewer's verdict.
type Review struct {
	Approved bool `json:"approved"`
	// Overruled is true if a person let the work pass all the same.
	Overruled bool `json:"overruled,omitempty"`
	// Text words it, as in "reviewer gave no verdict".
	Text     string `json:"text"`
	Feedback string `json:"feedback,omitempty"`
}

// Usage is what all of a plan's runs have spent. What no host reported is null, which is not zero.
type Usage struct {
	Starts       int      `json:"starts"`
	InputTokens  *int64   `json:"input_tokens"`
	OutputTokens *int64   `json:"output_tokens"`
	CostUSD      *float64 `json:"cost_usd"`
	// Unknown counts the starts that are not in those sums.
	Unknown int `json:"unknown_starts,omitempty"`
	// Text words all of it, and is empty if no host was started.
	Text string `json:"text,omitempty"`
}

// Command is a line to run, and what for, as in "To merge".
type Command struct {
	Purpose string `json:"purpose"`
	Line    string `json:"line"`
	// Note is what to know before running it, such as what it does to uncommitted files.
	Note string `json:"note,omitempty"`
}
