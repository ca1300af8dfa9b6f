package formats

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// doomedUpgrade is a released store, and a command that upgrades it by adding a plan with a feature.
type doomedUpgrade struct {
	*mcptest.Machine
	cmd      *exec.Cmd
	original []byte
	plans    map[string]store.Write
	newer    store.Write
}

func newDoomedUpgrade(t *testing.T, source, id string) doomedUpgrade {
	m, exported := fixture{1, "", file}.unpack(t)
	u := doomedUpgrade{Machine: m, original: readFile(t, m.Store)}
	u.cmd = m.Command("migrate", "--from", source, "--to", m.Store)
	u.plans, u.newer = map[string]store.Write{}, stored(t, source, id)
	for goal := range exported {
		u.plans[exported.id(t, goal)] = stored(t, m.Store, exported.id(t, goal))
	}
	return u
}

// verify checks what a kill has left, and returns its format.
func (u doomedUpgrade) verify(t *testing.T) (format int) {
	format = fileFormat(t, u.Store)
	assert.Len(t, list(t, u.Machine), len(u.plans)+format-1, "the new plan and the new format come together")
	if _, err := os.Stat(u.Store + ".v1"); err == nil || format == 2 {
		assert.True(t, slices.Equal(u.original, readFile(t, u.Store+".v1")), "the copy is whole")
	}
	u.Run(u.cmd.Args[slices.Index(u.cmd.Args, "migrate"):]...)
	assert.Equal(t, 2, fileFormat(t, u.Store))
	assert.Equal(t, u.newer, stored(t, u.Store, u.newer.ID))
	for id, before := range u.plans {
		assert.Equal(t, before, stored(t, u.Store, id))
	}
	assert.NoFileExists(t, u.Store+".v1.new")
	return format
}

func TestAnUpgradeKilledAtAnyTimeIsAllOrNothing(t *testing.T) {
	t.Parallel()
	source, id := newerStore(t)
	for delay := 50 * time.Microsecond; delay < 20*time.Millisecond; delay *= 2 {
		u := newDoomedUpgrade(t, source, id)
		require.NoError(t, u.cmd.Start())
		// The time is counted from the first sign of the copy.
		require.Eventually(t, func() bool {
			signs, _ := filepath.Glob(u.Store + ".v1*")
			return signs != nil
		}, time.Minute, 200*time.Microsecond)
		time.Sleep(delay)
		_ = u.cmd.Process.Kill() // it may have finished
		_ = u.cmd.Wait()
		u.verify(t)
	}
}

// strace sends the kill as the process enters a system call, so no moment is left to chance.
func TestAnUpgradeKilledBeforeEachWriteIsAllOrNothing(t *testing.T) {
	t.Parallel()
	if err := exec.Command("strace", "-o", os.DevNull, "true").Run(); err != nil {
		t.Skipf("strace cannot be used here: %v", err)
	}
	source, id := newerStore(t)
	killedIn := map[int]int{}
	for _, calls := range []string{"copy_file_range", "fsync", "/^rename", "pwrite64", "fdatasync", "write"} {
		for nth, killed := 1, true; killed; nth++ {
			u := newDoomedUpgrade(t, source, id)
			inject := fmt.Sprintf("inject=%s:signal=KILL:when=%d", calls, nth)
			traced := exec.Command("strace", append([]string{"-f", "-o", os.DevNull, "-e", inject}, u.cmd.Args...)...)
			traced.Dir, traced.Env = u.cmd.Dir, u.cmd.Env
			if output, err := traced.CombinedOutput(); err == nil {
				killed = false
			} else {
				require.ErrorContains(t, err, "killed", "%s", output)
				killedIn[u.verify(t)]++
			}
		}
	}
	t.Logf("kills that left each format: %v", killedIn)
	assert.NotZero(t, killedIn[1])
	assert.NotZero(t, killedIn[2])
}
