package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/sys/secret"
)

// probeTool reads the store and changes nothing.
const probeTool = "get_plan"

// lastWordsBytes is how much a finding quotes of what a program wrote to stderr.
const lastWordsBytes = 600

// passedOn is about all that the strictest hosts give a server of their own environment.
var passedOn = []string{
	"HOME", "PATH", "USER", "LOGNAME", "LANG", "TMPDIR",
	"USERPROFILE", "APPDATA", "LOCALAPPDATA", "SYSTEMROOT", "PATHEXT", "TEMP",
}

// served is what a working server said of itself.
type served struct {
	version string
	tools   int
}

// exchange starts the entry's command in dir as a host would, lists its tools and reads its store.
func exchange(ctx context.Context, entry hostsetup.Entry, dir string) (served, error) {
	stderr := secret.NewTail(lastWordsBytes)
	for name, value := range entry.Env {
		secret.AddVariable(name, value)
	}
	command := func(ctx context.Context, _ string, _, _ []string) (*exec.Cmd, error) {
		cmd := exec.CommandContext(ctx, entry.Command, entry.Args...)
		cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = dir, environment(entry), stderr, time.Second
		return cmd, nil
	}
	session := client.NewClient(transport.NewStdioWithOptions(entry.Command, nil, nil,
		transport.WithCommandFunc(command), transport.WithCommandLogger(slog.New(slog.DiscardHandler))))
	if err := session.Start(ctx); err != nil {
		return served{}, startError(entry, err)
	}
	server, err := converse(ctx, session)
	timedOut := errors.Is(ctx.Err(), context.DeadlineExceeded)
	_ = session.Close() // waits for the process, and so for the end of its stderr

	if _, broke := errors.AsType[*transport.Error](err); broke || err != nil && timedOut {
		problem := "stopped without answering"
		if timedOut {
			problem = "did not answer in time"
		}
		if said := stderr.String(); said != "" {
			problem += ": " + said
		}
		err = fmt.Errorf("%s %s", entry.Command, problem)
	}
	return server, err
}

func converse(ctx context.Context, session *client.Client) (served, error) {
	hello, err := session.Initialize(ctx, mcp.InitializeRequest{
		Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "planstep doctor", Version: "1"}},
	})
	if err != nil {
		return served{}, err
	}
	listed, err := session.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return served{}, err
	}
	if !slices.ContainsFunc(listed.Tools, func(tool mcp.Tool) bool { return tool.Name == probeTool }) {
		return served{}, fmt.Errorf("the entry starts %q, which has no %s tool", hello.ServerInfo.Name, probeTool)
	}
	reply, err := session.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: probeTool, Arguments: struct{}{}}})
	if err != nil {
		return served{}, err
	}
	if reply.IsError {
		var refusal []string
		for _, content := range reply.Content {
			refusal = append(refusal, mcp.GetTextFromContent(content))
		}
		return served{}, fmt.Errorf("the server starts, but %s says: %s", probeTool, strings.Join(refusal, " "))
	}
	return served{version: hello.ServerInfo.Version, tools: len(listed.Tools)}, nil
}

func environment(entry hostsetup.Entry) []string {
	env := []string{} // a nil list would pass on everything
	for _, name := range passedOn {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	for name, value := range entry.Env {
		env = append(env, name+"="+value)
	}
	return env
}

// workingFolder is where the host starts the entry. Outside a project that may be anywhere, and the
// root, which Claude Desktop uses, is the least forgiving place.
func workingFolder(file hostsetup.File, entry hostsetup.Entry) string {
	base := file.Project
	if base == "" {
		base = filepath.VolumeName(file.Path) + string(filepath.Separator)
	}
	if filepath.IsAbs(entry.Dir) {
		return entry.Dir
	}
	return filepath.Join(base, entry.Dir)
}

func startError(entry hostsetup.Entry, err error) error {
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("cannot start the server: %s: %w", entry.Command, exec.ErrNotFound)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot start the server: %s: %w", cause.Path, cause.Err)
	}
	return err
}
