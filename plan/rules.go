package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// This file holds a plan to its owner's rules. The caller looks at the files, and the plan judges what was found.

// RuleSet is what one source, a configuration or a project's trusted file, asks of a plan that is to close.
type RuleSet struct {
	Source string    `json:"source"`
	Read   time.Time `json:"read"`
	// Required names the checks that must pass, and Protect has the patterns of files that must not change.
	Required []string `json:"required,omitempty"`
	Protect  []string `json:"protect,omitempty"`
}

// ruling is how a plan stands with its owner's rules.
type ruling struct {
	// Sets are the rules that the plan was made under.
	Sets     []RuleSet `json:"sets,omitempty"`
	Baseline Baseline  `json:"baseline,omitzero"`
	// Difference waits for a person. Denial is their word against it.
	Difference Difference `json:"difference,omitzero"`
	Denial     string     `json:"denial,omitempty"`
	// Waiting is the answer that a run could not close the plan with.
	Waiting waitingAnswer `json:"waiting,omitzero"`
	// Approved are the latest differences that a person has said yes to, as they were shown.
	Approved []string `json:"approved,omitempty"`
	// Runs are those of the required checks at the last try to close.
	Runs []CheckRun `json:"runs,omitempty"`
	// RunsAt is where in the history they ended.
	RunsAt int `json:"runs_at,omitempty"`
	// Written are the first uncommitted files that the required checks have been seen to write.
	Written []string `json:"written,omitempty"`
	// Findings are those that the files showed, or that came with an import.
	Findings []notedFinding `json:"findings,omitempty"`
}

var rulings = recordKind[ruling]{name: "rules"}

// eventChecked records that a required check passed.
const eventChecked = "checked"

// ruling reads no record of a plan that has never been under rules.
func (p *Plan) ruling() ruling {
	if !p.HasRuling {
		return ruling{}
	}
	return rulings.read(p, "")
}

func (p *Plan) editRuling(call Call) *ruling {
	p.HasRuling = true
	return rulings.edit(p, call, "")
}

// NoteRules records the rules that a new plan is made under, and what its protected files are compared with.
func (p *Plan) NoteRules(call Call, sets []RuleSet, base Baseline) {
	ruling := p.editRuling(call)
	ruling.Sets, ruling.Baseline = sets, base
}

// NotedRules returns the rules that the plan was made under.
func (p *Plan) NotedRules() []RuleSet { return p.ruling().Sets }

// WrittenByChecks names files that the required checks have written at tries to close.
func (p *Plan) WrittenByChecks() []string { return p.ruling().Written }

// Inspection is what came of looking at the files of a plan that is to close.
type Inspection struct {
	// Runs are those of the required checks, up to the first that failed.
	Runs []CheckRun
	// Written are the uncommitted files that they wrote.
	Written    []string
	Difference Difference
}

// NoteInspection records one, and returns why the plan may not close, if it may not. That refusal comes with
// a change to be stored. With partial, a failed check lets the plan close, but not as completed.
func (p *Plan) NoteInspection(call Call, found Inspection, partial bool) (problems Refusal) {
	const mostWritten = 500
	ruling, runs := p.editRuling(call), slices.Clone(found.Runs)
	for i, run := range runs {
		runs[i].SecondTry = run.retries(ruling.Runs)
	}
	ruling.Runs, ruling.RunsAt = runs, p.Events
	written := lists.Distinct(slices.Concat(ruling.Written, found.Written))
	ruling.Written = written[:min(len(written), mostWritten)]
	p.NoteDifference(call, found.Difference)
	var unmet []string
	for _, run := range found.Runs {
		if run.Passed {
			p.record(call, eventChecked, nil, p.requiredOutcome(run))
			continue
		}
		output := strings.TrimSpace(run.Output)
		p.record(call, EventCheckFailed, nil, p.requiredOutcome(run), FieldChange{Field: "output", To: output})
		if unmet = append(unmet, p.requiredOutcome(run)); !partial {
			remedy := remedy.MendAndClose{PlanID: p.ID, Checklist: p.Checklist}
			failed := Refuse(CheckFailed, "", "%s", p.requiredOutcome(run))
			problems = failed.adviseAndQuote(remedy, run.printed())
		}
	}
	if problems = append(p.refuseDifference(), problems...); problems == nil && unmet != nil {
		charter := p.editCharter()
		charter.Unmet = append(charter.Unmet, unmet...)
	}
	p.settle()
	return problems
}

// closingFindings say what stood in the way at the last try to close a plan that is still open.
func (p *Plan) closingFindings() (found Findings) {
	ruling := p.ruling()
	if p.State.Closed() {
		return nil
	}
	if slices.ContainsFunc(ruling.Runs, func(run CheckRun) bool { return !run.Passed }) {
		for _, latest := range p.LatestRuns() {
			if latest.StepID == "" && !latest.Run.Passed && !p.Overruled("") {
				words := p.requiredOutcome(latest.Run)
				found = append(found, Finding{Kind: FindingCheckFailed, Text: words, Counts: true})
			}
		}
	}
	if len(ruling.Difference.Files) > 0 {
		words := strings.TrimSpace(ruling.Difference.sentence() + " " + ruling.Denial)
		found = append(found, Finding{Kind: FindingProtectedFiles, Text: words, Counts: true})
	}
	return found
}

// printed is the end of the refusal for a failed check.
func (r CheckRun) printed() string {
	if r.Refused() {
		return "Only a person can overrule it, with `planstep approve`. It says:\n" + r.Output
	}
	if output := strings.TrimSpace(r.Output); output != "" {
		return "Its output ends:\n" + output
	}
	return "It printed nothing."
}

// requiredOutcome names no folder for a plan on a branch, whose worktrees go when their run ends.
func (p *Plan) requiredOutcome(run CheckRun) string {
	where := run.Where()
	if run.Commit != "" && p.Branch().Tip != "" {
		where = fmt.Sprintf("at commit %.8s", run.Commit)
	}
	return strings.TrimSpace(fmt.Sprintf("The required check %s %s %s", text.Quote(run.Name), run.Outcome(), where)) + "."
}

// finishedUnapproved is true of a plan that no person has approved, and that has no step left to wait
// for one, since it was imported finished.
func (p *Plan) finishedUnapproved() bool {
	return p.Approval && !p.Approved && p.State == StateReadyToAggregate && p.Total > 0
}

// RefuseUnapproved keeps a plan from being completed that needs a person's approval and has had none.
func (p *Plan) RefuseUnapproved() error {
	if !p.finishedUnapproved() {
		return nil
	}
	return Refuse(ApprovalRequired, "", "Every plan here needs a person's approval, and this one has had none.").
		Advise(remedy.ApproveToClose{PlanID: p.ID, Checklist: p.Checklist})
}

// closingWaits reports whether a person must decide before the plan may close.
func (p *Plan) closingWaits() bool {
	return p.finishedUnapproved() || len(p.Difference().Files) > 0 && !p.FilesDenied()
}

// FilesDenied reports whether a person has said no to the protected files as they are. It is then the agent's move.
func (p *Plan) FilesDenied() bool { return len(p.Difference().Files) > 0 && p.ruling().Denial != "" }
