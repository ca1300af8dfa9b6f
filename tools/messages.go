package tools

import (
	"context"
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/tools/paging"
)

// This file brings a person's messages to an agent. They go in a reply's head, which is never cut.

// delivering is the messages in the reply to an accepted write, to be marked once that reply is built.
type delivering struct {
	planID, write string
	seq           int
}

// headOfRead starts the reply to a call that changed nothing.
func (c *call) headOfRead(ctx context.Context, o plan.Overview) head { return c.head(ctx, o, "") }

// headOfWrite starts the reply to a write, which has a name that its repeats share.
func (c *call) headOfWrite(ctx context.Context, o plan.Overview, write string, repeated bool) head {
	if repeated {
		return c.head(ctx, o, write)
	}
	h := c.head(ctx, o, "")
	if last := len(h.Messages) - 1; last >= 0 {
		c.delivering = &delivering{o.PlanID, write, h.Messages[last].Seq}
	}
	return h
}

// headOfTurn starts the reply to a take or a report. One whose checks still run has not been accepted yet.
func (c *call) headOfTurn(ctx context.Context, turn engine.Turn, report plan.Report) head {
	if turn.Checking {
		return c.headOfRead(ctx, turn.Overview)
	}
	// A repeat may leave out the evidence and the claim.
	write := report.StepID + "\n" + string(report.Status) + "\n" + report.Result
	return c.headOfWrite(ctx, turn.Overview, write, turn.Repeated)
}

func (c *call) head(ctx context.Context, o plan.Overview, repeatOf string) head {
	h := headOf(o)
	if o.LastMessage > 0 {
		// Messages that cannot be read now stay undelivered.
		h.Inbox, _ = c.Engine.Inbox(ctx, o.PlanID, c.agent, repeatOf)
	}
	return h
}

// headIn is headOfRead inside a transaction.
func headIn(p *plan.Plan, reader plan.Call) head {
	return head{PlanID: p.ID, Revision: p.Revision, State: p.State, Inbox: p.Inbox(reader, "")}
}

// markDelivered leaves the messages of a cancelled call to the next, since a host drops its reply.
func (c *call) markDelivered(ctx context.Context) {
	if d := c.delivering; d != nil && c.cancellable.Err() == nil {
		_ = c.Engine.MarkDelivered(ctx, d.planID, c.agent, d.seq, d.write) // if this fails, they come again
	}
}

// messagesFollow starts the last line of a refusal that has messages.
const messagesFollow = "Messages from a person: "

var likeMessagesFollow = text.LazyRegexp(`(?i)messages?\s+from\s+a\s+person\s*:`)

// refusalText adds the warnings about linked files and the caller's messages to a refusal, and marks none.
func (c *call) refusalText(ctx context.Context, refusal plan.Refusal) string {
	tail := c.messagesAfter(ctx, refusal)
	words := c.withFileWarnings(refusal.Error(), paging.MaxReply-len(tail))
	// These may quote what an agent wrote, which must not pass for a person's words.
	return likeMessagesFollow().ReplaceAllString(words, "Quoted text:") + tail
}

func (c *call) messagesAfter(ctx context.Context, refusal plan.Refusal) string {
	if c.planID == "" || refusal.Has(plan.StoreUnavailable) || refusal.Has(plan.UnknownPlan) {
		return ""
	}
	inbox, _ := c.Engine.Inbox(ctx, c.planID, c.agent, "")
	if inbox.Messages == nil {
		return ""
	}
	tail := "\n" + messagesFollow + string(text.JSON(inbox.Messages))
	if inbox.More > 0 {
		tail = fmt.Sprintf("\nAfter the messages below, %d more will come with your next accepted calls.%s",
			inbox.More, tail)
	}
	return tail
}

// heardOnPlan are the messages about the whole plan that the reader has had already.
func (r planView) heardOnPlan() []plan.Message {
	return slices.DeleteFunc(r.MessagesOn(""), func(m plan.Message) bool {
		return r.start.Messages != nil && m.Seq >= r.start.Messages[0].Seq
	})
}

// latest keeps the end of a list, where CutList keeps the start.
func latest[T any](c *paging.Cutter, name string, list []T, rest string) []T {
	return list[len(list)-len(paging.CutList(c, name, list, rest)):]
}

// cutMessages are those that stay with a step or a plan after their delivery.
func cutMessages(c *paging.Cutter, messages []plan.Message, rest string) (kept []plan.Message) {
	for _, message := range latest(c, "earlier_messages", messages, rest) {
		message.Text = c.Own().Text(message.Text, rest)
		kept = append(kept, message)
	}
	return kept
}

func cutQuestions(c *paging.Cutter, asked []plan.Exchange, rest string) (kept []plan.Exchange) {
	for _, exchange := range latest(c, "questions", asked, rest) {
		kept = append(kept, plan.Exchange{
			Question: c.Text(exchange.Question, rest), Answer: c.Own().Text(exchange.Answer, rest),
		})
	}
	return kept
}

func pageMessages(w *paging.Window, messages []plan.Message) (page []plan.Message) {
	for _, message := range messages {
		if w.Part(func() { message.Text = w.Text(message.Text) }) {
			page = append(page, message)
		}
	}
	return page
}

func pageQuestions(w *paging.Window, asked []plan.Exchange) (page []plan.Exchange) {
	for _, e := range asked {
		if w.Part(func() { e.Question, e.Answer = w.Text(e.Question), w.Text(e.Answer) }) {
			page = append(page, e)
		}
	}
	return page
}
