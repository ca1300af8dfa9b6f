// Package procgroup runs a program so that nothing it starts outlives it, or planstep.
package procgroup

import (
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// drainTime is how long output is awaited once a command's group has ended.
// Only a process that left the group can still hold the pipe by then.
const drainTime = time.Second

// Run runs cmd to its end, ends whatever it started, and returns the
// end of their output. Without an error, cmd.ProcessState is set.
func Run(cmd *exec.Cmd) (string, error) {
	// With a pipe of its own making, Wait would also wait for cmd's children.
	reader, writer, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer reader.Close()
	cmd.Stdout, cmd.Stderr = writer, writer

	// Linux sends the parent-death signal when the starting thread ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	endGroup, err := startGroup(cmd)
	writer.Close()
	if err != nil {
		return "", err
	}

	var output tail
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(&output, reader)
	}()
	err = cmd.Wait()
	endGroup()
	if cmd.ProcessState == nil {
		return "", err
	}
	select {
	case <-drained:
	case <-time.After(drainTime):
	}
	return output.String(), nil
}
