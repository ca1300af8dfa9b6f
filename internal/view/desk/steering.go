package desk

import (
	"context"
	"encoding/json"

	"github.com/planstep/planstep/plan"
)

// Note is a person's words about a step, or with no step about the plan.
type Note struct {
	StepID string `json:"step_id"`
	Text   string `json:"text"`
}

// Answer answers a step's question. Token, if given, is that of the plan.Question that was shown.
type Answer struct {
	StepID string `json:"step_id"`
	Token  string `json:"token"`
	Text   string `json:"text"`
}

// Edit is a person's change to a plan.
type Edit struct {
	// Change has the form of one of update_plan's changes.
	Change json.RawMessage `json:"change"`
	Reason string          `json:"reason"`
	// Revision, if given, is the one that the person was shown.
	Revision *int `json:"revision"`
}

// Done completes a step on a person's word.
type Done struct {
	StepID   string `json:"step_id"`
	Result   string `json:"result"`
	Revision *int   `json:"revision"`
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
	return Steered{PlanID: planID}, d.Engine.Note(ctx, planID, note.StepID, note.Text, d.Via)
}

// Answer makes a step that asked a question ready again.
func (d Desk) Answer(ctx context.Context, planID string, answer Answer) (Steered, error) {
	question, err := d.Engine.AnswerQuestion(ctx, planID, answer.StepID, answer.Token, answer.Text, d.Via)
	return Steered{PlanID: planID, Question: question.Text}, err
}

// Edit adds, edits, skips or reopens a step, or abandons or reopens the plan.
func (d Desk) Edit(ctx context.Context, planID string, edit Edit) (Steered, error) {
	effect, err := d.Engine.Edit(ctx, planID, edit.Change, edit.Reason, edit.Revision, d.Via)
	return Steered{PlanID: planID, Effect: effect}, err
}

// Done completes a step without its checks.
func (d Desk) Done(ctx context.Context, planID string, done Done) (Steered, error) {
	return Steered{PlanID: planID}, d.Engine.MarkDone(ctx, planID, done.StepID, done.Result, done.Revision, d.Via)
}
