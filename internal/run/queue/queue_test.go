package queue

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTurnsGoByPriorityAndThenByAge(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var q Queue
		first, err := q.Wait(t.Context(), 0)
		require.NoError(t, err)
		cancelled, cancel := context.WithCancel(t.Context())
		var order []int
		for i, priority := range []int{1, 2, 9, 1, 2} {
			ctx := t.Context()
			if priority == 9 {
				ctx = cancelled
			}
			go func() {
				if done, err := q.Wait(ctx, priority); err == nil {
					order = append(order, i)
					done()
				}
			}()
			synctest.Wait()
		}
		cancel()
		synctest.Wait()
		assert.Empty(t, order)
		first()
		synctest.Wait()
		assert.Equal(t, []int{1, 4, 0, 3}, order)
	})
}
