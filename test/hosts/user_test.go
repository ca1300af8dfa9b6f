//go:build hosts && linux

package hosts_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// commandLimit only ends a hang: a host takes seconds.
const commandLimit = 10 * time.Minute

// user is a person with an empty home folder, a project to work in, and no variables but these.
type user struct {
	t       *testing.T
	home    string
	project string
	bin     string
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
	u.bin = filepath.Join(root, "bin")
	u.linkPrograms()
	u.env = []string{"HOME=" + u.home, "TMPDIR=" + temp, "PATH=" + u.bin, "NO_COLOR=1"}
	return u
}

// systemPrograms are all that a user gets from this machine's PATH, which may also have a person's own hosts.
const systemPrograms = "node sh bash env git tar gzip cat chmod cp cut dirname echo false find getconf grep head id " +
	"ldd ls mkdir mv printf ps pwd readlink rm sed sleep sort tail tee test touch tr true uname wc which"

// linkPrograms fills the one folder on the user's PATH.
func (u *user) linkPrograms() {
	require.NoError(u.t, os.Mkdir(u.bin, 0o755))
	pinned := filepath.Join(checkout, ".tools", "hosts", "node_modules", ".bin")
	installed, err := os.ReadDir(pinned)
	require.NoError(u.t, err, "run.sh installs the hosts")
	for _, program := range installed {
		u.link(filepath.Join(pinned, program.Name()))
	}
	for name := range strings.FieldsSeq(systemPrograms) {
		if path, err := exec.LookPath(name); err == nil {
			u.link(path)
		}
	}
}

// link puts a program on the user's PATH.
func (u *user) link(path string) {
	require.NoError(u.t, os.Symlink(path, filepath.Join(u.bin, filepath.Base(path))))
}

// command leads a process group of its own, which is killed if it outlasts the test.
func (u *user) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(u.t.Context(), commandLimit)
	u.t.Cleanup(cancel)
	if !filepath.IsAbs(program) {
		program = filepath.Join(u.bin, program)
	}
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
	stdout, stderr, err := u.try(program, args...)
	require.NoError(u.t, err, "%s %q\n%s\n%s", program, args, stdout, stderr)
	return stdout, stderr
}

// try is run for a command that may fail.
func (u *user) try(program string, args ...string) (stdout, stderr string, err error) {
	u.t.Helper()
	var out, errOut bytes.Buffer
	cmd := u.command(program, args...)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	require.NoError(u.t, cmd.Start())
	err = cmd.Wait()
	// Hosts leave background jobs behind, which would write to the home folder while it is removed.
	_ = cmd.Cancel()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return out.String(), errOut.String(), err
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
