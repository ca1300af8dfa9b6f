package planfile

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/plan"
)

// Item is what must be remembered of a task to know it in a later reading of its file.
type Item struct {
	// ID is the step's id in this reading. Unless Stated, it is only the task's place.
	ID     string `json:"id"`
	Stated bool   `json:"stated,omitempty"`
	// Title is the start of the title.
	Title string `json:"title"`
	// Place is a digest of the parent's title and the heading, and Wording of all the step's texts and its gate.
	Place   string `json:"place,omitempty"`
	Wording string `json:"wording"`
	// Mark is the status that the task itself shows. Its step may have another, as under a cancelled parent.
	Mark plan.Status `json:"mark"`
	// Markable says that SetMarks has somewhere to write.
	Markable bool `json:"markable,omitempty"`
}

const maxItemTitleChars = 200

// identities must be taken before notes on statuses join the details, so that a tick is no rewording.
func identities(d *draft.Draft) []Item {
	items := make([]Item, len(d.Items))
	for at, it := range d.Items {
		place, gate := it.Section, ""
		if it.Outer != draft.NoParent {
			place += "\n" + d.Items[it.Outer].Title
		}
		if it.Approval {
			gate = "approval"
		}
		items[at] = Item{
			ID: it.ID, Stated: !it.MadeUpID && !it.Renamed, Title: draft.Shorten(it.Title, maxItemTitleChars),
			Place: digest(place), Wording: digest(it.Title, it.Details, it.DoneWhen, gate),
			Mark: it.Marked, Markable: len(it.Marks) > 0,
		}
	}
	return items
}

func digest(texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return hex.EncodeToString(sum[:6])
}

// Added is what Match gives for an item that the earlier reading did not have.
const Added = -1

// Match returns, for each item of the later reading, its position in the earlier one, or Added.
// An earlier item that none names was removed. When in doubt it takes an item for new, as that claims no result.
func Match(earlier, later []Item) []int {
	m := matcher{earlier: earlier, later: later, was: make([]int, len(later)), taken: make([]bool, len(earlier))}
	for at := range m.was {
		m.was[at] = Added
	}
	m.pairByCompany()
	// Titles outrank ids, since a list is numbered afresh when an item is put into it.
	m.pairEqual(func(it Item) string { return named(it, it.Place+title(it)) }, true)
	m.pairEqual(func(it Item) string { return it.Place + it.Wording }, true)
	m.pairEqual(func(it Item) string { return it.Place + title(it) }, true)
	m.pairEqual(func(it Item) string { return named(it, title(it)) }, false)
	m.pairEqual(title, true)
	m.pairBetweenPairs(func(a, b Item) float64 { return sameness(title(a), title(b)) })
	m.pairEqual(func(it Item) string { return named(it, "") }, false)
	m.pairBetweenPairs(func(a, b Item) float64 { return likeness(a.Title, b.Title) })
	m.pairEqual(title, false)
	return m.was
}

func title(it Item) string { return strings.ToLower(strings.Join(strings.Fields(it.Title), " ")) }

// SameTitle reports whether two items' titles differ in no more than case and spacing.
func SameTitle(a, b Item) bool { return a.Title == b.Title || title(a) == title(b) }

func sameness(a, b string) float64 {
	if a == b {
		return 1
	}
	return 0
}

// named joins a key to the item's id. It is empty, and so pairs with nothing, if the file states no id.
func named(it Item, key string) string {
	if !it.Stated {
		return ""
	}
	return it.ID + "\x00" + key
}

type matcher struct {
	earlier, later []Item
	was            []int
	taken          []bool
}

func (m *matcher) pair(old, now int) { m.was[now], m.taken[old] = old, true }

// pairEqual pairs the free items that have one key, in order. If balanced, it leaves those of which the readings
// have different numbers, such as a repeated "Run the tests", for their neighbours to tell apart.
func (m *matcher) pairEqual(key func(Item) string, balanced bool) {
	olds, nows := map[string][]int{}, map[string][]int{}
	for at, it := range m.earlier {
		if m.taken[at] {
			continue
		}
		if k := key(it); k != "" {
			olds[k] = append(olds[k], at)
		}
	}
	for at, it := range m.later {
		if m.was[at] == Added {
			k := key(it)
			nows[k] = append(nows[k], at)
		}
	}
	for k, old := range olds {
		if now := nows[k]; !balanced || len(old) == len(now) {
			for i := range min(len(old), len(now)) {
				m.pair(old[i], now[i])
			}
		}
	}
}

const (
	minLikeness = 0.5
	// maxCandidates bounds the search in a file that was rewritten whole.
	maxCandidates = 20
)

// pairBetweenPairs pairs each free item with the likest free one that followed the same neighbour.
func (m *matcher) pairBetweenPairs(alike func(a, b Item) float64) {
	next := 0
	for now := range m.later {
		best, most := Added, 0.0
		for old := next; m.was[now] == Added && old < min(next+maxCandidates, len(m.earlier)) && !m.taken[old]; old++ {
			if score := alike(m.earlier[old], m.later[now]); score >= minLikeness && score > most {
				best, most = old, score
			}
		}
		// An item put in above a reworded one must not take its place.
		end := min(now+maxCandidates, len(m.later))
		for rival := now + 1; best != Added && rival < end && m.was[rival] == Added; rival++ {
			if alike(m.earlier[best], m.later[rival]) > most {
				best = Added
			}
		}
		if best != Added {
			m.pair(best, now)
		}
		if m.was[now] != Added {
			next = m.was[now] + 1
		}
	}
}

// Alike reports whether two titles could be wordings of one task.
func Alike(a, b string) bool { return a == b || likeness(a, b) >= minLikeness }

// likeness is the share of letter pairs that two titles have in common, which works for text without spaces too.
func likeness(a, b string) float64 {
	pairs, total, common := map[[2]rune]int{}, 0, 0
	for side, title := range []string{a, b} {
		letters := []rune(draft.Squash(title))
		for i := 1; i < len(letters); i++ {
			pair := [2]rune{letters[i-1], letters[i]}
			if total++; side == 0 {
				pairs[pair]++
			} else if pairs[pair] > 0 {
				pairs[pair]--
				common++
			}
		}
	}
	return 2 * float64(common) / float64(max(total, 1))
}
