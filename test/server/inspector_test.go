package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/inspectortest"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// withHeldStep starts `planstep inspect` on a plan whose only step is held.
func withHeldStep(t *testing.T) (*mcptest.Machine, *mcptest.Client, inspectortest.Page) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Deploy the shop", args{"title": "Go live", "approval": true})
	page := inspectortest.At(t, m.Listen("inspect", id[:5]).URL)
	require.Equal(t, id, page.PlanID)
	return m, c, page
}

func TestOnlyThisLaunchsSecretAdmits(t *testing.T) {
	m, c, page := withHeldStep(t)
	hold, at := page.Hold(page.PlanID, "1"), "api/plans/"+page.PlanID
	for _, token := range []string{"", page.Token[1:], inspectortest.At(t, m.Listen("inspect").URL).Token} {
		stranger := page
		stranger.Token = token
		for _, reply := range []mcptest.Response{
			stranger.Get("api/plans"), stranger.Get(at), stranger.Get(at + "/hold"), stranger.Get(at + "/next-hold"), stranger.Decide(hold, true, ""),
		} {
			assert.Equal(t, http.StatusUnauthorized, reply.Status)
			assert.NotContains(t, reply.Body, "Deploy")
		}
		assert.NotContains(t, stranger.Get("").Body, page.Token)
	}
	assert.Equal(t, "needs_approval", c.Steps(page.PlanID)[0].Status)
}

func TestOtherOriginsNeitherReadNorApprove(t *testing.T) {
	_, c, page := withHeldStep(t)
	hold := page.Hold(page.PlanID, "1")
	for _, header := range [][]string{{"Origin", "https://example.com"}, {"Origin", "http://127.0.0.1:1"}, {"Origin", "null"}, {"Host", "example.com"}} {
		assert.Equal(t, http.StatusForbidden, page.Get("api/plans", header...).Status, header)
		assert.Equal(t, http.StatusForbidden, page.Decide(hold, true, "", header...).Status, header)
	}
	assert.Equal(t, "needs_approval", c.Steps(page.PlanID)[0].Status)
	assert.Contains(t, page.Get("").Header.Get("Content-Security-Policy"), "frame-ancestors 'none'")
}

func TestADecisionCoversOnlyWhatWasShown(t *testing.T) {
	_, c, page := withHeldStep(t)
	shown := page.Hold(page.PlanID, "1")
	c.Call("update_plan", args{"plan_id": page.PlanID, "explanation": "More", "changes": []args{{"op": "edit", "id": "1", "title": "Go live everywhere"}}})
	assert.Equal(t, http.StatusConflict, page.Decide(shown, true, "").Status)

	current := page.Hold(page.PlanID, "1")
	assert.JSONEq(t, `{"applied": true}`, page.Decide(current, true, "").Body)
	assert.JSONEq(t, `{"applied": false}`, page.Decide(current, true, "").Body)
	assert.Nil(t, page.Hold(page.PlanID, "1"))
}

func TestAnUnchangedPlanIsNotSentAgain(t *testing.T) {
	_, _, page := withHeldStep(t)
	at := "api/plans/" + page.PlanID
	version := page.Get(at).Header.Get("ETag")
	assert.Equal(t, http.StatusNotModified, page.Get(at, "If-None-Match", version).Status)
	assert.Equal(t, http.StatusNotModified, page.Get(at, "If-None-Match", "W/"+version).Status)
	page.Decide(page.Hold(page.PlanID, "1"), false, "Not today")
	assert.Contains(t, page.Get(at, "If-None-Match", version).Body, "Not today")
}

func TestBadRequestsChangeNothing(t *testing.T) {
	_, c, page := withHeldStep(t)
	about := `{"step_id": "1", "token": "` + page.Hold(page.PlanID, "1").Token + `"`
	for _, body := range []string{"", "[]", about + `, "aprove": true}`, about + `, "approve": "yes"}`, about + `, "reason": "` + strings.Repeat("x", 300<<10) + `"}`} {
		assert.Equal(t, http.StatusBadRequest, page.Do(http.MethodPost, "api/plans/"+page.PlanID+"/decision", body).Status)
	}
	assert.Equal(t, "needs_approval", c.Steps(page.PlanID)[0].Status)
	assert.Equal(t, http.StatusBadRequest, page.Get("api/plans?limit=0").Status)
	assert.Equal(t, http.StatusNotFound, page.Get("api/plans/0").Status)
	assert.Equal(t, http.StatusNotFound, page.Get("..%2fapi.go").Status)
}

func TestInspectServesOnlyAFreeLoopbackAddress(t *testing.T) {
	m, _, page := withHeldStep(t)
	for address, cause := range map[string]string{
		"0.0.0.0:0": "reachable from other machines", ":0": "reachable from other machines",
		strings.Trim(strings.TrimPrefix(page.Root, "http:"), "/"): "cannot start",
	} {
		outcome := m.Try("", "inspect", "--addr", address)
		assert.Equal(t, 1, outcome.Code, address)
		assert.Contains(t, outcome.Stderr, cause)
	}
}
