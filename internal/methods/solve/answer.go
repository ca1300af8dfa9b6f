package solve

import (
	"math/big"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

const numberPattern = `-?[$€£]?(?:\d+/\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.\d+|\d+)`

var (
	anyNumber = text.LazyRegexp(numberPattern)
	// quantity is a number with at most a unit after it.
	quantity  = text.LazyRegexp(`^(` + numberPattern + `)(?:%|\s+[^\d]+)?$`)
	magnitude = text.LazyRegexp(`\b(?:hundred|thousand|million|billion|trillion)\b`)
	fraction  = text.LazyRegexp(`\\[dt]?frac\{(\d+)\}\{(\d+)\}`)
	// leadIn is whatever comes before an answer that is announced.
	leadIn = text.LazyRegexp(`(?s)^.*(?:####|\banswer\s*(?:is\b:?|:)|\\boxed)`)
)

// canonical returns one spelling for all the ways of writing an answer, so
// that "$1,200.00" and "The answer is 1200." agree.
func canonical(answer string) string {
	text := strings.NewReplacer("*", "", "`", "", "−", "-", `\$`, "$", "{,}", ",").Replace(strings.ToLower(answer))
	text = fraction().ReplaceAllString(text, "$1/$2")
	if announcement := leadIn().FindString(text); announcement != "" {
		text, _, _ = strings.Cut(strings.TrimSpace(text[len(announcement):]), "\n")
	}
	text = strings.Join(strings.Fields(text), " ")
	text = strings.TrimLeft(strings.TrimRight(text, ` .!"'$\)}`), ` "'\({`)
	if match := quantity().FindStringSubmatch(text); match != nil && !magnitude().MatchString(text) {
		if value, ok := number(match[1]); ok {
			return value
		}
	}
	return text
}

func number(text string) (string, bool) {
	value, ok := new(big.Rat).SetString(strings.NewReplacer(",", "", "$", "", "€", "", "£", "").Replace(text))
	if !ok {
		return "", false
	}
	return value.RatString(), true
}

// correct reports whether an answer, or its last line, is the expected one.
// Where a number is expected, the last number of a sentence counts.
func correct(answer, expected string) bool {
	answer, want := strings.TrimSpace(answer), canonical(expected)
	got := canonical(answer[strings.LastIndexByte(answer, '\n')+1:])
	if got == want || canonical(answer) == want {
		return true
	}
	numbers := anyNumber().FindAllString(got, -1)
	if len(numbers) == 0 || magnitude().MatchString(got) {
		return false
	}
	last, ok := number(numbers[len(numbers)-1])
	return ok && last == want
}
