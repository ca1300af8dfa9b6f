package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/planstep/planstep/plan"
)

const (
	firstProbeAfter = 10 * time.Second
	mostProbeWait   = 10 * time.Minute
	longestOutage   = 12 * time.Hour
)

// Outage says that a worker cannot work for now, through no fault of the work: a usage limit, an overload or a lost
// network. The run pauses, and no attempt is counted.
type Outage struct {
	Reason string
	// Until is when it ends, if that is known.
	Until time.Time
	// Probe is set if it is not the run's worker that is out, but a reviewer. It then takes the place of the worker's.
	Probe func(context.Context) error
}

func (o *Outage) Error() string { return o.Reason }

func outageIn(err error) *Outage {
	outage, _ := errors.AsType[*Outage](err)
	return outage
}

// backoff is how long outages have gone on since work last succeeded. It outlasts a pause, since a probe may pass
// where real work does not.
type backoff struct {
	since time.Time
	wait  time.Duration
}

// outlast returns nil when work can go on: at the time that the outage names, or else once a probe passes.
func (s *Scheduler) outlast(ctx context.Context, outage *Outage, b backoff, show func(plan.Pause)) (backoff, error) {
	probe := s.Worker.Probe
	if outage.Probe != nil {
		probe = outage.Probe
	}
	for began := time.Now(); ; {
		now := time.Now().Round(0)
		b.since = cmp.Or(b.since, now)
		pause := plan.Pause{Reason: outage.Reason, Since: began, Until: outage.Until, Probing: !outage.Until.After(now)}
		if pause.Probing {
			b.wait = min(max(2*b.wait, firstProbeAfter), mostProbeWait)
			pause.Until = now.Add(b.wait)
		}
		if pause.Until.Sub(b.since) > longestOutage {
			return b, fmt.Errorf("%s\nIt would take until %s to try again, and a run waits at most %.0f hours",
				outage.Reason, Clock(pause.Until), longestOutage.Hours())
		}
		if err := cmp.Or(s.Meter.Spent(), s.Meter.tooLate(pause.Until)); err != nil {
			return b, fmt.Errorf("%s\nThe run does not wait for that to end, since %w", outage.Reason, err)
		}
		show(pause)
		err := sleepUntil(ctx, pause.Until)
		if err == nil && pause.Probing {
			err = probe(ctx)
		}
		if outage = outageIn(err); outage == nil {
			return b, err
		}
	}
}

// sleepUntil goes by the wall clock, which a timer does not while a laptop sleeps.
func sleepUntil(ctx context.Context, until time.Time) error {
	for until = until.Round(0); time.Until(until) > 0; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(min(time.Until(until), time.Minute)):
		}
	}
	return nil
}

func (s *Scheduler) announce(planID string, outage *Outage) {
	why := "paused, and probing until it ends: " + outage.Reason
	if outage.Until.After(time.Now()) {
		why = fmt.Sprintf("paused until %s: %s", Clock(outage.Until), outage.Reason)
	}
	s.Progress.Tell("%s", why)
	if s.Paused != nil {
		s.Paused(planID, why)
	}
}

// beginPause starts nothing more until an outage is over. Work that needs no worker, such as landing, goes on.
func (r *session) beginPause(ctx context.Context, outage *Outage) {
	if r.pause != nil || r.stop != nil {
		return
	}
	r.pause = &plan.Pause{Reason: outage.Reason, Since: time.Now(), Until: outage.Until}
	ctx, cancel := context.WithCancel(ctx)
	r.endPause = cancel
	go func(b backoff) {
		defer cancel()
		r.announce(r.planID, outage)
		b, err := r.outlast(ctx, outage, b, func(pause plan.Pause) { r.events <- func() { r.pause = &pause } })
		r.events <- func() {
			r.pause, r.backoff = nil, b
			if err == nil {
				r.Progress.Tell("going on after the pause")
			} else if !errors.Is(err, context.Canceled) {
				r.halt(err)
			}
		}
	}(r.backoff)
}
