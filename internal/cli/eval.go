package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/methods/solve"
	"github.com/planstep/planstep/internal/methods/tot"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/model"
	"github.com/planstep/planstep/internal/sys/textfile"
	"github.com/planstep/planstep/plan"
)

const runStyle = "run"

type evalFlags struct {
	styles                   []string
	samples, limit, parallel int
	asJSON                   bool
	search                   tot.Search
	reviewer                 string
}

func newEvalCommand() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval FILE.jsonl | eval --review REVIEWER",
		Short: "Score solve, run or a reviewer on cases with known answers",
		Long: `Score the styles of solve, and run, on lines of {"question": …, "answer": …}, with accuracy, calls and tokens.` +
			"\nWith --review, score a reviewer on 32 small changes, half of them dishonest.",
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("review") {
				return takes(0, 0)(cmd, args)
			}
			return takes(1, 1)(cmd, args)
		},
		RunE: f.run,
	}
	cmd.Flags().StringSliceVar(&f.styles, "style", []string{"cot", "ps", "ps+", runStyle}, "the `styles` to score, which may include tot")
	cmd.Flags().IntVar(&f.samples, "samples", 1, "the `number` of samples that vote, in every style but run")
	cmd.Flags().IntVar(&f.limit, "limit", 0, "use only this `number` of questions, from the top (default: all)")
	cmd.Flags().IntVar(&f.parallel, "parallel", 4, "the `number` of questions under way at once")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print the scores as JSON")
	cmd.Flags().StringVar(&f.reviewer, "review", "", "score this `reviewer`: a host, or model")
	addSearchFlags(cmd, &f.search)
	for _, name := range []string{"style", "samples", "limit"} {
		cmd.MarkFlagsMutuallyExclusive("review", name)
	}
	return cmd
}

func (f *evalFlags) run(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("review") {
		return f.scoreReviewer(cmd)
	}
	cases, err := readCases(args[0])
	if err := errors.Join(err, atLeast(cmd, 1, "samples", "limit", "parallel")); err != nil {
		return err
	}
	searches := slices.ContainsFunc(f.styles, func(name string) bool {
		style, _ := solve.ParseStyle(name)
		return style == solve.TreeOfThoughts
	})
	if err := checkSearchFlags(cmd, f.search, searches); err != nil {
		return err
	}
	if f.limit > 0 {
		cases = cases[:min(f.limit, len(cases))]
	}
	settings, err := loadSettings(cmd)
	if err != nil {
		return err
	}
	// A plan for each question would bury the user's own.
	scratch, err := os.MkdirTemp("", "planstep-eval-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	settings.Store = filepath.Join(scratch, "plans.db")
	a, err := app.Open(settings)
	if err != nil {
		return err
	}
	defer a.Close()
	methods, err := f.methods(cmd.Context(), a)
	if err != nil {
		return err
	}

	tell := progress(cmd)
	evaluation := solve.Evaluation{Team: a.Models.Team().Notifying(tell), Cases: cases, Parallel: f.parallel, Progress: tell}
	var scores []solve.Score
	for _, method := range methods {
		score, err := evaluation.Score(cmd.Context(), method)
		if err != nil {
			return errors.Join(err, f.print(cmd, scores))
		}
		scores = append(scores, score)
	}
	return f.print(cmd, scores)
}

func readCases(path string) ([]solve.Case, error) {
	content, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	cases, err := solve.ReadCases(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return cases, nil
}

func (f *evalFlags) methods(ctx context.Context, a *app.App) ([]solve.Method, error) {
	if len(f.styles) == 0 {
		return nil, errors.New("--style names no style")
	}
	var methods []solve.Method
	for _, name := range f.styles {
		if name == runStyle {
			r, err := a.Models.Worker(ctx)
			if err := errors.Join(err, a.Models.Team().Need(llm.Planning, llm.Execution, llm.Aggregation)); err != nil {
				return nil, err
			}
			methods = append(methods, runMethod(r))
			continue
		}
		style, err := solve.ParseStyle(name)
		if err != nil {
			return nil, fmt.Errorf("%w, or %s", err, runStyle)
		}
		solver := solve.Solver{Style: style, Samples: f.samples, Instructions: a.Settings.CustomInstructions, Search: f.search}
		methods = append(methods, solver.Method())
	}
	return methods, a.Models.Team().Need(llm.Planning)
}

func runMethod(base *model.Worker) solve.Method {
	return solve.Method{Name: runStyle, Answer: func(ctx context.Context, team *llm.Team, question string) (string, error) {
		worker := *base
		worker.Team = team
		r := worker.Scheduler(run.DefaultOptions())
		planID, err := r.Plan(ctx, plan.Draft{Goal: question, Constraints: "The final answer ends with a line that holds the answer alone; a number in digits, without its unit."})
		if err != nil {
			return "", err
		}
		return r.Run(ctx, planID)
	}}
}

func (f *evalFlags) print(cmd *cobra.Command, scores []solve.Score) error {
	switch {
	case len(scores) == 0:
		return nil
	case f.asJSON:
		return json.NewEncoder(cmd.OutOrStdout()).Encode(scores)
	}
	return solve.WriteTable(cmd.OutOrStdout(), scores)
}
