package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

var (
	// headingStatusPattern finds what may be a status at either end of a heading: "✅", "[DONE]", "(in progress)",
	// "— done".
	headingStatusPattern = text.LazyRegexp(`^\[([A-Za-z -]{3,16})\]\s*|\s*(?:[(\[]([^()\[\]]{3,24})[)\]]` +
		`|(?: [-–—]|[✅✔✓☑]\x{FE0F}?) +\**([A-Za-z ]{3,16})\**)$`)
	tickPattern            = text.LazyRegexp(`^\s*[✅✔✓☑]\x{FE0F}?\s*|\s*[✅✔✓☑]\x{FE0F}?\s*$`)
	datePattern            = text.LazyRegexp(` \(\d{4}-\d\d-\d\d\)$`)
	parallelHeadingPattern = text.LazyRegexp(`(?i)(?:\(| [-–—] )(?:(?:can )?run )?(?:in )?parallel(?:\)|$)`)
	statusNames            = draft.WordsBy(map[bool]string{true: "status estado statut 状态 ステータス"})
)

func (box *checkbox) status(struck bool) plan.Status {
	word := draft.StatusOf(box.mark)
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
		if found := title[max(m[2], m[4], m[6]):max(m[3], m[5], m[7])]; draft.IsStatusWord(found) &&
			!ambiguousInTitle[draft.Squash(found)] {
			title, word = title[:m[0]]+title[m[1]:], found
		}
	}
	if bare := tickPattern().ReplaceAllString(title, ""); bare != title {
		return bare, cmp.Or(word, "done")
	}
	return title, word
}

// ambiguousInTitle are the status words that as often describe the work: "auth.go (new)", "Old API (removed)".
var ambiguousInTitle = draft.WordsBy(map[bool]string{true: "new open review draft partial active fixed deleted removed closed pinned na backlog"})

// readState takes from a task's title, fields and headings what says whether and when it may run.
func (c *checklist) readState(it *draft.Item, box *checkbox, body []sourceLine) {
	for name, value := range fieldsOf(body) {
		value = strings.Trim(value, "*_`. ")
		yes := slices.Contains([]string{"yes", "true", "required", "human"}, draft.Squash(value))
		switch {
		case name == "priority":
			it.SetPriority(value)
		case name == "optional" && yes:
			it.SetAside(plan.Optional)
		case yes && slices.Contains([]string{"approval", "gate", "humangate", "requiresapproval", "needsapproval",
			"humanapproval"}, name):
			it.Approval = true
		case statusNames[name] && value != "" && it.Status == plan.Pending:
			readStatusField(it, box, value)
		}
	}
	it.Marked = it.Status
	it.Obey(it.Title)
	for h := box.under; h != nil && h.path != "" && box.parent == draft.NoParent; h = h.parent {
		if h.inTask {
			continue
		}
		said, known := c.sectionStates[h]
		if !known {
			said = c.sectionState(h)
			c.sectionStates[h] = said
		}
		it.SetAside(said.Aside)
		it.Priority = cmp.Or(it.Priority, said.Priority)
		if said.Status == plan.Blocked {
			it.Block(said.BlockedFor)
		} else if said.Status == plan.Skipped && !it.Finished() {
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
	if draft.Squash(value) == "" && tickPattern().MatchString(value) {
		return "done"
	}
	words := strings.Fields(strings.TrimLeftFunc(value, func(r rune) bool { return !unicode.IsLetter(r) }))
	namesTask := strings.Contains(draft.Squash(value), "blockedby") && strings.ContainsAny(value, "0123456789")
	for n := min(len(words)-1, 2); n > 0 && !namesTask && !draft.IsStatusWord(value); n-- {
		word := strings.Join(words[:n], " ")
		if status := draft.StatusOf(word); (status == plan.Skipped || status == plan.Blocked) &&
			!ambiguousInTitle[draft.Squash(word)] {
			return word
		}
	}
	return strings.TrimSpace(value)
}

// readStatusField lets a line "Status: …" speak for a task with no box. An empty box it can only hold back.
func readStatusField(it *draft.Item, box *checkbox, value string) {
	word := statusIn(value)
	var said draft.Item
	said.SetStatus(word)
	switch {
	case box.written == "":
		it.SetStatus(word)
	case said.Status == plan.Skipped:
		it.Status = plan.Skipped
	case said.Status == plan.Blocked:
		it.Aside = cmp.Or(it.Aside, said.Aside)
		it.Block(fmt.Sprintf("The file marks it %s.", text.Quote(value)))
	}
}

func (c *checklist) sectionState(h *heading) *draft.Item {
	said := &draft.Item{}
	title := cmp.Or(h.label.title, h.text)
	said.Obey(title)
	rollback := rollbackPattern().MatchString(title) && !h.label.isTask
	if rollback && h.label.id != "" && draft.Squash(title) == "rollback" {
		// Among numbered sections it is as often a feature to build.
		c.Notes = append(c.Notes, fmt.Sprintf(`Line %d: %s is read as work to do. If it is only for a failure, add "(on failure)".`,
			h.number, text.Quote(h.text)))
	} else if rollback {
		said.SetAside(plan.OnFailure)
		said.Block(fmt.Sprintf("To be run only after a failure: it is under %s.", text.Quote(h.text)))
	} else if laterPattern().MatchString(title) {
		said.SetAside(plan.Deferred)
		said.Block(fmt.Sprintf("Deferred: it is under %s.", text.Quote(h.text)))
	} else if ruledOutPattern().MatchString(title) {
		said.RuleOut(title)
	}
	return said
}

// sumUpHeadings gives a task with no box the status of the boxes under it: its tasks, or else its criteria.
func (c *checklist) sumUpHeadings() {
	parts := make([][]plan.Status, len(c.Items))
	for at, it := range slices.Backward(c.Items) {
		box := c.boxes[at]
		if len(parts[at]) == 0 && box.written == "" && it.Marked == plan.Pending {
			for _, criterion := range box.criteria {
				parts[at] = append(parts[at], criterion.status(false))
				for _, m := range criterion.marks {
					m.Words = draft.MarkWords{plan.Pending: m.Words[plan.Pending], plan.Completed: m.Words[plan.Completed],
						plan.Skipped: m.Words[plan.Skipped]}
					it.Marks = append(it.Marks, m)
				}
			}
		}
		open := slices.ContainsFunc(parts[at], func(s plan.Status) bool {
			return s != plan.Completed &&
				s != plan.Skipped
		})
		if box.written == "" && !it.Finished() && len(parts[at]) > 0 && !open {
			if it.Status = plan.Skipped; slices.Contains(parts[at], plan.Completed) {
				it.Status = plan.Completed
			}
			it.Marked = it.Status
		}
		if it.Outer != draft.NoParent && !it.Detached {
			parts[it.Outer] = append(parts[it.Outer], it.Status)
		}
	}
}
