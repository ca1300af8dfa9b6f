package teamtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

type args = mcptest.Args

var roles = []string{"viewer", "executor", "approver"}

// attempt is one caller's go at one plan of the tenant "acme".
type attempt struct {
	*testing.T
	operator    Operator
	root, token string
	client      *mcptest.Client
	// holdToken is what an approver of acme was shown.
	planID, holdToken string
}

// route is a way to a plan. Its try returns what the caller is told, and whether that is a success.
type route struct {
	name, needs string
	// lists is true if it names no plan, and writes if it changes the one that it names.
	lists, writes bool
	try           func(attempt) (told string, ok bool)
}

func tool(name string, arguments args, withID bool) func(attempt) (string, bool) {
	return func(a attempt) (string, bool) {
		if withID {
			arguments["plan_id"] = a.planID
		}
		reply, err := a.client.Try(name, arguments)
		require.NoError(a, err)
		return reply.Text, reply.Refusal == ""
	}
}

func api(path, body string) func(attempt) (string, bool) {
	return func(a attempt) (string, bool) {
		fill := strings.NewReplacer("PLAN", a.planID, "HOLD", a.holdToken).Replace
		response := Fetch(a, a.root+"/inspector/api/plans"+fill(path), a.token, fill(body))
		return fmt.Sprint(response.Status, " ", response.Body), response.Status == http.StatusOK
	}
}

func command(verb string) func(attempt) (string, bool) {
	return func(a attempt) (string, bool) {
		outcome := a.operator.Try("", verb, a.planID, "held", "--server", a.root, "--token-file", a.operator.Write("token", a.token), "--reason", "because", "--yes")
		return outcome.Stderr, outcome.Code == 0
	}
}

func told(result any, err error) (string, bool) {
	if err != nil {
		return err.Error(), false
	}
	content, err := json.Marshal(result)
	return string(content), err == nil
}

func routes() []route {
	return []route{
		{name: "get_plan lists", needs: "viewer", lists: true, try: tool("get_plan", args{}, false)},
		{name: "get_plan searches", needs: "viewer", lists: true, try: tool("get_plan", args{"query": "merger"}, false)},
		{name: "resources are listed", needs: "viewer", lists: true, try: func(a attempt) (string, bool) {
			return told(a.client.Session.ListResources(a.Context(), nil))
		}},
		{name: "inspector lists", needs: "viewer", lists: true, try: api("", "")},
		{name: "inspector searches", needs: "viewer", lists: true, try: api("?q=merger", "")},
		{name: "get_plan", needs: "viewer", try: tool("get_plan", args{}, true)},
		{name: "get_plan step", needs: "viewer", try: tool("get_plan", args{"step_id": "free"}, true)},
		{name: "get_plan history", needs: "viewer", try: tool("get_plan", args{"history": true}, true)},
		{name: "aggregate reads", needs: "viewer", try: tool("aggregate", args{"partial": true}, true)},
		{name: "resource is read", needs: "viewer", try: func(a attempt) (string, bool) {
			return told(a.client.Session.ReadResource(a.Context(), &mcp.ReadResourceParams{URI: "planstep://plans/" + a.planID}))
		}},
		{name: "inspector plan", needs: "viewer", try: api("/PLAN", "")},
		{name: "inspector hold", needs: "viewer", try: api("/PLAN/hold?step=held", "")},
		{name: "inspector next hold", needs: "viewer", try: api("/PLAN/next-hold", "")},
		{name: "take", needs: "executor", writes: true, try: tool("execute_step", args{}, true)},
		{name: "report", needs: "executor", writes: true, try: tool("execute_step", args{"step_id": "free", "status": "completed", "result": "done"}, true)},
		{name: "update_plan", needs: "executor", writes: true, try: tool("update_plan", args{"explanation": "why", "changes": []args{{"op": "abandon"}}}, true)},
		{name: "aggregate answers", needs: "executor", writes: true, try: tool("aggregate", args{"partial": true, "answer": "so far"}, true)},
		{name: "inspector approves", needs: "approver", writes: true, try: api("/PLAN/decision", `{"step_id":"held","token":"HOLD","approve":true}`)},
		{name: "inspector denies", needs: "approver", writes: true, try: api("/PLAN/decision", `{"step_id":"held","token":"HOLD","reason":"no"}`)},
		{name: "planstep approve", needs: "approver", writes: true, try: command("approve")},
		{name: "planstep deny", needs: "approver", writes: true, try: command("deny")},
	}
}

func draft(goal string) args {
	return args{"goal": goal, "steps": []args{
		{"id": "free", "title": "Draft the terms"},
		{"id": "held", "title": "Sign the deal", "depends_on": []string{}, "approval": true},
	}}
}

// AccessTable tries each route to a plan as each role, of the plan's tenant and of two others.
func AccessTable(t *testing.T, o Operator, era string) {
	server := o.Replica()
	ownerToken := o.Token("owner", "acme", "approver")
	owner := Connect(t, server.URL, ownerToken, mcptest.Host{Era: era})
	for _, tenant := range []string{"acme", "rival", "default"} {
		for rank, role := range roles {
			name := role + " of " + tenant
			token := o.Token(name, tenant, role)
			client := Connect(t, server.URL, token, mcptest.Host{Era: era})
			for _, r := range routes() {
				t.Run(name+"/"+r.name, func(t *testing.T) {
					a := attempt{T: t, operator: o, root: Root(server), token: token, client: client}
					a.planID = owner.Call("create_plan", draft("The merger for "+t.Name())).PlanID
					var hold struct{ Token string }
					require.NoError(t, json.Unmarshal([]byte(Fetch(t, a.root+"/inspector/api/plans/"+a.planID+"/hold", ownerToken, "").Body), &hold))
					a.holdToken = hold.Token
					history := func() []mcptest.Event {
						return owner.Call("get_plan", args{"plan_id": a.planID, "history": true}).Events
					}
					before := history()
					allowed := a.judge(r, tenant == "acme", rank >= slices.Index(roles, r.needs))
					if after := history(); !allowed || !r.writes {
						assert.Equal(t, before, after)
					} else if assert.Greater(t, len(after), len(before)) {
						assert.True(t, slices.ContainsFunc(after, func(e mcptest.Event) bool { return strings.HasPrefix(e.Caller, name) }), "the history names the caller")
					}
				})
			}
			t.Run(name+"/creates", func(t *testing.T) { creates(t, owner, client, tenant == "acme", role != "viewer") })
		}
	}
}

// judge checks what a caller is told, and reports whether they were to get through.
func (a attempt) judge(r route, own, entitled bool) bool {
	told, ok := r.try(a)
	switch {
	case r.lists:
		assert.True(a, ok, told)
		assert.Equal(a, own, strings.Contains(told, a.planID), told)
		assert.Equal(a, own, strings.Contains(told, "The merger"), told)
	case own && entitled:
		assert.True(a, ok, told)
	case own:
		assert.False(a, ok)
		assert.Contains(a, told, "forbidden")
	default:
		assert.False(a, ok)
		assert.Regexp(a, "unknown_plan|forbidden", told)
		// An id one letter off would draw a suggestion, if the real one could be seen.
		unknown := a
		unknown.planID = a.planID[:len(a.planID)-1] + "0"
		toldOfUnknown, _ := r.try(unknown)
		assert.NotContains(a, toldOfUnknown, a.planID)
		assert.Equal(a, strings.ReplaceAll(toldOfUnknown, unknown.planID, a.planID), told)
	}
	return own && entitled
}

// creates covers the calls that find a plan by its content.
func creates(t *testing.T, owner, client *mcptest.Client, own, entitled bool) {
	for name, arguments := range map[string]args{
		"create_plan": draft("The same for " + t.Name()),
		"update_plan": {"plan": []args{{"step": "The same for " + t.Name(), "status": "pending"}}},
	} {
		id := owner.Call(name, arguments).PlanID
		reply, err := client.Try(name, arguments)
		require.NoError(t, err)
		assert.Equal(t, !entitled, reply.HasCode("forbidden"), reply.Text)
		assert.Equal(t, own && entitled, strings.Contains(reply.Text, id), reply.Text)
	}
}
