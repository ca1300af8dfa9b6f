package chat

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/planstep/planstep/internal/view/inspector"
)

//go:embed page
var ownFiles embed.FS

// bundledPage is the inspector's page as one file, since a host lets it load no other. It is
// made from the embedded sources when it is first asked for, so it cannot fall behind them.
var bundledPage = sync.OnceValues(func() (string, error) { return bundle(source) })

// source reads a file by its path from internal/view.
func source(name string) (string, error) {
	files := fs.FS(ownFiles)
	owner, within, _ := strings.Cut(name, "/")
	if owner == "inspector" {
		files = inspector.Files()
	}
	content, err := fs.ReadFile(files, within)
	if name == "inspector/page/place.js" {
		content = append([]byte("import { history, location } from '../../chat/page/address.js';\n"), content...)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n"), err
}

// standIns take the place of the modules that need the network or storage, which a host's frame lacks.
var standIns = map[string]string{
	"inspector/page/transport.js": "chat/page/transport.js",
	"inspector/page/theme.js":     "chat/page/theme.js",
	"inspector/page/reload.js":    "chat/page/reload.js",
}

var (
	styleSheet = regexp.MustCompile(`<link rel="stylesheet" href="([^"]+)">`)
	// fetched are the other tags that would load a file: the script, and icons that the chat does not show.
	fetched = regexp.MustCompile(`<script [^>]*></script>|<link rel="icon"[^>]*>|<img [^>]*>`)
	// endsScript is what would end an inline script early, or keep it from ending.
	endsScript = regexp.MustCompile(`(?i)</script|<!--`)
)

func bundle(read func(string) (string, error)) (string, error) {
	html, err := read("inspector/page/index.html")
	if err != nil {
		return "", err
	}
	var sheets []string
	for _, tag := range styleSheet.FindAllStringSubmatch(html, -1) {
		sheets = append(sheets, path.Join("inspector/page", tag[1]))
	}
	var styles strings.Builder
	for _, name := range append(sheets, "chat/page/chat.css") {
		css, err := read(name)
		if err != nil {
			return "", err
		}
		styles.WriteString(css)
	}
	script, err := link(read, "chat/page/frame.js", "inspector/page/main.js")
	if err != nil {
		return "", err
	}
	if endsScript.MatchString(script) {
		return "", errors.New("the page's script has text that HTML would take for its end")
	}
	html = fetched.ReplaceAllString(styleSheet.ReplaceAllString(html, ""), "")
	inline := fmt.Sprintf("<style>\n%s</style>\n<script type=\"module\">\n%s</script>\n</head>", &styles, script)
	return strings.Replace(html, "</head>", inline, 1), nil
}
