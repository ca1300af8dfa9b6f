// Package inspector is the web page on which a person follows plans and decides on approvals.
package inspector

import (
	"embed"
	"io/fs"
	"net/http"
	"path"

	"github.com/planstep/planstep/internal/engine"
)

//go:embed page
var page embed.FS

// The page may load only its own files, and may not be framed: a frame could
// put Approve under a click meant for something else.
const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types markdown"

// Handler serves the page, which holds no plan data, and its JSON API under
// api/. It expects paths from its own root: under a prefix, wrap it in
// http.StripPrefix and see that the page's address ends in a slash.
//
// authenticate says who makes each API request. Its error is a 401, and its text is shown.
func Handler(e *engine.Engine, authenticate func(*http.Request) (engine.Principal, error)) http.Handler {
	mux := http.NewServeMux()
	api{engine: e, authenticate: authenticate}.register(mux)
	mux.HandleFunc("GET /{$}", serveFile)
	mux.HandleFunc("GET /{file}", serveFile)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

// contentTypes does not ask the system, since Windows may call a script plain text.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

func serveFile(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("file")
	if name == "" {
		name = "index.html"
	}
	content, err := fs.ReadFile(page, "page/"+name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
	_, _ = w.Write(content) // the browser has gone
}
