package inspector

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMarkdownRunsNothingAndLoadsNothing(t *testing.T) {
	const safely = `" target="_blank" rel="noopener noreferrer">`
	for source, want := range map[string]string{
		"**a** `<b>`":                          "<p><strong>a</strong> <code>&lt;b&gt;</code></p>\n",
		"a <img src=x onerror=y> b":            "<p>a &lt;img src=x onerror=y&gt; b</p>\n",
		"<script>\nx\n</script>":               "<pre>&lt;script&gt;\nx\n&lt;/script&gt;</pre>\n",
		"[a](javascript:x)":                    "<p>a</p>\n",
		"[a](JaVa&#115;cript:x)":               "<p>a</p>\n",
		"[a](data:text/html,x)":                "<p>a</p>\n",
		"[a](#token=x) [b](//example.com)":     "<p>a b</p>\n",
		"<javascript:x>":                       "<p>javascript:x</p>\n",
		"![a](https://example.com/a.png)":      `<p><a href="https://example.com/a.png` + safely + "[image: a]</a></p>\n",
		`[a](<https://example.com/" x="> "t")`: `<p><a href="https://example.com/%22%20x=%22` + safely + "a</a></p>\n",
		"```\"><b\nx\n```":                     "<pre><code class=\"language-&quot;&gt;&lt;b\">x\n</code></pre>\n",
	} {
		assert.Equal(t, want, renderMarkdown(source), source)
	}
}
