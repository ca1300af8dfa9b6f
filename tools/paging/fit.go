// Package paging keeps a reply within the size that hosts take: it cuts texts and lists, or gives them by pages.
package paging

import (
	"encoding/json"
	"fmt"
	"sort"

	"github.com/planstep/planstep/internal/sys/text"
)

// MaxReply keeps a reply below the size at which hosts cut it or move it to a file.
const MaxReply = 10_000

// Cutter shortens the texts and lists of a reply, and says where the rest is.
type Cutter struct {
	TextBytes, ListItems int
	// ownBytes is the room that the texts which instruct keep, however many others there are.
	ownBytes  int
	OwnWasCut bool
	owner     *Cutter
	// More has, for each list that was cut, a count of the rest and the call that returns it.
	More map[string]string
}

// Uncut returns a cutter that leaves whole whatever could fit a reply.
func Uncut() *Cutter { return &Cutter{TextBytes: MaxReply, ListItems: MaxReply / 4} }

// Own returns a cutter for the texts that say what to do: a step's own, the goal and the constraints.
func (c *Cutter) Own() *Cutter { return &Cutter{TextBytes: max(c.TextBytes, c.ownBytes), owner: c} }

func (c *Cutter) noteCut() {
	if c.owner != nil {
		c.owner.OwnWasCut = true
	}
}

// Text shortens a text, and says which call has the rest.
func (c *Cutter) Text(s, rest string) string {
	if len(s) <= c.TextBytes {
		return s
	}
	kept := text.Prefix(s, c.TextBytes)
	marked := fmt.Sprintf("%s…[cut: %d more bytes in %s]", kept, len(s)-len(kept), rest)
	if len(marked) >= len(s) {
		return s
	}
	c.noteCut()
	return marked
}

// JSON replaces a value that is too long by a marker, since half of it would not parse.
func (c *Cutter) JSON(value json.RawMessage, rest string) json.RawMessage {
	if len(value) <= c.TextBytes {
		return value
	}
	c.noteCut()
	return text.JSON(fmt.Sprintf("[cut: %d bytes in %s]", len(value), rest))
}

// CutList keeps the start of a list, and notes the rest under its name.
func CutList[T any](c *Cutter, name string, list []T, rest string) []T {
	if len(list) <= c.ListItems {
		return list
	}
	c.NoteMore(name, len(list)-c.ListItems, rest)
	return list[:c.ListItems]
}

// NoteMore says how many entries of a list were left out, if any, and where they are.
func (c *Cutter) NoteMore(name string, count int, rest string) {
	if count == 0 {
		return
	}
	if c.More == nil {
		c.More = map[string]string{}
	}
	c.More[name] = fmt.Sprintf("%d more in %s", count, rest)
}

// Largest returns the greatest n from least to most that fits, or least if none does.
func Largest(least, most int, fits func(int) bool) int {
	return least + sort.Search(most-least, func(i int) bool { return !fits(least + i + 1) })
}

// Fitting returns a cutter under which build stays within limit bytes. It
// shortens the longest texts first, and drops items only when that is not enough.
func Fitting(limit int, build func(*Cutter) any) *Cutter {
	const shortText, fairText = 150, 1000
	c := Uncut()
	c.ownBytes = Largest(0, limit, func(n int) bool {
		return len(text.JSON(build(&Cutter{ownBytes: n, ListItems: 1}))) <= limit*2/3
	})
	fits := func(textBytes, listItems int) bool {
		return len(text.JSON(build(&Cutter{TextBytes: textBytes, ListItems: listItems, ownBytes: c.ownBytes}))) <= limit
	}
	if !fits(shortText, c.ListItems) {
		c.ListItems = Largest(0, c.ListItems, func(n int) bool { return fits(fairText, n) })
		if c.ListItems == 0 && fits(shortText, 1) {
			c.ListItems = 1
		}
	}
	c.TextBytes = Largest(0, c.TextBytes, func(n int) bool { return fits(n, c.ListItems) })
	return c
}

// Fit encodes what build returns, cut if need be to limit bytes.
func Fit(limit int, build func(*Cutter) any) []byte {
	if whole := text.JSON(build(Uncut())); len(whole) <= limit {
		return whole
	}
	return text.JSON(build(Fitting(limit, build)))
}
