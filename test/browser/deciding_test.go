//go:build browser

package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

// stall keeps the replies to the page's requests with a method from it, until the function returned is called.
func (b tab) stall(method string) (release func()) {
	b.t.Helper()
	eval[bool](b, fmt.Sprintf(`(fetch => {
		const {promise, resolve} = Promise.withResolvers();
		window.releases = {...window.releases, %[1]s: resolve};
		window.fetch = async (url, options) => {
			const reply = await fetch(url, options);
			if ((options.method ?? 'GET') === %[1]q) { window.stalled = %[1]q; await promise; }
			return reply;
		};
		return true;
	})(window.fetch)`, method))
	return func() { eval[bool](b, "window.releases."+method+"(), true") }
}

func (b tab) seesOnScreen(selector, text string) {
	b.t.Helper()
	b.sees(selector, text)
	b.until(fmt.Sprintf(`(e => (box => e.contains(document.elementFromPoint(box.x + 30, box.bottom - 4)))
		(e.getBoundingClientRect()))(%s)`, element(selector)))
}

func TestWhatChangesOutOfSightIsShownBesideTheButtons(t *testing.T) {
	long := strings.Repeat("Check the dashboards.\n", 80)
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Deploy", "Build", args{"id": "live", "title": "Go live", "details": long, "approval": true})
	c.Complete(id, "1")
	b := open(t, m.Listen("inspect").URL)
	b.sees("#approve:enabled")
	b.click(step("live"))
	b.hasFocus("#panel-text")
	b.press(kb.End)
	b.until(element("#panel-text") + ".scrollTop > 500")

	revise(c, id, args{"op": "edit", "id": "live", "details": long + "Then drop the tables."})
	b.seesOnScreen("#decision ins", "Then drop the tables.")
	b.sees("#deny:enabled")
	b.sees("#approve:disabled")
	b.click("#acknowledge")
	b.sees("#approve:enabled")

	revise(c, id, args{"op": "reopen", "id": "1"})
	b.sees(step("live"), "Waiting")
	c.Call("execute_step", args{"plan_id": id, "step_id": "1"})
	c.Call("execute_step", args{"plan_id": id, "step_id": "1", "status": "completed", "result": "Built the wrong branch"})
	b.seesOnScreen("#decision ins", "Built the wrong branch")
	assert.Equal(t, 1, b.count("#decision .change"), "what was acknowledged is not listed again")
	b.sees("#deny:enabled")
	b.sees("#approve:disabled")
	b.click("#acknowledge")
	b.click("#approve")
	b.sees(step("live"), "approved")
}

func TestTheApprovalOfARevisionShowsWhatItDid(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Call("create_plan", args{"goal": "Migrate", "approval": true, "steps": []any{"Back up", "Drop"}}).PlanID
	m.Run("approve", id, "--yes")
	revise(c, id, args{"op": "skip", "id": "1", "rewire": true})
	b := open(t, m.Listen("inspect").URL)
	b.seesOnScreen("#question pre", "Back up")
}

func TestASlowOrOutrunDecisionSaysSo(t *testing.T) {
	m := mcptest.New(t)
	id := m.Stdio().Create("Deploy", goLive)
	b := open(t, m.Listen("inspect").URL)
	b.typeInto("#reason", "Only in Europe")
	releaseReads, releaseWrites := b.stall("GET"), b.stall("POST")
	b.sees("#connection", "Not live")
	b.sees("#trouble", "slow to answer")

	m.Run("approve", id, "live", "--yes")
	b.click("#approve")
	b.sees("#approve:disabled", "Sending")
	b.sees("#deny:disabled")
	releaseWrites()
	releaseReads()
	b.sees(step("live"), "Ready")
	b.sees("#connection .live")
	b.sees("#refusal", "Your approval of step live did not go through", "already approved")
	b.press(kb.Escape)
	b.click("#refusal button")
	b.until(element("#refusal") + ".textContent === ''")
}

func TestALiveUpdateDoesNotSwallowAClick(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Deploy", "Build", "Test")
	b := open(t, m.Listen("inspect").URL)
	b.sees(step("1"), "Ready")
	release := b.stall("GET")
	c.Complete(id, "1")
	b.until("window.stalled")
	// The press is timed in the page, since the test may be slower than any finger.
	assert.True(t, eval[bool](b, fmt.Sprintf(`(async pressed => {
		const held = new Promise(resolve => setTimeout(resolve, 950));
		pressed.dispatchEvent(new PointerEvent('pointerdown', {bubbles: true}));
		window.releases.GET();
		await held;
		return pressed.isConnected;
	})(%s)`, element(step("2")))))
	release()
	b.sees(step("1"), "Completed")
}

func TestLabelsAreTrueOfClosedAndImportedPlans(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Deploy", "Build", args{"id": "live", "title": "Go live", "approval": true, "depends_on": []string{}})
	c.Call("execute_step", args{"plan_id": id, "step_id": "1"})
	file := m.Write("plan.json", m.Run("export", id, "--format", "json"))
	m.Run("abandon", id)
	b := open(t, m.Listen("inspect").URL)
	b.sees(step("1"), "Left unfinished")
	b.sees(step("live"), "Left unfinished")
	assert.NotRegexp(t, "Needs a|In progress|will ask", eval[string](b, "document.body.innerText"))

	m.Run("import", file)
	b.click(".plan:not([aria-current])")
	b.sees(step("1"), "Started, claimed by no agent")
	b.click("#tab-history")
	b.sees("#view", "according to an imported file")
}

func TestSigningOutLeavesNothingToTheNextPerson(t *testing.T) {
	o := teamtest.NewOperator(t, "")
	id := o.Stdio().Create("Deploy", goLive)
	lead, viewer := o.Token("lead", "default", "approver"), o.Token("sam", "other", "viewer")
	b := open(t, teamtest.Root(o.HTTP("--tokens", o.Tokens))+"/")
	b.typeInto("#token", lead+kb.Enter)
	b.typeInto("#search", "Depl")
	b.typeInto("#find", "live")
	b.typeInto("#reason", "Between us")
	release := b.stall("POST")
	b.click("#approve")
	b.until("window.stalled")
	b.click("#sign-out")
	release()
	b.sees("#sign-in", "signed out")
	leftOver := func() string {
		return eval[string](b, `[location.href, document.title, document.body.textContent,
			...[...document.querySelectorAll('input, textarea')].map(e => e.value)].join(' ')`)
	}
	assert.NotRegexp(t, "Depl|Between us|Approve|"+id, leftOver())
	b.typeInto("#token", viewer+kb.Enter)
	b.sees("#plans", "No plans yet")
	b.sees("#account", "sam")
	assert.NotRegexp(t, "Depl|Between us|Approve|"+id, leftOver())
	assert.Empty(t, b.value("#search"))
}

func TestFindPutsAnExactIdOrTitleFirst(t *testing.T) {
	m := mcptest.New(t)
	m.Stdio().Create("Deploy", args{"id": "23.45", "title": "Test the build"}, args{"id": "45", "title": "Pack"},
		args{"id": "t", "title": "Test"})
	b := open(t, m.Listen("inspect").URL)
	b.typeInto("#find", "45"+kb.Enter)
	b.sees("#step h2", "Pack")
	b.press(kb.Enter)
	b.sees("#step h2", "Test the build")
	b.retype("#find", "test"+kb.Enter)
	b.sees("#step .panel-status", "Step t")
	b.retype("#find", "45"+kb.Enter)
	b.sees("#step h2", "Pack")
}

func TestOnAPhoneBackClosesWhatCoversThePlanAndButtonsFitAFinger(t *testing.T) {
	m := mcptest.New(t)
	m.Stdio().Create("Deploy", goLive, "Tell everyone")
	b := open(t, "about:blank")
	b.do(chromedp.EmulateViewport(360, 700), chromedp.Navigate(m.Listen("inspect").URL))
	fits := func(landmark string) {
		t.Helper()
		b.sees(landmark)
		b.assertFitsItsWidth()
		assert.Empty(t, eval[[]string](b, `[...document.querySelectorAll('button, .button')]
			.filter(e => e.checkVisibility() && Math.min(e.offsetWidth, e.offsetHeight) < 44).map(e => e.textContent)`))
	}
	back := func() { eval[bool](b, "history.back(), true") }
	fits("#approve")
	back()
	fits(step("2"))
	b.click(step("2"))
	b.click("#step-edit")
	fits("#save")
	back()
	fits("#step h2")
	back()
	b.click("#menu")
	fits(".plan")
	back()
	b.sees(step("2"))
}
