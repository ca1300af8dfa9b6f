// Package solve answers a question by Plan-and-Solve prompting (Wang et al.,
// 2023) or Tree of Thoughts, and scores ways of answering on questions
// whose answers are known.
package solve

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/methods/tot"
)

// Style is the way a model is asked to reason.
type Style string

// The styles.
const (
	ChainOfThought   Style = "cot"
	PlanAndSolve     Style = "ps"
	PlanAndSolvePlus Style = "ps+"
	TreeOfThoughts   Style = "tot"
)

// ParseStyle returns the style with this name.
func ParseStyle(name string) (Style, error) {
	style := Style(strings.ToLower(strings.TrimSpace(name)))
	if style != TreeOfThoughts && style.instruction() == "" {
		return "", fmt.Errorf("unknown style %q: use cot, ps, ps+ or tot", name)
	}
	return style, nil
}

func (s Style) instruction() string {
	switch s {
	case ChainOfThought:
		return "Think it through step by step."
	case PlanAndSolve:
		return "Start by making sure you understand the problem, and devise a plan for solving it. Then carry out that plan step by step."
	case PlanAndSolvePlus:
		return "Start by making sure you understand the problem, list the variables that matter with their values, and devise a plan for solving it. " +
			"Then carry out that plan step by step. Calculate every intermediate result, check the arithmetic and that it makes sense, and state the answer."
	}
	return ""
}

const extraction = "Now give the final answer alone, with no working and no sentence around it. Write a number in digits, without its unit."

// Solver answers questions with the planning model.
type Solver struct {
	Style Style
	// Samples is how many times a question is solved before the vote or, in a tree, each thought is rated.
	Samples int
	// Parallel bounds the samples under way at once.
	Parallel int
	// Instructions are the system message, if any.
	Instructions string
	// Search is for TreeOfThoughts.
	Search tot.Search
}

// Solution is the answer that most samples gave. A tie goes to the earliest.
type Solution struct {
	Answer string
	// Reasoning is that of the first sample that gave the answer.
	Reasoning string
	Votes     int
	// Failures holds the error of each sample that gave no answer.
	Failures []error
}

// Solve searches a tree, or else makes two calls for each sample. It fails when it has no answer.
func (s Solver) Solve(ctx context.Context, team *llm.Team, question string) (Solution, error) {
	if s.Style == TreeOfThoughts {
		return s.searchTree(ctx, team, question)
	}
	samples := make([]Solution, max(s.Samples, 1))
	failures := make([]error, len(samples))
	var group errgroup.Group
	group.SetLimit(max(s.Parallel, 1))
	for i := range samples {
		group.Go(func() error {
			samples[i], failures[i] = s.sample(ctx, team, question)
			return failures[i]
		})
	}
	firstFailure := group.Wait()
	if ctx.Err() != nil {
		return Solution{}, context.Cause(ctx)
	}
	samples = slices.DeleteFunc(samples, func(s Solution) bool { return s.Answer == "" })
	if len(samples) == 0 {
		return Solution{}, firstFailure
	}
	winner := vote(samples)
	winner.Failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil })
	return winner, nil
}

func (s Solver) request(words string) (request llm.Request) {
	if s.Instructions != "" {
		request.Messages = append(request.Messages, llm.System(s.Instructions))
	}
	request.Messages = append(request.Messages, llm.User(words))
	return request
}

func (s Solver) sample(ctx context.Context, team *llm.Team, question string) (Solution, error) {
	request := s.request(question + "\n\n" + s.Style.instruction())
	reasoning, err := team.Ask(ctx, llm.Planning, request)
	if err != nil {
		return Solution{}, err
	}
	request.Add(reasoning)
	request.Messages = append(request.Messages, llm.User(extraction))
	answer, err := team.Ask(ctx, llm.Planning, request)
	if err == nil && answer.Text == "" {
		err = fmt.Errorf("the %s model gave no answer", llm.Planning)
	}
	return Solution{Answer: answer.Text, Reasoning: reasoning.Text}, err
}

func vote(samples []Solution) Solution {
	votes := map[string]int{}
	for _, sample := range samples {
		votes[canonical(sample.Answer)]++
	}
	var winner Solution
	for _, sample := range samples {
		if sample.Votes = votes[canonical(sample.Answer)]; sample.Votes > winner.Votes {
			winner = sample
		}
	}
	return winner
}
