package toolbox

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/tooltest"
)

func TestAServerThatDiesOnDiscoverGetsTheOlderHandshake(t *testing.T) {
	box := open(t, shopConfig(t, "old"))
	_, err := box.Find("charge").Call(t.Context(), []byte(`{"order":"die"}`))
	require.Error(t, err)
	assert.Equal(t, "labelled", call(t, box, "set_label", `{}`).Text, "also when it is started again")
}

func TestACallThatIsTurnedAwayIsNotInDoubt(t *testing.T) {
	for status, inDoubt := range map[int]bool{401: false, 403: false, 429: false, 502: true} {
		shop := server.NewStreamableHTTPServer(tooltest.NewShop(t).Server())
		gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if bytes.Contains(body, []byte("tools/call")) {
				http.Error(w, "request failed with status 403: no", status)
				return
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
			shop.ServeHTTP(w, r)
		}))
		t.Cleanup(gateway.Close)
		result, err := open(t, Config{"shop": {URL: gateway.URL}}).Find("charge").Call(t.Context(), []byte(`{}`))
		assert.Equal(t, inDoubt, err != nil, status)
		assert.Equal(t, !inDoubt, result.IsError && strings.HasPrefix(result.Text, "The tool was not called"), status)
	}
}

func TestStructuredContentIsKeptOnce(t *testing.T) {
	const data = `{"id":9007199254740993}`
	long := strings.Repeat("x", maxResultBytes)
	for _, tc := range []struct {
		text, structured string
		want             Result
	}{
		{"Found one.", data, Result{Text: "Found one.\n" + data, Output: data}},
		{`{ "id": 9007199254740993 }`, data, Result{Text: `{ "id": 9007199254740993 }`, Output: data}},
		{"hi", `{"result":"hi"}`, Result{Text: "hi", Output: `{"result":"hi"}`}},
		{"[1, 2]", "null", Result{Text: "[1, 2]", Output: "[1,2]"}},
		{"[1] is a footnote", "null", Result{Text: "[1] is a footnote"}},
		{"1.10", "null", Result{Text: "1.10"}},
		{long, `{"result":"` + long + `"}`, Result{Text: long, TooLarge: true}},
	} {
		answer := mcp.NewToolResultText(tc.text)
		answer.RawStructuredContent = json.RawMessage(tc.structured)
		assert.Equal(t, tc.want, resultOf(answer))
	}
}

func TestTheHostsOwnFiles(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "key"), []byte("k\n"), 0o600))
	read := func(content string) (Config, error) {
		path := filepath.Join(folder, "mcp.json")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		return ReadConfig(path, WithHostVariables("/src/app", func(name string) string {
			return map[string]string{"TOKEN": "$TOKEN!"}[name]
		}))
	}
	for content, want := range map[string]Server{
		`{"inputs":[],"servers":{"a":{"command":"run","args":["${workspaceFolder}","${workspaceFolderBasename}",80],
			"env":{"PORT":8080,"ID":9007199254740993,"DEBUG":true}}}}`: {
			Command: "run", Args: []string{"/src/app", "app", "80"},
			Env: map[string]string{"PORT": "8080", "ID": "9007199254740993", "DEBUG": "true"},
		},
		`{"mcp":{"allowed":["a"]},"mcpServers":{"a":{"command":"sh","args":["-c","run $TOKEN"],
			"env":{"T":"$TOKEN","P":"pa$word"}}}}`: {
			Command: "sh", Args: []string{"-c", "run $TOKEN"}, Env: map[string]string{"T": "$TOKEN!", "P": "pa$word"},
		},
		`{"mcp":{"a":{"type":"local","command":["run","fast"],"environment":{"T":"{env:TOKEN}","K":"{file:key}"}},
			"off":{"enabled":false}}}`: {
			Type: "local", Command: "run", Args: []string{"fast"}, Env: map[string]string{"T": "$TOKEN!", "K": "k"},
		},
	} {
		config, err := read(content)
		require.NoError(t, err)
		assert.Equal(t, Config{"a": want}, config)
	}
	_, err := read(`{"servers":{"a":{"url":"http://localhost","headers":{"Authorization":"Bearer ${input:api-key}"}}}}`)
	assert.ErrorContains(t, err, `"a" uses ${input:api-key}, which only an editor can fill in`)
}
