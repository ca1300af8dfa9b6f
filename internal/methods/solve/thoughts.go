package solve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/methods/tot"
	"github.com/planstep/planstep/internal/sys/text"
)

const (
	proposing = "Propose up to %d different next steps, as alternatives to each other. Write each on one line " +
		`that starts with "- ", and say where it leaves the problem. If the steps so far settle the question, write ` +
		`"- Answer: " and the answer alone, with a number in digits and without its unit.`
	concluding = `No more steps can be taken. Work out the rest, and end with one line: "- Answer: " and the answer ` +
		"alone, with a number in digits and without its unit."
	rating = "Check these steps briefly. Can they lead to a right answer or, if they end in an answer, is it right? " +
		"End with one word on a line of its own: sure, likely or impossible."

	maxThoughtBytes = 2000
)

// worth is the score of each verdict. As in the paper, one "sure" outweighs many a "likely".
var worth = map[string]float64{"sure": 20, "likely": 1, "impossible": 0}

// unclear is the score of a reply with no verdict: not a dead end, but followed last.
const unclear = 0.5

var (
	listMark    = text.LazyRegexp(`^(?:[-*•]|\d+[.)])\s+`)
	answerMark  = text.LazyRegexp(`(?i)(?:^|[.)]\s+)[*_]*(?:final\s+)?answer[*_]*\s*:[*_]*\s*(\S.*)`)
	verdictWord = text.LazyRegexp(`(?:\bnot\s+|n't\s+|\bmake\s+|\bun|\b)(?:sure|likely|impossible)\b`)
)

// thinker has the planning model propose and rate thoughts about one question.
type thinker struct {
	Solver
	team     *llm.Team
	question string
}

// searchTree gives the best answer so far if a budget runs out.
func (s Solver) searchTree(ctx context.Context, team *llm.Team, question string) (Solution, error) {
	best, err := s.Search.Run(ctx, thinker{s, team, question})
	solution := Solution{Answer: best.Answer, Reasoning: strings.Join(best.Thoughts, "\n")}
	_, spent := errors.AsType[*llm.BudgetError](err)
	switch {
	case ctx.Err() != nil:
		return Solution{}, context.Cause(ctx)
	case spent && best.Answer != "":
		solution.Reasoning += fmt.Sprintf("\nThis is the best answer so far: %v.", err)
		return solution, nil
	}
	return solution, err
}

// askAll puts a request about each line to the model, and returns the replies in order.
func (t thinker) askAll(ctx context.Context, lines []tot.Node, request string) ([]string, error) {
	replies := make([]string, len(lines))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(t.Parallel, 1))
	for i, line := range lines {
		group.Go(func() error {
			steps := "There are no steps yet."
			if len(line.Thoughts) > 0 {
				steps = "Steps so far:\n" + strings.Join(line.Thoughts, "\n")
			}
			reply, err := t.team.Ask(ctx, llm.Planning, t.request(t.question+"\n\n"+steps+"\n\n"+request))
			replies[i] = reply.Text
			return err
		})
	}
	return replies, group.Wait()
}

func (t thinker) Propose(ctx context.Context, lines []tot.Node, last bool) (next []tot.Node, err error) {
	// One more than is kept leaves the ratings something to choose from, even at the root.
	most := t.Search.Breadth + 1
	request := fmt.Sprintf(proposing, most)
	if last {
		request = concluding
	}
	replies, err := t.askAll(ctx, lines, request)
	for i, reply := range replies {
		thoughts := readThoughts(reply)
		if last {
			thoughts = slices.DeleteFunc(thoughts, func(thought string) bool { return answerIn(thought) == "" })
		}
		for _, thought := range thoughts[:min(len(thoughts), most)] {
			next = append(next, tot.Node{Thoughts: append(slices.Clone(lines[i].Thoughts), thought), Answer: answerIn(thought)})
		}
	}
	return next, err
}

func (t thinker) Rate(ctx context.Context, lines []tot.Node) ([]tot.Rating, error) {
	replies, err := t.askAll(ctx, slices.Repeat(lines, max(t.Samples, 1)), rating)
	ratings := make([]tot.Rating, len(lines))
	for i, reply := range replies {
		r := &ratings[i%len(lines)]
		r.Score += readScore(reply)
		r.DeadEnd = r.Score == 0
	}
	return ratings, err
}

// readThoughts returns the distinct items of a list, and any answer. With no list, each line is a thought.
func readThoughts(reply string) (thoughts []string) {
	lines := strings.Split(reply, "\n")
	isList := slices.ContainsFunc(lines, func(line string) bool { return listMark().MatchString(strings.TrimSpace(line)) })
	for _, line := range lines {
		line = strings.TrimSpace(line)
		mark := listMark().FindString(line)
		thought := text.Clip(line[len(mark):], maxThoughtBytes)
		isProse := mark == "" && (isList || line == "" || strings.HasSuffix(line, ":") || strings.HasPrefix(line, "```"))
		if (!isProse || answerIn(thought) != "") && !slices.Contains(thoughts, thought) {
			thoughts = append(thoughts, thought)
		}
	}
	return thoughts
}

func answerIn(thought string) string {
	if match := answerMark().FindStringSubmatch(thought); match != nil {
		return strings.Trim(match[1], "* ")
	}
	return ""
}

// readScore goes by the last verdict in a reply.
func readScore(reply string) float64 {
	if words := verdictWord().FindAllString(strings.ToLower(reply), -1); words != nil {
		if score, plain := worth[words[len(words)-1]]; plain {
			return score
		}
	}
	return unclear
}
