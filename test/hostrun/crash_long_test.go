//go:build unix && long

package hostrun_test

import (
	"fmt"
	"testing"
)

func TestManyKillsAtRandomMoments(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { killAtRandom(t, seed+2, 12) })
	}
}
