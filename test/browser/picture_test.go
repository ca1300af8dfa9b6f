//go:build browser

package browser

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// picture saves the page in both themes and at a phone's size, if PICTURES names a folder. The manual's come from here.
func (b tab) picture(name string) {
	b.t.Helper()
	folder := os.Getenv("PICTURES")
	if folder == "" {
		return
	}
	size := eval[[2]int64](b, "[innerWidth, innerHeight]")
	save := func(form string) {
		eval[bool](b, "new Promise(resolve => setTimeout(resolve, 400, true))") // for the layout to settle
		shot, err := chromedp.Call(b.ctx, page.CaptureScreenshot, page.CaptureScreenshotParams{})
		require.NoError(b.t, err)
		require.NoError(b.t, os.WriteFile(filepath.Join(folder, fmt.Sprintf("%s-%s.png", name, form)), shot.Data, 0o644))
	}
	for _, theme := range []string{"dark", "light"} {
		b.prefer(theme)
		save(theme)
	}
	b.do(chromedp.EmulateViewport(375, 760))
	save("phone")
	b.do(chromedp.EmulateViewport(size[0], size[1]))
}
