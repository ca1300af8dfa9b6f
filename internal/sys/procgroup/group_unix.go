//go:build unix

package procgroup

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// startGroup starts cmd in a process group of its own, and returns the
// function that ends every process in it.
func startGroup(cmd *exec.Cmd) (end func(), err error) {
	// A new session also keeps the command off the host's terminal.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	dieWithParent(cmd.SysProcAttr)
	watcher, dismiss := startWatcher()
	if err := cmd.Start(); err != nil {
		dismiss()
		return nil, err
	}
	group := cmd.Process.Pid
	fmt.Fprintln(watcher, group)
	return func() {
		_ = syscall.Kill(-group, syscall.SIGKILL)
		dismiss()
	}, nil
}

// startWatcher starts a small process that ends a group if planstep is killed,
// which planstep cannot do itself. It reads the group's id from a pipe that
// only planstep holds, then waits for that pipe to close. A system without
// /bin/sh goes without.
func startWatcher() (pipe io.Writer, dismiss func()) {
	watcher := exec.Command("/bin/sh", "-c", `read -r group || exit; read -r rest; kill -s KILL -- "-$group"`, "planstep-check-watcher")
	watcher.Env = []string{}
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pipe, err := watcher.StdinPipe()
	if err != nil || watcher.Start() != nil {
		return io.Discard, func() {}
	}
	return pipe, func() {
		_ = watcher.Process.Kill()
		_ = watcher.Wait()
	}
}
