package planfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

var (
	// headingStatusPattern finds what may be a status at either end of a heading: "✅", "[DONE]", "(in progress)",
	// "— done".
	headingStatusPattern = text.LazyRegexp(`^\[([A-Za-z -]{3,16})\]\s*|\s*(?:[(\[]([^()\[\]]{3,24})[)\]]` +
		`|(?: [-–—]|[✅✔✓☑]\x{FE0F}?) +\**([A-Za-z ]{3,16})\**)$`)
	tickPattern            = text.LazyRegexp(`^\s*[✅✔✓☑]\x{FE0F}?\s*|\s*[✅✔✓☑]\x{FE0F}?\s*$`)
	priorityTagPattern     = text.LazyRegexp(`(?i)[(\[](?:priority:? *(\w+)|(P\d)|(\w+) priority)[)\]]`)
	datePattern            = text.LazyRegexp(` \(\d{4}-\d\d-\d\d\)$`)
	parallelHeadingPattern = text.LazyRegexp(`(?i)(?:\(| [-–—] )(?:(?:can )?run )?(?:in )?parallel(?:\)|$)`)
	// cueWords spare most titles the slow patterns.
	cueWords = strings.Fields(`option opcional facultatif stretch nice 可选 任意 defer postpone hold parked blocked moved aplazad
		pospuest adiad gestellt verschoben reporté 延期 推迟 暂缓 保留 cancel skipped won scope needed necessary not n/a
		abgebrochen entfällt annulé 取消 中止 fail wrong breaks case human approval gate sign checkpoint priority [p (p`)
	statusNames = wordsBy(map[bool]string{true: "status estado statut 状态 ステータス"})
)

func (box *checkbox) status(struck bool) plan.Status {
	word := statusOf(box.mark)
	switch {
	case isWord(box.mark) && (!struck || word == plan.Completed):
		return word
	case !isWord(box.mark) && strings.ContainsAny(box.mark, doneMarks):
		return plan.Completed
	case struck:
		return plan.Skipped
	case strings.ContainsAny(box.mark, startedMarks):
		return plan.InProgress
	}
	return plan.Pending
}

// cutHeadingStatus takes a status off the title of a task that has no box.
func cutHeadingStatus(title string) (rest, word string) {
	if date := datePattern().FindString(title); date != "" {
		rest, word = cutHeadingStatus(strings.TrimSuffix(title, date))
		return rest + date, word
	}
	if m := headingStatusPattern().FindStringSubmatchIndex(title); m != nil {
		if found := title[max(m[2], m[4], m[6]):max(m[3], m[5], m[7])]; isStatusWord(found) &&
			!ambiguousInTitle[squash(found)] {
			title, word = title[:m[0]]+title[m[1]:], found
		}
	}
	if bare := tickPattern().ReplaceAllString(title, ""); bare != title {
		return bare, cmp.Or(word, "done")
	}
	return title, word
}

// ambiguousInTitle are the status words that as often describe the work: "auth.go (new)", "Old API (removed)".
var ambiguousInTitle = wordsBy(map[bool]string{true: "new open review draft partial active fixed deleted removed closed pinned na backlog"})

// readState takes from a task's title, fields and headings what says whether and when it may run.
func (c *checklist) readState(it *item, box *checkbox, body []sourceLine) {
	for name, value := range fieldsOf(body) {
		value = strings.Trim(value, "*_`. ")
		yes := slices.Contains([]string{"yes", "true", "required", "human"}, squash(value))
		switch {
		case name == "priority":
			it.setPriority(value)
		case name == "optional" && yes:
			it.aside = true
		case yes && slices.Contains([]string{"approval", "gate", "humangate", "requiresapproval", "needsapproval",
			"humanapproval"}, name):
			it.Approval = true
		case statusNames[name] && value != "" && it.Status == plan.Pending:
			readStatusField(it, box, value)
		}
	}
	it.marked = it.Status
	it.obey(it.Title)
	for h := box.under; h != nil && h.path != "" && box.parent == noParent; h = h.parent {
		if h.inTask {
			continue
		}
		said, known := c.sectionStates[h]
		if !known {
			said = c.sectionState(h)
			c.sectionStates[h] = said
		}
		it.aside, it.priority = it.aside || said.aside, cmp.Or(it.priority, said.priority)
		if said.Status == plan.Blocked {
			it.block(said.blockedFor)
		} else if said.Status == plan.Skipped && !it.finished() {
			it.Status, it.Explanation = plan.Skipped, said.Explanation
		}
	}
}

// statusIn finds the word in a value such as "✅ Done (May)" or "Deferred to v2".
// Only words that hold a task back count with others after them: "Done except the tests" is not done.
func statusIn(value string) string {
	value = strings.TrimPrefix(strings.TrimPrefix(value, "[x] "), "[ ] ")
	value, _, _ = strings.Cut(value, " - ")
	if end := strings.IndexAny(value, "(（,;:—–"); end > 0 {
		value = value[:end]
	}
	if squash(value) == "" && tickPattern().MatchString(value) {
		return "done"
	}
	words := strings.Fields(strings.TrimLeftFunc(value, func(r rune) bool { return !unicode.IsLetter(r) }))
	namesTask := strings.Contains(squash(value), "blockedby") && strings.ContainsAny(value, "0123456789")
	for n := min(len(words)-1, 2); n > 0 && !namesTask && !isStatusWord(value); n-- {
		word := strings.Join(words[:n], " ")
		if status := statusOf(word); (status == plan.Skipped || status == plan.Blocked) &&
			!ambiguousInTitle[squash(word)] {
			return word
		}
	}
	return strings.TrimSpace(value)
}

// readStatusField lets a line "Status: …" speak for a task with no box. An empty box it can only hold back.
func readStatusField(it *item, box *checkbox, value string) {
	word := statusIn(value)
	var said item
	said.setStatus(word)
	switch {
	case box.written == "":
		it.setStatus(word)
	case said.Status == plan.Skipped:
		it.Status = plan.Skipped
	case said.Status == plan.Blocked:
		it.block(fmt.Sprintf("The file marks it %s.", text.Quote(value)))
	}
}

func (c *checklist) sectionState(h *heading) *item {
	said := &item{}
	title := cmp.Or(h.label.title, h.text)
	said.obey(title)
	rollback := rollbackPattern().MatchString(title) && !h.label.isTask
	if rollback && h.label.id != "" && squash(title) == "rollback" {
		// Among numbered sections it is as often a feature to build.
		c.notes = append(c.notes, fmt.Sprintf(`Line %d: %s is read as work to do. If it is only for a failure, add "(on failure)".`,
			h.number, text.Quote(h.text)))
	} else if rollback {
		said.aside = true
		said.block(fmt.Sprintf("To be run only after a failure: it is under %s.", text.Quote(h.text)))
	} else if laterPattern().MatchString(title) {
		said.aside = true
		said.block(fmt.Sprintf("Deferred: it is under %s.", text.Quote(h.text)))
	} else if ruledOutPattern().MatchString(title) {
		said.ruleOut(title)
	}
	return said
}

// obey follows a remark in a title, such as "(optional)" or "(only if the deploy fails)".
func (it *item) obey(title string) {
	if title = text.Clip(title, 600); !containsAny(strings.ToLower(title), cueWords) {
		return
	}
	if m := priorityTagPattern().FindStringSubmatch(title); m != nil && it.priority == nil {
		it.setPriority(m[1] + m[2] + m[3])
	}
	it.Approval = it.Approval || humanGatePattern().MatchString(title)
	it.aside = it.aside || optionalPattern().MatchString(adjectivePattern().ReplaceAllString(title, ""))
	switch {
	case onFailurePattern().MatchString(title):
		it.aside = true
		it.block(fmt.Sprintf("To be run only after a failure: %s.", text.Quote(title)))
	case deferredPattern().MatchString(title):
		// What follows blocked work needs it, and what follows deferred work is meant to go on without.
		it.aside = it.aside || !strings.Contains(strings.ToLower(title), "blocked")
		it.block(fmt.Sprintf("The file puts it off: %s.", text.Quote(title)))
	case cancelledPattern().MatchString(title) && !it.finished():
		it.ruleOut(title)
	}
}

func (it *item) ruleOut(title string) {
	it.Status, it.Explanation = plan.Skipped, fmt.Sprintf("The file rules it out: %s.", text.Quote(title))
}

func containsAny(s string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}

// sumUpHeadings gives a task with no box the status of the boxes under it: its tasks, or else its criteria.
func (c *checklist) sumUpHeadings() {
	parts := make([][]plan.Status, len(c.items))
	for at, it := range slices.Backward(c.items) {
		box := c.boxes[at]
		if len(parts[at]) == 0 && box.written == "" && it.marked == plan.Pending {
			for _, criterion := range box.criteria {
				parts[at] = append(parts[at], criterion.status(false))
				for _, m := range criterion.marks {
					m.words = markWords{plan.Pending: m.words[plan.Pending], plan.Completed: m.words[plan.Completed],
						plan.Skipped: m.words[plan.Skipped]}
					it.marks = append(it.marks, m)
				}
			}
		}
		open := slices.ContainsFunc(parts[at], func(s plan.Status) bool {
			return s != plan.Completed &&
				s != plan.Skipped
		})
		if box.written == "" && !it.finished() && len(parts[at]) > 0 && !open {
			if it.Status = plan.Skipped; slices.Contains(parts[at], plan.Completed) {
				it.Status = plan.Completed
			}
			it.marked = it.Status
		}
		if it.parent != noParent && !it.aside {
			parts[it.parent] = append(parts[it.parent], it.Status)
		}
	}
}
