package models

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	mt "github.com/planstep/planstep/internal/testkit/modeltest"
)

// misled is a model whose best first thought leads nowhere.
func misled(r mt.Request) mt.Response {
	asked := func(words string) bool { return strings.Contains(r.User(), words) }
	switch rating := asked("sure, likely or impossible"); {
	case rating && asked("a wall"):
		return mt.Text("impossible")
	case rating && asked("go right") && !asked("Answer: 42"):
		return mt.Text("likely")
	case rating:
		return mt.Text("sure")
	case asked("go left"):
		return mt.Text("- a wall")
	case asked("go right"):
		return mt.Text("- Answer: 42")
	}
	return mt.Text("- go right\n- go left")
}

func TestSolveSearchesATreeOfThoughts(t *testing.T) {
	r := newRig(t, script{Plan: misled})
	for _, flags := range []string{"--search dfs", "--breadth 1"} {
		outcome := r.try(append([]string{"solve", "Which way?", "--style", "tot"}, strings.Fields(flags)...)...)
		assert.Equal(t, "42\n", outcome.Stdout)
		assert.Regexp(t, `level 1: go left\nback to level 1: go right\n(?s:.*)planning +7 calls`, outcome.Stderr)
	}
	for flags, want := range map[string]string{
		"--style tot --call-budget 4": "the call budget of 4 is spent",
		"--style tot --depth 1":       "no line of thought led to an answer",
		"--style tot --search bfs":    "--search must be beam or dfs",
		"--depth 3":                   "--depth goes with --style tot",
	} {
		outcome := r.try(append([]string{"solve", "Which way?"}, strings.Fields(flags)...)...)
		assert.Equal(t, 1, outcome.Code)
		assert.Contains(t, outcome.Stderr, want)
	}
	file := r.Write("ways.jsonl", `{"question":"Which way?","answer":42}`)
	assert.Regexp(t, `tot +100.0% +1/1 +0 +7 `, r.try("eval", file, "--style", "tot").Stdout)
}
