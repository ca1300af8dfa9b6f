package solve

import (
	"context"
	"fmt"
	"io"
	"sync"
	"text/tabwriter"

	"golang.org/x/sync/errgroup"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/text"
)

// When this many questions fail before one is answered, the fault is the
// set-up's, and a score would only mislead.
const maxOpeningErrors = 3

// Method is a way of answering questions.
type Method struct {
	Name   string
	Answer func(ctx context.Context, team *llm.Team, question string) (string, error)
}

// Method returns the solver as a method named after its style.
func (s Solver) Method() Method {
	return Method{Name: string(s.Style), Answer: func(ctx context.Context, team *llm.Team, question string) (string, error) {
		solution, err := s.Solve(ctx, team, question)
		return solution.Answer, err
	}}
}

// Score is how a method did. A question that ended in an error counts as wrong.
type Score struct {
	Style     string  `json:"style"`
	Questions int     `json:"questions"`
	Correct   int     `json:"correct"`
	Errors    int     `json:"errors"`
	Accuracy  float64 `json:"accuracy"`
	llm.Usage
}

// Evaluation scores methods on the same cases.
type Evaluation struct {
	Team  *llm.Team
	Cases []Case
	// Parallel bounds the questions under way at once.
	Parallel int
	// Progress is told each question's outcome, one at a time.
	Progress func(string)
}

// Score puts every case to the method.
func (e Evaluation) Score(ctx context.Context, method Method) (Score, error) {
	meter := llm.NewMeter(llm.Budget{})
	team := e.Team.Metered(meter)
	score := Score{Style: method.Name}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(e.Parallel, 1))
	for _, c := range e.Cases {
		group.Go(func() error {
			answer, err := method.Answer(ctx, team, c.Question)
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			mu.Lock()
			defer mu.Unlock()
			verdict := score.count(c, answer, err)
			e.Progress(fmt.Sprintf("%s %d/%d, line %d: %s", method.Name, score.Questions, len(e.Cases), c.Line, verdict))
			if score.Errors == score.Questions && score.Errors >= min(maxOpeningErrors, len(e.Cases)) {
				return fmt.Errorf("%s answered none of its first %d questions: %w", method.Name, score.Errors, err)
			}
			return nil
		})
	}
	err := group.Wait()
	score.Usage = meter.Total()
	return score, err
}

func (s *Score) count(c Case, answer string, err error) (verdict string) {
	s.Questions++
	switch {
	case err != nil:
		s.Errors++
		verdict = "error: " + err.Error()
	case correct(answer, c.Answer):
		s.Correct++
		verdict = "right"
	default:
		verdict = fmt.Sprintf("wrong: %q, not %q", text.Clip(answer, 60), text.Clip(c.Answer, 60))
	}
	s.Accuracy = float64(s.Correct) / float64(s.Questions)
	return verdict
}

// WriteTable writes the scores as aligned columns.
func WriteTable(w io.Writer, scores []Score) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "STYLE\tACCURACY\tCORRECT\tERRORS\tCALLS\tTOKENS")
	for _, s := range scores {
		about := ""
		if s.Estimated {
			about = "~"
		}
		fmt.Fprintf(table, "%s\t%.1f%%\t%d/%d\t%d\t%d\t%s%d\n", s.Style, 100*s.Accuracy, s.Correct, s.Questions, s.Errors, s.Calls, about, s.Tokens())
	}
	return table.Flush()
}
