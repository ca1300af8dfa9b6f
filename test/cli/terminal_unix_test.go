//go:build unix

package cli

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/mattn/go-runewidth"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/inspectortest"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

const columns, rows = 60, 16

type onTerminal struct {
	running
	keyboard io.Writer
}

func startOnTerminal(t *testing.T, cmd *exec.Cmd, env ...string) onTerminal {
	cmd.Env = append(cmd.Env, env...)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: columns, Rows: rows})
	require.NoError(t, err)
	r := running{&mcptest.Log{}, t, cmd}
	go func() { _, _ = io.Copy(r, terminal) }() // it ends in an error when the command does
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
		terminal.Close()
	})
	return onTerminal{r, terminal}
}

func TestColourIsForTerminalsThatWantIt(t *testing.T) {
	m := mcptest.New(t)
	id := everyStatus(m.Stdio())
	for env, coloured := range map[string]bool{"TERM=xterm": true, "NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		shown := startOnTerminal(t, m.Command("show", id), env)
		shown.await("planstep approve")
		assert.Equal(t, coloured, strings.Contains(shown.String(), "\x1b"), env)
	}
}

func TestWatchKeepsTheWorkInViewAndRestoresTheTerminal(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio("--max-steps", "60")
	var steps []any
	for i := range 60 {
		steps = append(steps, fmt.Sprintf("Part %d %s", i+1, strings.Repeat("長い", 40)))
	}
	id := c.Create("A long plan", steps...)
	w := startOnTerminal(t, m.Command("watch", id), "NO_COLOR=1")
	w.await("below")
	for i := range 30 {
		c.Complete(id, fmt.Sprint(i+1))
	}
	w.await("30/60 done")
	require.NoError(t, w.cmd.Process.Signal(os.Interrupt))
	w.await("Part 60")
	require.NoError(t, w.cmd.Wait())

	live, _, restored := strings.Cut(w.String(), "\x1b[?7h\x1b[?25h\x1b[?1049l")
	assert.True(t, restored)
	frame := regexp.MustCompile(`\x1b\[\d*[A-Z]|\r`).ReplaceAllString(live[strings.LastIndex(live, "\x1b[H"):], "")
	assert.Regexp(t, `(?s)… \d+ above.*✓ 30 .*○ 31 [^\n]*\(ready\).*… \d+ below.*step 30 completed`, frame)
	lines := strings.Split(frame, "\n")
	assert.Len(t, lines, rows)
	for _, line := range lines {
		assert.LessOrEqual(t, runewidth.StringWidth(line), columns, line)
	}
}

func TestWatchTakesKeysWithoutShowingThem(t *testing.T) {
	m := mcptest.New(t)
	id := m.Stdio().Create("Mend the gate", "Mend")
	for _, quit := range []string{"q", "\x03"} {
		w := startOnTerminal(t, m.Command("watch", id), "NO_COLOR=1")
		w.await("stops watching")
		_, err := io.WriteString(w.keyboard, "###\r"+quit)
		require.NoError(t, err)
		w.await("\x1b[?1049lMend the gate\r\n") // the terminal adds a return only once it is restored
		require.NoError(t, w.cmd.Wait())
		assert.NotContains(t, w.String(), "#")
	}
}

func TestInspectOpensABrowserFromATerminal(t *testing.T) {
	m := mcptest.New(t)
	desktop := inspectortest.NewDesktop(t, m)
	m.Listen("inspect") // not on a terminal
	inspect := startOnTerminal(t, m.Command("inspect"))
	inspect.await("is at " + desktop.Await(1))
	require.NoError(t, inspect.cmd.Process.Signal(os.Interrupt))
	assert.NoError(t, inspect.cmd.Wait())
}

func TestADiffStaysTextOnATerminal(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	require.NoError(t, exec.Command("git", "init", "-q", m.Dir).Run())
	c := m.Stdio()
	id := c.Create("Write", "Write it")
	m.Write("a\x1b[2J", "\x1b]0;title\x07\x9b2J\n")
	m.Write("binary", "\x00\x1b[2J")
	c.Complete(id, "1")
	for _, flag := range []string{"--stat=false", "--stat"} {
		shown := startOnTerminal(t, m.Command("diff", flag), "NO_COLOR=1")
		shown.await(map[string]string{"--stat=false": "Binary files", "--stat": "2 files"}[flag])
		for _, control := range []string{"\x1b", "\x07", "\x9b"} {
			assert.NotContains(t, shown.String(), control)
		}
	}
}
