package cli

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// running is a command whose output a test follows.
type running struct {
	*mcptest.Log
	t   *testing.T
	cmd *exec.Cmd
}

func startPiped(t *testing.T, cmd *exec.Cmd) running {
	r := running{&mcptest.Log{}, t, cmd}
	cmd.Stdout, cmd.Stderr = r.Log, r.Log
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() }) // it may have ended
	return r
}

func (r running) await(text string) {
	r.t.Helper()
	require.Eventually(r.t, func() bool { return strings.Contains(r.String(), text) }, time.Minute, 10*time.Millisecond, "no %q in: %s", text, r.Log)
}

func TestWatchFollowsUntilThePlanCloses(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Mend the gate", "Mend")
	text, lines := startPiped(t, m.Command("watch", id)), startPiped(t, m.Command("watch", id, "--json"))
	text.await("○ 1  Mend")
	c.Complete(id, "1")
	text.await("step 1 completed")
	c.Call("aggregate", args{"plan_id": id, "answer": "Mended"})
	require.NoError(t, text.cmd.Wait())
	require.NoError(t, lines.cmd.Wait())
	assert.Equal(t, 1, strings.Count(text.String(), "step 1 completed"))

	var kinds []string
	for line := range strings.Lines(lines.String()) {
		kinds = append(kinds, decoded[mcptest.Event](t, line).Kind)
	}
	assert.Equal(t, []string{"created", "completed", "answered"}, kinds)
}

func TestWatchOutlastsAStoreThatIsOutOfOrder(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Mend the gate", "Mend")
	m.Run("backup", "whole.db")
	w := startPiped(t, m.Command("watch", id))
	w.await("Mend")
	replaceStore := func(path string) {
		// Windows refuses while the file is being read.
		require.Eventually(t, func() bool { return os.Rename(path, m.Store) == nil }, time.Minute, 10*time.Millisecond)
	}
	replaceStore(m.Write("damaged.db", "not a store"))
	w.await("Still watching")
	replaceStore(m.Dir + "/whole.db")
	c.Complete(id, "1")
	w.await("step 1 completed")

	m.Run("delete", id, "--yes")
	assert.Error(t, w.cmd.Wait())
	assert.Contains(t, w.String(), "has been deleted")
}
