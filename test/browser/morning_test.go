//go:build browser

package browser

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/standin"
)

// repository is a machine whose project is under git, with a required check that protects its tests.
type repository struct {
	*mcptest.Machine
	t *testing.T
}

func newRepository(t *testing.T, files map[string]string) repository {
	r := repository{mcptest.New(t), t}
	r.Write(filepath.Join(r.Home, ".gitconfig"), "[user]\nname = Owner\nemail = owner@example.com\n")
	r.Configure("[checks.unit]\nrun = ['git', 'version']\nrequired = true\nprotect = ['*_test.go']\n")
	for path, content := range files {
		r.Write(path, content)
	}
	r.git("init", "-b", "main")
	r.git("add", ".")
	r.git("commit", "--allow-empty", "-m", "Start")
	return r
}

func (r repository) git(arguments ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", arguments...)
	cmd.Dir, cmd.Env = r.Dir, r.Env
	output, err := cmd.CombinedOutput()
	require.NoError(r.t, err, "%s", output)
	return strings.TrimSpace(string(output))
}

// withHost puts the stand-in on PATH, beside nothing but git. It returns the stand-in's folder.
func (r repository) withHost(acts map[string][][]standin.Act) string {
	folder := r.t.TempDir()
	variable, err := standin.Install(folder, standin.Script{For: acts})
	require.NoError(r.t, err)
	git, err := exec.LookPath("git")
	require.NoError(r.t, err)
	require.NoError(r.t, os.Symlink(git, filepath.Join(folder, "git")))
	r.Env = append(r.Env, "PATH="+folder, variable)
	return folder
}

// resume starts a run, and returns the function that waits for its exit code.
func (r repository) resume(planID string) func() int {
	run := r.Command("run", "--resume", planID, "--host", "claude-code", "--replan", "never")
	log := &mcptest.Log{}
	run.Stderr = log
	require.NoError(r.t, run.Start())
	r.t.Cleanup(func() { _ = run.Process.Kill() })
	return func() int {
		_ = run.Wait() // the code tells
		r.t.Log(log)
		return run.ProcessState.ExitCode()
	}
}

func file(path string) string { return fmt.Sprintf("[data-path=%q]", path) }

func lineNumber(path string, line int) string {
	return fmt.Sprintf(`%s button[aria-label="Comment on line %d"]`, file(path), line)
}

// goToBackground has the page believe that another tab is in front, and keeps its notifications.
func (b tab) goToBackground() {
	eval[bool](b, `Object.defineProperty(document, 'hidden', {value: true, configurable: true});
		document.hasFocus = () => false;
		window.notified = [];
		window.Notification = class { static permission = 'granted'; constructor(_, {body}) { notified.push(body); } };
		true`)
}

func (b tab) comeBack() {
	eval[bool](b, `delete document.hidden, document.dispatchEvent(new Event('visibilitychange'))`)
}

const (
	totalBefore = `package shop

// Total is the price of a basket, in cents.
func Total(basket Basket) int {
	sum := 0
	for _, line := range basket.Lines {
		sum += line.Price * line.Quantity
	}
	return sum
}
`
	totalAfter = `package shop

// Total is the price of a basket, in cents, less its discount.
func Total(basket Basket) int {
	sum := 0
	for _, line := range basket.Lines {
		sum += line.Price * line.Quantity
	}
	discount := basket.Code.Off(sum)
	return sum - discount
}
`
	totalTest = `package shop

func TestTotal(t *testing.T) {
	assert.Equal(t, 1250, Total(twoMugs))
	assert.Equal(t, 0, Total(Basket{}))
}
`
)

func TestTheMorningAfterARun(t *testing.T) {
	r := newRepository(t, map[string]string{"total.go": totalBefore, "total_test.go": totalTest})
	titles := []string{
		"Store discount codes", "Take the discount off the total", "Check a code's dates", "Limit uses per customer",
		"Add the code field to checkout", "Show the discount on receipts", "Refund discounted orders",
		"Let staff create codes", "Report on codes used", "Bring the tests up to date", "Choose how codes combine",
		"Send codes to the mailing service",
	}
	var steps []any
	for _, title := range titles {
		steps = append(steps, args{"title": title, "depends_on": []string{}})
	}
	done := standin.Report("completed")
	asks := standin.Act{Tool: "execute_step", Args: `{"plan_id": "$PLAN", "step_id": "$STEP", "status": "needs_input",
		"result": "May a customer use **two** codes on one order?"}`}
	subtracts := standin.Act{Tool: "execute_step", Args: `{"plan_id": "$PLAN", "step_id": "$STEP", "status": "completed",
		"result": "Total now subtracts the discount of the basket's code."}`}
	mended := strings.Replace(totalAfter, "sum - discount", "max(sum-discount, 0)", 1)
	host := r.withHost(map[string][][]standin.Act{
		"2":      {{{Await: "dawn"}, {Write: "total.go", Text: totalAfter}, subtracts}},
		"10":     {{{Write: "total_test.go", Text: strings.Replace(totalTest, "1250", "1125", 1)}, done}},
		"11":     {{asks}, {{Write: "11.txt"}, done}},
		"12":     {{standin.Report("blocked")}, {{Write: "12.txt"}, done}},
		"mend-1": {{{Write: "total.go", Text: mended}, done}},
	})
	id := r.Stdio().Create("Add discount codes to the shop", steps...)
	b := open(t, r.Listen("inspect").URL)
	b.sees(step("1"))
	night := r.resume(id)
	b.sees("#run", "Running with claude-code", "Worker", "Working", titles[1], "$")
	b.picture("run")

	b.goToBackground()
	r.Write(filepath.Join(host, "dawn"), "")
	require.Equal(t, 1, night())
	b.until("document.title.startsWith('(3) ')")
	assert.Contains(t, eval[string](b, "decodeURIComponent("+element("link[rel=icon]")+".href)"), ">3</text>")
	assert.NotEmpty(t, eval[[]string](b, "notified"))
	b.comeBack()

	b.press("n")
	b.hasFocus("#decision")
	b.sees("#question .removed", "1250")
	b.sees("#question .added", "1125")
	b.picture("protected")
	b.click("#approve")
	b.until("document.title.startsWith('(2) ')")
	b.press("n")
	b.hasFocus("#asking")
	b.sees("#asking strong", "two")
	b.picture("question")
	b.press("n")
	b.sees("#step", "Blocked", titles[11])
	b.click("#step-reopen")
	b.save()
	b.click("#needs [data-kind=question]")
	b.typeInto("#reply", "Only one")
	b.click("#send-answer")
	b.until("!document.title.startsWith('(')")
	require.Zero(t, r.resume(id)())

	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(r.Listen("inspect").URL))
	b.sees("#verdict.completed", "eady to merge", "git merge")
	b.sees(".protected", "was approved", "1125")
	b.picture("summary")
	for i := range titles {
		b.click("#next-diff")
		path := map[int]string{1: "total.go", 9: "total_test.go"}[i]
		if path == "" {
			path = fmt.Sprintf("%d.txt", i+1)
		}
		b.sees(file(path) + " .added")
		assert.Equal(t, 1, b.count("#files .file"))
	}

	b.click("#tab-changes")
	b.click(`#reviewed [data-key="of 2"]`)
	b.do(chromedp.EmulateViewport(1440, 1040))
	b.typeInto(lineNumber("total.go", 10), "A large discount must not make the total negative.")
	b.sees("#send-comments", "Send 1 comment")
	b.picture("changes")
	b.click("#send-comments")
	b.sees("#summary", "12 of 13 steps")
	b.sees("#verdict:not(.completed)")
	require.Zero(t, r.resume(id)())
	starts := standin.Starts(host)
	var prompts string
	for _, start := range starts {
		prompts += start.Prompt
	}
	assert.Contains(t, prompts, "total.go, line 10:")
	assert.Contains(t, prompts, "must not make the total negative")
	b.sees("#verdict.completed")
	b.click("#tab-changes")
	b.click(`#reviewed [data-key="of mend-1"]`)
	b.sees(file("total.go")+" .added", "max(sum-discount, 0)")
	assert.Contains(t, r.git("show", "planstep/"+id+":total.go"), "max(sum-discount, 0)")
}

func TestAPersonOverrulesAReviewer(t *testing.T) {
	r := newRepository(t, nil)
	r.withHost(map[string][][]standin.Act{"review-1": {{standin.Verdict(false, "It is only a stub.")}}})
	id := r.Stdio().Create("Make tea", "Boil")
	require.Equal(t, 1, r.resume(id)())
	b := open(t, r.Listen("inspect").URL)
	b.sees("#step", "refused", "It is only a stub.")
	b.click("#overrule")
	b.sees("#question", "overrules", "It is only a stub.")
	b.picture("overrule")
	b.click("#approve")
	b.sees("#toast", "Approved")
	require.Zero(t, r.resume(id)())
	b.sees("#step", "overruled by a person")
}

func TestARefusalAtClosingNeedsAPersonUntilTheyDecide(t *testing.T) {
	r := newRepository(t, nil)
	r.Configure("[checks.eyes]\nreview = 'claude-code'\nrequired = true\n")
	r.withHost(map[string][][]standin.Act{"review": {{standin.Verdict(false, "The tea is cold.")}}})
	id := r.Stdio().Create("Make tea", "Boil")
	require.Equal(t, 1, r.resume(id)())
	b := open(t, r.Listen("inspect").URL)
	b.sees("#needs", "you can overrule")
	b.sees("#question", "The tea is cold.")
	b.picture("refused")
	b.click("#approve")
	b.until("!" + element(".need"))
	require.Zero(t, r.resume(id)())
	b.click("#tab-changes")
	b.sees("#verdict .mark", "eyes", "reviewer overruled")
	b.picture("overruled")
}

func TestAPausedRunSaysWhenItGoesOn(t *testing.T) {
	r := newRepository(t, nil)
	r.withHost(map[string][][]standin.Act{"1": {{{Limit: time.Hour}}}})
	id := r.Stdio().Create("Make tea", "Boil")
	r.resume(id)
	b := open(t, r.Listen("inspect").URL)
	b.sees("#pause", "Paused", "It goes on at")
	assert.InDelta(t, 60, eval[float64](b, "(new Date("+element("#pause time")+".dateTime) - Date.now()) / 60000"), 5)
	b.picture("pause")
}

func TestNeedsAreOneListAcrossPlansAlsoOnAPhone(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	c.Create("Deploy", goLive)
	stuck := c.Create("Migrate", "Copy")
	c.Call("execute_step", args{"plan_id": stuck, "step_id": "1", "status": "blocked", "result": "No disk"})
	c.Create("Tidy up", "Sweep")
	b := open(t, "about:blank")
	b.do(chromedp.EmulateViewport(360, 700), chromedp.Navigate(m.Listen("inspect").URL))
	b.sees("#needs", "Needs you", "Deploy", "Approval", "Migrate", "Blocked")
	b.picture("needs")
	b.click("#needs [data-kind=blocked]")
	b.sees("#step", "No disk")
	b.seesOnScreen("#needs-bar", "2 things need you")
	b.click("#close")
	b.click("#needs-bar button")
	b.click("#needs [data-kind=approval]")
	b.hasFocus("#decision")
	b.sees("#approve:enabled")
	b.press(kb.Tab + kb.Tab + kb.Tab + kb.Enter)
	b.sees("#needs-bar", "1 thing needs you")
	b.press("n")
	b.click("#close")
	b.sees("#summary", "The plan needs a replan")
}
