package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/plan"
)

// onePlan holds a plan whose step "a" is taken, and whose step "b" is ready.
type onePlan struct {
	*plan.Plan
	t      *testing.T
	call   plan.Call
	broken error
}

func newOnePlan(t *testing.T) *onePlan {
	call := plan.Call{Now: time.Unix(1e9, 0), Lease: time.Hour, MaxAttempts: 3}
	var draft plan.Draft
	require.NoError(t, json.Unmarshal([]byte(`{"goal": "Ship", "steps": [
		{"id": "a", "title": "A"}, {"id": "b", "title": "B", "depends_on": []}]}`), &draft))
	p, err := plan.New(call, plan.Header{ID: "p", Cap: 10}, draft)
	require.NoError(t, err)
	o := &onePlan{Plan: p, t: t, call: call}
	o.takeA("")
	return o
}

func (*onePlan) Tenant() string { return "" }

func (o *onePlan) View(_ context.Context, _ string, fn func(*plan.Plan, time.Time) error) error {
	if o.broken != nil {
		return o.broken
	}
	return fn(o.Plan, o.call.Now)
}

func (o *onePlan) takeA(agent string) {
	o.call.Now, o.call.Agent = o.call.Now.Add(time.Second), agent
	_, err := o.Take(o.call, "a", true)
	require.NoError(o.t, err)
}

func (o *onePlan) report(stepID string, status plan.Status) {
	report := plan.Report{StepID: stepID, Status: status, Result: "So it went", TakeNext: new(false)}
	_, err := o.Report(o.call, report, nil)
	require.NoError(o.t, err)
}

func TestWhichChangesPutAnOutcomeOutOfDate(t *testing.T) {
	failAndRetake := func(o *onePlan) { o.report("a", plan.Failed); o.takeA("") }
	for name, c := range map[string]struct {
		change func(*onePlan)
		want   []string
	}{
		"none":                    {func(*onePlan) {}, nil},
		"another step is done":    {func(o *onePlan) { o.report("b", plan.Completed) }, nil},
		"the holder takes it":     {func(o *onePlan) { o.takeA("") }, []string{"step"}},
		"another agent takes it":  {func(o *onePlan) { o.takeA("other") }, []string{"step", "claim"}},
		"it is completed":         {func(o *onePlan) { o.report("a", plan.Completed) }, []string{"step", "claim"}},
		"it fails and is retaken": {failAndRetake, []string{"step", "claim"}},
		"the plan is revised":     {func(o *onePlan) { o.Revision++ }, []string{"plan"}},
		"the plan is closed":      {func(o *onePlan) { o.State = plan.StatePartial }, []string{"plan"}},
		"the store breaks":        {func(o *onePlan) { o.takeA("other"); o.broken = errors.New("gone") }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOnePlan(t)
			stamps := map[string]Stamp{
				"step": StepStamp(o.Plan, "a"), "claim": ClaimStamp("p", "a", o.Step("a").Claim),
				"plan": PlanStamp("p", o.Revision, false), "zero": {}, "expired": Expired(), "stored": Stored(),
			}
			c.change(o)
			var outOfDate []string
			for kind, stamp := range stamps {
				if stamp.outOfDate(t.Context(), o, false) {
					outOfDate = append(outOfDate, kind)
				}
			}
			assert.ElementsMatch(t, append(c.want, "expired"), outOfDate)
		})
	}
}

// slowCall's nth job has the outcome n, and ends once finish is closed.
type slowCall struct {
	Group[int]
	finish chan struct{}
	stamp  func() Stamp
	err    error
	begun  int
}

func newSlowCall(t *testing.T, stamp func() Stamp) *slowCall {
	c := &slowCall{finish: make(chan struct{}), stamp: stamp}
	t.Cleanup(c.Close)
	return c
}

func (c *slowCall) do(o *onePlan, patience time.Duration) (int, error) {
	return c.Do(o.t.Context(), o, Call[int]{Key: "key", Patience: patience, Begin: func() (Task[int], error) {
		c.begun++
		n, stamp := c.begun, c.stamp()
		return Task[int]{Work: func(ctx context.Context) (int, Stamp, error) {
			select {
			case <-c.finish:
			case <-ctx.Done():
			}
			return n, stamp, c.err
		}}, nil
	}})
}

func TestARepeatCollectsAnOutcomeUnlessItIsOutOfDate(t *testing.T) {
	for _, failure := range []error{nil, errors.New("it failed")} {
		for retaken, want := range map[bool]int{false: 1, true: 2} {
			o := newOnePlan(t)
			c := newSlowCall(t, func() Stamp { return StepStamp(o.Plan, "a") })
			c.err = failure
			for range 2 {
				_, err := c.do(o, time.Millisecond)
				require.ErrorIs(t, err, ErrRunning)
			}
			require.Equal(t, 1, c.begun, "a repeat joins the job")
			if retaken {
				o.takeA("")
			}
			close(c.finish)

			got, err := c.do(o, time.Minute)
			assert.Equal(t, failure, err)
			assert.Equal(t, want, got)
			got, _ = c.do(o, time.Minute)
			assert.Equal(t, want+1, got, "an outcome is collected once")
		}
	}
}

func TestTheCallThatBeganAJobGetsEvenAnExpiredOutcome(t *testing.T) {
	c := newSlowCall(t, Expired)
	close(c.finish)
	got, err := c.do(newOnePlan(t), time.Minute)
	assert.NoError(t, err)
	assert.Equal(t, 1, got)
}

func TestACallWithNothingSlowToDoLeavesNoJob(t *testing.T) {
	var group Group[int]
	for _, failure := range []error{nil, errors.New("refused")} {
		begin := func() (Task[int], error) { return Task[int]{Answer: 7}, failure }
		got, err := group.Do(t.Context(), &onePlan{}, Call[int]{Key: "key", Begin: begin})
		assert.Equal(t, 7, got)
		assert.Equal(t, failure, err)
		assert.Nil(t, group.Find("key"))
	}
}

func TestAJobFoundByTheKeyThatBeginLearnsCanBeOutOfDate(t *testing.T) {
	o := newOnePlan(t)
	c := newSlowCall(t, Expired)
	_, err := c.do(o, time.Millisecond)
	require.ErrorIs(t, err, ErrRunning)
	close(c.finish)

	work := func(context.Context) (int, Stamp, error) { return 7, Stamp{}, nil }
	begin := func() (Task[int], error) { return Task[int]{Key: "key", Work: work}, nil }
	got, err := c.Do(t.Context(), o, Call[int]{Key: "unknown", Patience: time.Minute, Begin: begin})
	assert.NoError(t, err)
	assert.Equal(t, 7, got)
}
