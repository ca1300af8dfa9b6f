//go:build hosts && linux

// Package hosts_test runs planstep in hosts and tools that others wrote. Start it with run.sh, which
// installs them.
package hosts_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const isolatedVariable = "HOST_TESTS_ISOLATED"

// TestMain runs the tests in a network namespace that has only loopback, so that no host can reach its
// maker's servers whatever its settings say.
func TestMain(m *testing.M) {
	if os.Getenv(isolatedVariable) == "" {
		os.Exit(runIsolated())
	}
	if err := raiseLoopback(); err != nil {
		fmt.Fprintln(os.Stderr, "cannot bring up loopback:", err)
		os.Exit(1)
	}
	m.Run()
}

func runIsolated() int {
	tests := exec.Command("/proc/self/exe", os.Args[1:]...)
	tests.Env = append(os.Environ(), isolatedVariable+"=1")
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	tests.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if os.Geteuid() != 0 {
		tests.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		tests.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		tests.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	err := tests.Run()
	if err == nil {
		return 0
	}
	if _, ran := errors.AsType[*exec.ExitError](err); !ran {
		fmt.Fprintln(os.Stderr, "the host tests need a network namespace (root, or unprivileged user namespaces):", err)
	}
	return 1
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
}
