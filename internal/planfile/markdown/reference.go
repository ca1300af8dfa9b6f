package markdown

import (
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/validate"
)

const (
	reference = `#?(?:[A-Za-z]{1,6}[-_]?)?\d+(?:\.\d+)*[A-Za-z]?`
	kindWord  = `(?i:(` + groupWords + `)|(` + taskWords + `|items?))` + space + `*`
	remark    = `\([^()]*\)|（[^（）]*）`
	listLead  = `^(?:[\s\p{Zs},;&+/|、，；和与及と・*_\[\]` + "`" + `]|(?i:` + andWords + `|both|las?|les?|the)\b|-\s|` +
		remark + `)*(?:` + kindWord + `)?`
	rangeWords = `[–—~〜～]|\.\.\.?|to|through`
	anyID      = `[A-Za-z0-9]+(?:[-_.][A-Za-z0-9]+)*`
)

var (
	// nextReferencePattern reads one id or range, and what may stand before it.
	nextReferencePattern = text.LazyRegexp(listLead + `(` + reference + `)(?:\s*(?:-|` + rangeWords + `)\s*(?:(?i:` +
		taskWords + `|` + groupWords + `) )?(` + reference + `))?(?:\b|_)`)
	nextKeyPattern = text.LazyRegexp(listLead + `(` + anyID + `)(?:\s*(?:` + rangeWords + `)\s*(` + anyID + `))?`)
	shortIDPattern = text.LazyRegexp(`^` + reference + `$`)
	// laterReferencePattern finds an id among words, and any word that joins it to a list.
	laterReferencePattern = text.LazyRegexp(`(?:([,&+、，和]|\b(?i:` + andWords + `)\b)[\s*_\[` + "`" +
		`]*(?:(?i:also|on|then) )*)?` +
		`((?:` + kindWord + `)?\b` + reference + `)\b`)
	remarkPattern = text.LazyRegexp(remark)
	// clauseEndPattern finds where words stop being about prerequisites.
	clauseEndPattern = text.LazyRegexp(`(?i)[)）;|。→]|->|\.(?:\s|$)|, *[*_]*\pL[\pL ]*[*_]*:| [-–—]{1,2} |n't\b` +
		`|\b(?:not|no|but|unlike|except|without|instead|parallel|alongside|beside|before|blocks?|unblocks?` +
		`|enables?|see|independent)\b`)
	nonePattern = text.LazyRegexp(`(?i)^[(\[（` + "`" + `]?(?:(?:none|nothing|n/a|no dependencies|no deps` +
		`|ningun[oa]|nenhuma?|nada|keine|aucune?|rien)(?:\b|_)` +
		`|(?:[-–—]+|no|\])?[\s|*_]*$|无|無|没有|(?:特に)?なし)`)
	allAbovePattern = text.LazyRegexp(`(?i)\ball (?:of )?(?:the )?(?:prior|previous|preceding|earlier|above` +
		`|other)\b|^(?:the )?previous (?:task|step|phase)`)
	// unitlessPattern has the words after a number that show it to be no amount.
	unitlessPattern = text.LazyRegexp(`^ (?:for|is|are|being|has|have|complete[sd]?|done|first|only|because|since` +
		`|which|before|blocks?|depends?|must)\b`)
	stepWordPattern = text.LazyRegexp(`(?i)^(?:` + stepWords + `)$`)
)

// referenced is what a list of ids comes to.
type referenced struct {
	found []int
	// unknown has the ids that look like this file's and name no task.
	unknown []string
	// rest is the text after the list.
	rest string
	// plain says that the list starts with a bare whole number, and group that it names a section.
	plain, group bool
}

func (r referenced) empty() bool { return len(r.found)+len(r.unknown) == 0 }

// references reads the ids that start a text, up to the first other word.
func (c *checklist) references(list string, from int) referenced {
	r := referenced{rest: list}
	kind := ""
	for len(r.found)+len(r.unknown) < validate.MaxSteps {
		m := c.nextKey(r.rest)
		if m == nil {
			m = nextReference(r.rest)
		}
		if m == nil {
			break
		}
		id, end, rest := m[3], m[4], r.rest[len(m[0]):]
		if m[1]+m[2] != "" || idPrefix(id) != "" {
			kind = m[1] + m[2] // "Phases 1 and 2" are both phases
		}
		if kind == "" && isQuantity(id, rest) {
			break
		}
		r.plain = r.plain || r.empty() && kind == "" && strings.Trim(id, "0123456789") == ""
		first, ok := c.resolve(kind, id, from)
		if !ok {
			if sections := c.sections(kind, id, end); len(sections) > 0 {
				r.rest, r.group = rest, true
				for _, h := range sections {
					r.found = append(r.found, c.required(h, from)...)
				}
				continue
			}
			if isGroupWord(kind) || !c.looksLikeID(id) && kind == "" {
				break
			}
			r.rest, r.unknown = rest, append(r.unknown, id)
			continue
		}
		last := first
		if r.rest = rest; end != "" {
			if idPrefix(end) == "" {
				end = idPrefix(id) + end // T004-007
			}
			if last, ok = c.resolve(kind, end, from); !ok {
				last, r.unknown = first, append(r.unknown, m[4])
			}
		}
		for at := min(first, last); at <= max(first, last); at++ {
			if first == last || !c.Within(from, at) {
				r.found = append(r.found, at)
			}
		}
	}
	return r
}

// nextKey matches as nextReferencePattern does, but for an id that has several parts, such as JOB-HW-001 or 02-01.
func (c *checklist) nextKey(list string) []string {
	if len(c.longIDs) == 0 {
		return nil
	}
	m := nextKeyPattern().FindStringSubmatch(list)
	if m == nil || !c.longIDs[m[3]] && !c.longIDs[idPrefix(m[3])] {
		return nil
	}
	return m
}

// nextReference matches as nextReferencePattern does. That is slow, so the commonest cases go without it.
func nextReference(list string) []string {
	start := strings.TrimLeft(list, " ,")
	if start == "" || strings.HasPrefix(start, "→") || strings.HasPrefix(start, "->") ||
		strings.HasPrefix(start, "depends ") {
		return nil
	}
	rest := strings.TrimLeft(start[1:], "0123456789")
	if id := start[:len(start)-len(rest)]; id[0] == 'T' && len(id) > 1 && (rest == "" || rest[0] == ',' ||
		rest[0] == ')' ||
		strings.HasPrefix(rest, " →") || strings.HasPrefix(rest, " ->") || strings.HasPrefix(rest, " depends ")) {
		return []string{list[:len(list)-len(rest)], "", "", id, ""}
	}
	return nextReferencePattern().FindStringSubmatch(list)
}

// worded reads a list that may have words between its ids: "T1 for the tables and T2 for the rows".
// It is unsure if it passed an id that may or may not belong to the list.
func (c *checklist) worded(s statement, from int) (r referenced, unsure bool) {
	const maxClauseBytes = 2000
	r = c.references(s.text, from)
	if r.empty() && (!s.labelled || s.weak) {
		return r, false
	}
	clause := text.Prefix(r.rest, maxClauseBytes)
	if next := strings.TrimSpace(clause); strings.HasPrefix(next, "→") || strings.HasPrefix(next, "->") ||
		!strings.ContainsAny(next, "0123456789") {
		return r, false
	}
	clause = remarkPattern().ReplaceAllString(clause, " ")
	if end := clauseEndPattern().FindStringIndex(clause); end != nil {
		clause = clause[:end[0]]
	}
	later := laterReferencePattern()
	for m := later.FindStringSubmatchIndex(clause); m != nil; m = later.FindStringSubmatchIndex(clause) {
		joined, more := m[2] >= 0, c.references(clause[m[4]:], from)
		bare := clause[m[4]] >= '0' && clause[m[4]] <= '9'
		clause = clause[m[1]:]
		switch {
		case more.empty() || bare && (!joined || r.empty() || len(more.found) == 0):
		case joined || r.empty():
			r.found, r.unknown, clause = append(r.found, more.found...), append(r.unknown, more.unknown...), more.rest
		default:
			unsure = unsure || len(more.found) > 0 && !slices.Contains(r.found, more.found[0])
		}
	}
	return r, unsure
}

// isQuantity tells "after 2 days" and "needs 1.5 GB" from "after 2" and "after 2 is done".
func isQuantity(id, rest string) bool {
	if idPrefix(id) != "" {
		return false
	}
	word, spaced := strings.CutPrefix(rest, " ")
	return unitPattern().MatchString(rest) || strings.Trim(id, "0123456789") == "" && spaced && word != "" &&
		word[0] >= 'a' && word[0] <= 'z' && !nextReferencePattern().MatchString(rest) &&
		!unitlessPattern().MatchString(rest)
}

func (c *checklist) looksLikeID(id string) bool {
	if c.longIDs[idPrefix(id)] {
		return true
	}
	if letters := strings.TrimRight(idPrefix(id), "-_"); letters != "" && letters != "#" {
		return c.prefixes[strings.ToUpper(letters)]
	}
	return c.numbered > 0 && id[0] != '#' || c.hashed > 1 && len(c.byKey) == 0 && id[0] == '#'
}

func idPrefix(id string) string { return id[:max(strings.IndexAny(id, "0123456789"), 0)] }

var groupWordPattern = text.LazyRegexp(`(?i)^(?:` + groupWords + `)$`)

func isGroupWord(word string) bool { return word != "" && groupWordPattern().MatchString(word) }

// resolve finds the task that an id names, given the word before it. "Step 2" is first of all one of the same task.
func (c *checklist) resolve(word, id string, from int) (int, bool) {
	if isGroupWord(word) {
		at, ok := c.groupTasks[groupKind(word)+id]
		return at, ok && (from == draft.NoParent || !c.Within(from, at))
	}
	if from != draft.NoParent && c.Items[from].Outer != draft.NoParent && stepWordPattern().MatchString(word) {
		if at, ok := c.lookUp(c.Items[c.Items[from].Outer].ID+"."+id, from); ok {
			return at, true
		}
	}
	at, ok := c.lookUp(id, from)
	if ok && c.Items[at].MadeUpID && c.groups[id] != nil {
		return 0, false
	}
	return at, ok
}

// lookUp prefers the nearest task above, since numbers may start again in each section.
func (c *checklist) lookUp(id string, from int) (int, bool) {
	if at, ok := c.byKey[id]; ok {
		return at, true
	}
	all := c.ByID[strings.TrimPrefix(id, "#")]
	if len(all) == 0 {
		all = c.bySpelling[spelling(id)]
	}
	above, _ := slices.BinarySearch(all, from)
	for _, at := range slices.Backward(all[:above]) {
		if !c.Items[at].MadeUpID {
			return at, true
		}
	}
	if len(all) == 0 {
		return 0, false
	}
	return c.Find(c.Items[all[0]].ID, from)
}

// spelling is the same for T-001, t001 and T1.
func spelling(id string) string {
	prefix := idPrefix(id)
	return strings.ToUpper(strings.Trim(prefix, "#-_") + strings.TrimLeft(id[len(prefix):], "0"))
}

// sections returns the headings that "Phase 2" or "Phases 1-3" names.
func (c *checklist) sections(word, id, end string) (found []*heading) {
	kind := ""
	if isGroupWord(word) {
		kind = groupKind(word)
	} else if number, isStory := strings.CutPrefix(id, "US"); isStory {
		kind, id, end = groupKind("user story"), number, strings.TrimPrefix(end, "US")
	}
	ids := []string{id}
	first, _ := strconv.Atoi(id)
	for last, _ := strconv.Atoi(end); first < last && len(ids) < 100; first++ {
		ids = append(ids, strconv.Itoa(first+1))
	}
	for _, id := range ids {
		if h := c.groups[kind+id]; h != nil {
			found = append(found, h)
		}
	}
	return found
}

// required returns the tasks that must be done for a section to be, unless the task at from is one of them.
func (c *checklist) required(h *heading, from int) []int {
	if from >= h.first && from < h.end {
		return nil
	}
	return slices.DeleteFunc(c.members(h), func(at int) bool { return c.Items[at].Detached })
}
