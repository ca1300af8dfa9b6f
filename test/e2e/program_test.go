package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

const actFlag = "-act"

// TestMain lets the test binary stand in for the programs that checks run.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == actFlag {
		os.Exit(act(os.Args[2]))
	}
	os.Exit(m.Run())
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func act(role string) int {
	switch {
	case role == "unit" && !exists("mended"):
		complaint, _ := os.ReadFile("complaint")
		fmt.Fprintln(os.Stderr, "FAIL", string(complaint))
		return 7
	case role == "slow" && !exists("armed"): // so that the run at creation ends at once
		return 1
	case role == "slow":
		if os.WriteFile(fmt.Sprint("running-", os.Getpid()), nil, 0o644) != nil {
			return 1
		}
		for !exists("finish") && exists("armed") {
			time.Sleep(20 * time.Millisecond)
		}
	}
	fmt.Println("ok")
	return 0
}

// checkTables defines the check "unit", which passes once there is a file named
// "mended", and "slow", which once "armed" runs until there is one named "finish".
func checkTables(t *testing.T) string {
	self, err := os.Executable()
	require.NoError(t, err)
	return fmt.Sprintf("[checks.unit]\nrun = [%[1]q, %[2]q, 'unit']\n[checks.slow]\nrun = [%[1]q, %[2]q, 'slow']\n", self, actFlag)
}

func serveWithChecks(t *testing.T, flags ...string) (*mcptest.Machine, *mcptest.Client) {
	t.Parallel()
	m := mcptest.New(t)
	m.Configure(checkTables(t))
	return m, m.Stdio(flags...)
}

func running(m *mcptest.Machine) int {
	started, _ := filepath.Glob(filepath.Join(m.Dir, "running-*"))
	return len(started)
}

func awaitRunning(t *testing.T, m *mcptest.Machine, count int) {
	require.Eventually(t, func() bool { return running(m) == count }, time.Minute, 10*time.Millisecond)
}

// later calls execute_step in the background. Its reply is empty if the call was cut off.
func later(c *mcptest.Client, arguments args) <-chan mcptest.Reply {
	replied := make(chan mcptest.Reply, 1)
	go func() {
		reply, _ := c.Try("execute_step", arguments)
		replied <- reply
	}()
	return replied
}
