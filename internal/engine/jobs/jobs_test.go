package jobs

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAJobOutlivesItsCallerAndIsCollectedOnce(t *testing.T) {
	var group Group[int]
	defer group.Close()
	caller, leave := context.WithCancel(t.Context())
	finish := make(chan int)
	job := group.Start(caller, "key", func(ctx context.Context) (int, error) { return <-finish, ctx.Err() })
	leave()
	_, err := job.Wait(t.Context(), "", time.Millisecond)
	assert.ErrorIs(t, err, ErrRunning)
	assert.Same(t, job, group.Start(t.Context(), "key", nil))

	finish <- 7
	value, err := group.Find("key").Wait(t.Context(), "", time.Minute)
	assert.NoError(t, err)
	assert.Equal(t, 7, value)
	assert.Nil(t, group.Find("key"))
}

func TestClosingEndsJobsAndStartsNoMore(t *testing.T) {
	var group Group[int]
	forever := func(ctx context.Context) (int, error) {
		<-ctx.Done()
		return 0, ctx.Err()
	}
	before := group.Start(t.Context(), "before", forever)
	group.Close()
	for _, job := range []*Job[int]{before, group.Start(t.Context(), "after", forever)} {
		_, err := job.Wait(t.Context(), "", time.Minute)
		assert.ErrorIs(t, err, context.Canceled)
	}
}

func TestAPanicIsTheJobsError(t *testing.T) {
	var group Group[int]
	defer group.Close()
	_, err := group.Start(t.Context(), "key", func(context.Context) (int, error) { panic("broken") }).Wait(t.Context(), "", time.Minute)
	assert.ErrorContains(t, err, "broken")
}

func TestOneTenantsWaitingCallsDoNotCutAnothersPatience(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var group Group[int]
		defer group.Close()
		slow := func(context.Context) (int, error) {
			time.Sleep(10 * time.Second)
			return 7, nil
		}
		greedy, other := group.Start(t.Context(), "greedy", slow), group.Start(t.Context(), "other", slow)
		for range maxWaiting {
			go func() { _, _ = greedy.Wait(t.Context(), "greedy", time.Minute) }()
		}
		synctest.Wait()
		_, err := greedy.Wait(t.Context(), "greedy", time.Minute)
		assert.ErrorIs(t, err, ErrRunning)
		value, err := other.Wait(t.Context(), "other", time.Minute)
		assert.NoError(t, err)
		assert.Equal(t, 7, value)
	})
}
