package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/planstep/planstep/internal/sys/childenv"
	"github.com/planstep/planstep/internal/sys/procgroup"
	"github.com/planstep/planstep/plan"
)

// program returns the path of the command's program. One named with a folder
// is taken from dir, and any other from PATH.
func (c Command) program(dir string) (string, error) {
	if len(c.Run) == 0 {
		return "", errors.New("it names no program")
	}
	name := c.Run[0]
	path, searched := name, filepath.Base(name) == name
	if !searched && !filepath.IsAbs(name) {
		path = filepath.Join(dir, name)
	}
	found, err := exec.LookPath(path)
	switch {
	case err == nil:
		return found, nil
	case strings.Contains(name, " ") && len(c.Run) == 1:
		return "", fmt.Errorf("there is no program %q to run (each argument is an item of its own in run)", name)
	case searched:
		return "", fmt.Errorf("the program %q is not on planstep's PATH", name)
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("the program %s does not exist", path)
	}
	return "", fmt.Errorf("%s is not an executable file", path)
}

// execute runs the command in dir. It returns an error only if the command
// did not start.
func (c Command) execute(ctx context.Context, dir string, keyVariables []string) (plan.CheckRun, error) {
	program, err := c.program(dir)
	if err != nil {
		return plan.CheckRun{}, err
	}
	if ctx.Err() != nil {
		return plan.CheckRun{}, errors.New("it was cancelled")
	}
	timeout := cmp.Or(c.Timeout, DefaultTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	cmd := exec.CommandContext(limited, program, c.Run[1:]...)
	cmd.Dir = dir
	cmd.Env = childenv.Filter(cmd.Environ(), keyVariables)
	output, err := procgroup.Run(cmd)
	if err != nil {
		return plan.CheckRun{}, err
	}

	state := cmd.ProcessState
	var ending string
	switch {
	case state.Success():
		return plan.CheckRun{Passed: true, Output: output}, nil
	case ctx.Err() != nil:
		ending = "was cancelled"
	case limited.Err() != nil:
		ending = "timed out after " + timeout.String()
	case !state.Exited():
		ending = "was ended by " + state.String()
	default:
		return plan.CheckRun{ExitCode: state.ExitCode(), Output: output}, nil
	}
	return plan.CheckRun{ExitCode: noExitCode, Output: fmt.Sprintf("%s\n[the check %s]", strings.TrimSpace(output), ending)}, nil
}
