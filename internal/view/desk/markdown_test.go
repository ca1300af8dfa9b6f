package desk

import (
	"strings"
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

func TestCostlyMarkdownIsShownAsTyped(t *testing.T) {
	repeat := strings.Repeat
	for name, source := range map[string]string{
		"a padded table":     repeat("|a", 500) + "\n" + repeat("|-", 500) + "\n" + repeat("x\n", 500),
		"nested lists":       repeat("- ", 10_000) + "a",
		"lists left open":    repeat("1. ", 500) + "a" + repeat("\n", 20_000),
		"unclosed links":     repeat("[a](", 5000),
		"unmatched emphasis": repeat("*a_ \n", 10_000),
		"a repeated address": "[a]: https://example.com/" + repeat("a", 4000) + repeat("\n\n[a]", 500),
		"a repeated image":   "[a]: x:" + repeat("a", 4000) + repeat("\n\n![a]", 500),
	} {
		shown := renderMarkdown(source + "<b>")
		assert.True(t, strings.HasSuffix(shown, "<pre>"+source+"&lt;b&gt;</pre>"), name)
	}
}

func TestALongAnswerIsStillFormatted(t *testing.T) {
	prose := "## Part\n\n" + strings.Repeat("Some **bold** text, `code` and a [link](https://example.com/a). ", 20) + "\n\n- One\n  1. Two\n\n"
	table := "| a | b | c |\n|---|---|---|\n" + strings.Repeat("| **1** | two_2 | [3](https://example.com) |\n", 1000)
	shown := renderMarkdown(strings.Repeat(prose, 150) + table)
	assert.Equal(t, 150, strings.Count(shown, "<h2>"))
	assert.Equal(t, 3000, strings.Count(shown, "<td>"))
}
