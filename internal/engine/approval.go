package engine

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"time"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Hold returns what a person is asked about a step, or with no step id about
// the plan. It is nil, with no error, if they have already approved.
func (e *Engine) Hold(ctx context.Context, planID, stepID string) (hold *plan.Hold, err error) {
	if stepID == "" {
		e.refreshDifference(ctx, planID)
	}
	beside := e.workExhibits(ctx, planID)
	err = e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		p.ShowBeside(beside...)
		hold, err = p.Hold(stepID)
		return err
	})
	return hold, err
}

// HoldBefore returns what must be decided next for a step to start, or with no id for
// the first held one. It is nil if nothing can be.
func (e *Engine) HoldBefore(ctx context.Context, planID, stepID string) (hold *plan.Hold, err error) {
	beside := e.workExhibits(ctx, planID)
	err = e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		p.ShowBeside(beside...)
		hold = p.HoldBefore(stepID)
		return nil
	})
	return hold, err
}

// Decide applies a person's decision, made through via: "the command line", say.
// It reports false if the matter had already been approved.
func (e *Engine) Decide(ctx context.Context, planID string, decision plan.Decision, via string) (applied bool, err error) {
	if size := len(decision.Reason); size > validate.MaxTextBytes {
		return false, plan.Refuse(plan.TooLarge, "reason", "It has %d bytes, and the limit is %d. Shorten it.",
			size, validate.MaxTextBytes)
	}
	beside := e.workExhibits(ctx, planID)
	err = e.asPerson(via).write(ctx, Approver, func(t *txn) error {
		return t.change(planID, "", func(p *plan.Plan, call plan.Call) error {
			p.ShowBeside(beside...)
			shown := p.Difference().Files
			if applied, err = p.Decide(call, decision); err != nil || len(p.Difference().Files) > 0 {
				return err
			}
			return t.approveFiles(p, shown)
		})
	})
	return applied, err
}

// Sign returns a signature of message that only this plan's store can make, and every replica alike.
func (e *Engine) Sign(ctx context.Context, planID, message string) (signature string, err error) {
	err = e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		signature = sign(p, message)
		return nil
	})
	return signature, err
}

func sign(p *plan.Plan, message string) string {
	mac := hmac.New(sha256.New, []byte(p.Secret))
	mac.Write([]byte(message))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}
