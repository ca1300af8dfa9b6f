package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// Comment is a person's words about one line of a diff.
type Comment struct {
	// StepID is empty for the diff of the whole plan.
	StepID string `json:"step_id"`
	Path   string `json:"path"`
	// Line counts in the file as it became, or if the line was Removed as it had been.
	Line    int    `json:"line"`
	Removed bool   `json:"removed"`
	Code    string `json:"code"`
	Text    string `json:"text"`
}

// Comment adds a person's step for each step that they have commented on, and opens the plan if it is closed.
// Like an Edit, it must be admitted.
func (p *Plan) Comment(call Call, comments []Comment) (effect Effect, err error) {
	if err := refuseComments(call, comments); err != nil {
		return effect, err
	}
	var subjects []*Step
	said := map[*Step][]string{}
	for _, c := range comments {
		s, err := p.subjectOf(c)
		if err != nil {
			return effect, err
		}
		if said[s] == nil {
			subjects = append(subjects, s)
		}
		said[s] = append(said[s], c.wording())
	}
	if p.State.Closed() {
		if _, err := p.Edit(call, Change{Op: OpReopen}, "There are comments on its changes.", nil); err != nil {
			return effect, err
		}
	}
	for _, s := range subjects {
		added, err := p.Edit(call, Change{Op: OpAdd, DraftStep: p.stepToMend(s, said[s])}, "", nil)
		if err != nil {
			return effect, err
		}
		effect.Added = append(effect.Added, added.Added...)
	}
	// The caps restrain an agent that plans. A full plan can be reviewed all the same.
	if p.Cap += len(subjects); p.TotalCap > 0 {
		p.TotalCap += len(subjects)
	}
	return effect, nil
}

func refuseComments(call Call, comments []Comment) error {
	const most = 100
	if len(comments) == 0 || len(comments) > most {
		return Refuse(InvalidArguments, "comments", "Send from 1 to %d at a time.", most)
	}
	for _, c := range comments {
		if text.Blank(c.Path) || c.Line < 1 || text.Blank(c.Text) {
			return Refuse(InvalidArguments, "comments", "Each needs a path, a line and a text.")
		}
		if err := refuseLongWords(fmt.Sprintf("the comment on %s:%d", text.Line(c.Path), c.Line), c.Text); err != nil {
			return err
		}
	}
	return refuseAgent(call)
}

// subjectOf is the step that a comment names, or else the last to have changed its file. It is nil if none is known to.
func (p *Plan) subjectOf(c Comment) (subject *Step, _ error) {
	if c.StepID != "" {
		return p.Find(c.StepID)
	}
	for _, s := range p.Steps {
		if s.Status != Completed || subject != nil && p.Work(s).FinishedAt < p.Work(subject).FinishedAt {
			continue
		}
		diff := p.StepChange(s).Diff
		if diff != nil && slices.ContainsFunc(diff.Files, func(f FileDiff) bool { return f.Path == c.Path }) {
			subject = s
		}
	}
	return subject, nil
}

// wording keeps the file's name and code to one line each, so that neither can pass for the person's words.
func (c Comment) wording() string {
	const longest = 300
	place := fmt.Sprintf("%s, line %d", text.Clip(text.Line(c.Path), longest), c.Line)
	if c.Removed {
		place += ", which was removed"
	}
	return place + ":\n> " + text.Clip(text.Line(c.Code), longest) + "\n" + strings.TrimSpace(c.Text)
}

// stepToMend comes after the step that was commented on, if any, and must pass the same checks.
func (p *Plan) stepToMend(s *Step, comments []string) DraftStep {
	draft := DraftStep{DependsOn: []string{}}
	for n := 1; draft.ID == "" || p.byID[draft.ID] != nil; n++ {
		draft.ID = "mend-" + strconv.Itoa(n)
	}
	subject := ""
	if s != nil {
		subject = "“" + text.Clip(text.Line(p.Spec(s).Title), 100) + "”"
		if draft.Checks = p.Spec(s).Checks; !s.skipped() {
			draft.DependsOn = []string{s.ID}
		}
	}
	draft.Title = "Act on " + text.Count(len(comments), "comment") + " on " + cmp.Or(subject, "the changes")
	draft.Details = "A person has commented on these lines, which may have moved since.\n\n" +
		strings.Join(comments, "\n\n")
	return draft
}
