// Package toolbox gives models the tools of other MCP servers.
package toolbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/secret"
)

const (
	callTimeout   = 10 * time.Minute
	maxNameLength = 64
)

// Toolbox is the tools of running servers. The zero value has none.
type Toolbox struct {
	connections []*connection
	tools       []*Tool
}

// Tool is one tool, under a name that is unique and that models accept.
type Tool struct {
	llm.Tool
	// Returns is the schema of its structured content, if it gives one.
	Returns  json.RawMessage
	ReadOnly bool
	// Repeatable is true for a tool that is read-only or idempotent.
	Repeatable bool

	connection *connection
	ownName    string
}

// Open starts every server, commands with environ as their environment, and
// lists their tools.
func Open(ctx context.Context, config Config, environ []string) (*Toolbox, error) {
	names := slices.Sorted(maps.Keys(config))
	connections, failures := make([]*connection, len(names)), make([]error, len(names))
	var starting sync.WaitGroup
	for i, name := range names {
		starting.Go(func() { connections[i], failures[i] = connect(ctx, name, config[name], environ) })
	}
	starting.Wait()
	box := &Toolbox{connections: slices.DeleteFunc(connections, func(c *connection) bool { return c == nil })}
	if err := errors.Join(failures...); err != nil {
		box.Close()
		return nil, err
	}
	box.nameTools()
	return box, nil
}

// nameTools leaves a tool its own name unless another server has it too.
func (b *Toolbox) nameTools() {
	owners := map[string]int{}
	for _, c := range b.connections {
		for _, tool := range c.tools {
			owners[tool.Name]++
		}
	}
	taken := map[string]bool{}
	for _, c := range b.connections {
		for _, tool := range c.tools {
			name := tool.Name
			if owners[name] > 1 {
				name = c.name + "__" + name
			}
			name = unusedName(name, taken)
			taken[name] = true
			// A schema that was just decoded encodes again.
			schema, _ := tool.InputSchemaJSON()
			returns, _ := tool.OutputSchemaJSON()
			readOnly := isSet(tool.Annotations.ReadOnlyHint)
			b.tools = append(b.tools, &Tool{
				Tool:       llm.Tool{Name: name, Description: tool.Description, Parameters: schema},
				Returns:    returns,
				ReadOnly:   readOnly,
				Repeatable: readOnly || isSet(tool.Annotations.IdempotentHint),
				connection: c,
				ownName:    tool.Name,
			})
		}
	}
}

func isSet(hint *bool) bool { return hint != nil && *hint }

// unusedName fits a name to what chat endpoints allow for a function.
func unusedName(name string, taken map[string]bool) string {
	name = strings.Map(func(r rune) rune {
		if r == '-' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name)
	for n, suffix := 2, ""; ; n, suffix = n+1, fmt.Sprintf("_%d", n) {
		if fitted := name[:min(len(name), maxNameLength-len(suffix))] + suffix; !taken[fitted] {
			return fitted
		}
	}
}

// Tools returns every tool.
func (b *Toolbox) Tools() []*Tool { return slices.Clone(b.tools) }

// Find returns the tool with this name, which may also be the one that its server
// alone has for it, or that after the server's, as hosts write it. It returns nil if there is none.
func (b *Toolbox) Find(name string) *Tool {
	if i := slices.IndexFunc(b.tools, func(t *Tool) bool { return t.Name == name }); i >= 0 {
		return b.tools[i]
	}
	owners := slices.DeleteFunc(slices.Clone(b.tools), func(t *Tool) bool { return t.ownName != name })
	if len(owners) == 1 {
		return owners[0]
	}
	for _, tool := range b.tools {
		for _, separator := range []string{"__", "_", ".", "/", ":"} {
			if strings.TrimPrefix(name, "mcp__") == tool.connection.name+separator+tool.ownName {
				return tool
			}
		}
	}
	return nil
}

// Close ends the servers.
func (b *Toolbox) Close() {
	var closing sync.WaitGroup
	for _, c := range b.connections {
		// How a server takes being ended is of no use to anyone.
		closing.Go(func() { _ = c.client.Close() })
	}
	closing.Wait()
}

// Call runs the tool. An error means that no answer came, so the call may or
// may not have had its effect.
func (t *Tool) Call(ctx context.Context, arguments json.RawMessage) (Result, error) {
	if !t.ReadOnly && bytes.Contains(arguments, []byte(secret.Mark)) {
		return notCalled(wouldWriteMark), nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	reach := t.connection.answering
	if t.Repeatable {
		reach = t.connection.live
	}
	server, err := reach(ctx)
	if err != nil {
		return notCalled(err.Error()), nil
	}
	answer, err := server.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: t.ownName, Arguments: arguments}})
	t.connection.noteEnd(server, err)
	switch {
	case err == nil:
		return resultOf(answer), nil
	case turnedAway(err):
		return notCalled(bounded(describe(err))), nil
	case unanswered(ctx, err):
		return Result{}, fmt.Errorf("the tool %s of %q gave no answer: %s", t.Name, t.connection.name, describe(err))
	}
	return Result{Text: bounded(secret.Mask(err.Error())), IsError: true}, nil
}

// wouldWriteMark is for text that was read with its secrets masked, and is about to be written back.
const wouldWriteMark = "its arguments have " + secret.Mark + ", which stands for a hidden secret and would be " +
	"written in its place. Change only the parts that have no such mark, or leave the mark out of a new text. " +
	"If the work needs the secret itself, report the step as blocked."

func notCalled(why string) Result {
	return Result{Text: "The tool was not called: " + why, IsError: true}
}
