//go:build browser

// Package browser uses the inspector in a real Chromium: the one that CHROMIUM names, or else the one on PATH.
package browser

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/standin"
)

type args = mcptest.Args

const patience = time.Minute

var chromium context.Context

func TestMain(m *testing.M) {
	standin.ActIfAsked()
	if err := withChromium(m.Run); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withChromium(run func() int) error {
	path, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil {
		return fmt.Errorf("install Chromium, or name it in CHROMIUM: %w", err)
	}
	home, err := os.MkdirTemp("", "planstep-browser-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	// The defaults turn background networking off.
	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.NoInheritEnv, chromedp.Env("HOME="+home, "PATH="+os.Getenv("PATH")),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	defer stop()
	var quit context.CancelFunc
	chromium, quit = chromedp.NewContext(allocator)
	defer quit()
	if err := chromedp.Do(chromium); err != nil {
		return err
	}
	run() // the exit code is its own once TestMain returns
	return nil
}

// tab is a browser tab with storage of its own. An exception or a breach of the page's policy fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// open takes the console errors that the test means to bring about.
func open(t *testing.T, address string, expected ...string) tab {
	t.Helper()
	expected = append(expected, "Failed to load resource") // logged for every refusal
	ctx, closeTab := chromedp.NewContext(chromium, chromedp.WithNewBrowserContext())
	b := tab{t, ctx}
	require.NoError(t, chromedp.Do(ctx))
	messages, drained := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(drained)
		for message, err := range messages {
			if err != nil {
				return
			}
			isExpected := slices.ContainsFunc(expected, func(text string) bool { return strings.Contains(message.Text, text) })
			if !isExpected && (message.Type == "error" || message.Type == chromedp.ConsoleException) {
				t.Errorf("the console has: %s", message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		<-drained
	})
	b.do(chromedp.EmulateViewport(1440, 900), chromedp.Navigate(address))
	return b
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, actions...))
}

func eval[T any](b tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err, expression)
	return value
}

func (b tab) until(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		// Signing in loads the page anew, which fails a script that is on its way.
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		if holds {
			return
		}
		if time.Now().After(deadline) {
			require.NoError(b.t, err, condition)
			require.FailNow(b.t, "never true: "+condition, "the page reads:\n%.2000s", eval[string](b, "document.body.innerText"))
		}
	}
}

func element(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }

func step(id string) string { return fmt.Sprintf("[data-step=%q]", id) }

// sees waits for an element to be shown with all of some texts.
func (b tab) sees(selector string, texts ...string) {
	b.t.Helper()
	b.until(element(selector) + "?.checkVisibility()")
	for _, text := range texts {
		b.until(fmt.Sprintf("%s?.textContent.includes(%q)", element(selector), text))
	}
}

func (b tab) count(selector string) int {
	b.t.Helper()
	return eval[int](b, fmt.Sprintf("document.querySelectorAll(%q).length", selector))
}

// click uses the mouse, on an element that is enabled and that nothing covers.
func (b tab) click(selector string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`(e => {
		if (!e?.checkVisibility() || e.matches(':disabled')) return false;
		e.scrollIntoView({block: 'nearest'});
		const box = e.getClientRects()[0];
		window.target = [box.x + box.width / 2, box.y + box.height / 2];
		return e.contains(document.elementFromPoint(...window.target));
	})(%s)`, element(selector)))
	point := eval[[2]float64](b, "window.target")
	b.do(chromedp.MouseClickXY(point[0], point[1]))
}

// press sends a key's text with the key, as a keyboard does. chromedp sends it apart, where the page cannot cancel it.
func (b tab) press(keys string) {
	b.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *event)
			require.NoError(b.t, err)
		}
	}
}

func (b tab) typeInto(selector, text string) {
	b.t.Helper()
	b.click(selector)
	b.press(text)
}

func (b tab) hasFocus(selector string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.activeElement.matches(%q)", selector))
}

func (b tab) prefer(scheme string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(b.t, err)
}

func (b tab) assertFitsItsWidth() {
	b.t.Helper()
	assert.Empty(b.t, eval[[]string](b, `[document.documentElement, ...document.querySelectorAll('#lists, #plan, #summary, #view, #panel-text')]
		.filter(e => e.scrollWidth > e.clientWidth).map(e => e.id || 'the page')`), "these overflow sideways")
}
