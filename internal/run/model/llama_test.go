//go:build llama

package model

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/internal/testkit/llamatest"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/validate"
)

// relay stands between the client and the server to count refusals, which the client's plainer second try would hide.
func relay(t *testing.T, server *llamatest.Server) (*llm.Team, *atomic.Int32) {
	var refusals atomic.Int32
	endpoint := mt.Start(t, func(r mt.Request) mt.Response {
		body := r.Body
		if r.Tools != nil {
			// The model would say nothing, and the server holds it to the tools' grammar only once it calls one.
			body = `{"tool_choice":"required","parallel_tool_calls":false,` + body[1:]
		}
		response, err := http.Post(server.URL+r.URL.Path, "application/json", strings.NewReader(body))
		if !assert.NoError(t, err) {
			return mt.Broken()
		}
		answer, err := io.ReadAll(response.Body)
		assert.NoError(t, err)
		assert.NoError(t, response.Body.Close())
		if response.StatusCode != http.StatusOK {
			refusals.Add(1)
			t.Logf("refused: %s", answer)
		}
		return mt.Raw(response.StatusCode, string(answer))
	})
	settings := endpoint.Settings(llm.Planning)
	settings.MaxTokens = 500
	team, err := llm.NewTeam(map[llm.Role]llm.Settings{llm.Planning: settings})
	require.NoError(t, err)
	return team, &refusals
}

func TestLlamaServer(t *testing.T) {
	server := llamatest.Start(t)
	messages := []llm.Message{llm.System("Help."), llm.User("Go on.")}
	assertFits := func(t *testing.T, rawSchema []byte, reply string) {
		violations, err := schema.Match(rawSchema, []byte(reply), "reply")
		require.NoError(t, err)
		assert.Empty(t, violations, reply)
	}
	for name, shape := range map[string]*llm.Shape{
		"plan": planShape(false), "plan with calls": planShape(true), "review": reviewShape(), "report": reportShape(),
		"revision": revisionShape(false), "revision with calls": revisionShape(true),
	} {
		t.Run(name, func(t *testing.T) {
			team, refusals := relay(t, server)
			reply, err := team.Ask(t.Context(), llm.Planning, llm.Request{Messages: messages, Shape: shape})
			require.NoError(t, err)
			assert.Zero(t, refusals.Load())
			assertFits(t, shape.Schema, reply.Text)
		})
	}

	f := newFixture(t, script{})
	f.withShop()
	tools := []llm.Tool{f.Tools.Find("charge").Tool}
	for _, name := range []string{"create_plan", "execute_step", "update_plan", "aggregate", "get_plan"} {
		tools = append(tools, llm.Tool{Name: name, Parameters: validate.Schema(name)})
	}
	for _, tool := range tools {
		t.Run(tool.Name, func(t *testing.T) {
			team, refusals := relay(t, server)
			request := llm.Request{Messages: messages, Tools: []llm.Tool{tool}}
			for range 2 { // the second holds the first's call and its answer
				reply, err := team.Ask(t.Context(), llm.Planning, request)
				require.NoError(t, err)
				require.Len(t, reply.Calls, 1)
				assert.Equal(t, tool.Name, reply.Calls[0].Tool)
				assertFits(t, tool.Parameters, reply.Calls[0].Arguments)
				request.Add(reply)
				request.Messages = append(request.Messages, reply.Calls[0].Answer("done"))
			}
			assert.Zero(t, refusals.Load())
		})
	}
	assert.NotContains(t, server.Log(), "error initializing grammar")

	t.Run("a schema that it cannot use is seen to be refused", func(t *testing.T) {
		team, refusals := relay(t, server)
		shape := &llm.Shape{Name: "bad", Schema: []byte(`{"type":"object","properties":{"a":{"type":"walnut"}}}`)}
		_, _ = team.Ask(t.Context(), llm.Planning, llm.Request{Messages: messages, Shape: shape})
		assert.NotZero(t, refusals.Load())
	})
}
