package run

import (
	"cmp"
	"context"
	"time"

	"github.com/planstep/planstep/plan"
)

// Alone does some work on a plan's Site as a run would: it is refused while another lives, and keeps others out.
func (s Scheduler) Alone(ctx context.Context, planID string, work func(context.Context) error) error {
	s.Meter = &Meter{}
	err := s.Engine.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		s.By = p.Run().RunBy
		return nil
	})
	r := s.newSession(planID)
	if err != nil {
		return err
	} else if err := r.claim(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r.record.lost = cancel
	defer r.release(context.WithoutCancel(ctx))
	r.spawn(ctx, "", plan.PhaseLanding, func(*plan.RunTask) func() error {
		err = work(ctx)
		return func() error { return nil }
	})
	for len(r.tasks) > 0 {
		r.look(ctx)
		r.await(ctx)
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// tidyAfterKill removes what a run left that was killed after it had closed its plan.
func (r *session) tidyAfterKill(ctx context.Context) {
	var killed bool
	err := r.Engine.View(ctx, r.planID, func(p *plan.Plan, _ time.Time) error {
		killed = p.Run().ID != "" && p.Run().Ended.IsZero() && p.Branch().Name != ""
		return nil
	})
	if err == nil && killed && r.Site != nil {
		// It is refused if that run still lives, which then tidies up by itself.
		_ = r.Alone(ctx, r.planID, func(ctx context.Context) error { return r.Site.Recover(ctx, r.planID) })
	}
}
