package run

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/plan"
)

// unwell is a worker that is out until some time has passed.
type unwell struct {
	Worker
	began  time.Time
	lasts  time.Duration
	named  time.Duration
	probes []time.Duration
}

func (w *unwell) state() error {
	if time.Since(w.began) >= w.lasts {
		return nil
	}
	return &Outage{Reason: "It is out.", Until: w.began.Add(w.named)}
}

func (w *unwell) Probe(context.Context) error {
	w.probes = append(w.probes, time.Since(w.began)/time.Second)
	return w.state()
}

func (w *unwell) Plan(context.Context, plan.Draft) (string, error) { return "made", w.state() }

func TestAnOutageIsWaitedOut(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		lasts, named, until, takes time.Duration
		firstProbes                []time.Duration
		says                       string
	}{
		"with no end named":  {lasts: time.Minute, takes: 70 * time.Second, firstProbes: []time.Duration{10, 30, 70}},
		"with its end named": {lasts: 5 * time.Hour, named: 5 * time.Hour, takes: 5 * time.Hour},
		"past its named end": {
			lasts: 65 * time.Second, named: time.Minute, takes: 70 * time.Second, firstProbes: []time.Duration{70},
		},
		"for a week":   {lasts: 168 * time.Hour, named: 168 * time.Hour, says: "at most 12 hours"},
		"past --until": {lasts: 2 * time.Hour, named: 2 * time.Hour, until: time.Hour, says: "--until"},
		"for ever": {
			lasts: 168 * time.Hour, takes: 11*time.Hour + 50*time.Minute + 30*time.Second, says: "at most 12 hours",
			firstProbes: []time.Duration{10, 30, 70, 150, 310, 630, 1230, 1830},
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			w := &unwell{began: time.Now(), lasts: tc.lasts, named: tc.named}
			s := Scheduler{Worker: w, Meter: &Meter{}}
			if tc.until > 0 {
				s.Meter.Until = w.began.Add(tc.until)
			}
			if _, err := s.Plan(t.Context(), plan.Draft{Goal: "Make tea"}); tc.says == "" {
				require.NoError(t, err, name)
			} else {
				require.ErrorContains(t, err, tc.says, name)
			}
			assert.Equal(t, tc.takes, time.Since(w.began), name)
			assert.Equal(t, tc.firstProbes, w.probes[:min(len(w.probes), 8)], name)
		})
	}
}

func TestTheOneThatIsOutIsProbed(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		worker, reviewer := &unwell{began: time.Now()}, &unwell{began: time.Now(), lasts: time.Minute}
		s := Scheduler{Worker: worker, Meter: &Meter{}}
		_, err := s.outlast(t.Context(), &Outage{Probe: reviewer.Probe}, backoff{}, func(plan.Pause) {})
		require.NoError(t, err)
		assert.Equal(t, []time.Duration{10, 30, 70}, reviewer.probes)
		assert.Empty(t, worker.probes)
	})
}

func TestAPathGoesThroughSubStepsAndTheirParents(t *testing.T) {
	t.Parallel()
	step := func(id, parent string, needs ...string) plan.DraftStep {
		return plan.DraftStep{ID: id, Parent: parent, DependsOn: append([]string{}, needs...), Spec: plan.Spec{Title: id}}
	}
	p, err := plan.New(plan.Call{}, plan.Header{}, plan.Draft{Goal: "Build", Steps: []plan.DraftStep{
		step("alone", ""), step("short", ""), step("after", "", "short"),
		step("long", ""), step("whole", "", "long"), step("part", "whole"),
	}})
	require.NoError(t, err)
	var o order
	o.update(p)
	assert.Equal(t, []string{"long", "short", "alone"}, o.longestPathFirst([]string{"alone", "short", "long"}))
}

func TestWhatFailuresShare(t *testing.T) {
	t.Parallel()
	said := func(results ...string) (failures []plan.Failure) {
		for _, result := range results {
			failures = append(failures, plan.Failure{Result: result})
		}
		return failures
	}
	assert.Equal(t, "Each says: the database is down",
		describeShared(said("I see the database is down again", "No: the database is\ndown", "the database is down")))
	assert.Contains(t, describeShared(said("the oven is cold", "the milk is off", "")), "no check or message in common")
}

func TestUnknownUsageIsNotZeroAndAProbeIsNoStart(t *testing.T) {
	t.Parallel()
	m := Meter{Budget: Budget{Starts: 2}}
	for _, role := range []string{"step", probeRole, "step"} {
		require.NoError(t, m.Admit(role))
		m.Add(role, plan.Usage{})
	}
	require.ErrorContains(t, m.Admit("step"), "call budget of 2")
	assert.Equal(t, plan.Tally{Starts: 3, Unknown: 3}, m.Spending().Total())
}
