package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/methods/solve"
	"github.com/planstep/planstep/internal/methods/tot"
)

func newSolveCommand() *cobra.Command {
	var solver solve.Solver
	var style string
	var budget llm.Budget
	cmd := &cobra.Command{
		Use:   "solve QUESTION",
		Short: "Answer a question by Plan-and-Solve prompting, or a tree search",
		Long: "Answer a question by Plan-and-Solve prompting: one reply plans and solves, and a second extracts the answer.\n" +
			"With --style tot, search a tree of thoughts: propose next steps, rate them, and follow the best.\n" +
			"The answer goes to standard output, the reasoning and tokens to standard error. A QUESTION of - is read from standard input.",
		Args: takes(1, 1),
		RunE: withApp(func(cmd *cobra.Command, a *app.App, args []string) (err error) {
			if err := atLeast(cmd, 1, "samples", "parallel", "call-budget", "token-budget"); err != nil {
				return err
			}
			if solver.Style, err = solve.ParseStyle(style); err != nil {
				return err
			}
			if err := checkSearchFlags(cmd, solver.Search, solver.Style == solve.TreeOfThoughts); err != nil {
				return err
			}
			question, err := argumentOrInput(cmd, args[0])
			if err != nil {
				return err
			}
			meter, tell := llm.NewMeter(budget), progress(cmd)
			defer func() { fmt.Fprint(cmd.ErrOrStderr(), meter.Summary()) }()
			solver.Instructions = a.Settings.CustomInstructions
			solver.Search.Observe = func(kept []tot.Node, wentBack bool) { tell(describeSelection(kept, wentBack)) }
			solution, err := solver.Solve(cmd.Context(), a.Models.Team().Metered(meter).Notifying(tell), question)
			if err != nil {
				return err
			}
			tell(solution.Reasoning)
			for _, failure := range solution.Failures {
				tell("a sample gave no answer: " + failure.Error())
			}
			if solver.Samples > 1 && solver.Style != solve.TreeOfThoughts {
				tell(fmt.Sprintf("%d of %d samples gave this answer", solution.Votes, solver.Samples))
			}
			return printAnswer(cmd, solution.Answer)
		}),
	}
	cmd.Flags().StringVar(&style, "style", string(solve.PlanAndSolvePlus), "the `style` of prompt: cot, ps, ps+ or tot")
	cmd.Flags().IntVar(&solver.Samples, "samples", 1,
		"solve it this `number` of times, and take the majority's answer; in the style tot, rate each thought so often")
	cmd.Flags().IntVar(&solver.Parallel, "parallel", 4, "the `number` of samples or thoughts under way at once")
	addSearchFlags(cmd, &solver.Search)
	addBudgetFlags(cmd, &budget)
	return cmd
}
