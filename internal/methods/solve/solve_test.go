package solve

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
)

func TestOneReplyReasonsAndASecondExtracts(t *testing.T) {
	for style, asks := range map[Style]string{ChainOfThought: "step by step", PlanAndSolve: "devise a plan", PlanAndSolvePlus: "variables"} {
		endpoint := mt.Start(t, mt.InTurn(mt.Text("6 times 7 is 42"), mt.Text("42")))
		solution, err := Solver{Style: style, Instructions: "Be brief."}.Solve(t.Context(), endpoint.Team(t, llm.Planning), "6*7?")
		require.NoError(t, err)
		assert.Equal(t, "42", solution.Answer)
		assert.Equal(t, "6 times 7 is 42", solution.Reasoning)

		requests := endpoint.Requests()
		require.Len(t, requests, 2)
		assert.Equal(t, "Be brief.", requests[0].System())
		assert.Contains(t, requests[0].User(), "6*7?")
		assert.Contains(t, requests[0].User(), asks)
		assert.Contains(t, requests[1].Body, "6 times 7 is 42")
	}
}

func TestTheMajorityWinsAcrossSpellingsAndFailures(t *testing.T) {
	var script []mt.Response
	for _, answer := range []string{"7", "$1,200", "7", "The answer is 1200.", "1200.00 dollars"} {
		script = append(script, mt.Text("so "+answer), mt.Text(answer))
	}
	endpoint := mt.Start(t, mt.InTurn(append(script, mt.Fail(400, "no"))...))
	solution, err := Solver{Style: PlanAndSolve, Samples: 6}.Solve(t.Context(), endpoint.Team(t, llm.Planning), "?")
	require.NoError(t, err)
	assert.Equal(t, "$1,200", solution.Answer)
	assert.Equal(t, "so $1,200", solution.Reasoning)
	assert.Equal(t, 3, solution.Votes)
	assert.Len(t, solution.Failures, 1)
}

func TestCorrect(t *testing.T) {
	for expected, answers := range map[string][]string{
		"1,200": {"1200", "$1,200.00", "**1200**", "1200 eggs in all", `$\boxed{1200}$`, `\boxed{1{,}200}`, "3 times 400\nShe has 1200 left.", "The answer is 1200.\n\nHope that helps"},
		"-0.5":  {"-.5", "−1/2", "-$0.50", `\boxed{-\dfrac{1}{2}}`},
		"Paris": {"paris.", "Answer: **Paris**", "It lies on the Seine.\n\nParis"},
		"B":     {"(B)"},
	} {
		for _, answer := range answers {
			assert.True(t, correct(answer, expected), "%q is %q", answer, expected)
		}
	}
	for _, answer := range []string{"", "-12", "120", "1.2", "12.5", "12 million", "12 or 13", "12/0", `\frac{1}{12}`, "12\nno, 13", "twelve"} {
		assert.False(t, correct(answer, "12"), answer)
	}
}

func TestReadCases(t *testing.T) {
	cases, err := ReadCases([]byte(`{"question":"a","answer":"2+2=<<2+2=4>>4\n#### 4"}` + "\r\n\n" + `{"question":"b","answer":7.5,"id":1}`))
	require.NoError(t, err)
	assert.Equal(t, []Case{{1, "a", "4"}, {3, "b", "7.5"}}, cases)

	for text, want := range map[string]string{
		"\n":                             "no questions",
		"\n[1]":                          "line 2 starts a JSON array",
		"\n1":                            "line 2 is not a JSON object",
		`{"question":"a"}`:               "line 1 needs both",
		`{"question":"a","answer":null}`: "line 1 needs both",
	} {
		_, err := ReadCases([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestScoreCountsAnswersErrorsCallsAndTokens(t *testing.T) {
	endpoint := mt.Start(t, func(r mt.Request) mt.Response {
		if strings.HasPrefix(r.User(), "breaks") {
			return mt.Fail(400, "too long")
		}
		return mt.Text("4")
	})
	var progress []string
	score, err := Evaluation{
		Team:     endpoint.Team(t, llm.Planning),
		Cases:    []Case{{1, "2+2", "4"}, {2, "2+3", "5"}, {3, "breaks", "4"}, {4, "1+3", "4"}},
		Parallel: 4,
		Progress: func(line string) { progress = append(progress, line) },
	}.Score(t.Context(), Solver{Style: ChainOfThought}.Method())
	require.NoError(t, err)

	var table strings.Builder
	require.NoError(t, WriteTable(&table, []Score{score}))
	assert.Equal(t, "STYLE ACCURACY CORRECT ERRORS CALLS TOKENS cot 50.0% 2/4 1 7 720", strings.Join(strings.Fields(table.String()), " "))
	assert.Contains(t, strings.Join(progress, "\n"), `line 2: wrong: "4", not "5"`)
}

func TestAWrongKeyEndsTheEvaluationEarly(t *testing.T) {
	endpoint := mt.Start(t, mt.InTurn(mt.Fail(401, "wrong key")))
	evaluation := Evaluation{Team: endpoint.Team(t, llm.Planning), Cases: make([]Case, 50), Progress: func(string) {}}
	_, err := evaluation.Score(t.Context(), Solver{Style: ChainOfThought}.Method())
	assert.ErrorContains(t, err, "API key was refused")
	assert.Len(t, endpoint.Requests(), maxOpeningErrors)
}
