//go:build browser

package browser

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/teamtest"
)

func TestSigningOutEndsEveryCopyOfTheTabAndLeavesNoGoalInItsHistory(t *testing.T) {
	o := teamtest.NewOperator(t, "")
	first, second := o.Stdio().Create("Buy the rival", "Offer"), o.Stdio().Create("Sell the mill", "Ask")
	token, root := o.Token("lead", "default", "approver"), teamtest.Root(o.HTTP("--tokens", o.Tokens))
	b := open(t, root+"/")
	b.typeInto("#token", token+kb.Enter)
	b.sees("#plan", "Sell the mill")
	for _, visit := range [][2]string{{first, "Buy the rival"}, {second, "Sell the mill"}, {first, "Buy the rival"}} {
		eval[string](b, fmt.Sprintf("location.hash = 'plan=%s'", visit[0]))
		b.sees("#plan", visit[1])
	}
	b.click("#tab-messages")
	b.typeInto("#plan-note", "Bid low")
	b.do(chromedp.Reload())
	b.sees("#plan-note")
	assert.Equal(t, "Bid low", b.value("#plan-note"))
	// A window that the page opens starts with a copy of its storage, as a duplicated tab does.
	b.until("window.shown = open(location.href)")
	b.until("window.away = open(location.href)")
	const signedIn = ".document.body?.textContent.includes('rival')"
	const asksForToken = ".document.querySelector('#sign-in')?.hidden === false"
	b.until("shown" + signedIn + " && away" + signedIn)
	b.until(`(box => box && (box.value = 'Bid high', box.dispatchEvent(new Event('input'))))
		(away.document.querySelector('#plan-note'))`)
	eval[string](b, "away.location.href = 'theme.css'")
	b.until("away.document.contentType === 'text/css' && away.sessionStorage['planstep-drafts']")

	_, err := chromedp.Call(b.ctx, page.BringToFront, cdp.Empty{})
	require.NoError(t, err)
	b.click("#sign-out")
	b.until("shown" + asksForToken + " && !shown" + signedIn)
	assert.Equal(t, []string{"planstep-signed-out"}, eval[[]string](b, "Object.keys(localStorage)"))
	assert.NotContains(t, eval[string](b, "JSON.stringify([sessionStorage, shown.sessionStorage, away.sessionStorage])"),
		"Bid ")
	eval[bool](b, "(away.history.back(), true)")
	b.until("away" + asksForToken + " && !away" + signedIn)
	assert.NotContains(t, eval[string](b, "JSON.stringify([localStorage, shown.sessionStorage, away.sessionStorage])"),
		token)

	history, err := chromedp.Run(b.ctx, chromedp.NavigationEntries())
	require.NoError(t, err)
	require.Greater(t, len(history.Entries), 2)
	for _, entry := range history.Entries {
		assert.NotRegexp(t, "rival|mill", entry.Title)
	}
}
