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

// OfferNotice gives deliver any news of the store that the user has yet to hear. It stays until one delivers it.
func (a *App) OfferNotice(deliver func(notice string) bool) {
	if notice := a.notice.Swap(nil); notice != nil && !deliver(*notice) {
		a.notice.Store(notice)
	}
}
