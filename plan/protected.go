package plan

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// Difference is how protected files differ from what was noted, with no person's approval.
type Difference struct {
	Files []ChangedFile `json:"files,omitempty"`
	// Text shows it to a person.
	Text string `json:"text,omitempty"`
	// Reasons tell an agent why some of the files are asked about.
	Reasons []string `json:"reasons,omitempty"`
}

// ChangedFile is a protected file of a worktree. Its Mark stands for its content, and is empty if it is gone.
type ChangedFile struct {
	Dir  string `json:"dir"`
	Path string `json:"path"`
	Mark string `json:"mark,omitempty"`
}

// Baseline is what a folder's protected files are compared with. Its snapshots are whole, whatever is protected.
type Baseline struct {
	// Commit was checked out. It stands in for snapshots that are gone, and says from where a pull is new.
	Commit string `json:"commit,omitempty"`
	// Committed is a snapshot of that commit, or else of the files. Uncommitted is one of the files, if they differed.
	// In both, a change that was waiting for approval has been undone.
	Committed   string `json:"committed,omitempty"`
	Uncommitted string `json:"uncommitted,omitempty"`
	// Walked is true if they were taken without git.
	Walked bool `json:"walked,omitempty"`
}

// Baseline is the zero value for a plan that was made under no rule on files.
func (p *Plan) Baseline() Baseline { return p.ruling().Baseline }

// Difference returns what waits for a person's approval before the plan may close.
func (p *Plan) Difference() Difference {
	if p.State.Closed() {
		return Difference{}
	}
	return p.ruling().Difference
}

// NoteDifference replaces the difference that waits for a person.
func (p *Plan) NoteDifference(call Call, found Difference) {
	if slices.Equal(p.ruling().Difference.Files, found.Files) {
		return
	}
	ruling := p.editRuling(call)
	ruling.Difference, ruling.Denial = found, ""
	if len(found.Files) > 0 {
		p.record(call, EventHeld, nil, found.sentence())
	}
	p.settle()
}

func (d Difference) sentence() string {
	paths := make([]string, len(d.Files))
	for i, file := range d.Files {
		paths[i] = file.Path
	}
	return "Protected files were changed or deleted: " + text.List(lists.Distinct(paths)) + "."
}

func (p *Plan) refuseDifference() Refusal {
	ruling := p.ruling()
	if len(ruling.Difference.Files) == 0 {
		return nil
	}
	sentences := slices.Concat([]string{ruling.Difference.sentence()}, ruling.Difference.Reasons,
		[]string{ruling.Denial})
	return Refuse(ApprovalRequired, "", "%s", strings.TrimSpace(strings.Join(sentences, " "))).
		Advise(remedy.ApproveToClose{PlanID: p.ID, Checklist: p.Checklist, OrRestore: true})
}

// differenceExhibits show a person the difference, and any denial of it.
func (p *Plan) differenceExhibits() []Exhibit {
	difference := p.Difference()
	if len(difference.Files) == 0 {
		return nil
	}
	// The text may be cut, so the token covers the files through their digest.
	exhibits := []Exhibit{{
		Title: "Protected files that were changed",
		Text:  difference.Text + "\nDigest: " + digest(difference.Files),
		Diff:  true,
	}}
	if denial := p.ruling().Denial; denial != "" {
		exhibits = slices.Insert(exhibits, 0, Exhibit{Title: "Denied already, so the agent is to restore them", Text: denial})
	}
	return exhibits
}

// ProtectedChange is a difference in protected files that has been put to a person.
type ProtectedChange struct {
	// Standing is "waiting", "denied" or "approved".
	Standing string `json:"standing"`
	Text     string `json:"text"`
}

// ProtectedChanges returns the difference that keeps the plan open, and then those that were approved, newest first.
func (p *Plan) ProtectedChanges() (changes []ProtectedChange) {
	if p.FilesDenied() {
		changes = []ProtectedChange{{"denied", p.Difference().Text}}
	} else if len(p.Difference().Files) > 0 {
		changes = []ProtectedChange{{"waiting", p.Difference().Text}}
	}
	for _, shown := range slices.Backward(p.ruling().Approved) {
		changes = append(changes, ProtectedChange{"approved", shown})
	}
	return changes
}

// decideDifference applies a person's decision on the difference that they were shown.
func (p *Plan) decideDifference(call Call, d Decision) {
	if len(p.Difference().Files) == 0 {
		return
	}
	ruling := p.editRuling(call)
	if d.Approve {
		const mostKept = 5
		ruling.Approved = lists.AppendLatest(ruling.Approved, ruling.Difference.Text, mostKept)
		ruling.Difference, ruling.Denial = Difference{}, ""
		return
	}
	ruling.Denial = "Denied by " + call.Caller + "."
	if !text.Blank(d.Reason) {
		ruling.Denial += " " + strings.TrimSuffix(text.Clip(d.Reason, 1000), ".") + "."
	}
}
