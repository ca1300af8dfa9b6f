package display

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/planstep/planstep/internal/review"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// Review leads with whether the work can be merged, and ends with the commands that go on.
func (s Screen) Review(r *review.Summary) string {
	var b strings.Builder
	verdict := s.paint(bold+";"+red, text.Line(r.Headline))
	if r.Ready && len(r.Flagged) > 0 {
		verdict = s.paint(bold+";"+yellow, text.Line(r.Headline))
	} else if r.Ready {
		verdict = s.paint(bold+";"+green, text.Line(r.Headline))
	}
	about := append([]string{r.PlanID}, r.Totals()...)
	if r.Branch != "" {
		about[0] = r.Branch
	}
	fmt.Fprintf(&b, "%s\n\n%s\n%s\n", verdict, s.paint(bold, s.fit(text.Clip(r.Goal, 300), 0)),
		text.Line(strings.Join(about, " · ")))
	var required []string
	for _, check := range r.Required {
		required = append(required, check.String())
	}
	s.field(&b, "", "Required checks", text.Line(strings.Join(required, ", ")))
	for _, check := range r.Required {
		if check.Review != nil && !check.Review.Approved {
			s.field(&b, "", "The reviewer", check.Review.Feedback)
		}
	}
	s.concerns(&b, r)

	fmt.Fprintf(&b, "\n%s\n", s.paint(bold, "Steps"))
	idWidth := 0
	for _, step := range r.Steps {
		idWidth = min(max(idWidth, runewidth.StringWidth(text.Line(step.ID))), 16)
	}
	for _, step := range r.Steps {
		s.reviewedStep(&b, step, idWidth, !r.Long() || step.Notable())
	}
	b.WriteString("\n")
	if s.Height > 0 && strings.Count(b.String(), "\n") > s.Height { // the first line has scrolled away
		b.WriteString(verdict + "\n")
	}
	for _, command := range r.Commands {
		fmt.Fprintf(&b, "%s %s\n", s.paint(dim, command.Purpose+":"), text.Printable(command.Line))
		if command.Note != "" {
			fmt.Fprintf(&b, "  %s\n", text.Line(command.Note))
		}
	}
	return strings.TrimRight(b.String(), "\n") + "\n"
}

// concerns are what waits for the person, and what is known against the work.
func (s Screen) concerns(b *strings.Builder, r *review.Summary) {
	const most = 20
	section := func(title string, colour style, count int, entry func(int) string) {
		if count > 0 {
			fmt.Fprintf(b, "\n%s\n", s.paint(colour, title))
		}
		for i := range min(count, most) {
			fmt.Fprintf(b, "  %s\n", entry(i))
		}
		if count > most {
			fmt.Fprintf(b, "  and %d more\n", count-most)
		}
	}
	section("Waiting for you", yellow, len(r.Needs), func(i int) string {
		return text.Line(r.Needs[i].Text) + "\n    " + s.paint(cyan, text.Printable(r.Needs[i].Command))
	})
	counting, listed := r.Findings.Counting().Texts(most), r.Findings.Listed().Texts(3)
	section("Against it", red, len(counting), func(i int) string { return text.Line(counting[i]) })
	section("Files to look at", red, len(r.Flagged), func(i int) string {
		return text.Line(r.Flagged[i].Path + " " + r.Flagged[i].Why + ".")
	})
	section("Also found", bold, len(listed), func(i int) string { return text.Line(listed[i]) })
}

func (s Screen) reviewedStep(b *strings.Builder, step review.Step, idWidth int, full bool) {
	const indent, mostFiles = "    ", 6
	id := runewidth.FillRight(text.Line(step.ID), idWidth)
	facts := append(step.Verdicts(), step.Effort()...)
	if !full {
		if len(step.Files) > 0 {
			facts = append([]string{review.SizeOf(step.Files)}, facts...)
		}
		rest := text.Line(strings.Join(facts, " · "))
		title := s.fit(text.Clip(step.Title, 100), runewidth.StringWidth(id+rest)+5)
		line := fmt.Sprintf("%s %s %s  %s", s.mark(step.Status), id, title, s.paint(dim, rest))
		fmt.Fprintln(b, strings.TrimSpace(line))
		return
	}
	fmt.Fprintf(b, "%s %s %s\n", s.mark(step.Status), id, s.fit(step.Title, runewidth.StringWidth(id)+3))
	line := func(colour style, untrusted string) {
		if !text.Blank(untrusted) {
			fmt.Fprintf(b, "%s%s\n", indent, s.paint(colour, s.fit(text.Clip(untrusted, 300), len(indent))))
		}
	}
	line(dim, strings.Join(append(whereabouts(step), facts...), " · "))
	if step.Review != nil && !step.Review.Approved && step.Review.Feedback != "" {
		line(red, "The reviewer: "+step.Review.Feedback)
	}
	if step.Problem != "" {
		line(red, "Last failure: "+step.Problem)
	} else if step.Result != "" {
		line(plain, "“"+text.Clip(step.Result, 200)+"”")
	}
	shown := review.Foremost(step.Files, mostFiles)
	for _, file := range shown {
		colour, why := plain, ""
		if file.Flag != "" {
			colour, why = red, "  ("+file.Why+")"
		}
		fmt.Fprintf(b, "%s%s  %s\n", indent, s.paint(dim, fmt.Sprintf("%10s", file.Size())),
			s.paint(colour, text.Line(file.Path)+why))
	}
	if len(shown) < len(step.Files) {
		line(dim, "in all "+review.SizeOf(step.Files))
	}
}

// whereabouts says how a step and its work stand, where its mark does not.
func whereabouts(step review.Step) (facts []string) {
	if step.Status != plan.Completed && step.Status != plan.Pending {
		facts = append(facts, review.StatusWords(step.Status))
	}
	if step.Commit != "" {
		facts = append(facts, fmt.Sprintf("commit %.8s", step.Commit))
	}
	if step.Unlanded {
		facts = append(facts, "work saved, not landed")
	}
	if step.FilesUnknown {
		facts = append(facts, "some files unknown")
	}
	if len(step.SharedWith) > 0 {
		facts = append(facts, "files shared with "+text.List(step.SharedWith))
	}
	return facts
}
