// Package procgroup runs a program so that nothing it starts outlives it, or planstep.
package procgroup

import (
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/sys/secret"
)

// drainTime is how long output is awaited once a command's group has ended.
// Only a process that left the group can still hold the pipe by then.
const drainTime = time.Second

// keep is how many bytes of output a run returns.
const keep = 4000

// Run runs cmd to its end, ends whatever it started, and returns the end of their output, with secrets masked.
// If cmd.Stdout is a file, it is left alone and the output is standard error's.
// Without an error, cmd.ProcessState is set.
func Run(cmd *exec.Cmd) (string, error) {
	// With a pipe of its own making, Wait would also wait for cmd's children.
	reader, writer, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer reader.Close()
	cmd.Stderr = writer
	if _, own := cmd.Stdout.(*os.File); !own {
		cmd.Stdout = writer
	}
	for _, variable := range cmd.Env {
		name, value, _ := strings.Cut(variable, "=")
		secret.AddVariable(name, value)
	}

	// Linux sends the parent-death signal when the starting thread ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	endGroup, err := startGroup(cmd)
	writer.Close()
	if err != nil {
		return "", err
	}

	output := secret.NewTail(keep)
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(output, reader)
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
