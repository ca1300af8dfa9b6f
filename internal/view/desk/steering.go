package desk

import (
	"context"
	"encoding/json"

	"github.com/planstep/planstep/plan"
)

// Repeatable is part of a request that may be sent again when its reply is lost.
type Repeatable struct {
	// Once, if given, names the act. Sent again under that name, it succeeds and changes nothing.
	Once string `json:"once,omitempty"`
}

// Note is a person's words about a step, or with no step about the plan.
type Note struct {
	StepID string `json:"step_id"`
	Text   string `json:"text"`
	Repeatable
}

// Answer answers a step's question. Token, if given, is that of the plan.Question that was shown.
type Answer struct {
	StepID string `json:"step_id"`
	Token  string `json:"token"`
	Text   string `json:"text"`
	Repeatable
}

// Edit is a person's change to a plan.
type Edit struct {
	// Change has the form of one of update_plan's changes.
	Change json.RawMessage `json:"change"`
	Reason string          `json:"reason"`
	// Revision, if given, is the one that the person was shown.
	Revision *int `json:"revision"`
	Repeatable
}

// Done completes a step on a person's word.
type Done struct {
	StepID   string `json:"step_id"`
	Result   string `json:"result"`
	Revision *int   `json:"revision"`
	Repeatable
}

// Comments are a person's words about lines of a plan's changes.
type Comments struct {
	Comments []plan.Comment `json:"comments"`
	Repeatable
}

// Steered is the reply to each of these.
type Steered struct {
	// PlanID is the whole id.
	PlanID string `json:"plan_id"`
	// Question is the one that was answered.
	Question string `json:"question,omitempty"`
	plan.Effect
}

// Note leaves a message for the agents.
func (d Desk) Note(ctx context.Context, planID string, note Note) (Steered, error) {
	return Steered{PlanID: planID}, d.Engine.Once(note.Once).Note(ctx, planID, note.StepID, note.Text, d.Via)
}

// Answer makes a step that asked a question ready again.
func (d Desk) Answer(ctx context.Context, planID string, answer Answer) (Steered, error) {
	e := d.Engine.Once(answer.Once)
	question, err := e.AnswerQuestion(ctx, planID, answer.StepID, answer.Token, answer.Text, d.Via)
	return Steered{PlanID: planID, Question: question.Text}, err
}

// Edit adds, edits, skips or reopens a step, or abandons or reopens the plan.
func (d Desk) Edit(ctx context.Context, planID string, edit Edit) (Steered, error) {
	effect, err := d.Engine.Once(edit.Once).Edit(ctx, planID, edit.Change, edit.Reason, edit.Revision, d.Via)
	return Steered{PlanID: planID, Effect: effect}, err
}

// Done completes a step without its checks.
func (d Desk) Done(ctx context.Context, planID string, done Done) (Steered, error) {
	err := d.Engine.Once(done.Once).MarkDone(ctx, planID, done.StepID, done.Result, done.Revision, d.Via)
	return Steered{PlanID: planID}, err
}

func (d Desk) comment(ctx context.Context, planID string, sent Comments) (Steered, error) {
	effect, err := d.Engine.Once(sent.Once).Comment(ctx, planID, sent.Comments, d.Via)
	return Steered{PlanID: planID, Effect: effect}, err
}
