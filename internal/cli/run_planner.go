package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/methods/formal"
	"github.com/planstep/planstep/internal/methods/pddl"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/plan"
)

const (
	modelPlanner  = "model"
	formalPlanner = "pddl"
)

// plannerFlags say who writes the steps of a run.
type plannerFlags struct{ name, domain string }

func (f *plannerFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.name, "planner", modelPlanner,
		"`who` writes the steps: the model, or pddl, which solves a problem that the model writes")
	cmd.Flags().StringVar(&f.domain, "domain", "", "with --planner pddl, the `file` of the PDDL domain")
	cmd.MarkFlagsMutuallyExclusive("resume", "planner")
}

func (f *plannerFlags) check() error {
	switch {
	case f.name != modelPlanner && f.name != formalPlanner:
		return fmt.Errorf("--planner must be %s or %s, not %q", modelPlanner, formalPlanner, f.name)
	case (f.name == formalPlanner) != (f.domain != ""):
		return errors.New("--planner pddl and --domain FILE go together")
	}
	return nil
}

// plan stores a plan for the draft, and returns its id.
func (f *plannerFlags) plan(
	cmd *cobra.Command, a *app.App, r *run.Scheduler, team *llm.Team, draft plan.Draft,
) (string, error) {
	if f.name == modelPlanner {
		return r.Plan(cmd.Context(), draft)
	}
	domain, err := readPDDL(f.domain, pddl.ReadDomain)
	if err != nil {
		return "", err
	}
	author := formal.Author{
		Domain: domain, Team: team, Instructions: a.Settings.CustomInstructions, Progress: r.Progress,
	}
	return a.Formal.Plan(cmd.Context(), author, draft)
}
