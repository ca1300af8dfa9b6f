package app

import (
	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/engine"
)

// OpenEngine is Open for a caller that runs no check and no model, and must not fail for want of one.
func OpenEngine(settings config.Settings) (*engine.Engine, error) {
	engineConfig, err := configureEngine(settings)
	if err != nil {
		return nil, err
	}
	plans, err := OpenStore(settings.Store)
	if err != nil {
		return nil, err
	}
	return engine.New(plans, engineConfig), nil
}
