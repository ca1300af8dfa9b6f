package plan

import (
	"slices"
	"strconv"

	"github.com/planstep/planstep/internal/sys/text"
)

// inboxBytes is the part of a reply that messages may take.
const inboxBytes = 4000

// Inbox is the oldest messages that an agent has yet to get: as many as one reply holds.
type Inbox struct {
	Messages []Message `json:"messages,omitempty"`
	// More counts those that wait behind them.
	More int `json:"more_messages,omitempty"`
}

// delivery is how far one agent has got.
type delivery struct {
	Seq int `json:"seq"`
	// Write identifies the call that brought the messages after Before. Its
	// reply may have been lost, so its repeats bring them again.
	Write  string `json:"write,omitempty"`
	Before int    `json:"before,omitempty"`
	// Stopped is the latest message for which its closing was refused.
	Stopped int `json:"stopped,omitempty"`
}

var deliveries = recordKind[delivery]{name: "delivered"}

// recipient tells apart agents of one name that have signed in as different callers.
func recipient(call Call) string { return digest(call.Caller, call.Agent) }

// Inbox returns what the calling agent has yet to get. If the call is a
// repeat, repeatOf is the name that its first making gave to MarkDelivered.
func (p *Plan) Inbox(call Call, repeatOf string) Inbox {
	if p.LastMessage == 0 {
		return Inbox{}
	}
	got := deliveries.read(p, recipient(call))
	if repeatOf != "" && digest(repeatOf) == got.Write {
		got.Seq = got.Before
	}
	refs, room := p.refsAfter(got.Seq), inboxBytes
	inbox := Inbox{More: len(refs)}
	for _, ref := range refs {
		message := messageRecords.read(p, strconv.Itoa(ref.Seq))
		if room -= len(text.JSON(message)) + len(","); room < 0 && inbox.Messages != nil {
			break
		}
		inbox.Messages, inbox.More = append(inbox.Messages, message), inbox.More-1
	}
	return inbox
}

// MarkDelivered notes that the reply to an accepted write, named by write,
// carries the calling agent's messages up to seq.
func (p *Plan) MarkDelivered(call Call, seq int, write string) {
	if got := deliveries.read(p, recipient(call)); seq > got.Seq {
		call.Now = p.Updated // the plan itself is no newer for it
		p.Delivered = max(p.Delivered, seq)
		*deliveries.edit(p, call, recipient(call)) = delivery{
			Seq: seq, Write: digest(write), Before: got.Seq, Stopped: got.Stopped,
		}
	}
}

func (p *Plan) hasMessageFor(call Call) bool {
	return p.LastMessage > 0 && len(p.refsAfter(deliveries.read(p, recipient(call)).Seq)) > 0
}

// UnreadNotes returns the notes that no agent has been given.
func (p *Plan) UnreadNotes() []Message { return p.notesAfter(p.Delivered) }

func (p *Plan) notesAfter(seq int) []Message {
	return slices.DeleteFunc(p.MessagesAfter(seq), func(m Message) bool { return m.Kind != noteMessage })
}
