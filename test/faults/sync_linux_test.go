package faults

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// A kill cannot show a missing sync, because the kernel still has the pages. So this asks the kernel.
func TestEveryAcknowledgedWriteHasLeftThePageCache(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	c := m.Stdio()
	planID := c.Create("Make soup", "Peel the leeks", "Boil the leeks")
	file, err := os.OpenFile(m.Store, os.O_RDWR, 0)
	require.NoError(t, err)
	defer file.Close()
	unsynced := func() uint64 {
		var pages unix.Cachestat_t
		if err := unix.Cachestat(uint(file.Fd()), &unix.CachestatRange{}, &pages, 0); err != nil {
			t.Skipf("this kernel does not count a file's unsynced pages: %v", err)
		}
		return pages.Dirty + pages.Writeback
	}
	assert.Zero(t, unsynced(), "after create_plan")
	c.Call("execute_step", args{"plan_id": planID})
	assert.Zero(t, unsynced(), "after taking a step")
	c.Complete(planID, "1")
	assert.Zero(t, unsynced(), "after a report")

	// This leaves the file as a writer does that dies just before its sync.
	_, err = file.WriteAt(readFile(t, m.Store), 0)
	require.NoError(t, err)
	if unsynced() == 0 {
		t.Skip("this file system shows no unsynced pages")
	}
	require.True(t, c.Complete(planID, "1").Repeated)
	assert.Zero(t, unsynced(), "after a repeated report")
}
