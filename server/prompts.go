package server

import (
	"context"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/prompts"
)

func (s *Server) registerPrompts(hooks *mcpserver.Hooks) {
	task := mcp.WithArgument("task", mcp.ArgumentDescription("What is to be done"), mcp.RequiredArgument())
	planID := mcp.WithArgument("plan_id", mcp.ArgumentDescription("Default: this workspace's open plan"))
	for _, prompt := range []mcp.Prompt{
		mcp.NewPrompt("plan", mcp.WithPromptDescription("Plan a task, then carry it out"), task),
		mcp.NewPrompt("resume", mcp.WithPromptDescription("Continue a plan where it stopped"), planID),
		mcp.NewPrompt("review", mcp.WithPromptDescription("Find the weak points of a plan"), planID),
		mcp.NewPrompt("plan_and_solve", mcp.WithPromptDescription("Plan, then solve, in one reply"), task),
	} {
		s.promptNames = append(s.promptNames, prompt.Name)
		s.mcp.AddPrompt(prompt, func(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			argument := prompt.Arguments[0]
			subject := request.Params.Arguments[argument.Name]
			switch {
			case argument.Required && text.Blank(subject):
				return nil, invalidParams(fmt.Errorf("the prompt %s needs the argument %s", prompt.Name, argument.Name))
			case argument.Required:
			case text.Blank(subject):
				subject = "the open plan in planstep"
			default:
				subject = "the planstep plan with plan_id " + text.Quote(subject)
			}
			message := mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(prompts.Host(prompt.Name, subject)))
			return mcp.NewGetPromptResult(prompt.Description, []mcp.PromptMessage{message}), nil
		})
	}
	s.registerTemplatePrompts(hooks)
}
