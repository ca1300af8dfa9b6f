package cli

import (
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/methods/pddl"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/textfile"
)

func newPDDLCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pddl COMMAND",
		Short: "Solve a PDDL problem, or check a plan for one",
	}
	cmd.AddCommand(newPDDLSolveCommand(), newPDDLCheckCommand())
	return cmd
}

func newPDDLSolveCommand() *cobra.Command {
	var optimal bool
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "solve DOMAIN PROBLEM",
		Short: "Print a plan, one action a line, or say why there is none",
		Args:  takes(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := loadSettings(cmd)
			if err != nil {
				return err
			}
			planner := app.Planner(settings)
			if planner.Optimal = optimal; cmd.Flags().Changed("timeout") {
				planner.Timeout = timeout
			}
			if planner.Timeout <= 0 {
				return fmt.Errorf("--timeout must be more than 0, not %s", timeout)
			}
			problem, err := readProblem(args[0], args[1])
			if err != nil {
				return err
			}
			actions, err := planner.Solve(cmd.Context(), problem)
			if err != nil {
				return err
			}
			for _, action := range actions {
				if _, err := fmt.Fprintln(cmd.OutOrStdout(), action); err != nil {
					return err
				}
			}
			size, err := measure(problem, actions)
			fmt.Fprintln(cmd.ErrOrStderr(), "solved:", size)
			return err
		},
	}
	cmd.Flags().BoolVar(&optimal, "optimal", false, "find a plan of the least cost, which takes far longer")
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "give up after this `duration` (default: pddl_timeout, or 30s)")
	return cmd
}

func newPDDLCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check DOMAIN PROBLEM PLAN",
		Short: "Say whether a plan reaches the goal, or which action fails and why",
		Args:  takes(3, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			problem, err := readProblem(args[0], args[1])
			if err != nil {
				return err
			}
			actions, err := readPDDL(args[2], pddl.ReadPlan)
			if err != nil {
				return err
			}
			size, err := measure(problem, actions)
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), "valid:", size)
			}
			return err
		},
	}
}

// measure checks a plan, and words its length and cost.
func measure(problem *pddl.Problem, actions []pddl.Action) (string, error) {
	cost, err := problem.Check(actions)
	return text.Count(len(actions), "action") + ", cost " + strconv.FormatFloat(cost, 'f', -1, 64), err
}

func readProblem(domainPath, problemPath string) (*pddl.Problem, error) {
	domain, err := readPDDL(domainPath, pddl.ReadDomain)
	if err != nil {
		return nil, err
	}
	return readPDDL(problemPath, domain.ReadProblem)
}

func readPDDL[T any](path string, read func(name, source string) (T, error)) (none T, _ error) {
	content, err := textfile.Read(path)
	if err != nil {
		return none, err
	}
	return read(path, string(content))
}
