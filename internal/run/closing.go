package run

import (
	"context"
	"time"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/plan"
)

// closing is how far a session has come with a plan that has no step left.
type closing struct {
	lookedOver lookOver
	// passedOn is the plan's latest message when the replanner was last asked about a note.
	passedOn int
	draft    draft
	// refusal is why the plan did not close when its history had the length refusedAt.
	refusal   error
	refusedAt int
	// answer is set once the plan is closed.
	answer string
}

// lookOver is when and why the replanner was last shown the finished plan.
type lookOver struct {
	revision int
	why      Trigger
}

// draft is an answer that is not stored yet. It holds while the plan has the same revision and steps done.
type draft struct {
	text           string
	revision, done int
}

func (d draft) isOf(h plan.Header) bool {
	return d.text != "" && d.revision == h.Revision && d.done == h.Done
}

// startClosing is called when nothing else is under way or can start.
func (r *session) startClosing(ctx context.Context, now standing) error {
	switch why, due := r.lastLook(now); {
	case now.leftAside != nil && !now.State.Closed():
		return r.skipAside(ctx, now)
	case now.State != plan.StateReadyToAggregate && now.State != plan.StateCompleted:
		return nil
	case due && r.closing.lookedOver != (lookOver{now.Revision, why}) && !now.State.Closed():
		r.closing.lookedOver, r.triggers = lookOver{now.Revision, why}, append(r.triggers, why)
		return r.startReplanner(ctx)
	case now.unread != nil && r.closing.passedOn < now.LastMessage && r.Replan != Never:
		r.closing.passedOn, r.closing.draft = now.LastMessage, draft{} // the note may be about the answer
		r.triggers = append(r.triggers, Trigger{kind: noteUnread})
		return r.startReplanner(ctx)
	case now.unread != nil:
		r.closing.refusal, r.closing.refusedAt = now.unread, now.Events
		return nil
	case r.closing.refusal != nil && r.closing.refusedAt == now.Events:
		return nil
	}
	written := r.closing.draft
	r.closing.refusal = nil
	r.spawn(ctx, "", plan.PhaseClosing, func(*plan.RunTask) func() error {
		answer, err := r.close(ctx, &written)
		return func() error {
			r.closing.draft, r.closing.answer = written, answer
			return r.settleClosing(ctx, err)
		}
	})
	return nil
}

// lastLook says why the replanner should see a plan that has no step left, if it should.
func (r *session) lastLook(now standing) (why Trigger, due bool) {
	switch {
	case now.overview.Reopened && r.Replan != Never:
		return Trigger{kind: reopened}, true
	case now.overview.FilesDenied && r.Replan != Never && r.closing.refusal != nil: // the files are as denied
		return Trigger{kind: filesDenied}, true
	}
	return Trigger{kind: allDone}, r.FinalCheck
}

// skipAside lets a plan end without the steps that its author did not mean to be done now.
func (r *session) skipAside(ctx context.Context, now standing) error {
	skips := plan.Update{Explanation: "The plan's file puts it aside, and all else is done.", Revision: &now.Revision}
	for _, id := range now.leftAside {
		skips.Changes = append(skips.Changes, plan.Change{Op: plan.OpSkip, DraftStep: plan.DraftStep{ID: id}})
		r.Progress.Tell("step %s skipped: its file puts it aside", id)
	}
	r.moved = true
	_, err := r.Engine.Update(ctx, r.planID, skips)
	return err
}

func (r *session) close(ctx context.Context, written *draft) (answer string, err error) {
	closer := r.Engine
	if r.Site != nil {
		if closer, err = r.Site.Gather(ctx); err != nil {
			return "", err
		}
	}
	if r.By.Host != "" {
		closer = closer.HeedingNotes()
	}
	return written.store(ctx, closer, r.Worker, r.planID, false)
}

// settleClosing sends a failed check to the replanner, and lets the run wait for an approval.
func (r *session) settleClosing(ctx context.Context, err error) error {
	problems := plan.Problems(err)
	if problems.Has(plan.UnreadMessage) {
		return nil // the next look finds the note
	}
	if !problems.Has(plan.CheckFailed) && !problems.Has(plan.ApprovalRequired) {
		return err
	}
	if problems.Has(plan.CheckFailed) && r.Replan != Never {
		r.triggers = append(r.triggers, Trigger{kind: closingFailed, Evidence: problems.Error()})
	}
	if !problems.Has(plan.CheckFailed) {
		_ = r.Engine.KeepRun(ctx, r.planID, func(p *plan.Plan, call plan.Call) error { // or else it is written again
			if r.closing.draft.isOf(p.Header) {
				p.KeepAnswer(call, r.closing.draft.text)
			}
			return nil
		})
	}
	now, _ := r.look(ctx) // if it is not known, closing is only tried again
	r.closing.refusal, r.closing.refusedAt = err, now.Events
	return nil
}

// answerClosed is all that is left to do for a closed plan. A finished checklist may still lack its answer.
func (r *session) answerClosed(ctx context.Context) (string, error) {
	if err := r.unfinished(ctx); err != nil {
		return "", err
	}
	return Answer(ctx, r.Engine, r.Worker, r.planID, false)
}

// Answer has a worker write a plan's answer, and closes the plan with it, however long its required checks take.
// A plan that has an answer keeps it, and the worker is not asked.
func Answer(ctx context.Context, e *engine.Engine, w Worker, planID string, partial bool) (string, error) {
	return new(draft).store(ctx, e, w, planID, partial)
}

// store closes a plan with the draft, which is written anew unless it still holds.
func (d *draft) store(ctx context.Context, e *engine.Engine, w Worker, planID string, partial bool) (string, error) {
	var before plan.Header
	var stored string
	err := e.View(ctx, planID, func(p *plan.Plan, now time.Time) error {
		if before, stored = p.Header, p.Charter().Answer; stored == "" && p.State == plan.StateAbandoned {
			return plan.Refuse(plan.PlanClosed, "", "The plan was abandoned, so it takes no answer.")
		}
		return p.Aggregable(now, partial)
	})
	if err != nil || stored != "" {
		return stored, err
	}
	if !d.isOf(before) {
		answer, err := w.Answer(ctx, planID)
		if err != nil {
			return "", err
		}
		*d = draft{answer, before.Revision, before.Done}
	}
	err = e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		if !d.isOf(p.Header) {
			return plan.Refuse(plan.StaleRevision, "",
				"The plan changed while the model wrote its answer, so that was not stored. Ask for it again.")
		}
		return nil
	})
	if err == nil {
		_, _, err = e.Answer(ctx, planID, d.text, partial)
	}
	if err != nil {
		return "", err
	}
	return d.text, nil
}
