package models

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	mt "github.com/planstep/planstep/internal/testkit/modeltest"
)

func TestSolveReasonsInItsStyleAndThenExtracts(t *testing.T) {
	for style, words := range map[string]string{"cot": "Think it through", "ps": "problem, and devise a plan", "ps+": "list the variables"} {
		r := newRig(t, script{Plan: mt.InTurn(mt.Text("6 times 7 makes 42"), mt.Text("42"))}, `custom_instructions = "Be brief."`)
		outcome := r.try("solve", "What is 6 times 7?", "--style", style)
		assert.Equal(t, "42\n", outcome.Stdout)
		assert.Regexp(t, `makes 42\nplanning +2 calls`, outcome.Stderr)
		require.Equal(t, 2, r.calls())
		assert.Contains(t, r.requests()[0].User(), words)
		assert.Equal(t, "Be brief.", r.requests()[0].System())
		assert.Contains(t, r.requests()[1].Body, "makes 42")
	}
}

func TestSamplesVote(t *testing.T) {
	working := mt.Text("working")
	r := newRig(t, script{Plan: mt.InTurn(working, mt.Text("41"), working, mt.Text("42"), working, mt.Text("$42.00"))})
	outcome := r.try("solve", "How much?", "--samples", "3", "--parallel", "1")
	assert.Equal(t, "42\n", outcome.Stdout)
	assert.Contains(t, outcome.Stderr, "2 of 3 samples")
}

func TestEvalScoresEachStyleAndLeavesTheStoreAlone(t *testing.T) {
	// Every style answers 42, which is right for one of the two questions.
	r := newRig(t, script{Aggregate: says("So:\n42"), Plan: func(request mt.Request) mt.Response {
		if request.ResponseFormat != nil {
			return nil
		}
		return mt.Text("42")
	}})
	file := r.Write("sums.jsonl", `{"question":"6 times 7?","answer":"6*7=<<6*7=42>>42\n#### 42"}`+"\n"+`{"question":"2 and 2?","answer":4}`)
	assert.Equal(t, strings.Fields(`
		STYLE ACCURACY CORRECT ERRORS CALLS TOKENS
		cot   50.0%    1/2     0      4     480
		ps    50.0%    1/2     0      4     480
		ps+   50.0%    1/2     0      4     480
		run   50.0%    1/2     0      6     720`), strings.Fields(r.Run("eval", file)))
	assert.JSONEq(t, `[{"style":"ps","questions":1,"correct":1,"errors":0,"accuracy":1,"calls":6,"input_tokens":600,"output_tokens":120}]`,
		r.Run("eval", file, "--style", "ps", "--limit", "1", "--samples", "3", "--json"))
	assert.NoFileExists(t, r.Store)

	assert.Contains(t, r.try("eval", file, "--style", "ps,tree").Stderr, `unknown style "tree"`)
	assert.Contains(t, r.try("eval", r.Write("bad.jsonl", "\n{")).Stderr, "bad.jsonl: line 2")
}
