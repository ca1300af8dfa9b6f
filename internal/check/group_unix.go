//go:build unix

package check

import (
	"os/exec"
	"strconv"
	"syscall"
)

// startGroup starts cmd in a process group of its own, and returns the
// function that ends every process in it.
func startGroup(cmd *exec.Cmd) (end func(), err error) {
	// A new session also keeps the command off the host's terminal.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	group := cmd.Process.Pid
	dismiss := watchOver(group)
	return func() {
		_ = syscall.Kill(-group, syscall.SIGKILL)
		dismiss()
	}, nil
}

// watchOver ends a process group if planstep is killed, which planstep cannot
// do itself: a small process waits for the end of a pipe that only planstep
// holds. A system without /bin/sh goes without.
func watchOver(group int) (dismiss func()) {
	watcher := exec.Command("/bin/sh", "-c", `read -r line; kill -s KILL -- "-$1"`, "planstep-check-watcher", strconv.Itoa(group))
	watcher.Env = []string{}
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err := watcher.StdinPipe(); err != nil || watcher.Start() != nil {
		return func() {}
	}
	return func() {
		_ = watcher.Process.Kill()
		_ = watcher.Wait()
	}
}
