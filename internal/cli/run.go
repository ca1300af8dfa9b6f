package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

type runFlags struct {
	run.Options
	draft    plan.Draft
	budget   llm.Budget
	resume   string
	planOnly bool
	host     hostFlags
	planner  plannerFlags
}

func newRunCommand() *cobra.Command {
	f := runFlags{Options: run.DefaultOptions()}
	cmd := &cobra.Command{
		Use:   "run TASK | run --resume PLAN",
		Short: "Have models plan a task, do its steps and write the answer",
		Long: "Have models plan a task, do its steps and write the answer.\n" +
			"With --host, that host does it all, and is started afresh for each step.\n" +
			"The answer goes to standard output, progress and tokens to standard error. A TASK of - is read from standard input.",
		Args: f.check,
		RunE: withApp(f.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.resume, "resume", "", "go on with this `plan`, repeating no finished step")
	flags.StringArrayVar(&f.Retry, "retry", nil, "with --resume, try this blocked `step` again")
	flags.BoolVar(&f.TakeOver, "take-over", false, "with --resume, also take the steps that other agents hold")
	flags.StringVar(&f.draft.Constraints, "constraints", "", "`text` that every step must respect")
	flags.BoolVar(&f.draft.Approval, "approval", false, "hold the plan, and each revision, until a person approves it")
	flags.BoolVar(&f.planOnly, "plan-only", false, "store and print the plan, and do none of it")
	flags.IntVar(&f.Parallel, "parallel", f.Parallel, "the `number` of steps under way at once")
	flags.StringVar((*string)(&f.Replan), "replan", string(f.Replan), "`when` to replan: never, on_failure or every_step")
	flags.BoolVar(&f.FinalCheck, "final-check", false, "ask the replanner once more when every step is done")
	flags.IntVar(&f.MaxReplans, "max-replans", f.MaxReplans, "the `number` of revisions that the replanner may make")
	addBudgetFlags(cmd, &f.budget)
	f.planner.add(cmd)
	f.host.add(cmd)
	for _, name := range []string{"plan-only", "constraints", "approval"} {
		cmd.MarkFlagsMutuallyExclusive("resume", name)
	}
	_ = cmd.RegisterFlagCompletionFunc("resume", completePlan) // the flag exists
	return cmd
}

func (f *runFlags) check(cmd *cobra.Command, args []string) error {
	args, err := f.host.check(cmd, args)
	switch {
	case err != nil:
		return err
	case len(args) > 1:
		return errors.New("put the task in quotes, as one argument")
	case (len(args) == 1) == (f.resume != ""):
		return errors.New("give either a task or --resume PLAN")
	case f.resume == "" && (f.Retry != nil || f.TakeOver):
		return errors.New("--retry and --take-over go with --resume")
	case !slices.Contains([]run.Policy{run.Never, run.OnFailure, run.EveryStep}, f.Replan):
		return fmt.Errorf("--replan must be never, on_failure or every_step, not %q", f.Replan)
	}
	return errors.Join(f.planner.check(),
		atLeast(cmd, 1, "parallel", "call-budget", "token-budget"), atLeast(cmd, 0, "max-replans"))
}

func (f *runFlags) run(cmd *cobra.Command, a *app.App, args []string) error {
	ctx, meter := cmd.Context(), llm.NewMeter(f.budget)
	defer func() { fmt.Fprint(cmd.ErrOrStderr(), meter.Summary()) }()
	if err := a.Models.Team().Need(f.roles(a)...); err != nil {
		return err
	}
	models, err := a.Models.Worker(ctx)
	if err != nil {
		return err
	}
	models.Progress = progress(cmd)
	models.Team = models.Team.Metered(meter).Notifying(models.Progress)
	r := models.Scheduler(f.Options)
	if f.host.Name != "" {
		worker, err := f.host.open(cmd, a, &r.Options)
		if err != nil {
			return err
		}
		r.Worker = models.Before(worker)
	}

	var planID string
	if f.resume != "" {
		planID, err = a.Engine.Resolve(ctx, f.resume)
	} else if f.draft.Goal, err = argumentOrInput(cmd, args[0]); err == nil {
		planID, err = f.planner.plan(cmd, a, r, models.Team, f.draft)
	}
	if err != nil {
		return err
	}
	if f.planOnly {
		return printDraft(cmd, a, planID)
	}
	if err := f.needExecutor(cmd, a, planID); err != nil {
		return resumable(cmd, planID, err)
	}
	answer, err := r.Run(ctx, planID)
	if answer != "" {
		if err := printAnswer(cmd, answer); err != nil {
			return err
		}
	}
	if err != nil {
		return resumable(cmd, planID, err)
	}
	return nil
}

// roles are those to insist on before anything is spent.
func (f *runFlags) roles(a *app.App) []llm.Role {
	switch {
	case f.host.Name != "":
		return nil
	case f.planOnly:
		return []llm.Role{llm.Planning}
	case f.resume != "":
		return []llm.Role{llm.Aggregation}
	case a.Has("calls"):
		return []llm.Role{llm.Planning, llm.Aggregation}
	}
	return []llm.Role{llm.Planning, llm.Execution, llm.Aggregation}
}

// needExecutor insists on an execution model, unless a host does the work or only tool steps are left.
func (f *runFlags) needExecutor(cmd *cobra.Command, a *app.App, planID string) error {
	lack := a.Models.Team().Need(llm.Execution)
	if lack == nil || f.host.Name != "" {
		return nil
	}
	doc, err := a.Engine.Document(cmd.Context(), planID)
	if err != nil {
		return err
	}
	for _, s := range doc.Steps {
		if s.Call == nil && s.Status != plan.Completed && s.Status != plan.Skipped {
			return lack
		}
	}
	return nil
}

func resumable(cmd *cobra.Command, planID string, cause error) error {
	why := reason(cause)
	if stop, ok := errors.AsType[*run.Unfinished](cause); ok && stop.State.Closed() {
		return cause
	} else if !ok {
		if cmd.Context().Err() != nil {
			why = "the run was interrupted"
		}
		why = fmt.Sprintf("plan %s is unfinished: %s", planID, why)
	}
	return fmt.Errorf("%s\nTo go on: %s", why, resumeCommand(cmd, planID))
}

// resumeCommand names the flags that were given and that a plan does not
// keep. It leaves out their values, which may hold a password.
func resumeCommand(cmd *cobra.Command, planID string) string {
	names := []string{
		"host", "step-timeout",
		"config", "parallel", "replan", "final-check", "max-replans", "call-budget", "token-budget",
	}
	for _, setting := range config.All() {
		names = append(names, setting.Flag())
	}
	var given []string
	for _, name := range names {
		if cmd.Flag(name).Changed {
			given = append(given, "--"+name)
		}
	}
	if dash := cmd.ArgsLenAtDash(); cmd.Flag("host").Changed && dash >= 0 && dash < cmd.Flags().NArg() {
		given = append(given, "flags after --")
	}
	return advice.Resume(planID, given)
}

func printDraft(cmd *cobra.Command, a *app.App, planID string) error {
	doc, err := a.Engine.Document(cmd.Context(), planID)
	if err != nil {
		return err
	}
	shown := plan.Hold{PlanID: doc.ID, Goal: doc.Goal, Constraints: doc.Constraints}
	for _, s := range doc.Steps {
		shown.Steps = append(shown.Steps, plan.HeldStep{ID: s.ID, Parent: s.Parent, Spec: s.Spec, DependsOn: s.DependsOn})
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), shown.String())
	fmt.Fprintln(cmd.ErrOrStderr(), "To carry it out:", resumeCommand(cmd, planID))
	return err
}
