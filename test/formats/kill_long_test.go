package formats

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/store"
)

// strace sends the kill as the process enters a system call, so no moment is left to chance.
func TestAtLengthAnUpgradeKilledBeforeEachWriteIsAllOrNothing(t *testing.T) {
	t.Parallel()
	if err := exec.Command("strace", "-o", os.DevNull, "true").Run(); err != nil {
		t.Skipf("strace cannot be used here: %v", err)
	}
	for format := 1; format < store.Format; format++ {
		left := map[bool]int{}
		for _, calls := range []string{"copy_file_range", "fsync", "/^rename", "pwrite64", "fdatasync", "write"} {
			for nth := 1; ; nth++ {
				u := newDoomedUpgrade(t, format)
				inject := fmt.Sprintf("inject=%s:signal=KILL:when=%d", calls, nth)
				traced := exec.Command("strace", append([]string{"-f", "-o", os.DevNull, "-e", inject}, u.cmd.Args...)...)
				traced.Dir, traced.Env = u.cmd.Dir, u.cmd.Env
				output, err := traced.CombinedOutput()
				if err == nil {
					break
				}
				require.ErrorContains(t, err, "killed", "%s", output)
				left[u.verify(t)]++
			}
		}
		t.Logf("format %d: %d kills left it as it was, and %d upgraded", format, left[false], left[true])
		assert.NotZero(t, left[false])
		assert.NotZero(t, left[true])
	}
}
