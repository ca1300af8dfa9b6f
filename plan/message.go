package plan

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
)

// Message is what a person has said to the agents that work on a plan. Only a
// person's call makes one: no tool's argument and no imported file does.
type Message struct {
	// Seq is that of the event in the history that the message came with.
	Seq  int    `json:"seq"`
	From string `json:"from"`
	// Kind is "note", "approval", "denial", "answer" or "edit".
	Kind string `json:"kind"`
	// StepID is empty for a message about the plan as a whole.
	StepID string `json:"step_id,omitempty"`
	Text   string `json:"text"`
}

const (
	noteMessage     = "note"
	approvalMessage = "approval"
	denialMessage   = "denial"
	answerMessage   = "answer"
	editMessage     = "edit"
)

const (
	// LongestWords bounds a message's text as JSON, so that any message fits a reply whole.
	LongestWords = 3000
	// mostMessages bounds the index. Older ones are left to the history.
	mostMessages = 1000
)

// messageRef is an entry of a plan's index of messages, which runs from the oldest.
type messageRef struct {
	Seq    int    `json:"seq"`
	StepID string `json:"step_id,omitempty"`
}

var (
	messageRecords = recordKind[Message]{name: "message"}
	messageIndex   = recordKind[[]messageRef]{name: "messages"}
)

// Note leaves a person's words for the agents, about a step or with no id about the plan.
func (p *Plan) Note(call Call, stepID, words string) error {
	if err := p.refuseWords(call, words); err != nil {
		return err
	}
	var s *Step
	if stepID != "" {
		var err error
		if s, err = p.Find(stepID); err != nil {
			return err
		}
	}
	p.record(call, EventNoted, s, words)
	p.tell(call, p.Events, noteMessage, stepID, words)
	return nil
}

func (p *Plan) refuseWords(call Call, words string) error {
	if err := refuseAgent(call); err != nil {
		return err
	}
	if text.Blank(words) {
		return Refuse(InvalidArguments, "text", "It is blank.")
	}
	if err := refuseLongWords("text", words); err != nil {
		return err
	}
	return p.refuseIfClosed()
}

func refuseAgent(call Call) error {
	if call.By != ByPerson {
		return Refuse(Forbidden, "", "Only a person can do this.")
	}
	return nil
}

func refuseLongWords(where, words string) error {
	if size := sizeAsJSON(words); size > LongestWords {
		return Refuse(TooLarge, where, "It has %d bytes, and the limit is %d. "+
			"Shorten it; long material belongs in a file that the text names.", size, LongestWords)
	}
	return nil
}

func sizeAsJSON(words string) int { return len(text.JSON(words)) - len(`""`) }

// tell stores a message that comes with the event seq.
func (p *Plan) tell(call Call, seq int, kind, stepID, words string) {
	if call.By != ByPerson {
		return
	}
	const longestName = 200
	*messageRecords.edit(p, call, strconv.Itoa(seq)) = Message{
		Seq: seq, From: text.Clip(call.Caller, longestName), Kind: kind, StepID: stepID, Text: shortened(words),
	}
	index := messageIndex.edit(p, call, "")
	*index = lists.AppendLatest(*index, messageRef{seq, stepID}, mostMessages)
	p.LastMessage = seq
}

// shortened is for a decision's reason or an account of an edit, which the history has in full.
func shortened(words string) string {
	kept := words
	for over := sizeAsJSON(kept) - LongestWords; over > 0; over = sizeAsJSON(kept) - LongestWords {
		const longestEscape = len(`\u0000`)
		kept = text.Prefix(kept, min(LongestWords, len(kept)-max(over/longestEscape, 1)))
	}
	if kept == words {
		return words
	}
	return fmt.Sprintf("%s…[cut: %d more bytes in get_plan with plan_id and history]", kept, len(words)-len(kept))
}

// tellDecision passes on why a person decided as they did. A bare yes needs no words.
func (p *Plan) tellDecision(call Call, d Decision, stepID string) {
	switch given := !text.Blank(d.Reason); {
	case d.Approve && given:
		p.tell(call, p.Events, approvalMessage, stepID, d.Reason)
	case given:
		p.tell(call, p.Events, denialMessage, stepID, d.Reason)
	case !d.Approve:
		p.tell(call, p.Events, denialMessage, stepID, "Denied, with no reason given.")
	}
}

// MessagesAfter returns the messages with a greater Seq, oldest first. It reads nothing if there are none.
func (p *Plan) MessagesAfter(seq int) []Message { return p.messages(p.refsAfter(seq)) }

// MessagesOn returns the messages about a step, or with no id those about the plan as a whole.
func (p *Plan) MessagesOn(stepID string) []Message {
	others := func(ref messageRef) bool { return ref.StepID != stepID }
	return p.messages(slices.DeleteFunc(slices.Clone(p.refsAfter(0)), others))
}

func (p *Plan) refsAfter(seq int) []messageRef {
	if p.LastMessage <= seq {
		return nil
	}
	index := messageIndex.read(p, "")
	first, _ := slices.BinarySearchFunc(index, seq+1, func(ref messageRef, seq int) int { return ref.Seq - seq })
	return index[first:]
}

func (p *Plan) messages(refs []messageRef) (messages []Message) {
	for _, ref := range refs {
		messages = append(messages, messageRecords.read(p, strconv.Itoa(ref.Seq)))
	}
	return messages
}
