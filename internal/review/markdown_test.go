package review

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/planstep/planstep/plan"
)

func TestUsersTextStaysTextInMarkdown(t *testing.T) {
	t.Parallel()
	tags, code := regexp.MustCompile(`</?(\w+)[^>]*>`), regexp.MustCompile(`<code>.*?</code>`)
	for _, words := range []string{
		"Fixes #12, closes o/r#3 and GH-4", "ask @octocat or `@team`", "resolves https://example.com/o/r/issues/1",
		"<img src=x onerror=y> <!-- a", `a | b \| c @d|e\`, "![x](y) [z]: w", "# title", "1. one", "- [ ] box", "---",
		"```", "**b** _i_ ~~s~~ $m$", "&#64;octocat &lt;", "``@a`` `", "www.example.com",
	} {
		s := Summary{Headline: "Ready", Goal: words, Findings: plan.Findings{{Text: words}}, Steps: []Step{{
			ID: "a", Title: words, Result: words, Status: plan.Completed, Files: []File{{Path: words}},
		}}}
		var out bytes.Buffer
		require.NoError(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(s.Markdown()), &out))
		page := out.String()
		for _, tag := range tags.FindAllStringSubmatch(page, -1) {
			assert.Contains(t, strings.Fields("p strong h2 ul li table thead tbody tr th td code"), tag[1], words)
		}
		assert.Equal(t, 5, strings.Count(page, "<td>"), words)
		assert.Equal(t, 5, strings.Count(html.UnescapeString(tags.ReplaceAllString(page, "")), words), page)
		assert.NotRegexp(t, `@\w|#\d|GH-\d|://`, html.UnescapeString(code.ReplaceAllString(page, "")))
	}
}

func TestLocalPathsAreTakenOut(t *testing.T) {
	t.Parallel()
	local := localPaths([]string{"/srv9/my app", "", "/", "/srv9/runs/p1/" + anyFolder})
	for written, want := range map[string]string{
		"Edited /srv9/my app/src/a.go.":             "Edited src/a.go.",
		"Edited /srv9/runs/p1/2/src/a.go.":          "Edited src/a.go.",
		"It failed in /srv9/my app at 1a2b.":        "It failed in (a local path) at 1a2b.",
		`See "/Users/ann/notes.md", ~/x and -I/tmp`: `See "(a local path)", (a local path) and -I(a local path)`,
		`In C:\Users\ann\a.go (file:///home/ann)`:   "In (a local path) ((a local path))",
		"GET /api/users, and/or src/home/a.go":      "GET /api/users, and/or src/home/a.go",
		"https://example.com/home/a":                "https://example.com/home/a",
	} {
		assert.Equal(t, want, local(written))
	}
}

func TestALongPlanFitsAPullRequestAndKeepsWhatIsNotable(t *testing.T) {
	t.Parallel()
	var s Summary
	for i := range 2000 {
		s.Steps = append(s.Steps, Step{ID: fmt.Sprint(i), Title: strings.Repeat("word ", 20), Status: plan.Completed})
	}
	s.Steps[1999].Status = plan.Blocked
	body := s.Markdown()
	assert.Less(t, len(body), 65_536)
	assert.Contains(t, body, "| blocked |")
	assert.Regexp(t, `no room for \d+ steps more`, body)
}
