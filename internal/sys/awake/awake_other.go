//go:build !windows

package awake

import (
	"context"
	"os/exec"
	"runtime"

	"github.com/planstep/planstep/internal/sys/procgroup"
)

func keep(ctx context.Context) {
	line := []string{"systemd-inhibit", "--what=idle:sleep", "--who=planstep", "--why=A run", "sleep", "infinity"}
	if runtime.GOOS == "darwin" {
		line = []string{"caffeinate", "-i"}
	}
	_, _ = procgroup.Run(exec.CommandContext(ctx, line[0], line[1:]...)) // a server has no such program, nor needs it
}
