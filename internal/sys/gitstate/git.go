package gitstate

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const patience = 10 * time.Second

// git runs a command that only reads, with some settings emptied, and splits its output at each NUL.
func git(ctx context.Context, dir string, emptied []string, args ...string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	// A server that was started by a git hook inherits variables that name another repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	emptied = append(emptied, "core.fsmonitor")
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", fmt.Sprint("GIT_CONFIG_COUNT=", len(emptied)))
	for i, key := range emptied {
		cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", i))
	}
	output, err := cmd.Output()
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 }), err
}

// withoutFilters names the settings by which git would run a program on a file's content.
// An agent can write a repository's settings, and nobody has trusted those commands.
func withoutFilters(ctx context.Context, dir string) []string {
	// It fails if there is none.
	keys, _ := git(ctx, dir, nil, "config", "-z", "--name-only", "--get-regexp", `^filter\.`)
	return keys
}
