package model

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/prompts"
)

// maxCorrections is how often a conversation's invalid replies are sent back.
const maxCorrections = 2

var errTooManyCalls = errors.New("too many tool calls")

// conversation is one role's exchange with its model about one matter.
type conversation struct {
	*Worker
	role    llm.Role
	request llm.Request

	tools []*toolbox.Tool
	// use runs a tool that was offered. An error ends the conversation.
	use func(ctx context.Context, tool *toolbox.Tool, arguments string) (toolbox.Result, error)
	// lacked, if set, is told of a call to any other tool.
	lacked func(name string)
	// afterTools, if set, may add to the conversation between the results of tools and the model's next turn.
	afterTools func()

	calls, corrections int
}

func (w *Worker) converse(role llm.Role, prompt prompts.Prompt, shape *llm.Shape) *conversation {
	messages := []llm.Message{llm.System(prompt.System), llm.User(prompt.User)}
	return &conversation{Worker: w, role: role, request: llm.Request{Messages: messages, Shape: shape}}
}

func (c *conversation) offer(tool *toolbox.Tool) {
	if !slices.Contains(c.tools, tool) {
		c.tools = append(c.tools, tool)
		c.request.Tools = append(c.request.Tools, tool.Tool)
	}
}

func (c *conversation) add(message llm.Message) {
	c.request.Messages = append(c.request.Messages, message)
}

// answer returns the model's next reply that is not a call for tools.
func (c *conversation) answer(ctx context.Context) (string, error) {
	for {
		reply, err := c.Team.Ask(ctx, c.role, c.request)
		if err != nil {
			return "", err
		}
		c.request.Add(reply)
		if len(reply.Calls) == 0 {
			return reply.Text, nil
		}
		for _, call := range reply.Calls {
			if c.calls++; c.calls > c.MaxToolCalls {
				return "", fmt.Errorf("the %s model made %w: the limit is %d", c.role, errTooManyCalls, c.MaxToolCalls)
			}
			result, err := c.serve(ctx, call)
			if err != nil {
				return "", err
			}
			if result.IsError {
				result.Text = "Error: " + result.Text
			}
			c.add(call.Answer(result.Text))
		}
		if c.afterTools != nil {
			c.afterTools()
		}
	}
}

func (c *conversation) serve(ctx context.Context, call llm.Call) (toolbox.Result, error) {
	tool := c.Tools.Find(call.Tool)
	switch {
	case ctx.Err() != nil:
		return toolbox.Result{}, context.Cause(ctx)
	case !slices.Contains(c.tools, tool):
		if c.lacked != nil {
			c.lacked(call.Tool)
		}
		return toolbox.Result{Text: fmt.Sprintf("You have no tool %s. Use only the tools that you were given.", text.Quote(call.Tool)), IsError: true}, nil
	case !call.HasObject():
		return toolbox.Result{Text: "The arguments must be one JSON object. The tool was not called.", IsError: true}, nil
	}
	return c.use(ctx, tool, call.Arguments)
}

// correct sends the problems with the last reply back, unless that has been
// done too often already.
func (c *conversation) correct(problems plan.Refusal) bool {
	if c.corrections++; c.corrections > maxCorrections {
		return false
	}
	c.Progress.Tell("the %s model's reply goes back to it: %s", c.role, problems)
	c.add(llm.User(fmt.Sprintf("That reply was not accepted.\n%s\nSend the whole JSON object again, corrected.", problems)))
	return true
}

// giveUp is the error for a model whose last reply still had problems.
func (c *conversation) giveUp(what string, problems plan.Refusal) error {
	return append(plan.Refuse(plan.ModelUnavailable, "", "The %s model gave no valid %s, though it was corrected %d times; the problems of its last are listed below.", c.role, what, maxCorrections), problems...)
}
