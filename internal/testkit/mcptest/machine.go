package mcptest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Machine is one user's scratch home, with a project folder and a store.
type Machine struct {
	t    testing.TB
	Home string
	// Dir is the working folder of every process, and so their workspace.
	Dir   string
	Store string
	// Env is their whole environment, but for PLANSTEP_STORE.
	Env []string
	// Program is the planstep that they run. Left empty, it is the one built from this checkout.
	Program string
}

// New makes a machine that is removed when the test ends.
func New(t testing.TB) *Machine {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	m := &Machine{t: t, Home: filepath.Join(root, "home"), Dir: filepath.Join(root, "project"), Store: filepath.Join(root, "plans.db")}
	require.NoError(t, os.Mkdir(m.Home, 0o755))
	require.NoError(t, os.Mkdir(m.Dir, 0o755))
	m.Env = []string{
		"HOME=" + m.Home, "USERPROFILE=" + m.Home, "PATH=" + os.Getenv("PATH"), "SystemRoot=" + os.Getenv("SystemRoot"),
		"PLANSTEP_OPEN_BROWSER=false", "GORACE=halt_on_error=1 atexit_sleep_ms=0",
	}
	return m
}

// Write makes a file, at a path from Dir unless it is absolute, and returns its whole path.
func (m *Machine) Write(path, content string) string {
	m.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(m.Dir, path)
	}
	require.NoError(m.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(m.t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Configure gives later processes a configuration file.
func (m *Machine) Configure(toml string) {
	m.t.Helper()
	m.Env = append(m.Env, "PLANSTEP_CONFIG="+m.Write(filepath.Join(m.Home, "config.toml"), toml))
}

// Command returns planstep, ready to start on this machine.
func (m *Machine) Command(args ...string) *exec.Cmd {
	m.t.Helper()
	program := m.Program
	if program == "" {
		program = Binary(m.t)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = m.Dir, append([]string{"PLANSTEP_STORE=" + m.Store}, m.Env...)
	return cmd
}

// Outcome is how a command ended.
type Outcome struct {
	Stdout, Stderr string
	Code           int
}

// Try runs a command to its end, with some standard input.
func (m *Machine) Try(stdin string, args ...string) Outcome {
	m.t.Helper()
	cmd := m.Command(args...)
	var stdout, stderr strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		require.NoError(m.t, err)
	}
	return Outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Run runs a command that must succeed, and returns its standard output.
func (m *Machine) Run(args ...string) string {
	m.t.Helper()
	outcome := m.Try("", args...)
	require.Zero(m.t, outcome.Code, "planstep %v: %s", args, outcome.Stderr)
	return outcome.Stdout
}

// Log collects what a running process prints.
type Log struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buffer.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buffer.String()
}
