package model

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/llm"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/plan"
)

func TestAnInvalidPlanGoesBackWithEveryProblem(t *testing.T) {
	f := newFixture(t, script{Plan: says(
		`{"steps":[{"title":"A","depends_on":["2"],"tools":["read_ordr"]},{"title":"B","checks":["nope"],"dependson":[]}]}`,
		mt.StepsJSON(21, ""),
		mt.StepsJSON(2, `,"tools":["read_order"]`),
	)})
	f.withShop()
	require.NoError(t, f.plan())

	requests := f.requests(llm.Planning)
	require.Len(t, requests, 3)
	assert.Contains(t, requests[0].System(), "- charge: The shop's charge.")
	assert.Contains(t, requests[0].Body, `"response_format":{"type":"json_schema"`)
	for _, want := range []string{"cycle", "unknown_check", `Did you mean "read_order"?`, `Did you mean "depends_on"?`} {
		assert.Contains(t, requests[1].Last(), want)
	}
	assert.Contains(t, requests[2].Last(), "too_many_steps")
	assert.Len(t, f.document().Steps, 2)
}

func TestAPlanIsSentBackTwiceAtMost(t *testing.T) {
	f := newFixture(t, script{Plan: says(mt.StepsJSON(1, `,"tools":["search"]`))})
	err := f.plan()
	assert.True(t, plan.Problems(err).Has(plan.ModelUnavailable))
	assert.ErrorContains(t, err, `There is no tool "search"`)
	assert.Len(t, f.endpoint.Requests(), 3)

	stored, err := f.Engine.List(t.Context(), engine.Query{})
	require.NoError(t, err)
	assert.Empty(t, stored)
}

func TestAReviewerHasOnlyReadOnlyToolsAndSendsBackOnce(t *testing.T) {
	f := newFixture(t, script{
		Plan:   says("1. First draft", "1. Second draft"),
		Review: mt.InTurn(mt.CallTool("read_order", "{}"), mt.CallTool("charge", "{}"), mt.Text(`{"approved":false,"feedback":"count the mugs"}`)),
	})
	shop := f.withShop()
	require.NoError(t, f.run())

	reviews := f.requests(llm.Review)
	require.Len(t, reviews, 3)
	assert.Contains(t, reviews[0].User(), "First draft")
	assert.ElementsMatch(t, []string{"read_order", "read_env"}, reviews[0].ToolNames())
	assert.Contains(t, reviews[1].Last(), "two mugs")
	assert.Equal(t, []string{"read_order"}, shop.Calls())
	assert.Contains(t, f.requests(llm.Planning)[1].Last(), "count the mugs")
	assert.NotContains(t, f.requests(llm.Planning)[1].Body, "refund")
	assert.Equal(t, []string{"Second draft"}, f.executed())
}

func TestAReviewerThatRunsOutOfToolCallsPassesNothing(t *testing.T) {
	f := newFixture(t, script{Review: mt.InTurn(mt.CallTool("read_order", "{}"))})
	f.withShop()
	f.MaxToolCalls = 2
	require.ErrorContains(t, f.plan(), "no verdict")

	stored, err := f.Engine.List(t.Context(), engine.Query{})
	require.NoError(t, err)
	assert.Empty(t, stored)
}

func TestAnApprovedPlanIsNotWrittenAgain(t *testing.T) {
	f := newFixture(t, script{Review: says(`{"approved":true}`)})
	require.NoError(t, f.run())
	assert.Len(t, f.requests(llm.Planning), 1)
	assert.Len(t, f.requests(llm.Review), 1)
}

func TestABlankTaskCostsNoCall(t *testing.T) {
	f := newFixture(t, script{})
	_, err := f.Scheduler(f.options).Plan(t.Context(), plan.Draft{Goal: " "})
	assert.True(t, plan.Problems(err).Has(plan.InvalidArguments))
	assert.Empty(t, f.endpoint.Requests())
}
