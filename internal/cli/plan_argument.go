package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// planArgs are the arguments of a command that starts with [PLAN].
type planArgs struct {
	// least and most count those after PLAN. Where they differ, the optional one is a step, and comes first.
	least, most int
	unnamed     unnamedPlan
}

// unnamedPlan says which of the workspace's plans is meant when PLAN is left out.
type unnamedPlan int

const (
	// toChange is the open plan.
	toChange unnamedPlan = iota
	// toRead is the open plan, or else the latest.
	toRead
	// toUndo is toRead for a command that takes finished work back.
	toUndo
)

// planAction is a command's work, given the arguments after the plan.
type planAction func(cmd *cobra.Command, a *app.App, planID string, rest []string) error

// bind makes a command take these arguments, and act on the plan that they mean.
func (p planArgs) bind(cmd *cobra.Command, act planAction) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = takes(p.least, p.most+1), p.complete
	cmd.RunE = withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
		planID, rest, err := p.read(cmd, a, args)
		if err != nil {
			return err
		}
		if len(rest) == len(args) && p.unnamed != toRead {
			// Whoever changes a plan without naming it should see which it was.
			if err := a.Engine.View(cmd.Context(), planID, func(found *plan.Plan, _ time.Time) error {
				_, err := fmt.Fprintf(cmd.ErrOrStderr(), "Plan %s: %s\n", planID, shortLine(found.Headline))
				return err
			}); err != nil {
				return err
			}
		}
		return act(cmd, a, planID, rest)
	})
	return cmd
}

// read tells whether the first argument is the plan. It refuses to guess where that could mean two things.
func (p planArgs) read(cmd *cobra.Command, a *app.App, args []string) (planID string, rest []string, err error) {
	if len(args) > p.most {
		planID, err = resolvePlan(cmd, a, args[0])
		return planID, args[1:], err
	}
	here, hereErr := workspacePlan(cmd, a, p.unnamed)
	if len(args) == 0 {
		return here, nil, hereErr
	}
	word := args[0]
	named, namedErr := a.Engine.Resolve(cmd.Context(), word)
	isStep := hereErr == nil && a.Engine.View(cmd.Context(), here, func(found *plan.Plan, _ time.Time) error {
		_, err := found.Find(word)
		return err
	}) == nil

	if len(args) == p.least {
		// A shorter word, such as a new step's id, starts some plan's id by chance too often.
		const shortestMeant = 3
		if namedErr == nil && !isStep && len(word) >= shortestMeant {
			return "", nil, fmt.Errorf("%s names a plan, so an argument is missing; use %s",
				text.Quote(word), cmd.UseLine())
		}
		return here, args, hereErr
	}
	switch {
	case namedErr == nil && (!isStep || word == named):
		return named, args[1:], nil
	case namedErr == nil:
		return "", nil, fmt.Errorf("%s is a step of plan %s, and also starts the id of plan %s; "+
			"put the whole id of the plan first", text.Quote(word), here, named)
	case isStep:
		return here, args, nil
	}
	problems := bareRefusal(namedErr)
	if !problems.Has(plan.UnknownPlan) {
		return "", nil, namedErr
	}
	warnOf(cmd, missingNamedStore(cmd, a))
	why := problems[0].Message
	if hereErr == nil {
		why = fmt.Sprintf("Plan %s has no step %s. %s", here, text.Quote(word), why)
	} else if errors.Is(hereErr, errSeveralOpen) {
		why += "\nIf it is a step: " + hereErr.Error()
	}
	return "", nil, plan.Refuse(plan.UnknownPlan, "", "%s", why)
}

var errSeveralOpen = errors.New("several plans are open here, so name one")

// workspacePlan finds the plan that is meant when none is named.
func workspacePlan(cmd *cobra.Command, a *app.App, unnamed unnamedPlan) (string, error) {
	const mostListed = 10
	if a.Engine.Place.Workspace == "" {
		return "", errors.New("this folder is no workspace, so name a plan; `planstep list` shows them")
	}
	headers, err := a.Engine.List(cmd.Context(), engine.Query{Here: true, Limit: mostListed + 1})
	open := slices.DeleteFunc(slices.Clone(headers), func(h plan.Header) bool { return h.State.Closed() })
	switch {
	case err != nil:
		return "", err
	case len(headers) == 0:
		if err := missingNamedStore(cmd, a); err != nil {
			return "", err
		}
		return "", errors.New("this workspace has no plan; `planstep list` shows those of others")
	case len(open) == 0 && unnamed == toChange:
		return "", fmt.Errorf("no plan is open here, so name one. The latest is:%s", planLines(headers[:1]))
	case len(open) > mostListed:
		return "", fmt.Errorf("%w:%s\n`planstep list --here` has the rest", errSeveralOpen, planLines(open[:mostListed]))
	case len(open) > 1:
		return "", fmt.Errorf("%w:%s", errSeveralOpen, planLines(open))
	}
	return headers[0].ID, nil
}

func planLines(headers []plan.Header) string {
	var lines strings.Builder
	for _, h := range headers {
		fmt.Fprintf(&lines, "\n  %s  %s", h.ID, shortLine(h.Headline))
	}
	return lines.String()
}

func shortLine(words string) string { return text.Line(text.Clip(words, 60)) }

// resolvePlan finds a plan by the start of its id.
func resolvePlan(cmd *cobra.Command, a *app.App, prefix string) (string, error) {
	planID, err := a.Engine.Resolve(cmd.Context(), prefix)
	if err != nil {
		warnOf(cmd, missingNamedStore(cmd, a))
	}
	return planID, err
}

// firstOf returns an optional argument, or "".
func firstOf(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}
