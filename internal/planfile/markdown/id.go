package markdown

import (
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
)

var (
	// labelPattern finds what may be an id at the start of a task: T012, **T-001**, "2.", 2.1, "Task 3:".
	labelPattern = text.LazyRegexp(`^(\*\*|\[)?((?i:` + taskWords + `) ?)?(([A-Z]{1,6}|(?i:task)` +
		`|t)[-_]?)?(\d{1,6}(?:\.\d{1,4})*[A-Za-z]?)` +
		`([.:)]?)(\*\*|\]|\\?\*)?([.:]?)(?:` + space + `+(?:[-–—] )?|：|$)`)
	// hashPattern finds "#2", and planNumberPattern "02-01:".
	hashPattern       = text.LazyRegexp(`^(\*\*|\[)?#(\d{1,6})([.:]?)(\*\*|\])?[.:]?` + space + `+(?:[-–—] )?`)
	planNumberPattern = text.LazyRegexp(`^(\*\*)?(\d{2}(?:\.\d)?-\d{2})(:)(\*\*)?` + space + `+`)
	unitPattern       = text.LazyRegexp(`^\s*(?:[%°×]|(?:[KMGT]i?B|[kKMG]bps|[kMG]?Hz|ms|s|x|k|kg|g|km|cm|mm|m|ml|px` +
		`|rem)(?:[\s).,;]|$)` +
		`|(?:seconds?|minutes?|hours?|days?|weeks?|litres?|liters?|cups?|million|percent|times)\b)`)
)

// labels knows how a file numbers its tasks, so that "S3 bucket" and "1.5 GB limit" keep their first word.
type labels struct {
	// prefixes are the letters that this file's ids start with.
	prefixes map[string]bool
	// numbers has each plain number that starts a task.
	numbers  map[string]bool
	numbered int
	// series has the "2" of "2.1" wherever that is a count, and topLevel is the number of unnested tasks.
	series   map[string]bool
	topLevel int
	// hashed is the number of tasks that start as "#2" does.
	hashed int
}

func newLabels(boxes []*checkbox) *labels {
	l := &labels{prefixes: map[string]bool{"T": true, "TASK": true}, numbers: map[string]bool{},
		series: map[string]bool{}}
	for _, box := range boxes {
		l.topLevel += count(box.parent == draft.NoParent)
		start := strings.TrimPrefix(box.text, "~~")
		if box.id != "" {
			start = box.id + ": "
		}
		l.hashed += count(hashPattern().MatchString(start))
		match := labelPattern().FindStringSubmatch(start)
		switch {
		case match == nil:
		case match[4] == "":
			l.numbered++
			l.numbers[match[5]] = true
		case match[5][0] == '0' && len(match[5]) > 1, match[6]+match[8] == ":":
			l.prefixes[strings.ToUpper(match[4])] = true
		}
	}
	for number := range l.numbers {
		if outer, ok := draft.ParentID(number); ok && (number == outer+".1" || l.numbers[outer] || l.follows(number)) {
			l.series[outer] = true
		} else if major, err := strconv.Atoi(outer); err == nil && number == outer+".0" &&
			l.numbers[strconv.Itoa(major+1)+".0"] {
			l.series[outer], l.series[strconv.Itoa(major+1)] = true, true
		}
	}
	return l
}

// follows reports whether the file has the number before a dotted one.
func (l *labels) follows(number string) bool {
	outer, _ := draft.ParentID(number)
	last, err := strconv.Atoi(number[len(outer)+1:])
	return err == nil && l.numbers[outer+"."+strconv.Itoa(last-1)]
}

// counts tells a bare "2.1" that numbers a task from an amount or a version.
func (l *labels) counts(box *checkbox, number, rest string) bool {
	outer, dotted := draft.ParentID(number)
	if !dotted || unitPattern().MatchString(rest) && !l.follows(number) && number != outer+".1" {
		return false
	}
	underIt := box.under.label.id == outer || box.under.is(func(h *heading) bool { return h.label.id == outer })
	return underIt || l.numbered > 1 && l.series[outer] || l.numbered > 2 && l.numbered >= l.topLevel
}

// cut splits a task's id from the rest of its text.
func (l *labels) cut(box *checkbox, text string) (id, rest string, optional bool) {
	if box.id != "" {
		return box.id, text, false
	}
	match := labelPattern().FindStringSubmatch(text)
	if match == nil {
		m := planNumberPattern().FindStringSubmatch(text)
		if m == nil && l.hashed > 1 && 2*l.hashed > l.topLevel { // a few are more likely links to a tracker
			m = hashPattern().FindStringSubmatch(text)
		}
		if m != nil && m[1] != "" && m[4] == "" {
			return m[2], m[1] + text[len(m[0]):], false
		} else if m != nil {
			return m[2], text[len(m[0]):], false
		}
		return "", text, false
	}
	opener, word, prefix, letters, number, closer := match[1], match[2], match[3], match[4], match[5], match[7]
	rest = text[len(match[0]):]
	if word != "" && !strings.HasSuffix(word, " ") && word[0] < 0x80 && prefix == "" {
		word, prefix, letters = "", word, word // "task7" is an id as it stands
	}
	punctuated := match[6]+match[8] != "" || closer != "" || strings.HasSuffix(match[0], "：")
	switch last := number[len(number)-1]; {
	case opener == "[" && closer != "]",
		prefix != "" && !l.prefixes[strings.ToUpper(letters)],
		prefix == "t" && len(number) < 3 && !punctuated,                                   // a t3 instance
		word+prefix == "" && last >= 'A' && last <= 'Z' && !strings.Contains(number, "."), // 3D
		word+prefix == "" && !punctuated && !l.counts(box, number, rest):
		return "", text, false
	}
	if rest == "" {
		rest = text
	} else if opener == "**" && closer != "**" {
		rest = opener + rest
	}
	return prefix + number, rest, closer == "*" || closer == `\*`
}

var keyPattern = text.LazyRegexp("^[*`(\\[]{0,2}" + `(` + key + `|(?:#|[A-Z]{1,6}[-_]?)\d+(?:\.\d+)*)\b`)

// indexKeys lets tasks be named by a tracker's keys, if so many start with one that it is the file's habit.
func (c *checklist) indexKeys() {
	c.byKey = map[string]int{}
	for at, it := range slices.Backward(c.Items) {
		if m := keyPattern().FindStringSubmatch(it.Title); m != nil && it.MadeUpID && c.ByID[m[1]] == nil {
			c.byKey[m[1]] = at
		}
	}
	if len(c.byKey) < 2 || 2*len(c.byKey) <= c.topLevel {
		clear(c.byKey)
	}
}
