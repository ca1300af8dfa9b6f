package plan

import (
	"slices"
	"strings"
	"unicode"
)

// deniedReason is the Reason of the Failure that a denial leaves.
const deniedReason = "denied"

// denial says who last denied a step and why, unless a person has approved it since.
func (p *Plan) denial(s *Step) string {
	if s.Status == Completed || !p.awaitsApproval(s) {
		return ""
	}
	for _, failure := range slices.Backward(p.Work(s).Failures) {
		if failure.Reason == deniedReason {
			return failure.Result
		}
	}
	return ""
}

// DenialLike returns the title of a step that a person denied, and their words, if a
// draft resembles this plan by its goal or has a step that resembles that one.
func (p *Plan) DenialLike(draft Draft) (title, denial string) {
	const mostCompared = 20
	sameGoal := wordsOf(draft.Goal).resemble(wordsOf(p.Charter().Goal))
	drafted := []words{wordsOf(draft.Goal)}
	for _, d := range draft.Steps {
		drafted = append(drafted, wordsOf(d.Title))
	}
	compared := 0
	for _, s := range p.Steps {
		if denial = p.denial(s); denial == "" {
			continue
		}
		if title = p.Spec(s).Title; sameGoal || slices.ContainsFunc(drafted, wordsOf(title).resemble) {
			return title, denial
		}
		if compared++; compared == mostCompared {
			break
		}
	}
	return "", ""
}

// words are those of a text that say what it is about.
type words map[string]bool

var fillers = strings.Fields("a an and as at by for from in into it of on or our the then this to with")

func wordsOf(text string) words {
	found := words{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}) {
		if !slices.Contains(fillers, word) {
			found[word] = true
		}
	}
	return found
}

// resemble reports whether more than half of two texts' words, taken together, are in both.
func (w words) resemble(other words) bool {
	shared := 0
	for word := range other {
		if w[word] {
			shared++
		}
	}
	return 4*shared > len(w)+len(other)
}
