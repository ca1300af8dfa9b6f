//go:build unix

package hostrun_test

import (
	"fmt"
	"testing"
)

func TestAtLengthManyKillsAtRandomMoments(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { killAtRandom(t, seed+2, 12) })
	}
}
