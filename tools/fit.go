package tools

import (
	"encoding/json"
	"fmt"
	"sort"

	"github.com/planstep/planstep/internal/sys/text"
)

// maxReply keeps a reply below the size at which hosts cut it or move it to a file.
const maxReply = 10_000

// cutter shortens the texts and lists of a reply, and says where the rest is.
type cutter struct {
	textBytes, listItems int
	// ownBytes is the room that the texts which instruct keep, however many others there are.
	ownBytes  int
	ownWasCut bool
	owner     *cutter
	// more has, for each list that was cut, a count of the rest and the call that returns it.
	more map[string]string
}

func uncut() *cutter { return &cutter{textBytes: maxReply, listItems: maxReply / 4} }

// own returns a cutter for the texts that say what to do: a step's own, the goal and the constraints.
func (c *cutter) own() *cutter { return &cutter{textBytes: max(c.textBytes, c.ownBytes), owner: c} }

func (c *cutter) noteCut() {
	if c.owner != nil {
		c.owner.ownWasCut = true
	}
}

func (c *cutter) text(s, rest string) string {
	if len(s) <= c.textBytes {
		return s
	}
	kept := text.Prefix(s, c.textBytes)
	marked := fmt.Sprintf("%s…[cut: %d more bytes in %s]", kept, len(s)-len(kept), rest)
	if len(marked) >= len(s) {
		return s
	}
	c.noteCut()
	return marked
}

// json replaces a value that is too long by a marker, since half of it would not parse.
func (c *cutter) json(value json.RawMessage, rest string) json.RawMessage {
	if len(value) <= c.textBytes {
		return value
	}
	c.noteCut()
	return text.JSON(fmt.Sprintf("[cut: %d bytes in %s]", len(value), rest))
}

func cutList[T any](c *cutter, name string, list []T, rest string) []T {
	if len(list) <= c.listItems {
		return list
	}
	c.noteMore(name, len(list)-c.listItems, rest)
	return list[:c.listItems]
}

// noteMore says how many entries of a list were left out, if any, and where they are.
func (c *cutter) noteMore(name string, count int, rest string) {
	if count == 0 {
		return
	}
	if c.more == nil {
		c.more = map[string]string{}
	}
	c.more[name] = fmt.Sprintf("%d more in %s", count, rest)
}

// largest returns the greatest n from least to most that fits, or least if none does.
func largest(least, most int, fits func(int) bool) int {
	return least + sort.Search(most-least, func(i int) bool { return !fits(least + i + 1) })
}

// fitting returns a cutter under which build stays within limit bytes. It
// shortens the longest texts first, and drops items only when that is not enough.
func fitting(limit int, build func(*cutter) any) *cutter {
	const shortText, fairText = 150, 1000
	c := uncut()
	c.ownBytes = largest(0, limit, func(n int) bool { return len(text.JSON(build(&cutter{ownBytes: n, listItems: 1}))) <= limit*2/3 })
	fits := func(textBytes, listItems int) bool {
		return len(text.JSON(build(&cutter{textBytes: textBytes, listItems: listItems, ownBytes: c.ownBytes}))) <= limit
	}
	if !fits(shortText, c.listItems) {
		c.listItems = largest(0, c.listItems, func(n int) bool { return fits(fairText, n) })
		if c.listItems == 0 && fits(shortText, 1) {
			c.listItems = 1
		}
	}
	c.textBytes = largest(0, c.textBytes, func(n int) bool { return fits(n, c.listItems) })
	return c
}

// fit encodes what build returns, cut if need be to limit bytes.
func fit(limit int, build func(*cutter) any) []byte {
	if whole := text.JSON(build(uncut())); len(whole) <= limit {
		return whole
	}
	return text.JSON(build(fitting(limit, build)))
}
