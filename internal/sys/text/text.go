// Package text shapes strings for messages.
package text

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Prefix returns at most limit bytes of s, ending on a character boundary.
func Prefix(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}

// Clip is Prefix with an ellipsis where something was cut.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return Prefix(s, limit) + "…"
}

// Blank reports whether s shows nothing.
func Blank(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsSpace(r) && !unicode.IsControl(r) && !unicode.Is(unicode.Cf, r)
	})
}

// Quote quotes a name that came from outside, and may be of any length.
func Quote(s string) string { return strconv.Quote(Clip(s, 256)) }

// List quotes the first few names and counts the rest.
func List(names []string) string {
	const most = 5
	quoted := make([]string, 0, most)
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, Quote(name))
	}
	list := strings.Join(quoted, ", ")
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return list
}

// Count writes a number with its noun, as in "1 step" and "2 steps".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Suggest returns ` Did you mean "x"?` for the known name nearest to an
// unknown one, or nothing when none is near.
func Suggest(unknown string, known []string) string {
	folded := Fold(Prefix(unknown, 128))
	best, bestDistance := "", len(folded)/3+1
	for _, name := range known {
		candidate := Fold(name)
		distance := levenshtein.ComputeDistance(folded, candidate)
		if distance == 2 && slices.Equal(letters(folded), letters(candidate)) {
			distance = 1 // two letters swapped are one slip
		}
		if distance > 1 && sharesStem(folded, candidate) {
			distance = 1 + min(distance/4, 1)
		}
		if distance < bestDistance {
			best, bestDistance = name, distance
		}
	}
	if best == "" {
		return ""
	}
	return " Did you mean " + Quote(best) + "?"
}

func letters(s string) []rune { return slices.Sorted(slices.Values([]rune(s))) }

// sharesStem finds kin such as "dependencies" and "depends_on".
func sharesStem(a, b string) bool {
	const stem = 6
	return len(a) >= stem && len(b) >= stem && a[:stem] == b[:stem]
}

// Fold drops the differences between "In Progress", "in-progress" and "inProgress".
func Fold(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, s)
}
