package markdown

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// statusText is a status that the file states in words or symbols: in a line "Status: …", or in a table's cell.
type statusText struct {
	line sourceLine
	// value is all that is stated, and written the part of it that a mark replaces, such as "✅ Done".
	value, written string
	// word is what the status is read from. It is all of the value if that is not understood.
	word string
	// offset is where written stands in the file, or 0 if it cannot be replaced.
	offset int
}

const notAStatus = "has a status that is not known, and is read as pending"

var (
	statusNames = draft.WordsBy(map[bool]string{true: "status estado statut 状态 狀態 状態 ステータス"})
	// statusValuePattern splits a value into emphasis, symbols, emphasis again, and words.
	statusValuePattern = text.LazyRegexp("^([*_`\\s]*)" + `((?:\[[ xX]\]|[\p{So}\x{FE0F}\x{200D}])*)` + space + `*` +
		"([*_`\\[]*)" + `(\pL[\pL\pM\p{Zs}'’/_-]*)?`)
	// hedgePattern follows a word for "done" that does not mean it.
	hedgePattern = text.LazyRegexp(`(?i)^[^\pL\pN?]*(?:\?|\d{1,2} ?%|(\d+)(?:/| of )(\d+)(?:[^/\d]|$)` +
		`|(?:except|but|partial(?:ly)?|partly|mostly|pending|awaiting|needs|not|un(?:tested|verified))\b)`)
	symbolWords = draft.WordsBy(map[string]string{
		"done": "✅ ✔ ✓ ☑ [x] [X]", "todo": "[] ⬜ ☐ 🔲 ◻ □ ❌ ⏳ 📋", "in progress": "🚧 🔄",
	})

	lowerMarks = draft.MarkWords{
		plan.Pending: "todo", plan.InProgress: "in progress", plan.Completed: "done", plan.Skipped: "skipped",
		plan.Blocked: "blocked",
	}
	titleMarks = draft.MarkWords{
		plan.Pending: "Not Started", plan.InProgress: "In Progress", plan.Completed: "Done", plan.Skipped: "Skipped",
		plan.Blocked: "Blocked",
	}
	symbolMarks = draft.MarkWords{
		plan.Pending: "⬜", plan.InProgress: "🚧", plan.Completed: "✅", plan.Skipped: "Skipped", plan.Blocked: "Blocked",
	}
)

// readStatusText reads a value that starts at this place in its line.
func readStatusText(line sourceLine, value string, at int) statusText {
	m := statusValuePattern().FindStringSubmatch(value)
	lead, emphasis, phrase := m[1], m[3], m[4]
	symbol := symbolWords[strings.ReplaceAll(strings.TrimSuffix(m[2], "\uFE0F"), " ", "")]
	start, end := len(lead), len(lead)+len(m[2])
	s := statusText{line: line, value: strings.Trim(value, "*_`. "), word: symbol}
	if phrase != "" {
		phraseStart := len(m[0]) - len(phrase)
		s.word = leadingStatusWord(phrase, value[len(m[0]):])
		if end = phraseStart + len(s.word); m[2] == "" {
			start = phraseStart
		} else if strings.HasPrefix(value[end:], emphasis) {
			end += len(emphasis)
		}
	}
	done, hedged := draft.StatusOf(s.word) == plan.Completed, hedges(value[end:])
	switch {
	case s.word == "" && strings.Trim(s.value, "-–—") != "", done && hedged:
		s.word, start, end = s.value, len(lead), len(lead)+len(s.value)
		if draft.IsStatusWord(s.word) {
			s.word = "unsure: " + s.word // "Done?"
		}
		if len(strings.Fields(s.value)) > 3 || strings.ContainsAny(s.value, "*`[") {
			return s // too much would be lost by writing over it
		}
	case hedged, s.word == "":
		end = max(start, len(strings.TrimRight(value, "*_` "))) // the remark would take back a later "Done"
	case done && symbol == "todo":
		s.word = symbol // "[ ] Done" has yet to be ticked
	}
	if s.written = value[start:end]; line.offset > 0 {
		s.offset = line.offset + at + start
	}
	return s
}

func hedges(remark string) bool {
	m := hedgePattern().FindStringSubmatch(remark)
	return m != nil && (m[1] == "" || m[1] != m[2])
}

// leadingStatusWord finds the status that a phrase starts with. Only one that leaves a task undone counts with other
// words after it: "Deferred to v2" is deferred, but "Done in part" is not done.
func leadingStatusWord(phrase, after string) string {
	phrase, _, cut := strings.Cut(phrase, " - ")
	if last := strings.LastIndexByte(phrase, ' '); !cut && last > 0 && after != "" && unicode.IsDigit(rune(after[0])) {
		phrase = phrase[:last] // the start of a commit's hash
	}
	if phrase = strings.TrimRight(phrase, "_- \u00a0"); draft.IsStatusWord(phrase) {
		return phrase
	}
	if strings.HasPrefix(draft.Squash(phrase), "blockedby") && strings.ContainsAny(after, "0123456789") {
		return "" // a dependency, which ends by itself
	}
	words := strings.Split(phrase, " ")
	for n := min(len(words)-1, 2); n > 0; n-- {
		word := strings.Join(words[:n], " ")
		if draft.IsStatusWord(word) && draft.StatusOf(word) != plan.Completed && !ambiguousInTitle[draft.Squash(word)] {
			return word
		}
	}
	return ""
}

// status is empty if the text is not understood.
func (s statusText) status() plan.Status {
	switch squashed := draft.Squash(s.word); {
	case strings.HasPrefix(squashed, "blockedby"):
		return plan.Pending
	case squashed == "" && s.word != "":
		return ""
	}
	return draft.StatusOf(s.word)
}

// hasRemark reports whether the value has words beside the status.
func (s statusText) hasRemark() bool {
	return strings.ContainsFunc(strings.Replace(s.value, strings.Trim(s.written, "*_`"), "", 1), unicode.IsLetter)
}

// marksLike returns the words to write over one, in its style.
func marksLike(written string) draft.MarkWords {
	switch squashed := draft.Squash(written); {
	case written == "[ ]", strings.EqualFold(written, "[x]"):
		return boxMarks
	case squashed == "" && strings.Trim(written, "-–—") != "":
		return symbolMarks
	case written == strings.ToLower(written):
		return lowerMarks
	}
	return titleMarks
}

// statusLines finds the fields named "Status" among some lines, and returns the lines without them too.
func statusLines(lines []sourceLine) (found []statusText, rest []sourceLine) {
	for at := 0; at < len(lines); at++ {
		line, offset := lines[at], 0
		parts := line.fieldParts()
		for n, part := range parts {
			name, value := sourceLine{text: part, code: line.code, tableHead: line.tableHead}.field()
			start := offset + strings.LastIndex(part, value)
			if offset += len(part) + len(fieldSeparator); !statusNames[name] {
				continue
			}
			if value != "" {
				found = append(found, readStatusText(line, value, start))
			} else if next := at + 1; len(parts) == 1 && valueLines(lines, at) > 0 && !lines[next].code {
				value = trimBullet(lines[next].text)
				found, at = append(found, readStatusText(lines[next], value, len(lines[next].text)-len(value))), next
			} else {
				continue
			}
			line.text = strings.Join(slices.Delete(parts, n, n+1), fieldSeparator)
			break
		}
		if line.text != "" || line.code {
			rest = append(rest, line)
		}
	}
	return found, rest
}

// ownStatusLines is statusLines for a task's body. A status under a lower heading there is that heading's,
// unless it only closes the task.
func (c *checklist) ownStatusLines(body []sourceLine) (own []statusText, rest []sourceLine) {
	startsPart := func(line sourceLine) bool {
		name, _ := line.field()
		return line.heads && !line.describes && !statusNames[name]
	}
	for len(body) > 0 {
		end := 1 + slices.IndexFunc(body[1:], startsPart)
		if end == 0 {
			end = len(body)
		}
		part := body[:end]
		found, others := statusLines(part)
		closes := end == len(body) && len(own) == 0 && len(found) == 1 &&
			found[0].line.number != part[min(1, end-1)].number
		if !startsPart(part[0]) || closes {
			own, part = append(own, found...), others
		} else {
			c.doubtStatuses(found)
		}
		rest, body = append(rest, part...), body[end:]
	}
	return own, rest
}

// doubtStatuses warns of those that were understood, but are of no step.
func (c *checklist) doubtStatuses(all []statusText) {
	for _, s := range all {
		if s.status() != "" && s.word != "" {
			c.doubtLine(s.line, "has a status, but was not read as a task or as being about one")
		}
	}
}

const disagrees = "says that work is done which is not marked so itself, and is read as open"

// takeStatuses gives a task with no box the status that is stated for it, wherever that is. Each such place is a mark.
func (c *checklist) takeStatuses(it *draft.Item, stated []statusText) {
	if len(stated) == 0 {
		return
	}
	// Of statuses that differ, the one latest in this list holds, so that no doubt ends as "done".
	order := []plan.Status{plan.Completed, plan.Skipped, "", plan.Pending, plan.InProgress, plan.Blocked}
	held := slices.MaxFunc(stated, func(a, b statusText) int {
		return slices.Index(order, a.status()) - slices.Index(order, b.status())
	})
	switch it.Status = plan.Pending; {
	case held.status() == "":
		c.doubtLine(held.line, notAStatus)
	case draft.IsStatusWord(held.word):
		it.SetStatus(held.word)
	}
	if draft.Squash(held.value) != draft.Squash(held.written) || held.status() == "" || !draft.IsStatusWord(held.word) {
		it.KeepStatusWord(held.value)
	}
	for _, s := range stated {
		if s.status() == plan.Completed && !it.Finished() {
			c.doubtLine(s.line, disagrees)
		}
		if s.offset > 0 {
			c.written = append(c.written, s.written)
			it.Marks = append(it.Marks, draft.Mark{
				Start: s.offset, End: s.offset + len(s.written), Words: marksLike(s.written),
				Shows: cmp.Or(s.status(), plan.Pending),
			})
		}
	}
}

// holdBack applies what is stated of a task that has a box, or of a section. Words cannot tick a box.
func holdBack(it *draft.Item, s statusText) {
	var said draft.Item
	said.SetStatus(s.word)
	switch {
	case it.Status != plan.Pending && it.Status != "":
	case said.Status == plan.Skipped:
		it.Status, it.Explanation = plan.Skipped, fmt.Sprintf("The file marks it %s.", text.Quote(s.value))
	case said.Status == plan.Blocked:
		it.Aside = cmp.Or(it.Aside, said.Aside)
		it.Block(fmt.Sprintf("The file marks it %s.", text.Quote(s.value)))
	}
}

// followHabit has marks written in the file's own spellings, such as "Complete".
func (c *checklist) followHabit() {
	habit := draft.MarkWords{}.Like(c.written)
	for _, it := range c.Items {
		for i, m := range it.Marks {
			if m.Shows != "" && draft.Squash(m.Words[plan.Pending]) != "" {
				it.Marks[i].Words = maps.Clone(m.Words)
				maps.Copy(it.Marks[i].Words, habit)
			}
		}
	}
}
