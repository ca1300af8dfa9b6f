// Package tot is Tree of Thoughts search (Yao et al., 2023): propose next
// thoughts, rate them, keep the best, and go back from dead ends. It does no I/O.
package tot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// Strategy is the order in which thoughts are followed.
type Strategy string

// The strategies.
const (
	// Beam follows the best thoughts of a level side by side.
	Beam Strategy = "beam"
	// DepthFirst follows the best thought alone, and keeps the next best to go back to.
	DepthFirst Strategy = "dfs"
)

// The limits on a search's shape.
const (
	MaxBreadth = 20
	MaxDepth   = 30
)

// ErrNoAnswer says that no line of thought led to an answer.
var ErrNoAnswer = errors.New("no line of thought led to an answer")

// Node is a line of thought.
type Node struct {
	Thoughts []string
	// Answer is set if the last thought answers the question.
	Answer string
	Rating
}

// Rating says how promising a line of thought is.
type Rating struct {
	Score   float64
	DeadEnd bool
}

// Thinker is what a search asks.
type Thinker interface {
	// Propose continues each line by one thought, in several ways. If last, only answers are of use.
	Propose(ctx context.Context, lines []Node, last bool) ([]Node, error)
	// Rate returns a rating for each line.
	Rate(ctx context.Context, lines []Node) ([]Rating, error)
}

// Search is how to search.
type Search struct {
	Strategy Strategy
	// Breadth is the number of thoughts kept at a level, and Depth the number of levels.
	Breadth, Depth int
	// Observe, if set, is told each selection, and whether the search went back for it.
	Observe func(kept []Node, wentBack bool)
}

// Check says what is wrong with the settings.
func (s Search) Check() error {
	switch {
	case s.Strategy != Beam && s.Strategy != DepthFirst:
		return fmt.Errorf("search must be %s or %s, not %q", Beam, DepthFirst, s.Strategy)
	case s.Breadth < 1 || s.Breadth > MaxBreadth:
		return fmt.Errorf("breadth must be from 1 to %d, not %d", MaxBreadth, s.Breadth)
	case s.Depth < 1 || s.Depth > MaxDepth:
		return fmt.Errorf("depth must be from 1 to %d, not %d", MaxDepth, s.Depth)
	}
	return nil
}

// Run ends when an answer heads a selection, or nothing is left to follow, or it has continued twice
// as many lines as a full beam has. It returns the best answer that it met, even with a thinker's error.
func (s Search) Run(ctx context.Context, thinker Thinker) (best Node, err error) {
	// levels holds, for each depth, the rated lines that have not been followed, best first.
	var levels [][]Node
	lines := []Node{{}}
	for allowance := 2 * s.Breadth * s.Depth; allowance > 0; {
		lines = lines[:min(len(lines), allowance)]
		allowance -= len(lines)
		ranked, err := s.grow(ctx, thinker, lines, len(levels)+1 == s.Depth)
		if err != nil {
			return best, err
		}
		if at := slices.IndexFunc(ranked, answers); at >= 0 && (best.Answer == "" || ranked[at].Score > best.Score) {
			best = ranked[at]
		}
		levels = append(levels, ranked)
		if levels, lines = s.choose(levels); len(lines) == 0 {
			break
		}
	}
	if best.Answer == "" {
		return best, ErrNoAnswer
	}
	return best, nil
}

func answers(n Node) bool { return n.Answer != "" }

// grow returns the continuations that are not dead ends, best first. Equal ones stay in the order proposed.
func (s Search) grow(ctx context.Context, thinker Thinker, lines []Node, last bool) ([]Node, error) {
	candidates, err := thinker.Propose(ctx, lines, last)
	if err != nil {
		return nil, err
	}
	if last {
		candidates = slices.DeleteFunc(candidates, func(n Node) bool { return !answers(n) })
	}
	ratings, err := thinker.Rate(ctx, candidates)
	if err != nil {
		return nil, err
	}
	for i, rating := range ratings {
		candidates[i].Rating = rating
	}
	candidates = slices.DeleteFunc(candidates, func(n Node) bool { return n.DeadEnd })
	slices.SortStableFunc(candidates, func(a, b Node) int { return cmp.Compare(b.Score, a.Score) })
	if s.Strategy == DepthFirst {
		candidates = candidates[:min(len(candidates), s.Breadth)]
	}
	return candidates, nil
}

// choose takes the lines to follow from the deepest level that has any. It returns none if the search is over.
func (s Search) choose(levels [][]Node) (left [][]Node, lines []Node) {
	depth := len(levels)
	for len(levels) > 0 && len(levels[len(levels)-1]) == 0 {
		levels = levels[:len(levels)-1]
	}
	if len(levels) == 0 {
		return nil, nil
	}
	level, width := &levels[len(levels)-1], 1
	if s.Strategy == Beam {
		width = min(s.Breadth, len(*level))
	}
	lines, *level = slices.Clone((*level)[:width]), (*level)[width:]
	if s.Observe != nil {
		s.Observe(slices.Clone(lines), len(levels) < depth)
	}
	if answers(lines[0]) {
		return nil, nil
	}
	return levels, slices.DeleteFunc(lines, answers)
}
