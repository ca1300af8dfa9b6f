package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/notify"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/branch"
	"github.com/planstep/planstep/internal/run/host"
	"github.com/planstep/planstep/internal/run/host/launch"
	"github.com/planstep/planstep/internal/run/toolstep"
	"github.com/planstep/planstep/internal/sys/awake"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// planLeftOut is the value of a bare --resume. A plan that follows it after a space comes as an argument.
const planLeftOut = "this workspace's"

type runFlags struct {
	run.Options
	draft    plan.Draft
	budget   llm.Budget
	until    time.Time
	resume   string
	planOnly bool
	host     hostFlags
	planner  plannerFlags
}

func newRunCommand() *cobra.Command {
	f := runFlags{Options: run.DefaultOptions()}
	cmd := &cobra.Command{
		Use:   "run TASK | FILE | --resume [PLAN]",
		Short: "Have a host or models do a task or a plan file, unattended",
		Long: "Have a host or models plan a task and do it. With --host in a git repository, steps are done side " +
			"by side, and each lands on a new branch as one checked commit. A plan FILE is linked, and the same " +
			"command goes on with it. A TASK of - is read from standard input. The answer goes to standard output.",
		Example:     "  planstep run tasks.md --host claude-code --until 07:00",
		Annotations: map[string]string{leadingFlags: "host until cost-budget review wait resume"},
		Args:        f.check,
		RunE:        withApp(f.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.resume, "resume", "", "go on with this `plan`, repeating no finished step")
	flags.Lookup("resume").NoOptDefVal = planLeftOut
	flags.StringArrayVar(&f.Retry, "retry", nil, "try this blocked `step` again")
	flags.BoolVar(&f.TakeOver, "take-over", false, "end another run of the plan, and take the steps that others hold")
	flags.BoolVar(&f.Wait, "wait", false, "wait for answers and approvals in place of ending")
	flags.Var(deadline{&f.until}, "until", "start nothing after this `time` or duration, such as 07:00 or 8h")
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
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if f.resume == "" {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return completePlan(cmd, args, typed)
	}
	return cmd
}

func (f *runFlags) check(cmd *cobra.Command, args []string) error {
	args, err := f.host.check(cmd, args)
	if f.resume == planLeftOut && len(args) > 0 {
		f.resume, args = args[0], args[1:]
	}
	switch {
	case err != nil:
		return err
	case len(args) > 1:
		return errors.New("put the task in quotes, as one argument")
	case (len(args) == 1) == (f.resume != ""):
		return errors.New("give either a task or --resume PLAN")
	case f.resume == "" && (f.Retry != nil || f.TakeOver) && !isFile(args[0]):
		return errors.New("--retry and --take-over go with --resume, or with a plan file")
	case !slices.Contains([]run.Policy{run.Never, run.OnFailure, run.EveryStep}, f.Replan):
		return fmt.Errorf("--replan must be never, on_failure or every_step, not %q", f.Replan)
	}
	return errors.Join(f.planner.check(),
		atLeast(cmd, 1, "parallel", "call-budget", "token-budget"), atLeast(cmd, 0, "max-replans"))
}

func (f *runFlags) run(cmd *cobra.Command, a *app.App, args []string) error {
	defer stopOnHangUp(cmd)()
	defer awake.Keep()()
	defer a.Engine.Snapshots().ReuseExports()()
	if err := cmp.Or(f.host.find(cmd, a), needModels(a, f.roles(a, args)...)); err != nil {
		return err
	}
	models, err := a.Models.Worker(cmd.Context())
	if err != nil {
		return err
	}
	task, err := f.task(cmd, a, args)
	if err != nil {
		return err
	}
	live, meter := &liveLines{out: cmd.ErrOrStderr()}, llm.NewMeter(f.budget)
	defer func() { fmt.Fprint(cmd.ErrOrStderr(), meter.Summary()) }()
	models.Progress, models.Team = live.tell, models.Team.Metered(meter).Notifying(live.tell)
	s := models.Scheduler(f.Options)
	s.Folder, s.Show = a.Settings.RunDir, live.show
	s.Meter = &run.Meter{Budget: run.Budget{Starts: f.budget.Calls, Tokens: f.budget.Tokens, Until: f.until}}
	if f.host.name == "" {
		s.Meter.Models = meter
	}
	f.host.Reviewers = host.ServeReviews(a, s.Meter)
	s.Paused = func(planID, why string) {
		a.Engine.Notifier.Send(notify.Event{Event: notify.RunPaused, PlanID: planID, Text: why})
	}

	if err := f.staff(cmd, a, s, models.Caller, task); err != nil {
		return err
	}
	if f.draft.Goal = task.goal; task.planID == "" {
		if task.planID, err = f.planner.plan(cmd, a, s, models.Team, f.draft); err != nil {
			a.Engine.Notifier.Send(notify.Event{Event: notify.RunEnded, Text: reason(err)})
			return err
		}
		if err := a.Engine.NoteTask(cmd.Context(), task.planID, f.draft); err != nil {
			return err
		}
	}
	if f.planOnly {
		return printDraft(cmd, a, task.planID)
	}
	return f.carryOut(cmd, a, s, task.planID)
}

// stopOnHangUp makes an interruption of a closed terminal, unless nohup has said to go on. A closed pipe ends nothing.
func stopOnHangUp(cmd *cobra.Command) (restore func()) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if signal.Ignored(syscall.SIGHUP) {
		return func() {}
	}
	ctx, restore := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
	cmd.SetContext(ctx)
	return restore
}

// staff settles where the work is done, and has a host do it if one is named.
func (f *runFlags) staff(cmd *cobra.Command, a *app.App, s *run.Scheduler, tools toolstep.Caller, task runTask) error {
	ctx := cmd.Context()
	place, err := a.Engine.PlaceOf(ctx, task.planID)
	var onBranch *branch.Worker
	if err == nil && f.host.name != "" {
		onBranch, err = f.host.hire(cmd, a, s, tools, place, task)
	}
	switch {
	case err != nil || f.planOnly:
		return err
	case onBranch != nil && task.planID == "":
		return onBranch.TryHead(ctx)
	case onBranch != nil: // until then the plan may seem to be completed
		_, err = onBranch.FinishRevert(ctx, task.planID)
		return err
	case onBranch == nil && task.planID != "":
		return branch.Leave(ctx, a.Engine, task.planID, place)
	}
	return nil
}

// carryOut runs a stored plan, and says how that ended. Only a completed plan is no error.
func (f *runFlags) carryOut(cmd *cobra.Command, a *app.App, s *run.Scheduler, planID string) error {
	if err := f.needExecutor(cmd, a, planID); err != nil {
		return resumable(cmd, planID, err)
	}
	answer, err := s.Run(cmd.Context(), planID)
	if errors.Is(err, run.ErrRunning) {
		return fmt.Errorf("plan %s: %w", planID, err)
	}
	var unprinted error
	if answer != "" {
		unprinted = printAnswer(cmd, answer)
	}
	summary := summarizeRun(cmd.Context(), a, planID, err)
	for _, line := range summary {
		s.Progress(line)
	}
	outcome := "Plan " + planID + " is completed."
	if err != nil {
		err = resumable(cmd, planID, err)
		outcome = err.Error()
	}
	outcome = strings.Join(append([]string{outcome}, summary...), "\n")
	a.Engine.Notifier.Send(notify.Event{Event: notify.RunEnded, PlanID: planID, Text: outcome})
	return cmp.Or(err, unprinted)
}

// roles are those to insist on before anything is spent.
func (f *runFlags) roles(a *app.App, args []string) []llm.Role {
	switch {
	case f.host.name != "":
		return nil
	case f.planOnly:
		return []llm.Role{llm.Planning}
	case f.resume != "" || isFile(args[0]):
		return []llm.Role{llm.Aggregation}
	case a.Has("calls"):
		return []llm.Role{llm.Planning, llm.Aggregation}
	}
	return []llm.Role{llm.Planning, llm.Execution, llm.Aggregation}
}

// needModels refuses a run that lacks a model, and names the hosts that could do the work instead.
func needModels(a *app.App, roles ...llm.Role) error {
	lack := a.Models.Team().Need(roles...)
	if lack == nil {
		return nil
	}
	if found := launch.OnPath(a.Settings.Hosts); len(found) > 0 {
		return fmt.Errorf("%w.\nOr have a host on your PATH do the work: add --host %s",
			lack, strings.Join(found, " or --host "))
	}
	return fmt.Errorf("%w.\nWith --host, a host does the work instead, but none of these is on your PATH: %s",
		lack, strings.Join(launch.Names(a.Settings.Hosts), ", "))
}

// needExecutor insists on an execution model, unless a host does the work or only tool steps are left.
func (f *runFlags) needExecutor(cmd *cobra.Command, a *app.App, planID string) error {
	lack := needModels(a, llm.Execution)
	if lack == nil || f.host.name != "" {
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
		"host", "step-timeout", "in-place", "allow-shell", "cost-budget", "review", "wait", "until",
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
