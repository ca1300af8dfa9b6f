//go:build hosts && linux

package hosts_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// commandLimit only ends a hang: a host takes seconds.
const commandLimit = 4 * time.Minute

// user is a person with an empty home folder, a project to work in, and no variables but these.
type user struct {
	t       *testing.T
	home    string
	project string
	env     []string
}

func newUser(t *testing.T) *user {
	t.Helper()
	root := t.TempDir()
	u := &user{t: t, home: filepath.Join(root, "my home"), project: filepath.Join(root, "my project")}
	temp := filepath.Join(root, "tmp")
	for _, dir := range []string{u.home, u.project, temp} {
		require.NoError(t, os.Mkdir(dir, 0o755))
	}
	u.env = []string{"HOME=" + u.home, "TMPDIR=" + temp, "PATH=" + os.Getenv("PATH"), "NO_COLOR=1"}
	return u
}

// command leads a process group of its own, which is killed if it outlasts the test.
func (u *user) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(u.t.Context(), commandLimit)
	u.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = u.project, u.env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// run returns what a command that must succeed wrote to stdout and to stderr.
func (u *user) run(program string, args ...string) (stdout, stderr string) {
	u.t.Helper()
	var out, errOut bytes.Buffer
	cmd := u.command(program, args...)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	require.NoError(u.t, cmd.Start())
	err := cmd.Wait()
	// Hosts leave background jobs behind, which would write to the home folder while it is removed.
	_ = cmd.Cancel()
	if !errors.Is(err, exec.ErrWaitDelay) {
		require.NoError(u.t, err, "%s %q\n%s\n%s", program, args, &out, &errOut)
	}
	return out.String(), errOut.String()
}

func (u *user) write(path, text string) {
	u.t.Helper()
	require.NoError(u.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(u.t, os.WriteFile(path, []byte(text), 0o644))
}

func (u *user) read(path string) string {
	u.t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(u.t, err)
	return string(text)
}
