package server

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/planfile/template"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// registerTemplatePrompts reads the templates when a host asks for prompts, so that start-up does not, and a new
// one needs no restart. A template that is named as one of planstep's own prompts gets a prefix.
func (s *Server) registerTemplatePrompts(hooks *mcpserver.Hooks) {
	var registered []string
	var refreshing sync.Mutex
	refresh := func() {
		refreshing.Lock()
		defer refreshing.Unlock()
		s.project.Lock()
		library := s.app.Templates()
		s.project.Unlock()
		var present []string
		for _, t := range library.List() {
			description := "Start a plan from a template: " + text.Line(t.Goal+t.Error)
			prompt := mcp.NewPrompt(t.Name, mcp.WithPromptDescription(description))
			if slices.Contains(s.promptNames, t.Name) {
				prompt.Name = templatePrefix + t.Name
			}
			for _, name := range t.Vars {
				prompt.Arguments = append(prompt.Arguments, mcp.PromptArgument{Name: name, Required: true})
			}
			s.mcp.AddPrompt(prompt, templatePrompt(library, t.Name))
			present = append(present, prompt.Name)
		}
		gone := slices.DeleteFunc(registered, func(name string) bool { return slices.Contains(present, name) })
		s.mcp.DeletePrompts(gone...)
		registered = present
	}
	hooks.AddBeforeListPrompts(func(context.Context, any, *mcp.ListPromptsRequest) { refresh() })
	hooks.AddBeforeGetPrompt(func(context.Context, any, *mcp.GetPromptRequest) { refresh() })
}

const templatePrefix = "template_"

// withoutProjectsTemplates keeps the templates in the workspace from tenants that it does not belong to.
func (s *Server) withoutProjectsTemplates(ctx context.Context, prompts []mcp.Prompt) []mcp.Prompt {
	if !s.engineFor(ctx).IsGuest() {
		return prompts
	}
	library := s.app.Templates()
	hidden := library[:len(library)-1].Names() // the last folder is the operator's, for everyone
	return slices.DeleteFunc(slices.Clone(prompts), func(prompt mcp.Prompt) bool {
		name, prefixed := strings.CutPrefix(prompt.Name, templatePrefix)
		builtIn := !prefixed && slices.Contains(s.promptNames, name)
		return !builtIn && (slices.Contains(hidden, name) || slices.Contains(hidden, prompt.Name))
	})
}

func templatePrompt(library template.Library, name string) mcpserver.PromptHandlerFunc {
	return func(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		t, err := library.Open(name)
		var draft plan.Draft
		if err == nil {
			draft, _, err = t.Fill(request.Params.Arguments, plan.Draft{})
		}
		if err != nil {
			return nil, invalidParams(err)
		}
		arguments := text.JSON(struct {
			Template string            `json:"template"`
			Vars     map[string]string `json:"vars,omitempty"`
			Start    bool              `json:"start"`
		}{name, request.Params.Arguments, true})
		message := mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(advice.StartFromTemplate+string(arguments)))
		return mcp.NewGetPromptResult(text.Clip(draft.Goal, 200), []mcp.PromptMessage{message}), nil
	}
}
