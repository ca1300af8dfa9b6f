package formal

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOneTenantsSearchesDoNotStarveAnothers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns, began := newTurns(), time.Now()
		var searching sync.WaitGroup
		search := func(tenant string, waited *time.Duration) {
			searching.Go(func() {
				if done, err := turns.wait(t.Context(), tenant); assert.NoError(t, err) {
					*waited = time.Since(began)
					time.Sleep(time.Minute)
					done()
				}
			})
			synctest.Wait()
		}
		for range 20 {
			search("greedy", new(time.Duration))
		}
		var second, third time.Duration
		search("second", &second)
		search("third", &third)
		searching.Wait()
		assert.Zero(t, second)
		assert.Equal(t, time.Minute, third, "every turn was taken, and it has the next")
	})
}
