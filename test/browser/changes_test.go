//go:build browser

package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/chattest"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// finish makes a plan of one step, which writes some files, and closes it.
func (r repository) finish(c *mcptest.Client, files map[string]string) (planID string) {
	planID = c.Create("Tidy up", "Rewrite it")
	c.Call("execute_step", args{"plan_id": planID})
	for path, content := range files {
		r.Write(path, content)
	}
	c.Complete(planID, "1")
	c.Call("aggregate", args{"plan_id": planID, "answer": "Done"})
	return planID
}

// loseNextReply lets the page's next write arrive, and fails it as a broken network would.
func (b tab) loseNextReply() {
	eval[bool](b, `(fetch => window.fetch = async (url, options) => {
		const reply = await fetch(url, options);
		if (options.method !== 'POST') return reply;
		window.fetch = fetch;
		throw new TypeError('lost');
	})(window.fetch), true`)
}

func TestFiveHundredFilesAreReadAsTheyComeIntoView(t *testing.T) {
	r, files := newRepository(t, nil), map[string]string{}
	for i := range 500 {
		files[fmt.Sprintf("part%03d.txt", i)] = strings.Repeat(fmt.Sprintln("part", i), 30)
	}
	r.finish(r.Stdio(), files)
	b := open(t, r.Listen("inspect").URL)
	b.sees("#chooser", "500 files", "+15000")
	b.click(lineNumber("part000.txt", 1))
	eval[any](b, element(file("part499.txt"))+".scrollIntoView(), null")
	b.sees(file("part499.txt")+" .added", "part 499")
	const patchesRead = "performance.getEntriesByType('resource').filter(r => r.name.includes('/patch?')).length"
	assert.Less(t, eval[int](b, patchesRead), 12)
	b.click("#fold-all")
	assert.Zero(t, b.count("#files [open]"))
}

func TestADiffStaysTextAndACommentIsSentOnce(t *testing.T) {
	const markup, name = `<img src=x onerror="window.ran=1">`, `<i>a b#&é.html`
	r := newRepository(t, map[string]string{name: "first\n-- a/x\nlast\n"})
	c := r.Stdio()
	id := r.finish(c, map[string]string{
		name:       "first\n++ b/x\n@@ -7 +7 @@\n" + markup + "\u202e" + strings.Repeat("W", 300) + "\nlast\n",
		"prod.env": "PASSWORD=hunter2\n", "logo.bin": "\x00\x01",
	})
	b := open(t, r.Listen("inspect").URL)
	b.sees("#verdict:not(.completed)", "prod.env")
	b.click(lineNumber(name, 4))
	b.sees(file(name), markup+`\u202e`)
	assert.Equal(t, []string{"1 1  first", "2 - --- a/x", "- 2 +++ b/x", "- 3 +@@ -7 +7 @@"}, eval[[]string](b,
		`[...document.querySelectorAll('.line:not(.remark)')].slice(0, 4).map(line =>
			['before', 'after'].map(side => line.firstChild.dataset[side] ?? '-').join(' ') + ' ' + line.textContent)`))
	assert.Zero(t, b.count("#app :is(i, img[onerror])"))
	b.sees(file("prod.env") + ":not([open]) .flag")
	assert.NotContains(t, eval[string](b, "document.body.textContent"), "hunter2")
	b.press("Escape this")
	b.picture("hostile")
	b.do(chromedp.EmulateViewport(360, 700))
	b.assertFitsItsWidth()

	b.click("#tab-answer")
	b.click("#tab-changes")
	assert.Equal(t, "Escape this", b.value(".comment textarea"))
	b.do(chromedp.Reload())
	b.sees(".comment textarea")
	assert.Equal(t, "Escape this", b.value(".comment textarea"))
	b.loseNextReply()
	b.click("#send-comments")
	b.sees("#refusal", "may not have arrived")
	b.do(chromedp.Reload())
	b.click("#send-comments")
	b.until("!" + element("#send-comments, .comment"))
	b.do(chromedp.Reload())
	b.sees(file(name), markup)
	assert.Zero(t, b.count("#send-comments, .comment"))
	require.Len(t, c.Steps(id), 2)
	assert.Contains(t, c.Call("execute_step", args{"plan_id": id}).Step.Details, name+", line 4:\n> "+markup)
}

func TestADeniedChangeToATestIsNotAskedAboutAgain(t *testing.T) {
	r := newRepository(t, map[string]string{"total_test.go": totalTest})
	c := r.Stdio()
	id := c.Create("Mend it", "Mend")
	r.Write("total_test.go", "package shop\n")
	c.Complete(id, "1")
	c.Refused("approval_required", "aggregate", args{"plan_id": id, "answer": "Done"})
	b := open(t, r.Listen("inspect").URL)
	b.sees("#question .removed")
	assert.Greater(t, eval[int](b, element("#question .diff")+".clientWidth"), 700)
	b.click("#deny")
	b.sees("#decision", "This was denied", "Approve after all")
	b.sees(".protected", "was denied")
	b.until("!" + element("#review, #deny, .need"))
	b.press(kb.Escape)
	b.sees("#findings", "Denied by")
}

func TestAFailedRequiredCheckIsNeverGreen(t *testing.T) {
	r := newRepository(t, nil)
	r.Configure("[checks.unit]\nrun = ['git', 'no-such-command']\nrequired = true\n")
	c := r.Stdio()
	id := c.Create("Mend it", "Mend")
	r.Write("mend", "new\n")
	c.Complete(id, "1")
	b := open(t, r.Listen("inspect").URL)
	const green = ":is(#summary, #plans) .completed, #verdict.completed, #verdict .completed"
	for _, partial := range []bool{false, true} {
		_, err := c.Try("aggregate", args{"plan_id": id, "answer": "Done", "partial": partial})
		require.NoError(t, err)
		b.sees("#findings", map[bool]string{false: "cannot close", true: "Why it is partial"}[partial])
		b.sees("#plans", "Check failed")
		b.sees("#verdict", "failed")
		assert.Zero(t, b.count(green))
	}
}

func TestTheChatShowsTheSummaryAndTheFilesNames(t *testing.T) {
	r := newRepository(t, nil)
	c := r.StdioHost(chattest.Host(mcptest.Modern))
	id := r.finish(c, map[string]string{"notes.txt": "Only in the file\n"})
	view := showInChat(t, c, "get_plan", args{"plan_id": id}).view
	view.sees("#verdict h2")
	view.sees("#files", "notes.txt", "+1")
	assert.Zero(t, view.count(".diff"))
}

func TestAServerWithoutTheSnapshotsNamesTheFiles(t *testing.T) {
	r, elsewhere := newRepository(t, nil), mcptest.New(t)
	r.finish(r.Stdio(), map[string]string{"notes.txt": "Only in the file\n"})
	elsewhere.Store = r.Store
	b := open(t, elsewhere.Listen("inspect").URL)
	b.sees("#change-notes", "Only the files’ names")
	b.sees("#files", "notes.txt", "+1")
	b.click("#next-diff")
	b.sees("#account-of-step")
	b.sees("#files", "notes.txt")
	assert.Zero(t, b.count(".diff"))
}
