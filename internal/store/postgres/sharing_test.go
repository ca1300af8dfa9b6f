//go:build postgres

package postgres

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/store"
)

func TestATenantLeavesConnectionsToOthers(t *testing.T) {
	t.Parallel()
	s := open(t, cluster.Database(t))
	require.NoError(t, store.Touch(t.Context(), s))
	greedy := store.ForTenant(t.Context(), "greedy")
	readClock := func(tx store.Tx) error { _, err := tx.Now(); return err }
	release := make(chan struct{})
	var holding, calls sync.WaitGroup
	holding.Add(12)
	refusals := make(chan error)
	for range 16 {
		for _, transact := range []func(context.Context, func(store.Tx) error) error{s.View, s.Update} {
			calls.Go(func() {
				err := transact(greedy, func(tx store.Tx) error {
					err := readClock(tx)
					if err == nil {
						holding.Done()
						<-release
					}
					return err
				})
				if err != nil {
					refusals <- err
				}
			})
		}
	}
	holding.Wait()
	for _, other := range []context.Context{store.ForTenant(t.Context(), "other"), t.Context()} {
		assert.NoError(t, s.View(other, readClock))
		assert.NoError(t, s.Update(other, readClock))
	}
	for range 32 - 12 {
		select {
		case err := <-refusals:
			assert.ErrorContains(t, err, "its share of the connections")
		case <-time.After(time.Minute):
			require.Fail(t, "a wait for the share has no end")
		}
	}
	close(release)
	calls.Wait()
	assert.Empty(t, s.turns.queues)
}

func TestATenantThatWaitsForItsShareHoldsNoPlanOfAnother(t *testing.T) {
	t.Parallel()
	s := open(t, cluster.Database(t)+"&pool_max_conns=2")
	require.NoError(t, touch(t, s, "p", nil))
	lock := func(tenant string) error {
		return s.Update(store.ForTenant(t.Context(), tenant), func(tx store.Tx) error { _, err := tx.Head("p"); return err })
	}
	release, err := s.takeShare(t.Context(), "greedy", true)
	require.NoError(t, err)
	var waiting sync.WaitGroup
	waiting.Go(func() { assert.NoError(t, lock("greedy"), "the owner has had to outwait it") })
	require.Eventually(t, func() bool {
		s.turns.mu.Lock()
		defer s.turns.mu.Unlock()
		return s.turns.queues["writes of greedy"].members == 2
	}, time.Minute, time.Millisecond)
	assert.NoError(t, lock("owner"))
	release()
	waiting.Wait()
}
