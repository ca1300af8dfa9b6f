package protect

import (
	"regexp"
	"slices"
	"strings"
)

// Why a change to a protected file is put to a person.
const (
	deleted        = "deleted or moved"
	changed        = "changed"
	madeALink      = "changed, and is a link"
	lostALine      = "changed: a line is gone or reworded"
	testGainedCode = "changed: a test that was there gains a statement"
	gainedOther    = "changed: it gains code that can act on the tests that were there"
	gainedBypass   = "gains a skip, a focus, a build tag or a way round the tests"
	cutDown        = "appeared during the plan, and has been cut down since"
	notKept        = "cannot be compared: neither this data folder nor the repository has what they were"
	firstToRunThem = "decides how the tests run, which nothing did before"
	runsTheTests   = "changed, and decides how the tests run"
)

// whyAsk returns "" if a file of tests has only been added to. before is empty for a new file.
func (l *language) whyAsk(before, after string) string {
	old, now := l.outline(before), l.outline(after)
	if l.bypasses(now) > l.bypasses(old) {
		return gainedBypass
	}
	if len(old) == 0 {
		return ""
	}
	return l.compare(old, now, l.whyNotBesideTests)
}

func (l *language) bypasses(statements []*statement) int {
	return l.bypass.count(codeOf(statements...)) + l.directive.count(textOf(statements...))
}

// compare requires each old statement to be there still, in its order. whyNot judges those that are added.
func (l *language) compare(old, now []*statement, whyNot func(added *statement, old []*statement) string) string {
	isImport := func(s *statement) bool { return l.imports.matches(strings.ReplaceAll(codeOf(s), "\n", " ")) }
	old, now = slices.DeleteFunc(slices.Clone(old), isImport), slices.DeleteFunc(slices.Clone(now), isImport)
	var added []*statement
	for _, was := range old {
		// Of several that start alike, such as a table's rows, the one that is the same throughout is meant.
		whole := textOf(was)
		at := slices.IndexFunc(now, func(s *statement) bool { return s.text == was.text && textOf(s) == whole })
		if at < 0 {
			at = slices.IndexFunc(now, func(s *statement) bool { return s.text == was.text })
		}
		if at < 0 {
			return lostALine
		}
		if why := l.compare(was.body, now[at].body, l.whyNotWithin(was)); why != "" {
			return why
		}
		added, now = append(added, now[:at]...), now[at+1:]
	}
	for _, s := range append(added, now...) {
		if s.isComment() {
			continue
		}
		if why := whyNot(s, old); why != "" {
			return why
		}
	}
	return ""
}

var (
	tableOfCases = re(`(?i)tests|cases|\bstruct\b|\brange\b|parametrize|\.each\b`)
	rowOfTable   = re(`(?s)\A([{(\[]|"": ?\{|pytest\.param\().*,\z`)
)

// whyNotWithin returns the judge of what is added to a statement's body.
func (l *language) whyNotWithin(parent *statement) func(*statement, []*statement) string {
	if l.group.matches(parent.code) {
		return l.whyNotBesideTests
	}
	return func(added *statement, _ []*statement) string {
		if tableOfCases.matches(parent.code) && rowOfTable.matches(codeOf(added)) {
			return ""
		}
		return testGainedCode
	}
}

// whyNotBesideTests allows a new test, or a declaration whose name hides nothing that the old statements use.
func (l *language) whyNotBesideTests(added *statement, old []*statement) string {
	if !l.addition.matches(added.code) || l.hook.matches(codeOf(added)) {
		return gainedOther
	}
	name := strings.Join(l.addition().FindStringSubmatch(added.code)[1:], "")
	if name == "" || name == "_" {
		return ""
	}
	if code := codeOf(old...); strings.Contains(code, name) && regexp.MustCompile(
		`(^|[^\w$.])`+regexp.QuoteMeta(name)+`($|[^\w$])`).MatchString(code) {
		return gainedOther
	}
	return ""
}

// size is how much a file holds. In a language that is not known, any line counts.
type size struct{ tests, lines int }

func sizeOf(file, source string) (s size) {
	if l := languageOf(file); l != nil {
		source = codeOf(l.outline(source)...)
		s.tests = l.test.count(source)
	}
	s.lines = len(strings.FieldsFunc(source, func(r rune) bool { return r == '\n' }))
	return s
}
