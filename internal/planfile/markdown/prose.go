package markdown

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
)

var (
	// verbPattern follows the subject of a sentence such as "T008 blocks T009, T015".
	verbPattern = text.LazyRegexp(`(?i)^\s*(?:(?:` + remark + `)\s*)?[:：]?\s*(?:[-–—] )?(?:(?:is|are|also|all` +
		`|both) )*` +
		`((?:no longer|does not|do not|doesn't|don't|not) )?(?:(?:(?:must|should|can|needs? to|has to` +
		`|have to) )?(?:only )?(?:be )?` +
		`(?:completed?|done|finish(?:ed)?|runs?|comes?|starts?|begins?|lands?|happens?)(?: in parallel)? )?` +
		`(?:(` + dependsOnWords + `|` + dependencyLabels + `|` + afterWords + `|require|need|waits? for|` +
		asianDependencyLabels + `|←|<-)` +
		`|(` + beforeWords + `|block|before|precedes?|→|-+>|=>))\s*[:：]?\s*`)
	orderWordPattern = text.LazyRegexp(`(?i)\b(?:depends?|before|after|block(?:s|ed)|requires?|prerequisite` +
		`|then|until|once|wait)\b|→|->|依[赖存]`)
	dependencyColumnPattern = text.LazyRegexp(`(?i)^(?:` + dependsOnWords + `|` + dependencyLabels + `|` +
		afterWords + `|` + asianDependencyLabels + `)$`)
	reverseColumnPattern = text.LazyRegexp(`(?i)^(?:` + beforeWords + `|unblocks|enables)$`)
)

var unemphasise = strings.NewReplacer("**", "", "`", "")

// readProse takes the order from the sentences and tables outside the tasks' own lines.
func (c *checklist) readProse(lines []sourceLine) {
	for _, line := range lines {
		switch row := c.rows[line.number]; {
		case line.code || c.sentences[line.number] || c.Edges > draft.MaxEdges:
		case row != nil:
			c.readRow(line, row)
		case !line.tableHead && !strings.HasPrefix(line.text, "|"):
			c.readLine(line, unemphasise.Replace(trimBullet(line.text)))
		}
	}
}

func (c *checklist) readLine(line sourceLine, plain string) {
	if !strings.ContainsAny(plain, "0123456789") {
		return
	}
	for sentence := range strings.SplitSeq(strings.ReplaceAll(plain, ". ", "; "), "; ") {
		label, afterLabel, _ := strings.Cut(sentence, ": ")
		if c.readSentence(line, sentence) || c.readSentence(line, afterLabel) {
			c.sentences[line.number] = true
		} else if !line.inTask && (c.mayStateOrder(sentence) || c.onlyNamesTasks(label) &&
			c.onlyNamesTasks(afterLabel)) {
			c.doubtLine(line, draft.NotADependency)
		}
	}
}

// onlyNamesTasks tells the two sides of "T3: T1, T2", which does not say who waits for whom.
func (c *checklist) onlyNamesTasks(list string) bool {
	r := c.references(list, draft.NoParent)
	return len(r.found) > 0 && !r.plain && !r.group && strings.Trim(r.rest, " .") == ""
}

// mayStateOrder reports whether a sentence has two tasks on either side of a word such as "until".
func (c *checklist) mayStateOrder(sentence string) bool {
	namesTask := func(part string) bool {
		return slices.ContainsFunc(laterReferencePattern().FindAllStringSubmatch(part, 20), func(m []string) bool {
			r := c.references(m[2], draft.NoParent)
			return len(r.found) > 0 && !r.plain && !r.group
		})
	}
	if first, last := strings.IndexAny(sentence, "0123456789"), strings.LastIndexAny(sentence,
		"0123456789"); last-first < 4 {
		return false
	}
	word := orderWordPattern().FindStringIndex(sentence)
	return word != nil && namesTask(sentence[:word[0]]) && namesTask(sentence[word[1]:])
}

// readSentence adds to the implied order and does not replace it: such
// sentences list the notable dependencies, not all of them.
func (c *checklist) readSentence(line sourceLine, sentence string) (understood bool) {
	for subject := c.references(sentence, draft.NoParent); !subject.empty() && c.Edges <= draft.MaxEdges; {
		verb := verbOf(subject.rest)
		if verb == nil || subject.plain && !c.statesID(subject.found) {
			break
		}
		s := statement{line: line, text: subject.rest[len(verb[0]):], denied: verb[1] != "", reversed: verb[3] != "",
			labelled: true}
		object, unsure := c.worded(s, draft.NoParent)
		if object.empty() && (subject.group || subject.plain || line.inTask) {
			break
		}
		understood = true
		if unsure || len(subject.unknown) > 0 || object.empty() && !nonePattern().MatchString(s.text) &&
			!allAbovePattern().MatchString(s.text) {
			c.doubtLine(line, draft.NotADependency)
		}
		c.relate(subject, object, s)
		if !strings.ContainsAny(verb[0], "→>") {
			break
		}
		subject = object // a chain of arrows
	}
	return understood
}

// verbOf matches as verbPattern does. That is slow, so the commonest cases go without it.
func verbOf(rest string) []string {
	for _, verb := range [][]string{{" → ", "", "", "→"}, {" -> ", "", "", "->"}, {" depends on ", "", "depends on",
		""}} {
		if after, ok := strings.CutPrefix(rest, verb[0]); ok && strings.HasPrefix(after, "T") {
			return slices.Clone(verb)
		}
	}
	return verbPattern().FindStringSubmatch(rest)
}

func (c *checklist) statesID(tasks []int) bool { return len(tasks) > 0 && !c.Items[tasks[0]].MadeUpID }

// relate makes the tasks of a subject wait for those of an object, or the other way round.
func (c *checklist) relate(subject, object referenced, s statement) {
	for _, one := range subject.found {
		for _, id := range object.unknown {
			if s.reversed {
				c.doubtLine(s.line, draft.NotADependency)
			} else if !s.denied {
				c.WantID(one, id)
			}
		}
		for _, other := range object.found {
			from, to := one, other
			if s.reversed {
				from, to = to, from
			}
			switch {
			case c.Edges > draft.MaxEdges:
				return
			case s.denied:
				c.Edges++
				c.denied[[2]int{from, to}] = true
			case !subject.group || to > from: // sections follow one another as it is
				c.Want(from, to, draft.Stated)
			}
		}
	}
}

// readRow reads a table with a column such as "Depends on", which lists all of a task's prerequisites.
func (c *checklist) readRow(line sourceLine, r *row) {
	columns := r.table.columns
	for i := range min(len(r.cells), len(columns)) {
		cell := r.plain(i)
		reversed := reverseColumnPattern().MatchString(columns[i])
		if i == 0 || !reversed && !dependencyColumnPattern().MatchString(columns[i]) {
			continue
		}
		c.sentences[line.number] = true
		subject := c.named(r.plain(0))
		if len(subject.found) == 0 && i > 1 {
			subject = c.named(r.plain(1))
		}
		s := statement{line: line, text: cell, reversed: reversed, labelled: true}
		switch {
		case len(subject.found) == 0 && !line.inTask:
			c.doubtLine(line, draft.NotADependency)
		case subject.group:
			object, _ := c.worded(s, draft.NoParent)
			if object.plain {
				object = c.references(columns[0]+" "+cell, draft.NoParent)
			}
			c.relate(subject, object, s)
		default:
			for _, at := range subject.found {
				c.state(at, s)
			}
		}
	}
}

// named finds the tasks that a text names by their ids or by a whole title.
func (c *checklist) named(name string) referenced {
	if at, ok := c.byTitle[draft.Squash(name)]; ok {
		return referenced{found: []int{at}}
	}
	if label := parseHeadingLabel(name); label.id != "" && label.group == "" {
		name = label.id
	}
	return c.references(name, draft.NoParent)
}
