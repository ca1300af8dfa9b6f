package tot

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// tree maps a thought to those that follow it. A thought's last character is
// its score, of which 0 is a dead end, and one that starts with = is an answer.
type tree map[string]string

var errSpent = errors.New("the budget is spent")

func (tr tree) Propose(_ context.Context, lines []Node, _ bool) (next []Node, _ error) {
	for _, line := range lines {
		for thought := range strings.FieldsSeq(tr[lastOf(line)]) {
			if thought == "spent" {
				return nil, errSpent
			}
			n := Node{Thoughts: append(slices.Clone(line.Thoughts), thought)}
			if thought[0] == '=' {
				n.Answer = thought
			}
			next = append(next, n)
		}
	}
	return next, nil
}

func (tree) Rate(_ context.Context, lines []Node) (ratings []Rating, _ error) {
	for _, line := range lines {
		score := lastOf(line)[len(lastOf(line))-1] - '0'
		ratings = append(ratings, Rating{float64(score), score == 0})
	}
	return ratings, nil
}

func lastOf(n Node) string { return append([]string{""}, n.Thoughts...)[len(n.Thoughts)] }

func TestSearch(t *testing.T) {
	misleading := tree{"": "a5 b7 c5 d1", "b7": "e0", "a5": "f0 g0", "c5": "h2", "h2": "=x9"}
	for name, c := range map[string]struct {
		Search
		tree
		selections, answer string
		err                error
	}{
		"a beam goes back when all of it is dead": {Search{Beam, 2, 3, nil}, misleading, "b7 a5|<c5 d1|h2|=x9", "=x9", nil},
		"dfs goes back one thought at a time":     {Search{DepthFirst, 3, 3, nil}, misleading, "b7|<a5|<c5|h2|=x9", "=x9", nil},
		"dfs keeps only its breadth":              {Search{DepthFirst, 2, 3, nil}, misleading, "b7|<a5", "", ErrNoAnswer},
		"the last level takes only answers":       {Search{Beam, 4, 2, nil}, misleading, "b7 a5 c5 d1", "", ErrNoAnswer},
		"a doubtful answer waits for a better": {
			Search{Beam, 2, 3, nil}, tree{"": "=x2 a5", "a5": "=y8"}, "a5 =x2|=y8", "=y8", nil,
		},
		"an answer outlives the budget": {
			Search{Beam, 2, 3, nil}, tree{"": "=x2 a5", "a5": "spent"}, "a5 =x2", "=x2", errSpent,
		},
		"going back has a limit": {
			Search{Beam, 1, 2, nil}, tree{"": "a9 b8 c7 d6 e5", "e5": "=x9"}, "a9|<b8|<c7|<d6", "", ErrNoAnswer,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var selections []string
			c.Observe = func(kept []Node, wentBack bool) {
				var thoughts []string
				for _, n := range kept {
					thoughts = append(thoughts, lastOf(n))
				}
				selections = append(selections, map[bool]string{true: "<"}[wentBack]+strings.Join(thoughts, " "))
			}
			best, err := c.Run(t.Context(), c.tree)
			assert.Equal(t, c.err, err)
			assert.Equal(t, c.answer, best.Answer)
			assert.Equal(t, c.selections, strings.Join(selections, "|"))
		})
	}
}

type round struct {
	Candidates, Kept []string
	Scores           []float64
}

// recording plays a run's proposals and scores back.
type recording struct {
	Puzzle string
	Rounds []round
	played int
}

func (r *recording) Propose(_ context.Context, _ []Node, last bool) (next []Node, _ error) {
	for _, candidate := range r.Rounds[r.played].Candidates {
		next = append(next, Node{Thoughts: []string{candidate}, Answer: map[bool]string{true: candidate}[last]})
	}
	return next, nil
}

func (r *recording) Rate(context.Context, []Node) (ratings []Rating, _ error) {
	for _, score := range r.Rounds[r.played].Scores {
		ratings = append(ratings, Rating{Score: score})
	}
	r.played++
	return ratings, nil
}

func TestAtLengthTheRecordedGameOf24IsReplayed(t *testing.T) {
	lines, err := os.ReadFile(filepath.Join("..", "..", "..", "..", "shared", "data", "game24.jsonl"))
	if err != nil {
		t.Skip("the recorded run is not here")
	}
	selections := 0
	for line := range bytes.Lines(lines) {
		var r recording
		require.NoError(t, json.Unmarshal(line, &r))
		search := Search{Strategy: Beam, Breadth: 5, Depth: 4, Observe: func(kept []Node, _ bool) {
			var thoughts []string
			for _, n := range kept {
				thoughts = append(thoughts, lastOf(n))
			}
			require.Equal(t, r.Rounds[r.played-1].Kept, thoughts, r.Puzzle)
			selections++
		}}
		best, err := search.Run(t.Context(), &r)
		require.NoError(t, err)
		assert.Equal(t, r.Rounds[3].Kept[0], best.Answer)
	}
	assert.Equal(t, 400, selections)
}
