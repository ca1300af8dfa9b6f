package planfile

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

var (
	// labelPattern finds what may be an id at the start of a task: T012, **T-001**, "2.", 2.1, "Task 3:".
	labelPattern = text.LazyRegexp(`^(\*\*|\[)?((?i:task|step) )?(([A-Z]{1,6}|(?i:task))[-_]?)?(\d{1,6}(?:\.\d{1,4})*[a-z]?)([.:)]?)(\*\*|\]|\\?\*)?([.:]?)(?:[\s\p{Zs}]+(?:[-–—] )?|$)`)
	// parallelPattern finds [P] or (P) among the tags that lead a task, or at its end.
	parallelPattern = text.LazyRegexp(`^((?:\[[^\]]{1,24}\]\s*)*?)(?:\[P\]|\(P\)|\*\*\[P\]\*\*|` + "`\\[P\\]`" + `)\s*|\s+(?:\[P\]|\(P\))$`)
	// fieldPattern finds "**Name**:" and its like, after any bullet.
	fieldPattern = text.LazyRegexp(`^[*_]{0,3}([\p{L} ]{2,24}?)[*_]{0,3}\s*[:：](?:[*_]{1,3}(?:\s|$))?\s*`)
	// inlineDonePattern finds a done condition that shares its line with the title.
	inlineDonePattern = text.LazyRegexp(`(?i)[\s(*_](?:AC|acceptance(?: criteria)?|done when)[*_]{0,2}:[*_]{0,2}\s+(.+)`)
)

const untitledChecklist = "Checklist"

var errNoPlan = errors.New("found no plan: the file is not JSON, and has no checkbox such as \"- [ ] Write the tests\" outside a code block")

// checklist turns the checkboxes of a Markdown file into a draft's items, one for one.
type checklist struct {
	*draft
	boxes []*checkbox
	// parallel marks the tasks that need not wait for the one before.
	parallel []bool
	// statements holds, for each task, the phrases that state its dependencies.
	statements [][]string
	// prefixes are the letters that this file's ids start with.
	prefixes map[string]bool
	numbered int
}

func readMarkdown(text string) (*draft, error) {
	file, err := scanMarkdown(text)
	if err != nil {
		return nil, err
	}
	if len(file.boxes) == 0 {
		return nil, errorAt(1, "%w%s", errNoPlan, strings.Join(append([]string{""}, file.notes...), ". "))
	}
	if isExport(file) {
		d, err := readMarkdownExport(file)
		for at := 0; err == nil && at < len(d.items); at++ {
			d.items[at].marks = file.boxes[at].marks
		}
		return d, err
	}
	c := checklist{draft: &draft{Document: plan.Document{Goal: cmp.Or(file.title, untitledChecklist)}, notes: file.notes}, boxes: file.boxes}
	c.learnLabels()
	children := map[int]int{}
	for at, box := range c.boxes {
		it := c.read(box)
		parent := c.parentOf(box, it.ID)
		children[parent]++
		if it.ID == "" {
			it.ID, it.madeUpID = strconv.Itoa(children[parent]), true
			if parent != noParent {
				it.ID = shorten(c.items[parent].ID, validate.MaxIDChars) + "." + it.ID
			}
		}
		if _, err := c.add(it); err != nil {
			return nil, errorAt(box.line, "%v", err)
		}
		if parent != noParent {
			c.adopt(parent, at)
		}
	}
	return c.draft, c.order(file.prose)
}

// learnLabels finds out how this file numbers its tasks, so that "S3 bucket"
// and a lone "1.5 litres" keep their first word.
func (c *checklist) learnLabels() {
	c.prefixes = map[string]bool{"T": true, "TASK": true}
	for _, box := range c.boxes {
		match := labelPattern().FindStringSubmatch(strings.TrimPrefix(box.text, "~~"))
		switch {
		case match == nil:
		case match[4] == "":
			c.numbered++
		case match[5][0] == '0' && len(match[5]) > 1, match[6]+match[8] == ":":
			c.prefixes[strings.ToUpper(match[4])] = true
		}
	}
}

// cutLabel splits a task's id from the rest of its text.
func (c *checklist) cutLabel(text string) (id, rest string, optional bool) {
	match := labelPattern().FindStringSubmatch(text)
	if match == nil {
		return "", text, false
	}
	opener, word, prefix, letters, number, closer := match[1], match[2], match[3], match[4], match[5], match[7]
	plainNumber := word != "" || match[6]+match[8] != "" || closer != "" || strings.Contains(number, ".") && c.numbered > 1
	rest = text[len(match[0]):]
	if prefix == "" && !plainNumber || prefix != "" && !c.prefixes[strings.ToUpper(letters)] || opener == "[" && closer != "]" {
		return "", text, false
	}
	if rest == "" {
		rest = text
	} else if opener == "**" && closer != "**" {
		rest = opener + rest
	}
	return prefix + number, rest, closer == "*" || closer == `\*`
}

func (c *checklist) read(box *checkbox) *item {
	text, body := joinWrapped(box.text, box.body)
	text, struck := unstrike(text)
	id, text, starred := c.cutLabel(text)
	parallel := false
	if at := parallelPattern().FindStringSubmatchIndex(text); at != nil {
		parallel, text = true, text[:max(at[0], at[3])]+text[at[1]:]
		if id == "" {
			id, text, starred = c.cutLabel(text)
		}
	}
	if !struck {
		text, struck = unstrike(text)
	}
	text, _ = unwrap(text, "**")

	it := &item{parent: noParent}
	it.ID, it.Status = id, box.status(struck)
	it.Title = strings.TrimSpace(text)
	it.Details, it.DoneWhen = splitBody(body)
	if match := inlineDonePattern().FindStringSubmatch(text); match != nil && it.DoneWhen == "" {
		it.DoneWhen = match[1]
		if match[0][0] == '(' {
			it.DoneWhen = strings.TrimSuffix(match[1], ")")
		}
	}
	if box.hasOddMark() && (!struck || it.Status == plan.Completed) {
		it.setStatus("[" + box.mark + "]")
	}
	if box.optional || starred {
		it.addDetail("Optional", "yes")
	}
	it.marks, it.section = box.marks, box.section.title
	it.addDetail("Section", box.section.title)
	c.parallel = append(c.parallel, parallel)
	c.statements = append(c.statements, dependencyStatements(text, body))
	return it
}

func (box *checkbox) status(struck bool) plan.Status {
	word := cmp.Or(statusWords[squash(box.mark)], nearStatusWords[squash(box.mark)])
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

// parentOf follows nesting, and then numbers: Kiro may set 2.1 level with 2.
func (c *checklist) parentOf(box *checkbox, id string) int {
	if outer, ok := parentID(id); ok {
		if all := c.byID[outer]; len(all) > 0 {
			nearest := all[len(all)-1]
			if !c.items[nearest].madeUpID && (box.parent == noParent || c.within(nearest, box.parent)) {
				return nearest
			}
		}
	}
	return box.parent
}

// joinWrapped moves into the title the lines that only carry its sentence on.
func joinWrapped(title string, body []sourceLine) (string, []sourceLine) {
	parts := []string{title}
	for ; len(body) > 0 && !body[0].code; body = body[1:] {
		first, _ := utf8.DecodeRuneInString(body[0].text)
		if !unicode.IsLower(first) || fieldPattern().MatchString(body[0].text) {
			break
		}
		parts = append(parts, body[0].text)
	}
	return strings.TrimSpace(strings.Join(parts, " ")), body
}

// field splits a line such as "- **Files**: a.go" into a squashed name and the rest.
func (line sourceLine) field() (name, rest string) {
	if line.code {
		return "", ""
	}
	text := trimBullet(line.text)
	if inner, ok := unwrap(text, "_"); ok {
		text = inner
	} else if inner, ok := unwrap(text, "**"); ok {
		text = strings.TrimSuffix(inner, ":") + ":"
	}
	match := fieldPattern().FindStringSubmatch(text)
	if match == nil {
		return "", ""
	}
	return squash(match[1]), text[len(match[0]):]
}

// valueLines counts the lines after body[at] that carry on its field: those
// indented further, or the list that follows a name on a line of its own.
func valueLines(body []sourceLine, at int) int {
	isBullet := func(line sourceLine) bool { return bulletPattern().MatchString(line.text) }
	_, rest := body[at].field()
	headsList := rest == "" && !isBullet(body[at])
	count := 0
	for _, line := range body[at+1:] {
		if line.indent <= body[at].indent && (!headsList || !isBullet(line)) {
			break
		}
		count++
	}
	return count
}

// splitBody separates a task's acceptance criteria from its other lines.
func splitBody(body []sourceLine) (details, doneWhen string) {
	var other []sourceLine
	var conditions []string
	for at := 0; at < len(body); at++ {
		switch name, rest := body[at].field(); name {
		case "ac", "acceptance", "acceptancecriteria", "acceptancetest", "donewhen", "definitionofdone", "dod",
			"successcriteria", "completioncriteria", "teststrategy", "independenttest", "verify", "verification", "validation",
			"完了条件", "受け入れ基準", "验收标准":
			count := valueLines(body, at)
			conditions = append(conditions, strings.TrimSpace(rest+"\n"+joinLines(body[at+1:at+1+count])))
			at += count
		default:
			other = append(other, body[at])
		}
	}
	return joinLines(other), paragraphs(conditions...)
}

// joinLines writes lines with "-" bullets and two spaces for each level, so
// that the text does not depend on how the file was indented.
func joinLines(lines []sourceLine) string {
	var out strings.Builder
	var levels []int
	codeIndent := -1
	for _, line := range lines {
		extra := 0
		if line.code && codeIndent >= 0 {
			extra = max(line.indent-codeIndent, 0)
		} else {
			for len(levels) > 0 && levels[len(levels)-1] >= line.indent {
				levels = levels[:len(levels)-1]
			}
			levels, codeIndent = append(levels, line.indent), -1
			if line.code {
				codeIndent = line.indent
			} else if bullet := bulletPattern().FindString(line.text); bullet != "" && !unicode.IsDigit(rune(bullet[0])) {
				line.text = "- " + line.text[len(bullet):]
			}
		}
		out.WriteString(strings.Repeat(" ", 2*(len(levels)-1)+extra) + line.text + "\n")
	}
	return strings.TrimSpace(out.String())
}
