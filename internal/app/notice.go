package app

import (
	"fmt"
	"os"

	"github.com/planstep/planstep/internal/sys/text"
)

func printNotice(notice string) { fmt.Fprintln(os.Stderr, text.Printable(notice)) }

func (a *App) announce(notice string) {
	printNotice(notice)
	a.notice.Store(&notice)
}

// TakeNotice returns, once, news of the store that the user should hear, or else "".
func (a *App) TakeNotice() string {
	if notice := a.notice.Swap(nil); notice != nil {
		return *notice
	}
	return ""
}
