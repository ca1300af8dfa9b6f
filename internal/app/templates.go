package app

import (
	"context"
	"path/filepath"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/planfile/template"
	"github.com/planstep/planstep/validate"
)

// Templates are the project's, and then the user's.
func (a *App) Templates() (library template.Library) {
	if dir := a.Engine.Place.Dir; dir != "" {
		library = append(library, filepath.Join(dir, template.ProjectFolder))
	}
	return append(library, config.TemplateFolder())
}

// CreateFromTemplate starts a plan from the template that args name, as if its steps had been sent.
func (a *App) CreateFromTemplate(
	ctx context.Context, args validate.CreateArgs, values map[string]string,
) (engine.Created, error) {
	t, err := a.Templates().Open(args.Template)
	if err != nil {
		return engine.Created{}, err
	}
	var warnings []string
	if args.Draft, warnings, err = t.Fill(values, args.Draft); err != nil {
		return engine.Created{}, err
	}
	args.FromTemplate = true
	created, err := a.Engine.Create(ctx, args)
	created.Warnings = append(warnings, created.Warnings...)
	return created, err
}
