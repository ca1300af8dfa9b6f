package app

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/run/model"
	"github.com/planstep/planstep/internal/run/toolstep"
	"github.com/planstep/planstep/internal/sys/childenv"
	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/prompts"
)

// openModels checks the roles and their prompts. It calls no endpoint and
// starts no tool server.
func openModels(settings config.Settings, e *engine.Engine) (*model.Service, error) {
	roles, rolesErr := settings.Roles()
	team, teamErr := llm.NewTeam(roles)
	overrides, overridesErr := settings.Prompts()
	templates, templatesErr := prompts.LoadRoles(overrides)
	if err := errors.Join(rolesErr, teamErr, overridesErr, templatesErr); err != nil {
		return nil, err
	}
	base := model.Worker{
		Caller: toolstep.Caller{Engine: e, FreeTools: settings.Policy.FreeTools}, Team: team, Prompts: templates,
		MaxToolCalls: settings.MaxToolCalls, ToolSteps: slices.Contains(settings.Methods, config.MethodCalls),
	}
	open := func(ctx context.Context) (*toolbox.Toolbox, error) { return openTools(ctx, settings, e.Place.Dir) }
	return model.NewService(base, open), nil
}

func openTools(ctx context.Context, settings config.Settings, project string) (*toolbox.Toolbox, error) {
	if settings.MCPConfig == "" {
		return &toolbox.Toolbox{}, nil
	}
	servers, err := toolbox.ReadConfig(settings.MCPConfig, toolbox.WithHostVariables(project, os.Getenv))
	if err != nil {
		return nil, err
	}
	return toolbox.Open(ctx, servers, childenv.Filter(os.Environ(), SecretVariables(settings)))
}
