package models

import (
	"sync/atomic"
	"testing"
	"time"

	openai "github.com/sashabaranov/go-openai"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
)

func TestAFaultThatLastsEndsInAClearErrorWithThePlanResumable(t *testing.T) {
	for name, tc := range map[string]struct {
		response mt.Response
		config   string
		attempts int
		says     string
	}{
		"429":               {mt.Fail(429, "slow down, "+mt.Key, "Retry-After: 1"), "", 4, "429 Too Many Requests"},
		"429 for an hour":   {mt.Fail(429, "slow down", "Retry-After: 3600"), "", 1, "asks for a wait of 1h"},
		"500":               {mt.Fail(500, "crashed on Bearer "+mt.Key), "", 4, "500 Internal Server Error"},
		"hang":              {mt.Hang(), `timeout = "2s"`, 2, "timed out with no reply in 2s"},
		"token limit":       {mt.Finish(openai.FinishReasonLength, llm.Message{Content: "It is"}), "", 1, "cut off at the token limit"},
		"broken connection": {mt.Broken(), "", 4, "cut off the reply"},
		"200 with an error": {mt.Fail(200, "upstream is down for "+mt.Key), "", 4, "upstream is down"},
		"wrong key":         {mt.Fail(401, "Incorrect API key provided: "+mt.Key), "", 1, "the API key was refused"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var mended atomic.Bool
			r := newRig(t, script{Plan: planOf(3, ""), Execute: func(request mt.Request) mt.Response {
				if request.Step() == "S2" && !mended.Load() {
					return tc.response
				}
				return nil
			}}, "[models.default]", tc.config)

			said := r.stops(task)
			planID := r.planIn(said)
			assert.Regexp(t, `(?m)^Error: .*the execution model .*`+tc.says+`.*\nTo go on: planstep run --resume `+planID, said)
			require.Equal(t, 1+tc.attempts, r.calls(llm.Execution))

			mended.Store(true)
			r.finishes("--resume", planID)
			assert.Equal(t, []string{"S2", "S3"}, r.executed()[1+tc.attempts:])
			assert.Empty(t, r.export(planID).Steps[1].Failures, "the endpoint's fault is not the step's")
		})
	}
}

func TestFaultsThatPassAreWaitedOut(t *testing.T) {
	t.Parallel()
	r := newRig(t, script{
		Plan:      mt.InTurn(mt.Fail(429, "slow down", "Retry-After: 2"), nil),
		Execute:   mt.InTurn(mt.Fail(500, "oops"), mt.Broken(), nil),
		Aggregate: mt.InTurn(mt.Fail(200, "upstream is down"), nil),
	})
	assert.Regexp(t, `(?s)429.*trying again in 2s.*total +3 calls`, r.finishes(task))
	planning := r.requests(llm.Planning)
	assert.GreaterOrEqual(t, planning[1].At.Sub(planning[0].At), 2*time.Second)
}

func TestAFaultInTheAnswerCostsOnlyTheAnswer(t *testing.T) {
	r := newRig(t, script{Aggregate: mt.InTurn(mt.Fail(401, "no"), nil)})
	r.finishes("--resume", r.planIn(r.stops(task)))
	assert.Equal(t, []string{"planning", "execution", "aggregation", "aggregation"}, r.models())
}

func TestAKeyThatAModelRepeatsIsNotKept(t *testing.T) {
	r := newRig(t, script{Plan: planOf(1, `,"details":"use `+mt.Key+`"`), Execute: says("I used " + mt.Key)})
	assert.Contains(t, r.finishes(task), "I used [redacted-by-planstep]")
}

func TestAnEndpointWithoutStructuredOutputIsAskedPlainly(t *testing.T) {
	plain := script{Plan: says("Here:\n```json\n" + mt.StepsJSON(2, "") + "\n```")}
	r := bare(t, func(request mt.Request) mt.Response {
		if request.ResponseFormat != nil {
			return mt.Fail(400, "response_format is not supported")
		}
		return plain.Respond(request)
	})
	r.Configure(roleTables)
	r.finishes(task)
	assert.Equal(t, openai.ChatCompletionResponseFormatTypeJSONSchema, r.requests()[0].ResponseFormat.Type)
	assert.Equal(t, []string{"S1", "S1", "S1", "S2"}, r.executed(), "two forms are refused, and not tried again")
}

func TestAnInvalidPlanGoesBackTwiceAtMost(t *testing.T) {
	r := newRig(t, script{Plan: planOf(1, `,"depends_on":["9"]`)})
	assert.Regexp(t, `(?s)gave no valid plan.*unknown_dependency`, r.stops(task))
	require.Equal(t, 3, r.calls())
	assert.Contains(t, r.requests()[1].Last(), "unknown_dependency")
}
