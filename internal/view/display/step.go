package display

import (
	"fmt"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// Step is all of one step.
func (s Screen) Step(step engine.WholeStep) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s %s  %s\n", s.mark(step.Status), text.Line(step.ID), s.paint(bold, text.Line(step.Title)))
	status := text.Line(step.Standing.Label)
	if step.Verified {
		status += ", verified by its checks"
	}
	if step.Unexpected {
		status += ", with an unexpected result"
	}
	s.field(&b, "  ", "Status", status)
	s.field(&b, "  ", "Time", timeSpent(step.Standing.Timing, time.Millisecond))
	s.field(&b, "  ", "Agent", step.Agent)
	s.field(&b, "  ", "Part of", step.Parent)
	s.field(&b, "  ", "After", strings.Join(step.DependsOn, ", "))
	for _, field := range plan.Fields() {
		if field.Name == "approval" && step.Standing.Approved {
			s.field(&b, "  ", field.Label, "given")
		} else if field.Name != "title" {
			s.field(&b, "  ", field.Label, field.Text(step.Spec))
		}
	}
	for _, f := range [][2]string{
		{"Held because", step.HoldReason}, {"Replanned because", step.Explanation},
		{"Previous result", step.PreviousResult}, {"Result", step.Result}, {"Evidence", step.Evidence}, {"Output", string(step.Output)},
	} {
		s.field(&b, "  ", f[0], f[1])
	}
	s.changes(&b, step.Changes)
	s.conversation(&b, step)
	for _, note := range step.Notes {
		s.field(&b, "  ", "Progress", note)
	}
	s.checkRuns(&b, "  ", step.CheckRuns)
	for i, failure := range step.Failures {
		fmt.Fprintf(&b, "  %s\n", s.paint(red, fmt.Sprintf("Failure %d", i+1)))
		for _, f := range [][2]string{
			{"Agent", failure.Agent}, {"Reason", failure.Reason}, {"Result", failure.Result},
			{"Evidence", failure.Evidence}, {"Output", string(failure.Output)},
		} {
			s.field(&b, "    ", f[0], f[1])
		}
		s.checkRuns(&b, "    ", failure.CheckRuns)
	}
	for _, call := range step.Trajectory {
		s.field(&b, "  ", "Called "+text.Line(call.Tool), call.Arguments+"\n"+call.Result)
	}
	return b.String()
}

func (s Screen) changes(b *strings.Builder, changes plan.Changes) {
	var lines []string
	for _, file := range changes.Files {
		size := fmt.Sprintf("+%d -%d", file.Added, file.Removed)
		if file.Binary {
			size = "binary or large"
		}
		lines = append(lines, fmt.Sprintf("%s (%s)", text.Line(file.Path), size))
	}
	if changes.MoreFiles > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", changes.MoreFiles))
	}
	if changes.FilesUnknown {
		lines = append(lines, "unknown, since a snapshot is missing")
	}
	s.field(b, "  ", "Folder", changes.Dir)
	s.field(b, "  ", "Files", strings.Join(lines, "\n"))
	s.field(b, "  ", "Shared with", strings.Join(changes.SharedWith, ", "))
}

func (s Screen) checkRuns(b *strings.Builder, indent string, runs []plan.CheckRun) {
	for _, run := range runs {
		outcome := fmt.Sprint(run.Outcome(), " in ", time.Duration(run.DurationMS)*time.Millisecond)
		if where := run.Where(); where != "" {
			outcome += ", " + where
		}
		s.field(b, indent, "Check "+text.Line(run.Name), outcome+"\n"+run.Output)
	}
}
