package plan_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// commands is the scenario language. To extend it, add a row here and to testdata/README.md.
var commands = map[string]command{
	"create":        with(create),
	"import":        with(importDocument),
	"reimport":      func(c *turn) (any, error) { return importDocument(c, *c.plan.Document()) },
	"new-checklist": with(newChecklist),

	"take":       with(take),
	"report":     with(report),
	"checks-end": with(checksEnd),
	"baseline":   with(baseline),
	"tool-call":  with(toolCall),
	"update":     with(update),
	"checklist":  with(checklist),
	"answer":     with(answer),
	"file":       with(followFile),

	"hold":        with(hold),
	"hold-before": with(holdBefore),
	"decide":      with(decide),

	"note":  with(note),
	"reply": with(reply),
	"edit":  with(edit),
	"done":  with(done),
	"inbox": with(inbox),
	"times": func(c *turn) (any, error) { return fmt.Sprintf("%+v", c.plan.Timings(c.now)), nil },

	"step":     with(step),
	"graph":    graph,
	"summary":  summary,
	"overview": func(c *turn) (any, error) { return c.plan.Overview(c.now), nil },
	"advice": func(c *turn) (any, error) {
		return advice.In(c.plan.Overview(c.now).Situation(c.call.Agent)).Next(), nil
	},
	"findings":  findings,
	"continues": with(continues),
	"fields":    with(fields),

	"wait":     with(wait),
	"settings": configure,
}

type stepArgs struct {
	StepID string `json:"step_id"`
}

func (c *turn) header() plan.Header {
	return plan.Header{ID: "p1", Workspace: c.settings.Workspace, Cap: c.settings.MaxSteps}
}

// admit adds what is wrong with the plan as a whole to the problems of the call that made or revised it.
func (c *turn) admit(err error) error {
	if c.plan == nil {
		return err
	}
	rules := plan.Rules{MaxSteps: c.settings.MaxSteps, MaxTotalSteps: 3 * c.settings.MaxSteps}
	return append(plan.Problems(err), plan.Problems(c.plan.Admit(rules))...).Err()
}

func create(c *turn, draft plan.Draft) (_ any, err error) {
	c.plan, err = plan.New(c.call, c.header(), draft)
	return nil, c.admit(err)
}

func importDocument(c *turn, doc plan.Document) (_ any, err error) {
	c.plan, err = plan.Import(c.call, c.header(), &doc)
	return nil, c.admit(err)
}

func newChecklist(c *turn, list plan.Checklist) (_ any, err error) {
	c.plan, err = plan.NewChecklist(c.call, c.header(), list)
	return nil, c.admit(err)
}

type takeArgs struct {
	stepArgs
	TakeOver bool `json:"take_over"`
}

func take(c *turn, args takeArgs) (any, error) {
	return c.plan.Take(c.call, args.StepID, args.TakeOver)
}

type pendingReport struct {
	agent  string
	report plan.Report
	epoch  int
}

func report(c *turn, r plan.Report) (any, error) {
	move, err := c.plan.Report(c.call, r, nil)
	if move.ChecksDue != nil {
		c.checking = &pendingReport{c.call.Agent, r, move.Epoch}
	}
	return move, err
}

// checksEnd makes the waiting report again, with the outcome of its checks.
func checksEnd(c *turn, runs []plan.CheckRun) (any, error) {
	require.NotNil(c.t, c.checking, "%s: no report waits for checks", c.data.Pos)
	c.call.Agent = c.checking.agent
	return c.plan.Report(c.call, c.checking.report, &plan.Verdict{Epoch: c.checking.epoch, Runs: runs})
}

func baseline(c *turn, check string) (any, error) {
	c.plan.NotePassedAtStart(c.call, check)
	return nil, nil
}

type toolCallArgs struct {
	stepArgs
	plan.ToolCall
	Ends *int
}

func toolCall(c *turn, args toolCallArgs) (any, error) {
	index := -1
	if args.Ends != nil {
		index = *args.Ends
	}
	index, err := c.plan.RecordToolCall(c.call, args.StepID, index, args.ToolCall)
	return fmt.Sprint("tool call ", index), err
}

func update(c *turn, u plan.Update) (any, error) {
	effect, err := c.plan.Update(c.call, u)
	return effect, c.admit(err)
}

func checklist(c *turn, list plan.Checklist) (any, error) {
	effect, err := c.plan.ApplyChecklist(c.call, list)
	return effect, c.admit(err)
}

func followFile(c *turn, edits plan.FileEdits) (any, error) {
	c.plan.File = "PLAN.md"
	effect, warnings, err := c.plan.FollowFile(c.call, edits)
	return struct {
		plan.Effect
		Warnings []string
	}{effect, warnings}, c.admit(err)
}

type answerArgs struct {
	Answer  string
	Partial bool
}

func answer(c *turn, args answerArgs) (any, error) {
	stored, err := c.plan.Answer(c.call, args.Answer, args.Partial)
	return repeatUnless(stored), err
}

func repeatUnless(changed bool) any { return struct{ Repeated bool }{!changed} }

func hold(c *turn, args stepArgs) (any, error) {
	question, err := c.plan.Hold(args.StepID)
	return c.show(question), err
}

func holdBefore(c *turn, args stepArgs) (any, error) {
	return c.show(c.plan.HoldBefore(args.StepID)), nil
}

// show puts a question to the person, who answers it with decide.
func (c *turn) show(question *plan.Hold) any {
	if question == nil {
		return nil
	}
	c.shown = question
	return strings.ReplaceAll(question.String(), "\n\n", "\n") // a blank line would end the recorded outcome
}

func decide(c *turn, d plan.Decision) (any, error) {
	require.NotNil(c.t, c.shown, "%s: no hold was shown", c.data.Pos)
	d.StepID, d.Token = c.shown.StepID, c.shown.Token
	c.call.By = plan.ByPerson
	applied, err := c.plan.Decide(c.call, d)
	return repeatUnless(applied), err
}

func step(c *turn, args stepArgs) (any, error) {
	s, err := c.plan.Find(args.StepID)
	if err != nil {
		return nil, err
	}
	return struct {
		plan.DocumentStep
		Gates []string
	}{c.plan.Whole(s), c.plan.Gates(s)}, nil
}

// fields prints a step as the views do, from the description of its fields.
func fields(c *turn, args stepArgs) (any, error) {
	s, err := c.plan.Find(args.StepID)
	if err != nil {
		return nil, err
	}
	var lines strings.Builder
	for _, field := range plan.Fields() {
		if value := field.Text(c.plan.Spec(s)); value != "" {
			fmt.Fprintf(&lines, "%s (%s): %s\n", field.Label, field.Kind(), value)
		}
	}
	return lines.String(), nil
}

func findings(c *turn) (any, error) {
	var lines strings.Builder
	for _, f := range c.plan.Findings() {
		fmt.Fprintf(&lines, "%s %s: %s\n", map[bool]string{true: "counts", false: "listed"}[f.Counts], f.Kind, f.Text)
	}
	return lines.String(), nil
}

func continues(c *turn, list plan.Checklist) (any, error) {
	return c.plan.ContinuedBy(list), nil
}

func graph(c *turn) (any, error) {
	var lines strings.Builder
	for _, s := range c.plan.InOrder() {
		fmt.Fprintf(&lines, "%s %q, %s, after %v\n", s.ID, c.plan.Spec(s).Title, s.Status, s.DependsOn)
	}
	return lines.String(), nil
}

func summary(c *turn) (any, error) {
	doc := c.plan.Document()
	doc.Steps, doc.History = nil, nil
	return doc, nil
}

func wait(c *turn, duration string) (any, error) {
	d, err := time.ParseDuration(duration)
	c.now = c.now.Add(d)
	return "it is " + c.now.Format(time.TimeOnly), err
}

// configure changes the settings that are given, and leaves the rest.
func configure(c *turn) (any, error) {
	c.readArguments(&c.settings)
	return c.settings, nil
}
