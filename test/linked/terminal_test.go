//go:build unix

package linked

import (
	"bufio"
	"io"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// syncAtTerminal waits for the question, and types what answer returns.
func (r repo) syncAtTerminal(answer func() string) (shown string, _ error) {
	cmd := r.Command("sync", file)
	terminal, err := pty.Start(cmd)
	require.NoError(r.t, err)
	defer terminal.Close()
	screen := bufio.NewReader(terminal)
	shown, err = screen.ReadString('?')
	require.NoError(r.t, err, shown)
	_, err = io.WriteString(terminal, answer()+"\n")
	require.NoError(r.t, err)
	rest, _ := io.ReadAll(screen) // a terminal whose program has ended gives an error
	return shown + string(rest), cmd.Wait()
}

func TestSyncAsksAtATerminal(t *testing.T) {
	r, id := staleBuffer(t)
	before := r.steps(id)
	shown, err := r.syncAtTerminal(func() string { return "n" })
	assert.Error(t, err)
	assert.Contains(t, shown, "Reopen 1: Boil the water")
	assert.Equal(t, before, r.steps(id))

	shown, err = r.syncAtTerminal(func() string {
		r.edit("- [ ] Wash up\n", "")
		return "y"
	})
	assert.Error(t, err)
	assert.Contains(t, shown, "changed while you were asked")
	assert.Equal(t, before, r.steps(id))

	_, err = r.syncAtTerminal(func() string { return "y" })
	assert.NoError(t, err)
	assert.Equal(t, []string{
		"Boil the water:pending", "Heat the pot:pending", "Pour:skipped", "Wash up:skipped",
	}, r.steps(id))
}
