package app

import (
	"os"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/methods/pddl"
	"github.com/planstep/planstep/internal/sys/childenv"
)

// Planner returns the formal planner that the settings describe.
func Planner(settings config.Settings) pddl.Planner {
	planner := pddl.Planner{Timeout: settings.PDDLTimeout}
	if settings.PDDLPlanner != nil {
		planner.Outside = pddl.Outside{
			Command: settings.PDDLPlanner, Env: childenv.Filter(os.Environ(), SecretVariables(settings)),
		}
	}
	return planner
}
