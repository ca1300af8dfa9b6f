package server

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/inspectortest"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

type problem struct{ Code, Where, Message string }

// failedWith checks the body that all failures share, and returns its one problem.
func failedWith(t *testing.T, status int, code string, reply mcptest.Response) problem {
	t.Helper()
	var failure struct {
		Error, Code string
		Problems    []problem
	}
	require.NoError(t, json.Unmarshal([]byte(reply.Body), &failure), reply.Body)
	assert.Equal(t, status, reply.Status, reply.Body)
	assert.NotEmpty(t, failure.Error)
	assert.Equal(t, code, failure.Code)
	require.Len(t, failure.Problems, 1)
	assert.Equal(t, code, failure.Problems[0].Code)
	assert.NotEmpty(t, failure.Problems[0].Message)
	assert.NotContains(t, failure.Problems[0].Message, code)
	return failure.Problems[0]
}

func TestTheInspectorsRefusalsHaveCodes(t *testing.T) {
	t.Parallel()
	_, _, page := withHeldStep(t)
	at := "api/plans/" + page.PlanID
	for _, limit := range []string{"0", "5001", "many"} {
		reply := page.Get("api/plans?limit=" + limit)
		assert.Equal(t, "limit", failedWith(t, http.StatusBadRequest, "invalid_arguments", reply).Where)
		assert.Contains(t, reply.Body, `"Error invalid_arguments at limit: It must be a number from 1 to 5000."`)
	}
	assert.Equal(t, http.StatusOK, page.Get("api/plans?limit=&other=1").Status)
	failedWith(t, http.StatusNotFound, "unknown_plan", page.Get("api/plans/0"))
	failedWith(t, http.StatusNotFound, "unknown_step", page.Get(at+"/hold?step=9"))
	failedWith(t, http.StatusConflict, "stale_revision", page.Do(http.MethodPost, at+"/decision", `{"step_id": "1"}`))
	assert.Equal(t, "Send a JSON object of at most 256 KiB with step_id, token, approve and reason.",
		failedWith(t, http.StatusBadRequest, "invalid_arguments", page.Do(http.MethodPost, at+"/decision", "[]")).Message)
	page.Token = ""
	failedWith(t, http.StatusUnauthorized, "sign_in_required", page.Get(at))
}

func TestATeamServersRefusalsHaveCodes(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, "")
	id := o.Stdio().Create("Deploy", args{"title": "Go live", "approval": true})
	viewer := o.Token("guest", "default", "viewer")
	pageOf := func(flags ...string) inspectortest.Page {
		return inspectortest.At(t, teamtest.Root(o.Replica(flags...))+"/inspector/#token="+viewer)
	}
	page, limited := pageOf(), pageOf("--rate-limit", "1")

	forbidden := failedWith(t, http.StatusForbidden, "forbidden", page.Decide(page.Hold(id, "1"), true, ""))
	assert.NotContains(t, forbidden.Message, "the user", "the reader is the user")

	var reply mcptest.Response
	for i := 0; i < 100 && reply.Status != http.StatusTooManyRequests; i++ {
		reply = limited.Get("api/plans")
	}
	failedWith(t, http.StatusTooManyRequests, "rate_limited", reply)

	stranger := page
	stranger.Token = "wrong"
	failedWith(t, http.StatusUnauthorized, "sign_in_required", stranger.Get("api/plans"))
	o.Write(o.Tokens, "{")
	failedWith(t, http.StatusServiceUnavailable, "sign_in_unavailable", page.Get("api/plans"))
}
