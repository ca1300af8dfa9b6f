package toolbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server/servertest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/tooltest"
)

func TestMain(m *testing.M) {
	tooltest.ServeIfAsked()
	m.Run()
}

func shopConfig(t *testing.T, args ...string) Config {
	config, err := ReadConfig(tooltest.NewShop(t).ConfigFile(t, args...), os.Getenv)
	require.NoError(t, err)
	return config
}

func open(t *testing.T, config Config, environ ...string) *Toolbox {
	box, err := Open(t.Context(), config, environ)
	require.NoError(t, err)
	t.Cleanup(box.Close)
	return box
}

func call(t *testing.T, box *Toolbox, name, arguments string) Result {
	result, err := box.Find(name).Call(t.Context(), []byte(arguments))
	require.NoError(t, err)
	return result
}

func TestToolsOverStdio(t *testing.T) {
	t.Setenv("NOT_PASSED_ON", "1")
	box := open(t, shopConfig(t), "PASSED=1")

	for name, want := range map[string][2]bool{"read_order": {true, true}, "set_label": {false, true}, "charge": {false, false}} {
		assert.Equal(t, want, [2]bool{box.Find(name).ReadOnly, box.Find(name).Repeatable}, name)
	}
	assert.Contains(t, string(box.Find("charge").Parameters), `"order"`)
	assert.Same(t, box.Find("charge"), box.Find("mcp__shop__charge"))
	assert.Nil(t, box.Find("refund"))

	assert.Equal(t, Result{Text: "labelled"}, call(t, box, "shop.set_label", `{}`))
	assert.Equal(t, Result{Text: "no such order", IsError: true}, call(t, box, "charge", `{"order":"fail"}`))
	environment := call(t, box, "read_env", `{}`).Text
	assert.Contains(t, environment, "PASSED=1")
	assert.NotContains(t, environment, "NOT_PASSED_ON")

	huge := call(t, box, "read_order", `{"order":"huge"}`).Text
	assert.Less(t, len(huge), maxResultBytes+100)
	assert.True(t, utf8.ValidString(huge) && strings.HasSuffix(huge, "left out]"))

	_, err := box.Find("charge").Call(t.Context(), []byte(`{"order":"die"}`))
	assert.ErrorContains(t, err, `the tool charge of "shop" gave no answer: the server ended`)
	assert.Equal(t, "labelled", call(t, box, "set_label", `{}`).Text, "the server is started again")
}

func TestToolsOfTheSameNameOverHTTPAndSSE(t *testing.T) {
	first, second := tooltest.NewShop(t), tooltest.NewShop(t)
	streamable, sse := servertest.NewTestStreamableHTTPServer(first.Server()), servertest.NewTestServer(second.Server())
	t.Cleanup(streamable.Close)
	t.Cleanup(sse.Close)
	box := open(t, Config{"a shop": {URL: streamable.URL}, "old": {Type: "sse", URL: sse.URL + "/sse"}})

	assert.Nil(t, box.Find("charge"))
	call(t, box, "a_shop__charge", `{}`)
	call(t, box, "old__set_label", `{}`)
	assert.Equal(t, []string{"charge"}, first.Calls())
	assert.Equal(t, []string{"set_label"}, second.Calls())
}

func TestAServerThatEndedWhileIdleLeavesNoCallInDoubt(t *testing.T) {
	box := open(t, shopConfig(t))
	// Past the toolbox, so that it does not see the server end.
	_, err := box.connections[0].client.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "set_label", Arguments: map[string]string{"order": "die"}}})
	require.Error(t, err)
	assert.Equal(t, "charged, receipt R-1", call(t, box, "charge", `{}`).Text)

	remote := servertest.NewTestStreamableHTTPServer(tooltest.NewShop(t).Server())
	box = open(t, Config{"shop": {URL: remote.URL}})
	remote.Close()
	assert.Contains(t, call(t, box, "charge", `{}`).Text, "The tool was not called")
}

func TestServersThatDoNotStartSayWhy(t *testing.T) {
	config := shopConfig(t, "refuse")
	config["absent"] = Server{Command: filepath.Join(t.TempDir(), "absent")}
	_, err := Open(t.Context(), config, nil)
	assert.ErrorContains(t, err, `"shop" did not start`)
	assert.ErrorContains(t, err, "SHOP_TOKEN is missing")
	assert.ErrorContains(t, err, `"absent" did not start`)
}

func TestLongNamesStayApart(t *testing.T) {
	long := strings.Repeat("a", 70)
	assert.Equal(t, long[:62]+"_2", unusedName(long, map[string]bool{long[:64]: true}))
}

func TestReadConfig(t *testing.T) {
	read := func(content string) (Config, error) {
		path := filepath.Join(t.TempDir(), "mcp.json")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		return ReadConfig(path, func(name string) string { return map[string]string{"TOKEN": "t"}[name] })
	}
	config, err := read(`{"servers": { // as an editor writes it
		"a": {"command": "run", "args": ["${MODE:-fast}", "$TOKEN"], "env": {"T": "${env:TOKEN}"}},
		"off": {"disabled": true},
	}}`)
	require.NoError(t, err)
	assert.Equal(t, Config{"a": {Command: "run", Args: []string{"fast", "t"}, Env: map[string]string{"T": "t"}}}, config)

	for content, want := range map[string]string{
		`{`:                       "not an MCP configuration",
		`{}`:                      `no "mcpServers"`,
		`{"mcpServers":{"a":{}}}`: `"a" needs either "command" or "url"`,
		`{"mcpServers":{"a":{"command":"${GONE}"}}}`: "${GONE}, which is not set",
	} {
		_, err := read(content)
		assert.ErrorContains(t, err, want)
	}
}
