// Package reviewer puts a change before a model that did not make it: the folder that it reads, its prompt,
// and the one call by which it answers. It starts no host and stores nothing.
package reviewer

import (
	"encoding/json"
	"time"

	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// Model is the name of the reviewer that is no host, but the model of [models.review].
const Model = "model"

// Request is one start of a reviewer.
type Request struct {
	// By is a host's name, or Model.
	By             string
	PlanID, StepID string
	// Dir is a Folder, which is thrown away afterwards.
	Dir, Prompt string
	// Timeout is zero to leave that to whoever starts the reviewer.
	Timeout time.Duration
}

// Answer is how a start ended.
type Answer struct {
	// Verdict is nil if it gave none, and Silence then says how it ended.
	Verdict *Verdict
	Silence string
	// TimedOut is true if asking again would only take as long.
	TimedOut bool
	Usage    plan.Usage
}

// Verdict is the arguments of Tool.
type Verdict struct {
	Approved bool
	Feedback string
}

// The tool that only a reviewer is offered. Nothing that it says or writes elsewhere is a verdict.
const (
	Tool            = "give_verdict"
	ToolDescription = "Give your verdict, once, when you have read enough. It ends the review."
	ToolSchema      = `{"type":"object","properties":{` +
		`"feedback":{"type":"string","description":"If you refuse: what is wrong, where, and what would mend it. ` +
		`If you approve: one sentence on what you confirmed."},` +
		`"approved":{"type":"boolean"}},"required":["approved","feedback"]}`
)

// longestFeedback is as much as is kept of a command's output, so that a brief with several failures fits a reply.
const longestFeedback = 2000

// ParseVerdict refuses, in words for the reviewer, all but a plain yes and a no that can be acted on.
func ParseVerdict(arguments []byte) (*Verdict, error) {
	var given struct {
		Approved json.RawMessage
		Feedback string
	}
	err := json.Unmarshal(arguments, &given)
	verdict := &Verdict{Feedback: secret.MaskKnown(given.Feedback)}
	switch said := string(given.Approved); {
	case err != nil || said != "true" && said != "false" && said != `"true"` && said != `"false"`:
		return nil, plan.Refuse(plan.InvalidArguments, "", "Give approved as true or false, and feedback as a string.")
	case len(verdict.Feedback) > longestFeedback:
		return nil, plan.Refuse(plan.TooLarge, "feedback", "It has %d bytes, and the limit is %d. "+
			"Keep what matters most, and call %s again.", len(verdict.Feedback), longestFeedback, Tool)
	default:
		verdict.Approved = said == "true" || said == `"true"`
	}
	if !verdict.Approved && text.Blank(verdict.Feedback) {
		return nil, plan.Refuse(plan.InvalidArguments, "feedback",
			"Say what is wrong, since the work is mended from this alone, and call %s again.", Tool)
	}
	return verdict, nil
}
