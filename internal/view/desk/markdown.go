package desk

import (
	"html"
	"net/url"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var markdown = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithExtensions(
			// The other way to align is a style attribute, which the page's policy forbids.
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Strikethrough, extension.TaskList, extension.Linkify,
		),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(untrusted{}, 0))),
	)
})

// renderMarkdown turns untrusted Markdown into HTML that runs nothing and loads nothing.
func renderMarkdown(source string) string {
	if source == "" {
		return ""
	}
	if parsingWork(source) > mostParsingWork {
		return asTyped(source)
	}
	content := []byte(source)
	document := markdown().Parser().Parse(text.NewReader(content))
	if linkBytes(document) > mostLinkBytes {
		return asTyped(source)
	}
	var out strings.Builder
	_ = markdown().Renderer().Render(&out, content, document) // a builder takes any write
	return out.String()
}

func asTyped(source string) string {
	return `<p class="muted">This text is too intricate to format, and is shown as it was typed.</p><pre>` + html.EscapeString(source) + "</pre>"
}

// untrusted shows raw HTML as the text that it is, and an image as a link to it.
type untrusted struct{}

func (untrusted) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindRawHTML, ast.KindHTMLBlock, ast.KindLink, ast.KindImage, ast.KindAutoLink} {
		registry.Register(kind, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
			before, after := surround(node, source)
			if !entering {
				before = after
			}
			_, err := w.WriteString(before)
			return ast.WalkContinue, err
		})
	}
}

// surround returns the HTML that goes before a node's children, and after them.
func surround(node ast.Node, source []byte) (before, after string) {
	escape := func(text []byte) string { return html.EscapeString(string(text)) }
	switch n := node.(type) {
	case *ast.RawHTML:
		return escape(n.Segments.Value(source)), ""
	case *ast.HTMLBlock:
		if n.HasClosure() {
			after = escape(n.ClosureLine.Value(source))
		}
		return "<pre>" + escape(n.Lines().Value(source)), after + "</pre>\n"
	case *ast.Link:
		return link(n.Destination)
	case *ast.Image:
		before, after = link(n.Destination)
		return before + "[image: ", "]" + after
	case *ast.AutoLink:
		before, after = link(n.URL(source))
		return before + escape(n.Label(source)), after
	}
	return "", ""
}

// link returns no tags for a destination that is not on the web or a mail address.
func link(destination []byte) (open, end string) {
	target, err := url.Parse(string(util.URLEscape(destination, true)))
	if err != nil || target.Scheme != "http" && target.Scheme != "https" && target.Scheme != "mailto" {
		return "", ""
	}
	return `<a href="` + html.EscapeString(target.String()) + `" target="_blank" rel="noopener noreferrer">`, "</a>"
}
