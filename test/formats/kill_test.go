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

// doomedUpgrade is a released store, and a command that upgrades it by deleting a plan.
type doomedUpgrade struct {
	*mcptest.Machine
	format   int
	cmd      *exec.Cmd
	original []byte
	// kept are the other plans, as they read before the upgrade.
	kept map[string]store.Write
}

func newDoomedUpgrade(t *testing.T, format int) doomedUpgrade {
	m, exported := fixture{format, "", file}.unpack(t)
	u := doomedUpgrade{Machine: m, format: format, original: readFile(t, m.Store), kept: map[string]store.Write{}}
	u.cmd = m.Command("delete", exported.id(t, abandoned), "--yes")
	for goal := range exported {
		if id := exported.id(t, goal); goal != abandoned {
			u.kept[id] = stored(t, m.Store, id)
		}
	}
	return u
}

// verify checks what a kill has left, and reports whether that was upgraded.
func (u doomedUpgrade) verify(t *testing.T) (upgraded bool) {
	upgraded = fileFormat(t, u.Store) == store.Format
	assert.Equal(t, upgraded, len(list(t, u.Machine)) == len(u.kept), "the write and the new format come together")
	kept := fmt.Sprint(u.Store, ".v", u.format)
	if _, err := os.Stat(kept); err == nil || upgraded {
		assert.True(t, slices.Equal(u.original, readFile(t, kept)), "the copy is whole")
	}
	u.Run("migrate", "--upgrade")
	assert.Equal(t, store.Format, fileFormat(t, u.Store))
	for id, before := range u.kept {
		assert.Equal(t, before, stored(t, u.Store, id))
	}
	assert.NoFileExists(t, kept+".new")
	return upgraded
}

func TestAnUpgradeKilledAtAnyTimeIsAllOrNothing(t *testing.T) {
	t.Parallel()
	for format := 1; format < store.Format; format++ {
		for delay := 50 * time.Microsecond; delay < 20*time.Millisecond; delay *= 4 {
			u := newDoomedUpgrade(t, format)
			require.NoError(t, u.cmd.Start())
			// The time is counted from the first sign of the copy.
			require.Eventually(t, func() bool {
				signs, _ := filepath.Glob(u.Store + ".v*")
				return signs != nil
			}, time.Minute, 200*time.Microsecond)
			time.Sleep(delay)
			_ = u.cmd.Process.Kill() // it may have finished
			_ = u.cmd.Wait()
			u.verify(t)
		}
	}
}
