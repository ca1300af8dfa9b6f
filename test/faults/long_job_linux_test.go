package faults

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestAFullDiskLosesNoNoteMessageOrMark(t *testing.T) {
	t.Parallel()
	inNamespace(t, 0, func() {
		m, disk := mcptest.New(t), smallDisk(t)
		m.Dir = smallDisk(t)
		m.Store = filepath.Join(disk, "plans.db")
		fill := func(folder string) (free func()) {
			filler := filepath.Join(folder, "filler")
			require.ErrorIs(t, os.WriteFile(filler, make([]byte, 2<<20), 0o600), syscall.ENOSPC)
			return func() { require.NoError(t, os.Remove(filler)) }
		}
		c := m.Stdio()
		j := newLongJob(t, m, c, 2)

		free := fill(m.Dir)
		assert.Empty(t, c.Call("execute_step", j.report(0, "completed", "Done.")).Warnings)
		assert.Equal(t, 1, j.marks(), "a mark is written in place, so it needs no room")
		free()
		c.Call("execute_step", j.report(1, "in_progress", "Begun."))
		m.Run("sync", "tasks.json")
		assert.Equal(t, 1, j.marks())

		free = fill(disk)
		note := j.report(1, "in_progress", strings.Repeat("word ", 40_000))
		before := export(t, m, j.planID)
		c.Refused("store_unavailable", "execute_step", note)
		assert.Equal(t, before, export(t, m, j.planID))
		message := []string{"note", j.planID, j.parts[1], strings.Repeat("word ", 500)}
		sent := 0
		for ; m.Try("", message...).Code == 0; sent++ {
			require.Less(t, sent, 200, "the room never ran out")
		}
		assert.Len(t, export(t, m, j.planID).History, len(before.History)+sent)
		requireSoundFile(t, m.Store)
		free()
		c.Call("execute_step", note)
		m.Run(message...)
	})
}
