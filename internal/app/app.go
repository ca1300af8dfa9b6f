// Package app wires settings, store and engine together, for the server and the commands alike.
package app

import (
	"context"
	"errors"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/methods/formal"
	"github.com/planstep/planstep/internal/planfile/link"
	"github.com/planstep/planstep/internal/run/model"
	"github.com/planstep/planstep/plan"
)

// App is a running planstep.
type App struct {
	Settings config.Settings
	Engine   *engine.Engine
	// Models is never nil, but its team may have no role.
	Models *model.Service
	Formal *formal.Service
	Links  *link.Service
	// ShowHold, if set, puts a question before the person at this machine when
	// their host cannot, and reports whether it is now on their screen.
	ShowHold func(*plan.Hold) bool
	// HasChatView, if set, reports whether the host that makes a call shows plans in its conversation.
	HasChatView func(context.Context) bool
}

// Open does not touch the store, so that a server starts even when that is
// out of order, and can say so in its replies.
func Open(settings config.Settings) (*App, error) {
	e, err := OpenEngine(settings)
	if err != nil {
		return nil, err
	}
	a := &App{Settings: settings, Engine: e}
	a.Links = &link.Service{Engine: a.Engine}
	a.Engine.Files = func(e *engine.Engine) engine.Files { return &link.Service{Engine: e} }
	a.Formal = formal.NewService(a.Engine, Planner(settings))
	if a.Models, err = openModels(settings, a.Engine); err != nil {
		return nil, errors.Join(err, a.Engine.Close())
	}
	return a, nil
}

// Through returns the app as it acts through an engine, and so for that engine's caller.
func (a App) Through(e *engine.Engine) *App {
	a.Engine, a.Links, a.Models, a.Formal = e, &link.Service{Engine: e}, a.Models.Through(e), a.Formal.Through(e)
	return &a
}

// Interrupt ends background work, so that the calls that wait for it return.
func (a *App) Interrupt() {
	a.Engine.StopChecks()
	a.Models.Close()
	a.Formal.Close()
}

// Close ends background work and closes the store.
func (a *App) Close() error {
	a.Interrupt()
	return a.Engine.Close()
}
