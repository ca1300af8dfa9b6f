package planfile

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/validate"
)

const (
	reference = `#?(?:[A-Za-z]{1,6}[-_]?)?\d+(?:\.\d+)*[a-z]?`
	// referenceList is ids and ranges of them, such as "T001, T004-T007 and T010".
	referenceList = reference + `(?:(?:\s*(?:[-–—,&+/]|\.\.|and|to|through)\s*)+` + reference + `)*`
)

var (
	// phrasePattern finds the words that lead a task's dependencies.
	phrasePattern = text.LazyRegexp(`(?i)(?:\b(?:depends (?:up)?on|dependent on|blocked by)\b[*_]*\s*:?` +
		`|(?:\b|_)(?:depends|depends_on|dependency|dependencies|deps|prerequisites?)[*_]*\s*:|(?:依赖|依存)[*_]*\s*[:：]` +
		`|(?:[(\[]|^(?:[-*+] )?[*_]*)(?:after|requires|needs|depends(?: (?:up)?on)?)\b[*_]*\s*:?)[*_\s]*`)
	// nextReferencePattern reads one id or range, and what may stand before it.
	nextReferencePattern = text.LazyRegexp(`^(?:[\s,;&+/、，*_\[\]` + "`" + `]|(?i:and|tasks?|steps?|items?)\b|-\s|\([^()]*\))*(` +
		reference + `)(?:\s*(?:[-–—~]|\.\.\.?|to|through)\s*(` + reference + `))?(?:\b|_)`)
	nonePattern     = text.LazyRegexp(`(?i)^\(?(?:(?:none|nothing|n/a|no dependencies)(?:\b|_)|[-–—]?\s*$|无|なし)`)
	allAbovePattern = text.LazyRegexp(`(?i)\ball (?:of )?(?:the )?(?:prior|previous|preceding|earlier|above)\b`)
	// sentencePattern reads a line of a "Dependencies" section, such as "T008 blocks T009, T015".
	sentencePattern = text.LazyRegexp(`^(?:[-*+] )?(` + referenceList + `)\s*(?:\([^()]*\)\s*)?:?\s*(?i:(blocks?|before|→|->)|depends? on|requires?|after|(?:is |are )?blocked by):?\s+(.+)`)
)

// dependencyStatements returns the text that follows each "depends on" and its like.
func dependencyStatements(title string, body []sourceLine) []string {
	var statements []string
	for at, line := range append([]sourceLine{{text: title}}, body...) {
		if line.code || !mayStateDependency(line.text) {
			continue
		}
		for _, span := range phrasePattern().FindAllStringIndex(line.text, 8) {
			statement := line.text[span[1]:]
			if statement == "" && at > 0 {
				statement = joinLines(body[at : at+valueLines(body, at-1)])
			}
			if statement != "" {
				statements = append(statements, statement)
			}
		}
	}
	return statements
}

// mayStateDependency spares most lines phrasePattern, which is slow on long ones.
func mayStateDependency(line string) bool {
	line = strings.ToLower(line)
	return slices.ContainsFunc([]string{"dep", "blocked", "prerequisite", "after", "requires", "needs", "依"},
		func(word string) bool { return strings.Contains(line, word) })
}

// references reads the ids that start a statement, up to the first other word.
// unknown has those that look like this file's ids and name no task.
func (c *checklist) references(statement string, from int) (found []int, unknown []string) {
	for len(found)+len(unknown) < validate.MaxSteps {
		match := nextReferencePattern().FindStringSubmatch(statement)
		if match == nil {
			break
		}
		statement = statement[len(match[0]):]
		first, ok := c.lookUp(match[1], from)
		if !ok && !c.looksLikeID(match[1]) || isQuantity(match[0], match[1], statement) {
			break
		}
		if !ok {
			unknown = append(unknown, match[1])
			continue
		}
		last := first
		if match[2] != "" {
			if last, ok = c.rangeEnd(match[1], match[2], from); !ok {
				last, unknown = first, append(unknown, match[2])
			}
		}
		for at := min(first, last); at <= max(first, last); at++ {
			if first == last || !c.within(from, at) {
				found = append(found, at)
			}
		}
	}
	return found, unknown
}

// isQuantity tells "after 2 days" from "after 2" and "after task 2 is done".
func isQuantity(matched, id, rest string) bool {
	word, spaced := strings.CutPrefix(rest, " ")
	return matched == id && strings.Trim(id, "0123456789") == "" && spaced && word != "" &&
		word[0] >= 'a' && word[0] <= 'z' && !nextReferencePattern().MatchString(rest)
}

func (c *checklist) looksLikeID(id string) bool {
	if letters := strings.TrimRight(idPrefix(id), "-_"); letters != "" && letters != "#" {
		return c.prefixes[strings.ToUpper(letters)]
	}
	return c.numbered > 0 && id[0] != '#'
}

func idPrefix(id string) string { return id[:strings.IndexAny(id, "0123456789")] }

// lookUp prefers the nearest task above, since numbers may start again in each section.
func (c *checklist) lookUp(id string, from int) (int, bool) {
	id = strings.TrimPrefix(id, "#")
	prefix := idPrefix(id)
	letters, number := strings.ToUpper(strings.TrimRight(prefix, "-_")), id[len(prefix):]
	for _, spelling := range []string{id, letters + number, letters + "-" + number} {
		for _, at := range slices.Backward(c.byID[spelling]) {
			if at < from && !c.items[at].madeUpID {
				return at, true
			}
		}
		if at, ok := c.find(spelling, from); ok {
			return at, true
		}
	}
	return 0, false
}

// rangeEnd finds the end of "T004-T007", which may be written "T004-007".
func (c *checklist) rangeEnd(first, last string, from int) (int, bool) {
	if idPrefix(last) == "" {
		last = idPrefix(first) + last
	}
	return c.lookUp(last, from)
}

// order gives each task its prerequisites: those it states, or else those that
// its place in the file implies.
func (c *checklist) order(prose []string) error {
	states := make([]bool, len(c.items))
	for at, statements := range c.statements {
		for _, statement := range statements {
			found, unknown := c.references(statement, at)
			for _, to := range found {
				c.want(at, to, stated)
			}
			for _, id := range unknown {
				c.wantID(at, id)
			}
			states[at] = states[at] || len(found) > 0 || nonePattern().MatchString(statement)
		}
		if slices.ContainsFunc(statements, allAbovePattern().MatchString) {
			states[at] = false
		}
		if c.edges > maxEdges {
			return errTooManyEdges
		}
	}
	for _, line := range prose {
		c.readSentence(line)
	}
	families := map[int][]int{}
	for at, it := range c.items {
		families[it.parent] = append(families[it.parent], at)
	}
	for _, siblings := range families {
		c.sequence(c.prerequisitesFirst(siblings), states)
	}
	return nil
}

// readSentence adds to the implied order and does not replace it: such a
// section lists the notable dependencies, not all of them.
func (c *checklist) readSentence(line string) {
	match := sentencePattern().FindStringSubmatch(strings.ReplaceAll(line, "**", ""))
	if match == nil || idPrefix(match[1]) == "" {
		return
	}
	waiting, _ := c.references(match[1], noParent)
	awaited, _ := c.references(match[3], noParent)
	if match[2] != "" {
		waiting, awaited = awaited, waiting
	}
	for _, from := range waiting {
		for _, to := range awaited {
			if c.edges > maxEdges {
				return
			}
			c.want(from, to, stated)
		}
	}
}

// prerequisitesFirst moves a task ahead of an earlier sibling that states a
// need for it, so that the implied order never contradicts a stated one.
func (c *checklist) prerequisitesFirst(siblings []int) []int {
	ordered := make([]int, 0, len(siblings))
	seen := map[int]bool{}
	var place func(at int)
	place = func(at int) {
		if seen[at] {
			return
		}
		seen[at] = true
		for _, e := range c.items[at].wants {
			if c.items[e.to].parent == c.items[at].parent {
				place(e.to)
			}
		}
		ordered = append(ordered, at)
	}
	for _, at := range siblings {
		place(at)
	}
	return ordered
}

// sequence makes each task wait for all before it, except that a run of [P]
// tasks under one heading do not wait for each other.
func (c *checklist) sequence(siblings []int, states []bool) {
	var loose []int // earlier tasks that nothing waits for yet
	var base []int  // what was loose when this run began
	previous := noParent
	for _, at := range siblings {
		if previous == noParent || !c.parallel[at] || !c.parallel[previous] || c.boxes[at].section != c.boxes[previous].section {
			base = slices.Clone(loose)
		}
		if !states[at] {
			for _, to := range base {
				c.want(at, to, byOrder)
			}
		}
		awaited := map[int]bool{}
		for _, e := range c.items[at].wants {
			awaited[e.to] = true
		}
		loose = append(slices.DeleteFunc(loose, func(to int) bool { return awaited[to] }), at)
		previous = at
	}
}
