// Package repo is the one place that runs git. It takes snapshots of a folder's files, and compares them.
package repo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Git runs git in a folder. It never prompts, fetches or runs a hook, and only the context limits its time.
type Git struct {
	Dir string
	// Env has more variables, as NAME=VALUE.
	Env []string
	// Config overrides settings, as KEY=VALUE.
	Config []string

	// emptied are settings to switch off. Their names may hold a "=".
	emptied []string
}

// Error is a git command that failed.
type Error struct {
	Args []string
	// Exit is -1 if git did not start, or was stopped.
	Exit   int
	Stderr string

	cause error
}

func (e *Error) Error() string {
	if e.Exit < 0 || e.Stderr == "" {
		return fmt.Sprintf("git %s: %v", e.Args[0], e.cause)
	}
	return fmt.Sprintf("git %s: %s", e.Args[0], e.Stderr)
}

func (e *Error) Unwrap() error { return e.cause }

// Run returns a command's output without its last line break, also if the command failed.
func (g Git) Run(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := g.Pipe(ctx, nil, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// Fields returns the output of a command that ends each entry with a NUL.
func (g Git) Fields(ctx context.Context, args ...string) ([]string, error) {
	var out strings.Builder
	err := g.Pipe(ctx, nil, &out, args...)
	return splitFields(out.String(), "\x00"), err
}

// answers gives a command some lines, and returns the lines that it prints.
func (g Git) answers(ctx context.Context, lines []string, args ...string) ([]string, error) {
	var out strings.Builder
	err := g.Pipe(ctx, strings.NewReader(strings.Join(lines, "\n")+"\n"), &out, args...)
	return splitFields(out.String(), "\n"), err
}

func splitFields(output, end string) []string {
	if output == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(output, end), end)
}

// Pipe runs a command between two streams, either of which may be nil. Its error is an *Error.
func (g Git) Pipe(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	var stderr bytes.Buffer
	cmd := g.Command(ctx, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	if err := cmd.Run(); err != nil {
		return &Error{
			Args: args, Exit: cmd.ProcessState.ExitCode(), Stderr: strings.TrimSpace(stderr.String()),
			cause: errors.Join(ctx.Err(), err),
		}
	}
	return nil
}

// Command prepares a command for a caller that must talk to it.
func (g Git) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.WaitDelay = g.Dir, time.Second
	cmd.Env = append(slices.DeleteFunc(os.Environ(), misleadsGit),
		"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C")
	// Ours follow the settings that the user gives in this way, such as safe.directory.
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	set := func(key, value string) {
		cmd.Env = append(cmd.Env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
		count++
	}
	set("core.fsmonitor", "")
	set("core.hooksPath", os.DevNull)
	for _, key := range g.emptied {
		set(key, "")
	}
	for _, setting := range g.Config {
		key, value, _ := strings.Cut(setting, "=")
		set(key, value)
	}
	cmd.Env = append(append(cmd.Env, fmt.Sprint("GIT_CONFIG_COUNT=", count)), g.Env...)
	return cmd
}

// misleadsGit is true of git's variables, but for the user's settings and identity. A server that was started by a
// git hook inherits some that name another repository.
func misleadsGit(variable string) bool {
	name, isGits := strings.CutPrefix(variable, "GIT_")
	return isGits && !slices.ContainsFunc([]string{"CONFIG_", "AUTHOR_", "COMMITTER_", "EXEC_PATH="},
		func(kept string) bool { return strings.HasPrefix(name, kept) })
}

// Head returns the commit that is checked out in a folder, or "" if there is none or git cannot tell.
func Head(ctx context.Context, dir string) string {
	commit, err := Git{Dir: dir}.Run(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	if err != nil {
		return ""
	}
	return commit
}

// isID reports whether a text has the form of an object's full id.
func isID(id string) bool {
	return (len(id) == sha1Length || len(id) == sha256Length) && strings.Trim(id, "0123456789abcdef") == ""
}

// quoted writes a path in the form that git reads whatever bytes it holds.
func quoted(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(path) + `"`
}
