package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/branch"
	"github.com/planstep/planstep/internal/run/host"
	"github.com/planstep/planstep/internal/run/host/launch"
	"github.com/planstep/planstep/internal/run/toolstep"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// spinLimit is how many steps a host may get blocked in a row.
const spinLimit = 3

// noReview is what --review takes for none.
const noReview = "off"

// hostFlags are those of run that have a host do the work.
type hostFlags struct {
	host.Options
	name, review        string
	inPlace, allowShell bool
	branch              branch.Options
	costBudget          float64

	// found is set by find.
	found *launch.Host
}

// These flags go with --host, and the first two only on a branch.
var hostFlagNames = []string{
	"branch", "start-failing", "in-place", "allow-shell", "step-timeout", "cost-budget", "review",
}

func (f *hostFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.name, "host", "",
		"have this `host` do the work, with its own flags after --: "+strings.Join(launch.Names(nil), ", "))
	flags.DurationVar(&f.Timeout, "step-timeout", 30*time.Minute, "with --host, end it after this `duration`")
	flags.StringVar(&f.branch.Name, "branch", "", "with --host, the `name` of the new branch (default: planstep/PLAN)")
	flags.StringVar(&f.review, "review", "",
		"with --host, the `reviewer` of each step on a branch: a host, model or off (default: the same host)")
	flags.BoolVar(&f.inPlace, "in-place", false, "with --host, work in this folder, and commit nothing")
	flags.BoolVar(&f.allowShell, "allow-shell", false, "with --host, let it run any command")
	flags.BoolVar(&f.branch.StartFailing, "start-failing", false, "with --host, start though the required checks fail")
	flags.Float64Var(&f.costBudget, "cost-budget", 0, "with --host, start nothing once this many `dollars` are spent")
	names := cobra.FixedCompletions(launch.Names(nil), cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("host", names) // the flag exists
}

// check keeps the arguments that are the host's, and returns the others.
func (f *hostFlags) check(cmd *cobra.Command, args []string) ([]string, error) {
	flags := cmd.Flags()
	switch stray := slices.IndexFunc(hostFlagNames, flags.Changed); {
	case f.name == "" && flags.Changed("host"):
		return nil, fmt.Errorf("--host must be one of %s", strings.Join(launch.Names(nil), ", "))
	case f.name == "" && stray >= 0:
		return nil, fmt.Errorf("--%s goes with --host", hostFlagNames[stray])
	case f.name == "":
		return args, nil
	case f.review == "" && flags.Changed("review"):
		return nil, errors.New("--review must be a host, model or off")
	case f.Timeout <= 0 || f.Timeout > 365*24*time.Hour:
		return nil, fmt.Errorf("--step-timeout must be more than 0 and at most a year, not %s", f.Timeout)
	case flags.Changed("cost-budget") && (f.costBudget <= 0 || math.IsNaN(f.costBudget)):
		return nil, fmt.Errorf("--cost-budget must be more than 0, not %v", f.costBudget)
	}
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, f.Args = args[:dash], args[dash:]
	}
	return args, nil
}

// find looks for the host's program, if a host is to do the work.
func (f *hostFlags) find(cmd *cobra.Command, a *app.App) (err error) {
	if f.name == "" {
		return nil
	}
	if f.found, err = launch.Find(f.name, a.Settings.Hosts); err != nil {
		return err
	}
	if f.costBudget > 0 && !f.found.ReportsCost() {
		return fmt.Errorf("%s reports no cost, so --cost-budget could not hold it: use --call-budget or --until",
			f.found.Title)
	}
	if cmd.Flags().Changed("token-budget") && a.Settings.Hosts[f.name].Run != nil {
		return fmt.Errorf("%s reports no tokens, so --token-budget could not hold it: use --call-budget or --until",
			f.found.Title)
	}
	return nil
}

// repository returns the one in which the run makes its branch, or nil if it works in place.
func (f *hostFlags) repository(cmd *cobra.Command, place workspace.Place) (*repo.Repository, error) {
	ctx, flags, why := cmd.Context(), cmd.Flags(), "with --in-place"
	if !f.inPlace {
		r, err := repo.Open(ctx, place.Dir)
		if err == nil {
			err = r.CanMerge(ctx)
		}
		switch {
		case err == nil && flags.Changed("branch") && !r.ValidBranch(ctx, f.branch.Name):
			return nil, fmt.Errorf("--branch: git takes no branch named %s", text.Quote(f.branch.Name))
		case err == nil:
			return r, nil
		case !errors.Is(err, repo.ErrNoRepository):
			return nil, fmt.Errorf("no branch can be made here, though --in-place would work: %w", err)
		}
		why = "outside a git repository"
	}
	if parallel, _ := flags.GetInt("parallel"); flags.Changed("parallel") && parallel > 1 {
		return nil, fmt.Errorf("%s a host does one step at a time, so leave out --parallel", why)
	}
	if f.review != "" && f.review != noReview {
		return nil, fmt.Errorf("%s only a check can name a reviewer, so leave out --review", why)
	}
	if stray := slices.IndexFunc(hostFlagNames[:2], flags.Changed); stray >= 0 {
		return nil, fmt.Errorf("%s there is no branch, so leave out --%s", why, hostFlagNames[stray])
	}
	return nil, nil
}

// hire gives a scheduler the host as its worker. It returns the worker of a run on a branch, and else nil.
func (f *hostFlags) hire(
	cmd *cobra.Command, a *app.App, s *run.Scheduler, tools toolstep.Caller, place workspace.Place, task runTask,
) (*branch.Worker, error) {
	r, err := f.repository(cmd, place)
	if err != nil {
		return nil, err
	}
	s.By = plan.RunBy{Host: f.found.Name, Review: f.review, InPlace: f.inPlace}
	s.SpinLimit, s.Meter.CostUSD = spinLimit, f.costBudget
	f.Meter, f.Progress = s.Meter, s.Progress
	if s.Replan != run.Never {
		f.Revisions = s.MaxReplans
	}
	if f.allowShell {
		f.Access.Level = launch.Shell
	} else if r != nil {
		f.Access = launch.Access{Level: launch.Worktree, Programs: a.Engine.Checks.Programs(place)}
	}
	if r != nil && f.review != noReview {
		f.branch.Reviewer = cmp.Or(f.review, f.name)
		f.PlanReviewer = f.branch.Reviewer
	}
	if err := f.vetReviewers(a, place); err != nil {
		return nil, err
	}
	if s.Progress(f.found.Allows(f.Access)); f.branch.Reviewer != "" {
		s.Progress.Tell("Each step is reviewed by %s. --review picks another reviewer, or off.", f.branch.Reviewer)
	}
	if r == nil {
		s.Parallel, s.Worker = 1, tools.Before(host.New(a, f.found, f.Options))
		return nil, nil
	}
	if f.branch.Folder, f.branch.Progress = a.Settings.RunDir, s.Progress; f.branch.Folder == "" {
		return nil, errors.New("there is no data folder to keep worktrees in, so add --in-place")
	}
	if file, inside := workspace.Rel(r.Root, task.file); inside {
		f.branch.TaskFile = filepath.ToSlash(file)
	}
	a = a.Through(a.Engine.OnBranch())
	worker := branch.New(a.Engine, host.New(a, f.found, f.Options), r, place, f.branch)
	tools.Engine = a.Engine
	s.Engine, s.Worker, s.Site = a.Engine, tools.Before(worker), worker
	return worker, nil
}

// vetReviewers refuses a reviewer that could not start, or that the cost budget could not hold, before any work.
func (f *hostFlags) vetReviewers(a *app.App, place workspace.Place) error {
	names := []string{f.branch.Reviewer}
	rules, _ := a.Engine.Checks.Rules(place) // closing reports rules that cannot be read
	for _, required := range rules.Required() {
		check, _ := a.Engine.Checks.Review(place, required)
		names = append(names, check.Review)
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
		if err := a.Engine.Checks.FindReviewer(name); err != nil {
			return fmt.Errorf("there can be no review by %s: %w", text.Quote(name), err)
		}
		if found, err := launch.Find(name, a.Settings.Hosts); f.costBudget > 0 && (err != nil || !found.ReportsCost()) {
			return fmt.Errorf("the reviewer %s reports no cost, so --cost-budget could not hold it: use --call-budget "+
				"or --until", text.Quote(name))
		}
	}
	return nil
}

func newRelayCommand() *cobra.Command {
	return &cobra.Command{
		Use:    host.RelayCommand + " TICKET",
		Short:  "Join a host to the run that started it",
		Hidden: true,
		Args:   takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return host.Relay(cmd.Context(), args[0], cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
