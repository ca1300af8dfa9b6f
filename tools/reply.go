package tools

import (
	"cmp"
	"encoding/json"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/plan/remedy"
	"github.com/planstep/planstep/tools/paging"
)

// head starts every reply about a plan.
type head struct {
	PlanID   string     `json:"plan_id,omitempty"`
	Revision int        `json:"revision,omitempty"`
	State    plan.State `json:"state,omitempty"`
	plan.Inbox
}

func headOf(o plan.Overview) head {
	return head{PlanID: o.PlanID, Revision: o.Revision, State: o.State}
}

// foot ends every reply.
type foot struct {
	More     map[string]string `json:"more,omitempty"`
	Warnings []string          `json:"warnings,omitempty"`
	Cursor   string            `json:"cursor,omitempty"`
	Next     string            `json:"next"`
}

// cutFoot must be built after the rest of a reply, to know what was cut.
func cutFoot(c *paging.Cutter, sentence string, warnings []string, next paging.Cursor) foot {
	const longestAdvice = 1200
	f := foot{Cursor: next.String(), Next: text.Clip(sentence, longestAdvice)}
	if f.Cursor != "" {
		f.Next = advice.ContinuePaging
	} else if c.OwnWasCut {
		f.Next = advice.WithClause(text.Prefix(sentence, longestAdvice), advice.ReadWhatWasCut)
	}
	for _, warning := range paging.CutList(c, "warnings", warnings, inHistory) {
		f.Warnings = append(f.Warnings, text.Clip(warning, max(c.TextBytes, 300)))
	}
	f.More = c.More
	return f
}

// The calls that return what was cut.
const (
	inSteps   = "get_plan with plan_id"
	inReady   = "steps, as those pending with every prerequisite completed"
	inHistory = "get_plan with plan_id and history"
	inCharter = "get_plan with plan_id and cursor " + paging.InTexts + ":0"
)

func inStep(id string) string { return "get_plan with plan_id and step_id " + id }

// brief is a step in hand.
type brief struct {
	ID string `json:"id"`
	plan.Spec
	Parent         *plan.Enclosing `json:"parent,omitempty"`
	DependsOn      []string        `json:"depends_on"`
	Claim          int             `json:"claim"`
	Resumed        bool            `json:"resumed,omitempty"`
	Approved       bool            `json:"approved,omitempty"`
	HoldReason     string          `json:"hold_reason,omitempty"`
	Inputs         []plan.Input    `json:"inputs,omitempty"`
	LeftChanged    plan.FileList   `json:"left_changed,omitzero"`
	Notes          []string        `json:"notes,omitempty"`
	Failures       []failure       `json:"failures,omitempty"`
	PreviousResult string          `json:"previous_result,omitempty"`
	Explanation    string          `json:"explanation,omitempty"`
	Questions      []plan.Exchange `json:"questions,omitempty"`
	Messages       []plan.Message  `json:"messages,omitempty"`
}

type failure struct {
	Attempt int `json:"attempt"`
	plan.Failure
}

func cutBrief(c *paging.Cutter, b *plan.Brief) *brief {
	if b == nil {
		return nil
	}
	rest, own := inStep(b.ID), c.Own()
	spec := b.Spec
	spec.Call = nil             // a brief has the resolved one
	spec.Filing = plan.Filing{} // the details say as much
	out := &brief{
		ID: b.ID, Claim: b.Claim, Resumed: b.Resumed, Approved: b.Approved, HoldReason: own.Text(b.HoldReason, rest),
		Spec: reword(spec, rewording{
			text:  func(s string) string { return own.Text(s, rest) },
			names: func(field string, names []string) []string { return paging.CutList(c, field, names, rest) },
			json:  func(value json.RawMessage) json.RawMessage { return own.JSON(value, rest) },
		}),
		DependsOn:      paging.CutList(c, "depends_on", b.DependsOn, rest),
		PreviousResult: c.Text(b.PreviousResult, rest), Explanation: c.Text(b.Explanation, rest),
		Questions: cutQuestions(c, b.Questions, rest), Messages: cutMessages(c, b.Messages, rest),
	}
	out.LeftChanged = cutFiles(c, b.LeftChanged, rest)
	out.Call = own.JSON(b.ResolvedCall, rest+", as resolved_call")
	out.Parent, out.Inputs = cutEnclosing(c, b.Parent), cutInputs(c, "inputs", b.Inputs)
	out.Notes = cutNotes(c, "notes", b.Notes, rest)
	// The latest failures are the ones to learn from.
	for i := len(b.Failures) - len(paging.CutList(c, "failures", b.Failures, rest)); i < len(b.Failures); i++ {
		out.Failures = append(out.Failures, failure{b.EarlierFailures + i + 1, cutFailure(c, b.Failures[i], rest)})
	}
	return out
}

func cutInputs(c *paging.Cutter, name string, inputs []plan.Input) (out []plan.Input) {
	for _, input := range paging.CutList(c, name, inputs, "get_plan with plan_id and each prerequisite as step_id") {
		rest := inStep(input.ID)
		out = append(out, plan.Input{
			ID: input.ID, Title: c.Text(input.Title, rest), Result: c.Text(input.Result, rest),
			Output:   c.JSON(input.Output, rest),
			FileList: cutFiles(c, input.FileList, rest),
		})
	}
	return out
}

// cutFiles counts those that it leaves out with those that the list already lacks.
func cutFiles(c *paging.Cutter, list plan.FileList, rest string) plan.FileList {
	kept := min(len(list.Files), c.ListItems)
	out := plan.FileList{More: list.More + len(list.Files) - kept, Dir: c.Text(list.Dir, rest)}
	for _, path := range list.Files[:kept] {
		out.Files = append(out.Files, c.Text(path, rest))
	}
	return out
}

func cutFailure(c *paging.Cutter, f plan.Failure, rest string) plan.Failure {
	out := plan.Failure{Result: c.Text(f.Result, rest), Evidence: c.Text(f.Evidence, rest),
		Output: c.JSON(f.Output, rest), Reason: f.Reason}
	for _, run := range f.CheckRuns {
		if !run.Passed {
			run.Output, run.Dir, run.Commit, run.Files = c.Text(run.Output, rest), c.Text(run.Dir, rest), "", ""
			out.CheckRuns = append(out.CheckRuns, run)
		}
	}
	return out
}

// rewording says what becomes of each kind of a step's fields.
type rewording struct {
	text  func(string) string
	names func(field string, names []string) []string
	json  func(json.RawMessage) json.RawMessage
}

var stepFields = plan.Fields()

func reword(spec plan.Spec, by rewording) plan.Spec {
	spec.Section = by.text(spec.Section)
	for _, field := range stepFields {
		switch value := field.In(&spec).(type) {
		case *string:
			*value = by.text(*value)
		case *[]string:
			*value = by.names(field.Name, *value)
		case *json.RawMessage:
			*value = by.json(*value)
		}
	}
	return spec
}

// agentOf names who holds a step.
func (r planView) agentOf(s *plan.Step) string {
	if s.Status == plan.InProgress && plan.IsUnnamed(s.Agent) {
		if s.Agent == r.agent || s.Agent == "" && !plan.IsUnnamed(r.agent) {
			return "you"
		}
		return cmp.Or(s.Agent, remedy.Holder(""))
	}
	if s.Status != plan.InProgress && s.Status != plan.Completed {
		return ""
	}
	return s.Agent
}

type items = []json.RawMessage
