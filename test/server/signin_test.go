package server

import (
	"context"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

type args = mcptest.Args

// awaitLog waits, because a request is logged after it has been answered.
func awaitLog(t *testing.T, server *mcptest.Server, part string) {
	t.Helper()
	require.Eventually(t, func() bool { return strings.Contains(server.Log.String(), part) }, time.Minute, 5*time.Millisecond, "%s is not in: %s", part, server.Log)
}

func TestRolesTenantsAndRoutes(t *testing.T) {
	t.Parallel()
	teamtest.AccessTable(t, teamtest.NewOperator(t, ""), mcptest.Modern)
}

func TestBadTokensGet401(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, "")
	server := o.Replica("--log-level", "debug")
	good, revoked := o.Token("good", "acme", "approver", "--expires", "90d"), o.Token("gone", "acme", "approver")
	expired := o.Token("brief", "acme", "approver", "--expires", "1ms")
	require.Equal(t, http.StatusOK, teamtest.Fetch(t, server.URL, revoked, teamtest.ListPlans).Status)
	o.Run("token", "revoke", "gone", "--tokens", o.Tokens)
	stored, err := os.ReadFile(o.Tokens)
	require.NoError(t, err)
	_, hash, _ := strings.Cut(string(stored), `"sha256": "`)

	for path, body := range map[string]string{"/mcp": teamtest.ListPlans, "/metrics": "", "/inspector/api/plans": "", "/inspector/%61pi/plans": ""} {
		url := teamtest.Root(server) + path
		for name, token := range map[string]string{"missing": "", "wrong": good + "X", "cut": good[:20], "hash": hash[:64], "expired": expired, "revoked": revoked} {
			response := teamtest.Fetch(t, url, token, body)
			assert.Equal(t, http.StatusUnauthorized, response.Status, "%s token at %s", name, path)
			challenge := response.Header.Get("WWW-Authenticate")
			assert.True(t, strings.HasPrefix(challenge, "Bearer "), challenge)
			assert.Equal(t, name != "missing", strings.Contains(challenge, `error="invalid_token"`), challenge)
			assert.Equal(t, name == "expired", strings.Contains(response.Body, "expired"), response.Body)
		}
		assert.Equal(t, http.StatusUnauthorized, teamtest.Fetch(t, url+"?access_token="+good, "", body).Status)
		assert.Equal(t, http.StatusUnauthorized, teamtest.Fetch(t, url, "", body, "Authorization", "Basic "+good).Status)
		assert.Equal(t, http.StatusOK, teamtest.Fetch(t, url, "", body, "Authorization", "bearer "+good).Status)
	}
	for _, path := range []string{"/healthz", "/readyz", "/inspector/"} {
		assert.Equal(t, http.StatusOK, teamtest.Fetch(t, teamtest.Root(server)+path, "", "").Status, path)
	}
	awaitLog(t, server, "route=/inspector/ ")
	assert.NotContains(t, server.Log.String()+string(stored), "planstep_")
}

func TestADamagedFileOfTokensAdmitsNobodyUntilItIsMended(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, "")
	token, server := o.Token("ci", "acme", "viewer"), o.Replica()
	status := func() int { return teamtest.Fetch(t, server.URL, token, teamtest.ListPlans).Status }
	require.Equal(t, http.StatusOK, status())
	stored, err := os.ReadFile(o.Tokens)
	require.NoError(t, err)
	o.Write(o.Tokens, "{")
	assert.Equal(t, http.StatusServiceUnavailable, status())
	awaitLog(t, server, "is not a file of tokens")
	require.NoError(t, os.Remove(o.Tokens))
	assert.Equal(t, http.StatusServiceUnavailable, status())
	o.Write(o.Tokens, string(stored))
	assert.Equal(t, http.StatusOK, status())
}

func TestTheRateLimitIsPerToken(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, "")
	eager, calm := o.Token("eager", "acme", "viewer"), o.Token("calm", "acme", "viewer")
	server := o.Replica("--rate-limit", "1")
	var response mcptest.Response
	for i := 0; i < 100 && response.Status != http.StatusTooManyRequests; i++ {
		response = teamtest.Fetch(t, server.URL, eager, teamtest.ListPlans)
	}
	require.Equal(t, http.StatusTooManyRequests, response.Status)
	assert.Equal(t, "1", response.Header.Get("Retry-After"))
	assert.Equal(t, http.StatusOK, teamtest.Fetch(t, server.URL, calm, teamtest.ListPlans).Status)
	time.Sleep(time.Second)
	assert.Equal(t, http.StatusOK, teamtest.Fetch(t, server.URL, eager, teamtest.ListPlans).Status)
}

func TestOnlyAModernHostOfAnApproverIsAsked(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, "")
	server := o.Replica()
	agree := &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "accept", Content: args{"approve": true}}, nil
	}}
	for _, role := range []string{"executor", "approver"} {
		token := o.Token(role, "acme", role)
		for _, era := range []string{mcptest.Modern, mcptest.Legacy} {
			c := teamtest.Connect(t, server.URL, token, mcptest.Host{Era: era, Options: agree})
			take := args{"plan_id": c.Create(role+era, args{"title": "Deploy it", "approval": true}), "step_id": "1"}
			if role == "approver" && era == mcptest.Modern {
				assert.True(t, c.Call("execute_step", take).Step.Approved)
			} else {
				assert.Contains(t, c.Refused("approval_required", "execute_step", take), "an approver adds --server")
			}
		}
	}
}

func TestApproveSaysWhatIsWrongWithItsServer(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, "")
	token, server, plain := o.Token("lead", "acme", "approver"), o.Replica(), o.HTTP()
	id := teamtest.Connect(t, server.URL, token, mcptest.Host{}).Create("Ship", args{"id": "a/b ?&", "title": "Deploy it", "approval": true})
	assert.Contains(t, o.Try("", "approve", id, "--server", server.URL).Stderr, "PLANSTEP_TOKEN")
	o.Env = append(o.Env, "PLANSTEP_TOKEN="+token, "PLANSTEP_SERVER="+server.URL)
	for cause, flags := range map[string][]string{
		"not known":                    {"--token-file", o.Write("wrong", "planstep_WRONG\n")},
		"cannot be read":               {"--token-file", token},
		"with sign-in":                 {"--server", plain.URL},
		"must be a URL":                {"--server", "127.0.0.1"},
		"not confirmed":                nil,
		"add --server URL":             {"--store", o.Store},
		"no user, query or fragment":   {"--server", teamtest.Root(server) + "/inspector/#token=" + token},
		"The plan has no step \"other": {"other"},
	} {
		outcome := o.Try("", append([]string{"approve", id}, flags...)...)
		assert.Contains(t, outcome.Stderr, cause)
		assert.NotContains(t, outcome.Stderr, token)
		assert.Equal(t, 1, outcome.Code)
	}
	assert.Regexp(t, `(?s)Deploy it.*Approved\.`, o.Try("y\n", "approve", id[:6], "a/b ?&").Stdout)
	assert.Contains(t, o.Run("approve", id, "a/b ?&", "--server", teamtest.Root(server)+"/inspector/"), "already approved")
	assert.Contains(t, o.Run("history", id, "--tenant", "acme"), "lead (on the command line)")
}
