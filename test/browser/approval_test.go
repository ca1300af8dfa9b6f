//go:build browser

package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/inspectortest"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

var goLive = args{"id": "live", "title": "Go live", "approval": true}

func TestApprovingInThePageThatTheServerOpens(t *testing.T) {
	m := mcptest.New(t)
	desktop := inspectortest.NewDesktop(t, m)
	c := m.Stdio()
	id := c.Create("Deploy", "Build", goLive)
	c.Complete(id, "1")
	b := open(t, desktop.Await(1))
	b.sees("#question", "Go live", "result of 1")
	assert.Contains(t, eval[string](b, "document.title"), "Approval needed")
	b.hasFocus("body") // a key meant for another window decides nothing
	b.click("#approve")
	b.sees("#toast", "Approved")
	assert.Equal(t, "live", c.Call("execute_step", args{"plan_id": id}).Step.ID)
	b.sees("#step", "In progress", "in the inspector")
}

func TestDenyingAndThenApprovingAPlan(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Call("create_plan", args{"goal": "Deploy", "approval": true, "steps": []any{"Build", goLive}}).PlanID
	b := open(t, m.Listen("inspect").URL)
	b.sees("#question", "Review the plan", "Build", "Go live", "its own approval")
	b.typeInto("#reason", "Test it first")
	b.click("#deny")
	b.sees(step("1"), "Denied")
	assert.Contains(t, c.Call("get_plan", args{"plan_id": id, "step_id": "1"}).Text, "Test it first")

	c.Call("update_plan", args{"plan_id": id, "explanation": "As asked", "changes": []args{{"op": "edit", "id": "1", "title": "Build and test"}}})
	b.sees("#question", "Build and test")
	b.click("#approve")
	b.sees(step("1"), "Ready")
	c.Complete(id, "1")
	b.click("#review")
	b.sees("#question h2", "Go live")
}

func TestAQuestionThatChangesSaysSoAndOneThatDoesNotKeepsWhatIsTyped(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Deploy", goLive, args{"id": "docs", "title": "Write docs", "depends_on": []string{}})
	b := open(t, m.Listen("inspect").URL)
	b.typeInto("#reason", "Half a thought")
	c.Complete(id, "docs")
	b.sees(step("docs"), "Completed")
	b.sees("#approve:enabled")
	assert.Equal(t, "Half a thought", eval[string](b, element("#reason")+".value"))

	eval[bool](b, `new MutationObserver(() => window.armedAtOnce ??= document.getElementById('deny').matches(':enabled'))
		.observe(document.getElementById('decision'), {childList: true}), true`)
	c.Call("update_plan", args{"plan_id": id, "explanation": "More", "changes": []args{{"op": "edit", "id": "live", "title": "Go live everywhere"}}})
	b.sees("#decision", "changed while it was open", "Go live everywhere")
	b.until("window.armedAtOnce === false")
	assert.Equal(t, "Half a thought", eval[string](b, element("#reason")+".value"))
	b.press(kb.Escape)
	b.click("#review")
	b.sees("#decision", "changed while it was open")
	assert.Equal(t, "Half a thought", eval[string](b, element("#reason")+".value"))
}

func TestAnotherOriginCanNeitherReadNorApprove(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Deploy", goLive)
	address := m.Listen("inspect").URL
	page := inspectortest.At(t, address)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><p>Another site") }))
	defer other.Close()
	b := open(t, address, "blocked by CORS policy")
	b.sees("#approve")
	b.do(chromedp.Navigate(other.URL))

	// Even a page that has learnt the secret is refused.
	decision := fmt.Sprintf(`{"step_id": "live", "token": %q, "approve": true}`, page.Hold(id, "live").Token)
	assert.Equal(t, []string{"rejected", "rejected"}, eval[[]string](b, fmt.Sprintf(`(headers => Promise.allSettled([
		fetch(%q, {headers}), fetch(%q, {headers, method: 'POST', body: %q}),
	]))({Authorization: 'Bearer %s'}).then(all => all.map(one => one.status))`, page.Root+"api/plans", page.Root+"api/plans/"+id+"/decision", decision, page.Token)))
	assert.Equal(t, "needs_approval", c.Steps(id)[0].Status)
}

func TestTheListShowsAHeldStepWhileOtherWorkGoesOn(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Deploy", "Build", goLive, args{"title": "Write docs", "depends_on": []string{}})
	b := open(t, m.Listen("inspect").URL)
	b.sees(".plan", "Active")
	require.Equal(t, "active", c.Complete(id, "1").State)
	b.sees(".plan", "Needs a person")
	b.click("#review")
	b.click("#approve")
	b.sees(".plan", "Active")
}

func TestBlankLinesHideNothingOfAQuestion(t *testing.T) {
	padded := "Read the logs" + strings.Repeat("\n\u200b ", 300) + "\nand delete them"
	m := mcptest.New(t)
	m.Stdio().Create("Tidy up", args{"title": padded, "details": padded, "approval": true})
	b := open(t, m.Listen("inspect").URL)
	b.sees("#question", "and delete them")
	assert.True(t, eval[bool](b, "(e => e.scrollHeight <= e.clientHeight)("+element("#panel-text")+")"))
}

func TestSigningInToATeamServer(t *testing.T) {
	o := teamtest.NewOperator(t, "")
	id := o.Stdio().Create("Deploy", goLive)
	lead, outsider := o.Token("lead", "default", "approver"), o.Token("lead", "other", "approver")
	root := teamtest.Root(o.HTTP("--tokens", o.Tokens)) + "/"

	b := open(t, root)
	b.sees("#sign-in", "Paste your token")
	b.typeInto("#token", "wrông"+kb.Enter)
	b.sees("#sign-in .problem", "not known")
	for _, role := range []string{"viewer", "executor"} {
		token := o.Token("a-"+role, "default", role)
		b.typeInto("#token", token+kb.Enter)
		b.sees("#account", "a-"+role+" · "+role)
		b.sees("#decision", "Only an approver")
		assert.Zero(t, b.count("#approve, #deny"))
		assert.NotContains(t, eval[string](b, "JSON.stringify(localStorage)"), token, "a typed token ends with its tab")

		page := inspectortest.At(t, root+"inspector/#token="+token)
		require.Equal(t, http.StatusForbidden, page.Decide(page.Hold(id, "live"), true, "").Status)
		b.click("#sign-out")
	}

	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(root+"inspector/#plan="+id+"&token="+outsider))
	b.sees("#blank", "no such plan")
	b.sees("#plans", "No plans yet")
	b.click("#sign-out")

	b.typeInto("#token", lead+kb.Enter)
	b.click("#approve")
	b.sees("#step", "Approved", "lead (in the inspector)")
	o.Run("token", "revoke", "lead", "--tenant", "default", "--tokens", o.Tokens)
	b.sees("#sign-in", "revoked")
	assert.NotContains(t, eval[string](b, "document.body.textContent"), "Deploy")
}
