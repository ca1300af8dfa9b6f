package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestFullDisk(t *testing.T) {
	t.Parallel()
	inNamespace(t, 0, func() {
		m, disk := mcptest.New(t), smallDisk(t)
		m.Store = filepath.Join(disk, "plans.db")
		filler := filepath.Join(disk, "filler")
		survivesLackOfRoom(t, m, m.Stdio(), "the disk is full",
			func() { require.ErrorIs(t, os.WriteFile(filler, make([]byte, 2<<20), 0o600), syscall.ENOSPC) },
			func() { require.NoError(t, os.Remove(filler)) })
	})
}

func TestFileSizeLimit(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	c := m.Stdio()
	var usual unix.Rlimit
	require.NoError(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &usual))
	limit := func(bytes uint64) {
		require.NoError(t, unix.Prlimit(c.Cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: usual.Max}, nil))
	}
	survivesLackOfRoom(t, m, c, "it has reached the largest file size allowed",
		func() {
			content, _ := os.ReadFile(m.Store) // none at first
			limit(uint64(len(content)) + 5000)
		},
		func() { limit(usual.Cur) })
}

// survivesLackOfRoom runs out of room both before the store exists and in the middle of a plan.
func survivesLackOfRoom(t *testing.T, m *mcptest.Machine, c *mcptest.Client, cause string, fill, free func()) {
	create := args{"goal": "Write at length", "steps": threeChains(20)}
	fill()
	assert.Contains(t, c.Refused("store_unavailable", "create_plan", create), cause)
	assert.Empty(t, c.Call("get_plan", args{}).PlanID)
	free()
	planID := c.Call("create_plan", create).PlanID

	report := func(step int) args {
		return args{"plan_id": planID, "step_id": strconv.Itoa(step), "status": "completed", "result": fmt.Sprint(step, strings.Repeat(" word", 4000))}
	}
	c.Call("execute_step", report(1))
	fill()
	step := 2
	for ; ; step++ {
		require.Less(t, step, 20, "the room never ran out")
		before := export(t, m, planID)
		reply, err := c.Try("execute_step", report(step))
		require.NoError(t, err)
		if reply.Refusal != "" {
			assert.True(t, reply.HasCode("store_unavailable"), reply.Refusal)
			assert.Contains(t, reply.Refusal, cause)
			assert.Equal(t, before, export(t, m, planID))
			break
		}
	}
	requireSoundFile(t, m.Store)
	assert.Len(t, c.Steps(planID), 20, "reading needs no room")

	free()
	assert.False(t, c.Call("execute_step", report(step)).Repeated)
	for i, s := range export(t, m, planID).Steps[:step] {
		assert.Equal(t, report(i + 1)["result"], s.Result)
	}
	requireSoundFile(t, m.Store)
}

func TestReadOnlyDisk(t *testing.T) {
	t.Parallel()
	inNamespace(t, 0, func() {
		m, disk := mcptest.New(t), smallDisk(t)
		m.Store = filepath.Join(disk, "plans.db")
		remount := func(flags uintptr) { require.NoError(t, syscall.Mount("", disk, "", syscall.MS_REMOUNT|flags, "")) }
		survivesReadOnly(t, m, func() { remount(syscall.MS_RDONLY) }, func() { remount(0) })
	})
}

func TestReadOnlyFileAndFolder(t *testing.T) {
	t.Parallel()
	test := func() {
		for _, folderMode := range []os.FileMode{0o700, 0o500} {
			m, folder := mcptest.New(t), t.TempDir()
			m.Store = filepath.Join(folder, "plans.db")
			chmod := func(file, dir os.FileMode) {
				require.NoError(t, os.Chmod(m.Store, file))
				require.NoError(t, os.Chmod(folder, dir))
			}
			survivesReadOnly(t, m, func() {
				require.NoError(t, os.Remove(m.Store+".lock")) // as in a backup
				chmod(0o400, folderMode)
			}, func() { chmod(0o600, 0o700) })
		}
	}
	if os.Geteuid() == 0 {
		inNamespace(t, 1000, test)
	} else {
		test()
	}
}

func survivesReadOnly(t *testing.T, m *mcptest.Machine, freeze, thaw func()) {
	c := m.Stdio()
	planID := c.Create("Make soup", "Peel the leeks", "Boil the leeks")
	before := readFile(t, m.Store)
	freeze()
	refusal := c.Refused("store_unavailable", "execute_step", args{"plan_id": planID})
	assert.Contains(t, refusal, "it is read-only")
	assert.Contains(t, refusal, m.Store)
	assert.Len(t, c.Steps(planID), 2, "it can still be read")
	assert.Equal(t, before, readFile(t, m.Store))
	thaw()
	c.Complete(planID, "1")
}
