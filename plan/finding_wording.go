package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// This file holds an agent to the wording of a person's step: one that came from a plan file or a
// template, or that a person added, edited or approved. The agent may add to it, and take nothing away.

// Wording is what a person asked for in a step that has been rewritten since.
type Wording struct {
	Title    string `json:"title,omitempty"`
	Details  string `json:"details,omitempty"`
	DoneWhen string `json:"done_when,omitempty"`
	// InFile is true if the latest rewriting came from the linked file.
	InFile bool `json:"in_file,omitempty"`
}

func wordingOf(spec Spec) Wording {
	return Wording{Title: spec.Title, Details: spec.Details, DoneWhen: spec.DoneWhen}
}

// wordingPart is one of a Wording's texts.
type wordingPart struct {
	field, label string
	text         *string
}

func (w *Wording) parts() []wordingPart {
	return []wordingPart{
		{"title", "title", &w.Title}, {"done_when", "done condition", &w.DoneWhen}, {"details", "details", &w.Details},
	}
}

// askedWording is the person's wording of a step that has been rewritten, and else the step's own.
func (p *Plan) askedWording(s *Step) Wording {
	asked := *cmp.Or(p.Work(s).Asked, new(wordingOf(p.Spec(s))))
	asked.InFile = false
	return asked
}

// confirmWording makes a step a person's, as it now reads.
func (p *Plan) confirmWording(s *Step) {
	s.set(persons, true)
	if s.has(rewritten) {
		s.set(rewritten, false)
		p.editWork(s).Asked = nil
	}
}

// noteRewording follows a step's rewriting from old to spec.
func (r *revision) noteRewording(s *Step, old, spec Spec) {
	was, is := wordingOf(old), wordingOf(spec)
	byPerson := r.call.By == ByPerson
	if was == is || !byPerson && !s.has(persons|agreed) {
		return
	}
	asked := *cmp.Or(r.Work(s).Asked, &was)
	for i, part := range asked.parts() {
		before, after := *was.parts()[i].text, *is.parts()[i].text
		// Nobody can tell who added to the file, so that binds too.
		if before != after && (byPerson || r.call.FromFile && keeps(*part.text, after)) {
			*part.text = after
		}
	}
	if asked.InFile = false; asked == is && (byPerson || !r.call.FromFile) {
		r.confirmWording(s)
		return
	}
	asked.InFile = r.call.FromFile
	s.set(rewritten, true)
	r.editWork(s).Asked = &asked
}

func (p *Plan) wordingFindings(s *Step) Findings {
	if !s.has(rewritten) {
		return nil
	}
	asked, is := *p.Work(s).Asked, wordingOf(p.Spec(s))
	var losses []string
	for i, part := range asked.parts() {
		switch now := *is.parts()[i].text; {
		case keeps(*part.text, now):
		case text.Blank(now):
			losses = append(losses, fmt.Sprintf("lost its %s, %s", part.label, excerpt(*part.text)))
		default:
			losses = append(losses, fmt.Sprintf("had its %s changed from %s to %s",
				part.label, excerpt(lostLine(*part.text, now)), excerpt(now)))
		}
	}
	switch lost := strings.Join(losses, ", and "); {
	case losses != nil && asked.InFile:
		return s.finding(FindingEditedInFile, true, "was edited in the file: it %s.", lost)
	case losses != nil:
		return s.finding(FindingReworded, true, "is a person's, and %s.", lost)
	case asked.InFile:
		return s.finding(FindingWordingAdded, false, "had its wording added to in the file.")
	}
	return s.finding(FindingWordingAdded, false, "is a person's, and an agent added to its wording.")
}

// restoreWording is the change that gives a step the person's wording again.
func (p *Plan) restoreWording(s *Step) (c Change) {
	if asked := p.Work(s).Asked; asked != nil {
		c.Title, c.Details, c.DoneWhen = asked.Title, asked.Details, asked.DoneWhen
		for _, part := range asked.parts() {
			if *part.text == "" {
				c.Clear = append(c.Clear, part.field)
			}
		}
	}
	return c
}

// Keeps reports whether a step still asks all that it did as earlier, whatever it has gained.
func (s Spec) Keeps(earlier Spec) bool {
	return keeps(earlier.Title, s.Title) && keeps(earlier.Details, s.Details) && keeps(earlier.DoneWhen, s.DoneWhen)
}

// keeps reports whether a text still has each line of what was asked, whatever it has gained.
func keeps(asked, now string) bool { return lostLine(asked, now) == "" }

// lostLine returns the first line of what was asked that a text no longer has, after the lines before it.
// Spacing, case and a line's last punctuation are no part of it.
func lostLine(asked, now string) string {
	rest := spaced(now)
	for line := range strings.Lines(asked) {
		wanted := spaced(strings.TrimRight(line, ".,;:!。 \t\r\n"))
		at := strings.Index(rest, wanted)
		if at < 0 {
			return strings.TrimSpace(line)
		}
		rest = rest[at+len(wanted)-len(" "):]
	}
	return ""
}

// Scripts that put no spaces between words are taken a character at a time.
var wordOrSign = text.LazyRegexp(`[\p{Latin}\p{Cyrillic}\p{Greek}\pN_]+|\S`)

// spaced puts one space round each word and sign, so that "10" is not found in "100".
func spaced(words string) string {
	found := wordOrSign().FindAllString(strings.ToLower(words), -1)
	return strings.Join(slices.Concat([]string{""}, found, []string{""}), " ")
}

func excerpt(words string) string { return text.Quote(text.Clip(words, 120)) }

// Abandoned is what an agent left of a plan.
type Abandoned struct {
	PlanID string
	// Left are a person's steps that were not done, in their words. Titles are those of all steps.
	Left   []Spec
	Titles []string
}

// LeftByAgent is the zero value unless an agent abandoned the plan.
func (p *Plan) LeftByAgent() (a Abandoned) {
	if p.State != StateAbandoned || p.abandonedByPerson() {
		return a
	}
	a.PlanID = p.ID
	for _, s := range p.Steps {
		a.Titles = append(a.Titles, p.Spec(s).Title)
		if s.Status == Completed || !s.has(persons|agreed) || s.skipped() && s.has(excused) || p.dispensable(s) {
			continue
		}
		asked := p.askedWording(s)
		a.Left = append(a.Left, Spec{Title: asked.Title, Details: asked.Details, DoneWhen: asked.DoneWhen})
	}
	return a
}
