package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

const unseenFiles = "its files cannot be seen from here"

func (r *reading) object(kind ObstacleKind, format string, args ...any) {
	if obstacle := (Obstacle{kind, fmt.Sprintf(format, args...)}); !slices.Contains(r.Obstacles, obstacle) {
		r.Obstacles = append(r.Obstacles, obstacle)
	}
}

// conclude words the first line, and the commands that go on.
func (r *reading) conclude() {
	ofFiles := r.Obstacles // they matter less than the plan's own
	r.Obstacles = []Obstacle{}
	r.objectToPlan()
	r.objectToChecks()
	r.Obstacles = append(r.Obstacles, ofFiles...)
	if r.FilesUnknown {
		r.object(Unknown, unseenFiles)
	}
	if r.Ready = len(r.Obstacles) == 0; r.Ready {
		r.Headline = r.readiness()
	} else {
		var clauses []string
		for _, obstacle := range r.Obstacles {
			clauses = append(clauses, obstacle.Text)
		}
		r.Headline = "Not ready: " + strings.Join(clauses, "; ") + "."
	}
	r.advise()
}

func (r *reading) objectToPlan() {
	left := r.header.Total - r.header.Done
	switch {
	case r.State == plan.StateAbandoned:
		r.object(Abandoned, "the plan was abandoned")
	case r.live:
		r.object(Running, "a run is under way")
	case left == 0 && !r.State.Closed() && len(r.Needs) > 0:
		r.object(NotClosed, "closing waits for you")
	case left == 0 && !r.State.Closed():
		r.object(NotClosed, "the plan is not closed yet")
	}
	if left > 0 {
		r.object(Unfinished, "%d of %s unfinished%s", left, text.Count(r.header.Total, "step"), r.whyUnfinished())
	}
	if r.branch.Reverting != nil && !r.live {
		r.object(Unfinished, "the revert of step %s was cut short", text.Quote(r.branch.Reverting.StepID))
	}
	if len(r.branch.Parked) > 0 {
		r.object(Unfinished, "the tests of %s have not landed", text.List(r.branch.Parked))
	}
	failedCheck := slices.ContainsFunc(r.Required, func(c Check) bool { return c.Outcome == Failed })
	counting := slices.DeleteFunc(r.Findings.Counting(), func(f plan.Finding) bool { // those have their own clauses
		return f.Kind == plan.FindingUnfinished || f.Kind == plan.FindingCheckFailed && failedCheck
	})
	if len(counting) > 0 {
		r.object(Findings, "%s against it", text.Count(len(counting), "finding"))
	} else if r.State == plan.StatePartial && left == 0 && !failedCheck {
		r.object(Findings, "the plan was closed as partial")
	}
}

func (r *reading) whyUnfinished() string {
	tally := map[plan.Status]int{}
	for _, step := range r.Steps {
		tally[step.Status]++
	}
	var parts []string
	for _, status := range []plan.Status{plan.Blocked, plan.NeedsInput, plan.NeedsApproval} {
		if tally[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", tally[status], StatusWords(status)))
		}
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// readiness is the first line of work that has no obstacle. It says what a person might wrongly take for granted.
func (r *reading) readiness() string {
	line := "Ready to merge"
	switch {
	case !r.inRepository:
		line = "Done, outside any repository"
	case len(r.Files) == 0:
		line = "Done, with no file changed"
	case r.merge.done:
		line = "Merged into " + r.merge.target
	case r.merge.uncommitted:
		line = "Ready to merge, once committed"
	}
	line += ": " + r.Progress
	verified := slices.ContainsFunc(r.Steps, func(s Step) bool { return len(s.Checks) > 0 })
	var doubts []string
	switch {
	case slices.ContainsFunc(r.Required, func(c Check) bool { return c.Review != nil && c.Review.Overruled }):
		doubts = append(doubts, "a required review was overruled")
	case len(r.Required) > 0:
		line += ", and the required checks pass"
	case verified:
		doubts = append(doubts, "no check is required of the whole")
	default:
		doubts = append(doubts, "no check has verified it")
	}
	if r.merge.diverged && len(r.Required) > 0 {
		doubts = append(doubts, "they ran without the newer commits that it will be merged with")
	}
	if len(r.Flagged) > 0 {
		var paths []string
		for _, file := range r.Flagged {
			paths = append(paths, file.Path)
		}
		doubts = append(doubts, "look first at "+text.List(paths))
	}
	if doubts != nil {
		line += ". But " + strings.Join(doubts, ", and ")
	}
	return line + "."
}

// ToMerge begins the purpose of the command that merges.
const ToMerge = "To merge"

func (r *reading) advise() {
	add := func(purpose, line string) { r.Commands = append(r.Commands, Command{Purpose: purpose, Line: line}) }
	resume := func(line string) {
		r.Commands = append(r.Commands, Command{"To go on", line, "Add any other flags that the run had, such as a " +
			"budget: the plan does not keep them."})
	}
	has := func(kind ObstacleKind) bool {
		return slices.ContainsFunc(r.Obstacles, func(o Obstacle) bool { return o.Kind == kind })
	}
	if len(r.Files) > 0 {
		add("To read the change", advice.Command("diff", r.PlanID, ""))
	}
	landed := slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Status == plan.Completed && s.Commit != "" })
	switch {
	case r.merge.done:
	case r.merge.restore != "":
		add("To bring the branch back", r.merge.restore)
	case r.Branch != "" && !r.live && landed && len(r.Files) > 0:
		add("To take a step back", advice.Command("step revert", r.PlanID, "STEP"))
	}
	reopening := advice.Command("step reopen", r.PlanID, "")
	again := r.State.Closed() && !has(Abandoned) && (has(Unchecked) || has(CheckFailed) || has(Unfinished))
	switch {
	case r.live:
		add("To follow it", advice.Command("watch", r.PlanID, ""))
	case r.branch.Reverting != nil:
		add("To go on", advice.Command("step revert", r.PlanID, r.branch.Reverting.StepID))
	case again && r.run.ID != "":
		resume(reopening + " && " + r.resuming())
	case again:
		add("To have an agent go on, and close it again", reopening)
	case !r.State.Closed() && r.run.ID != "":
		resume(r.resuming())
	}
	if r.merge.lines == nil || len(r.Files) == 0 {
		return
	}
	purpose := ToMerge
	if has(Conflict) {
		purpose += ", and then settle the conflict"
	} else if !r.Ready {
		purpose += " it as it is"
	}
	r.Commands = append(r.Commands, Command{purpose, strings.Join(r.merge.lines, " && "), r.merge.note})
}
