package e2e

import (
	"net/http"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func request(t *testing.T, method, url, body string, headers ...string) (int, string) {
	response := mcptest.Send(t, method, url, "", body, append(headers, "Accept", "application/json, text/event-stream")...)
	return response.Status, response.Body
}

func TestHTTPRefusesForeignPages(t *testing.T) {
	t.Parallel()
	url := mcptest.New(t).HTTP().URL
	own := strings.TrimSuffix(url, "/mcp")
	hello, _, _ := strings.Cut(handshake, "\n")
	for want, cases := range map[int][][]string{
		http.StatusOK:        {nil, {"Origin", own}, {"Host", "localhost"}},
		http.StatusForbidden: {{"Origin", "https://other.example"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"}, {"Host", "other.example"}, {"Host", "127.0.0.1.other.example"}},
	} {
		for _, headers := range cases {
			status, _ := request(t, http.MethodPost, url, hello, headers...)
			assert.Equal(t, want, status, headers)
		}
	}
	status, _ := request(t, http.MethodGet, own+"/healthz", "")
	assert.Equal(t, http.StatusOK, status)
}

func TestHTTPRefusesBadMessagesAndGoesOn(t *testing.T) {
	t.Parallel()
	url := mcptest.New(t).HTTP().URL
	status, body := request(t, http.MethodPost, url, `{"jsonrpc":`)
	assert.Equal(t, http.StatusBadRequest, status)
	assert.Contains(t, body, "not valid JSON")
	status, _ = request(t, http.MethodPost, url, strings.Repeat("x", 5<<20))
	assert.Equal(t, http.StatusRequestEntityTooLarge, status)

	c := mcptest.Connect(t, url, mcptest.Host{})
	c.Refused("too_large", "create_plan", args{"goal": strings.Repeat("x", 30<<20)})
	c.Refused("too_large", "create_plan", mcptest.Raw(`{"goal":`+strings.Repeat("[", 100)+strings.Repeat("]", 100)+`}`))
	assert.Empty(t, c.Call("get_plan", args{}).Plans)
}

func TestHTTPStaysOnLoopbackWithoutSignIn(t *testing.T) {
	t.Parallel()
	for _, address := range []string{"0.0.0.0:0", ":0", "[::]:0"} {
		outcome := mcptest.New(t).Try("", "serve", "--http", address)
		assert.NotZero(t, outcome.Code)
		assert.Contains(t, outcome.Stderr, "other machines")
	}
}

func TestSIGTERMStopsTheServerCleanly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	t.Parallel()
	m := mcptest.New(t)
	m.Configure(checkTables(t))
	server := m.HTTP("--workspace", m.Dir)
	mcptest.Connect(t, server.URL, mcptest.Host{Era: mcptest.Legacy}) // keeps a stream open
	p := slowPlan(m, mcptest.Connect(t, server.URL, mcptest.Host{}), 1)
	reply := later(p.Client, p.report("0", "completed"))
	awaitRunning(t, m, 1)
	require.NoError(t, server.Cmd.Process.Signal(syscall.SIGTERM))
	assert.NoError(t, server.Cmd.Wait())
	assert.Contains(t, (<-reply).Refusal, "stopping")
	assert.Zero(t, testPlan{m.Stdio(), p.id}.step("0").FailureCount)
}
