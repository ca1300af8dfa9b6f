//go:build browser

package browser

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

var hostScript = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("host/node_modules/.bin/esbuild", "host/host.js", "--bundle", "--format=esm").Output()
})

// conversation is a host's page, and the view in it of one tool call.
type conversation struct {
	host, view tab
	reply      mcptest.Reply
}

// showInChat calls a tool, and shows the page that the tool's definition points to.
func showInChat(t *testing.T, c *mcptest.Client, tool string, input args) conversation {
	t.Helper()
	script, err := hostScript()
	require.NoError(t, err, "make test-browser installs the reference host")
	listed, err := c.Session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	definition := listed.Tools[slices.IndexFunc(listed.Tools, func(d *mcp.Tool) bool { return d.Name == tool })]
	uri := definition.Meta["ui"].(args)["resourceUri"].(string)
	page, err := c.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
	require.NoError(t, err)
	result, err := c.Session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: input})
	require.NoError(t, err)

	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`<!doctype html><script type="module" src="host.js"></script>`))
	})
	mux.HandleFunc("/host.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = w.Write(script)
	})
	mux.HandleFunc("/shown", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(args{"html": page.Contents[0].Text, "input": input, "result": result})
	})
	mux.HandleFunc("/call", func(w http.ResponseWriter, r *http.Request) {
		var call mcp.CallToolParams
		_ = json.NewDecoder(r.Body).Decode(&call)
		call.Meta = nil // the client adds its own
		if result, err := c.Session.CallTool(r.Context(), &call); err == nil {
			_ = json.NewEncoder(w).Encode(result)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)

	host := open(t, server.URL)
	host.do(chromedp.EmulateViewport(740, 620))
	host.until("window.initialized")
	return conversation{host, frameOf(host), mcptest.ReadReply(t, result)}
}

// frameOf drives the sandboxed frame, which Chromium keeps in a process of its own.
func frameOf(host tab) tab {
	host.t.Helper()
	targets, err := chromedp.Targets(host.ctx)
	require.NoError(host.t, err)
	own := chromedp.FromContext(host.ctx).BrowserContextID
	i := slices.IndexFunc(targets, func(info *target.Info) bool {
		return info.Type == "iframe" && info.BrowserContextID == own
	})
	require.GreaterOrEqual(host.t, i, 0, "the view has no frame")
	ctx, detach := chromedp.NewContext(host.ctx, chromedp.WithTargetID(targets[i].TargetID))
	host.t.Cleanup(detach)
	require.NoError(host.t, chromedp.Do(ctx))
	view := tab{host.t, ctx}
	eval[any](view, `window.faults = [];
		addEventListener('error', event => faults.push(event.message));
		addEventListener('unhandledrejection', event => faults.push(String(event.reason)));
		addEventListener('securitypolicyviolation', event => faults.push(event.violatedDirective))`)
	host.t.Cleanup(func() { require.Empty(host.t, eval[[]string](view, "faults")) })
	return view
}
