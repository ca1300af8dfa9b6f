package toolbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/version"
)

// Long enough for a server that npx or uvx must first download.
const startTimeout = 2 * time.Minute

// connection is a running server and the tools it listed.
type connection struct {
	name  string
	tools []mcp.Tool
	// again starts the server anew.
	again func(context.Context) (*connection, error)

	mu     sync.Mutex
	client *client.Client
	ended  bool
}

// live returns the client, after starting the server again if it has ended.
func (c *connection) live(ctx context.Context) (*client.Client, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended {
		fresh, err := c.again(ctx)
		if err != nil {
			return nil, err
		}
		_ = c.client.Close() // only to reap it
		c.client, c.ended = fresh.client, false
	}
	return c.client, nil
}

// answering is live for a call that cannot be made twice. A server that ended
// while idle shows it only when asked, and the call would be left in doubt.
func (c *connection) answering(ctx context.Context) (*client.Client, error) {
	server, err := c.live(ctx)
	if err != nil {
		return nil, err
	}
	// Not a ping, which the newest protocol does not have.
	_, err = server.ListToolsByPage(ctx, mcp.ListToolsRequest{})
	switch {
	case c.noteEnd(server, err):
		return c.live(ctx)
	case unanswered(ctx, err):
		return nil, errors.New(describe(err))
	}
	return server, nil
}

func unanswered(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.As(err, new(*transport.Error)))
}

// The library gives the status of a refused request only in words.
var refusedStatus = text.LazyRegexp(`^request failed with status (403|429):`)

// turnedAway reports whether an HTTP server refused a request before acting on it: 401, 403 or 429.
func turnedAway(err error) bool {
	fault, ok := errors.AsType[*transport.Error](err)
	return ok && (errors.Is(fault, transport.ErrAuthorizationRequired) || refusedStatus().MatchString(fault.Err.Error()))
}

// noteEnd reports whether err says that the server, or its session, has ended.
func (c *connection) noteEnd(of *client.Client, err error) bool {
	if !errors.Is(err, transport.ErrTransportClosed) && !errors.Is(err, transport.ErrSessionTerminated) {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended = c.ended || c.client == of
	return true
}

// connect starts a server, which then outlives ctx.
func connect(ctx context.Context, name string, server Server, environ []string) (*connection, error) {
	c, err := start(ctx, name, server, environ)
	// Some servers die on server/discover, with which the newest protocol begins.
	if errors.As(err, new(failedGreeting)) {
		return start(ctx, name, server, environ, client.WithLegacyProtocolOnly()) //nolint:staticcheck // they need it
	}
	return c, err
}

// failedGreeting is the error of a server that was reached, and soon failed.
type failedGreeting struct{ error }

func start(
	ctx context.Context, name string, server Server, environ []string, options ...client.ClientOption,
) (*connection, error) {
	c := &connection{name: name}
	c.again = func(ctx context.Context) (*connection, error) { return start(ctx, name, server, environ, options...) }
	carrier, err := server.transport(environ)
	if err != nil {
		return nil, fmt.Errorf("the tool server %q has a bad address", name)
	}
	c.client = client.NewClient(carrier, options...)
	err = c.client.Start(context.WithoutCancel(ctx))
	reached := err == nil
	if reached {
		err = c.listTools(ctx)
	}
	if err == nil {
		return c, nil
	}
	failure := fmt.Errorf("the tool server %q did not start: %s%s", name, describe(err), c.closeForLastWords())
	if reached && ctx.Err() == nil && !errors.Is(err, context.DeadlineExceeded) {
		return nil, failedGreeting{failure}
	}
	return nil, failure
}

func (s Server) transport(environ []string) (transport.Interface, error) {
	for _, given := range []map[string]string{s.Env, s.Headers} {
		for name, value := range given {
			secret.AddVariable(name, value)
		}
	}
	quiet := slog.New(slog.DiscardHandler)
	switch {
	case s.Type == "sse":
		return transport.NewSSE(s.URL, transport.WithHeaders(s.Headers), transport.WithSSELogger(quiet))
	case s.URL != "":
		return transport.NewStreamableHTTP(s.URL, transport.WithHTTPHeaders(s.Headers), transport.WithHTTPLogger(quiet))
	}
	command := func(context.Context, string, []string, []string) (*exec.Cmd, error) {
		cmd := exec.Command(s.Command, s.Args...)
		// Never nil, which would pass on this process's whole environment.
		cmd.Dir, cmd.Env = s.Dir, append([]string{}, environ...)
		for name, value := range s.Env {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
		return cmd, nil
	}
	return transport.NewStdioWithOptions(s.Command, nil, slices.Clone(s.Args), transport.WithCommandFunc(command), transport.WithCommandLogger(quiet)), nil
}

func (c *connection) listTools(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	var hello mcp.InitializeRequest
	hello.Params.ClientInfo = mcp.Implementation{Name: "planstep", Version: version.Version}
	greeting, err := c.client.Initialize(ctx, hello)
	// A host's own file lists planstep too, whose tools would let an executor rewrite its plan.
	if err != nil || greeting.Capabilities.Tools == nil || greeting.ServerInfo.Name == hello.Params.ClientInfo.Name {
		return err
	}
	listed, err := c.client.ListTools(ctx, mcp.ListToolsRequest{})
	if err == nil {
		c.tools = listed.Tools
	}
	return err
}

// closeForLastWords ends a server that did not start, and returns the end of
// what it wrote to stderr, which usually says why.
func (c *connection) closeForLastWords() string {
	written := make(chan []byte, 1)
	go func() {
		var words []byte
		if stderr, ok := client.GetStderr(c.client); ok && stderr != nil {
			words, _ = io.ReadAll(stderr)
		}
		written <- words
	}()
	// Closing drops what has not been read yet, so a server that died goes first.
	var words []byte
	select {
	case words = <-written:
		_ = c.client.Close()
	case <-time.After(time.Second):
		_ = c.client.Close()
		words = <-written
	}
	if len(words) == 0 {
		return ""
	}
	return "; it wrote: " + text.Line(secret.End(string(words), 500))
}

// describe leaves out the address, which may hold a token.
func describe(err error) string {
	if addressed := new(url.Error); errors.As(err, &addressed) {
		err = addressed.Err
	}
	switch {
	case errors.Is(err, transport.ErrTransportClosed):
		return "the server ended"
	case errors.Is(err, context.DeadlineExceeded):
		return "the server did not answer in time"
	}
	return secret.Mask(err.Error())
}
