package hooks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/plan/remedy"
)

// reminderBytes bounds a reminder. Claude Code cuts a much longer one to about this.
const reminderBytes = 2000

func (h *hook) start() verdict {
	if h.RunAgent != "" {
		h.adopt()
		return verdict{}
	}
	if file := conversationFile(h.conversation); file != "" {
		h.known, _ = readConversation(file)
	}
	return verdict{text: h.remember()}
}

// remember describes the workspace's open plan: the conversation's own if it has one, or else the latest.
func (h *hook) remember() string {
	if h.RunAgent != "" {
		return "" // the run has told it of its one step
	}
	open, _ := ask(h, func(e *engine.Engine) ([]engine.Summary, error) { return e.OpenPlans(h.ctx) })
	var ids []string
	for _, summary := range open {
		ids = append(ids, summary.ID)
	}
	var own ownedPlan
	for _, owned := range h.known.Plans {
		if h.place.Workspace == "" || slices.Contains(ids, owned.ID) {
			own = *owned
			ids = slices.Insert(slices.DeleteFunc(ids, func(id string) bool { return id == own.ID }), 0, own.ID)
			break
		}
	}
	if len(ids) == 0 {
		return ""
	}
	reminder, _ := ask(h, func(e *engine.Engine) (reminder string, err error) {
		err = e.ViewAs(h.ctx, ids[0], own.Agent, func(p *plan.Plan, call plan.Call) error {
			if !p.State.Closed() {
				reminder = gather(p, call, own, ids[1:]).String()
			}
			return nil
		})
		return reminder, unlessUnknown(err)
	})
	return reminder
}

// reminder has lines that are cut alike until the whole fits, and an ending that is not.
type reminder struct {
	lines  []string
	ending string
}

func gather(p *plan.Plan, call plan.Call, own ownedPlan, others []string) (r reminder) {
	const mostSteps, mostNotes, mostMessages, mostOthers = 3, 3, 3, 3
	add := func(label, value string) {
		if value != "" {
			r.lines = append(r.lines, label+": "+text.Line(text.Clip(value, reminderBytes)))
		}
	}
	charter, overview := p.Charter(), p.Overview(call.Now)
	add(fmt.Sprintf("Open planstep plan %s (%s, %s)", p.ID, p.State, plan.ProgressText(p.Done, p.Total, p.Skipped)),
		charter.Goal)
	add("Constraints", charter.Constraints)
	steps := inProgress(p, own)
	for i, s := range steps[:min(len(steps), mostSteps)] {
		add(fmt.Sprintf("Step %s is in progress (%s, claim %d)", text.Quote(s.ID), remedy.Holder(s.Agent), s.Claim),
			p.Spec(s).Title)
		if i > 0 {
			continue
		}
		add("  Details", p.Spec(s).Details)
		add("  Done when", p.Spec(s).DoneWhen)
		for _, note := range last(p.Work(s).Notes, mostNotes) {
			add("  Note", note)
		}
	}
	current := func(m plan.Message) bool {
		step := p.Step(m.StepID)
		return step == nil || step.Status != plan.Completed && step.Status != plan.Skipped
	}
	messages := slices.DeleteFunc(p.MessagesAfter(0), func(m plan.Message) bool { return !current(m) })
	for _, message := range last(messages, mostMessages) {
		r.lines = append(r.lines, wordMessage(p.ID, message))
	}
	add("Also open", strings.Join(others[:min(len(others), mostOthers)], ", "))
	r.ending = "get_plan with plan_id has the rest. "
	if own.ID == "" {
		r.ending += "Take it up only if the user's request is about it, since another conversation may be at work on it."
	} else {
		r.ending += text.Clip(text.Line(advice.In(overview.Situation(own.Agent)).Next()), reminderBytes/4)
	}
	return r
}

// inProgress puts the conversation's own steps first.
func inProgress(p *plan.Plan, own ownedPlan) []*plan.Step {
	var mine, others []*plan.Step
	for _, s := range p.Steps {
		switch {
		case s.Status != plan.InProgress:
		case slices.ContainsFunc(own.Claims, func(c claim) bool { return c.StepID == s.ID }):
			mine = append(mine, s)
		default:
			others = append(others, s)
		}
	}
	return append(mine, others...)
}

func last[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }

func (r reminder) String() string {
	for width := reminderBytes; ; width = width * 9 / 10 {
		var b strings.Builder
		for _, line := range r.lines {
			b.WriteString(text.Clip(line, width) + "\n")
		}
		if b.WriteString(r.ending); b.Len() <= reminderBytes {
			return b.String()
		}
	}
}
