package pddl

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/planstep/planstep/internal/sys/text"
)

// The limits on what is read.
const (
	MaxFileBytes  = 4 << 20
	maxNesting    = 64
	maxNameBytes  = 200
	maxParameters = 32
	// maxLiterals bounds an action's precondition, and its effect.
	maxLiterals = 500
	maxTypes    = 500
	maxFaults   = 10
)

// Fault is something wrong with a text, at a line.
type Fault struct {
	Line    int
	Message string
}

// ReadError lists the first faults of a text.
type ReadError struct {
	// Source names the text.
	Source string
	Faults []Fault
}

func (e *ReadError) Error() string {
	var lines []string
	for _, fault := range e.Faults {
		lines = append(lines, fmt.Sprintf("%s, line %d: %s", e.Source, fault.Line, fault.Message))
	}
	return strings.Join(lines, "\n")
}

// node is a word in lower case or, with none, a list in parentheses.
type node struct {
	line  int
	word  string
	items []node
}

func (n node) isList() bool { return n.word == "" }

// head is the word that a list begins with, if any.
func (n node) head() string {
	if len(n.items) == 0 {
		return ""
	}
	return n.items[0].word
}

func (n node) rest() []node { return n.items[min(1, len(n.items)):] }

// String is short and safe to print.
func (n node) String() string {
	switch {
	case !n.isList():
		return text.Quote(n.word)
	case len(n.items) == 0:
		return "()"
	}
	return "(" + text.Printable(text.Clip(n.head(), 60)) + " …)"
}

// reader collects faults, so that an author hears of several at once.
type reader struct{ faults []Fault }

func (r *reader) fail(at node, format string, args ...any) {
	if fault := (Fault{at.line, fmt.Sprintf(format, args...)}); !r.full() && !slices.Contains(r.faults, fault) {
		r.faults = append(r.faults, fault)
	}
}

func (r *reader) full() bool { return len(r.faults) >= maxFaults }

func (r *reader) unsupported(at node, what string) {
	r.fail(at, "%s is not supported: this planner reads STRIPS with typing, constants, equality, "+
		"negative conditions and constant action costs", what)
}

func (r *reader) err(source string) error {
	if r.faults == nil {
		return nil
	}
	slices.SortStableFunc(r.faults, func(a, b Fault) int { return a.Line - b.Line })
	return &ReadError{source, r.faults}
}

// parse returns the top-level nodes of a text, or none if its parentheses do not match.
func (r *reader) parse(source string) []node {
	if len(source) > MaxFileBytes {
		r.fail(node{line: 1}, "the text is longer than %d MiB", MaxFileBytes>>20)
		return nil
	}
	open, here := []node{{}}, node{}
	add := func(n node) { open[len(open)-1].items = append(open[len(open)-1].items, n) }
	spread := strings.NewReplacer("(", " ( ", ")", " ) ", "?", " ?", "\uFEFF", " ")
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source)) {
		here.line++
		code, _, _ := strings.Cut(line, ";")
		for word := range strings.FieldsSeq(spread.Replace(strings.ToLower(code))) {
			switch {
			case word == "(" && len(open) > maxNesting:
				r.fail(here, "parentheses nest more than %d deep", maxNesting)
				return nil
			case word == "(":
				open = append(open, here)
			case word == ")" && len(open) == 1:
				r.fail(here, "a ) here closes nothing")
				return nil
			case word == ")":
				list := open[len(open)-1]
				open = open[:len(open)-1]
				add(list)
			default:
				add(node{line: here.line, word: word})
			}
		}
	}
	if len(open) > 1 {
		at := unclosed(open[1:])
		r.fail(at, "a ) is missing from the %s that opens here", at)
		return nil
	}
	return open[0].items
}

// unclosed picks the list to blame: a section that has swallowed the next, or else the innermost open one.
func unclosed(open []node) node {
	isSection := func(n node) bool { return strings.HasPrefix(n.head(), ":") }
	for _, section := range slices.Concat(open[0].items, open[1:]) {
		if isSection(section) && slices.ContainsFunc(section.items, isSection) {
			return section
		}
	}
	return open[len(open)-1]
}

// name returns a word that is fit to be a name. A variable's begins with "?".
func (r *reader) name(n node, variable bool) string {
	bare, marked := strings.CutPrefix(n.word, "?")
	odd := func(c rune) bool {
		return !unicode.In(c, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("-_.", c)
	}
	switch {
	case variable && !marked:
		r.fail(n, "expected a variable such as ?x, not %s", n)
	case bare == "" || marked && !variable || bare[0] == '-' || strings.ContainsFunc(bare, odd):
		r.fail(n, "expected a name of letters, digits, - and _, not %s", n)
	case len(bare) > maxNameBytes:
		r.fail(n, "a name is longer than %d bytes", maxNameBytes)
	default:
		return n.word
	}
	return ""
}

// definition reads "(define (KIND NAME) SECTION...)".
func (r *reader) definition(source, kind string) (name string, whole node, sections []node) {
	nodes := r.parse(source)
	if r.faults != nil {
		return "", whole, nil
	}
	if len(nodes) == 0 {
		r.fail(node{line: 1}, "there is no (define (%s NAME) …) in it", kind)
		return "", whole, nil
	}
	switch whole = nodes[0]; {
	case whole.head() != "define" || len(whole.items) < 2:
		r.fail(whole, "expected (define (%s NAME) …), not %s", kind, whole)
	case whole.items[1].head() != kind || len(whole.items[1].items) != 2:
		r.fail(whole.items[1], "expected (%s NAME), not %s", kind, whole.items[1])
	case len(nodes) > 1:
		r.fail(nodes[1], "%s stands after the end of the %s; a ) may have come too early", nodes[1], kind)
	default:
		return r.name(whole.items[1].items[1], false), whole, whole.items[2:]
	}
	return "", whole, nil
}

// sections groups the sections by keyword, and refuses those that are not known.
func (r *reader) sections(sections []node, known ...string) map[string][]node {
	grouped := map[string][]node{}
	for _, section := range sections {
		switch keyword := section.head(); {
		case slices.Contains(known, keyword):
			grouped[keyword] = append(grouped[keyword], section)
		case strings.HasPrefix(keyword, ":"):
			r.unsupported(section, "the section "+section.String())
		default:
			r.fail(section, "expected a section, one of %s, not %s", strings.Join(known, " "), section)
		}
	}
	for _, section := range grouped[":requirements"] {
		for _, n := range section.rest() {
			if !slices.Contains(requirements, n.word) {
				r.unsupported(n, "the requirement "+n.String())
			}
		}
	}
	return grouped
}

var requirements = []string{":strips", ":typing", ":equality", ":negative-preconditions", ":action-costs"}
