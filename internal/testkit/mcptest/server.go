package mcptest

import (
	"os/exec"
	"regexp"
	"time"

	"github.com/stretchr/testify/require"
)

// Server is a process that listens on loopback.
type Server struct {
	Cmd *exec.Cmd
	// URL is the first one that it printed.
	URL string
	Log *Log
}

// HTTP starts `planstep serve --http` on a free port. Its URL ends in /mcp.
func (m *Machine) HTTP(args ...string) *Server {
	m.t.Helper()
	return m.Listen(append([]string{"serve", "--http", "127.0.0.1:0"}, args...)...)
}

// Listen starts a command and waits for it to print its URL. It is killed when the test ends.
func (m *Machine) Listen(args ...string) *Server {
	m.t.Helper()
	s := &Server{Cmd: m.Command(args...), Log: &Log{}}
	s.Cmd.Stdout, s.Cmd.Stderr = s.Log, s.Log
	require.NoError(m.t, s.Cmd.Start())
	m.t.Cleanup(func() {
		_ = s.Cmd.Process.Kill() // the test may have ended it
		_ = s.Cmd.Wait()
		require.NotContains(m.t, s.Log.String(), "DATA RACE")
	})
	address := regexp.MustCompile(`(https?://127\.0\.0\.1:[1-9][^\s"]*)[\s"]`)
	require.Eventually(m.t, func() bool { return address.MatchString(s.Log.String()) }, time.Minute, 5*time.Millisecond, "no URL in: %s", s.Log)
	s.URL = address.FindStringSubmatch(s.Log.String())[1]
	return s
}
