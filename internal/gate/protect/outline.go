package protect

import "strings"

// line is a line of source. One that opens a long string or a block comment runs on to where that ends.
type line struct {
	indent int
	// text is the line with one space for each gap outside strings, so that aligning it anew changes nothing.
	// code is that without comments, and with nothing in its strings.
	text, code string
}

// lines returns a source's lines that are not blank.
func (l *language) lines(source string) (all []line) {
	source = strings.ReplaceAll(strings.TrimPrefix(source, "\ufeff"), "\r\n", "\n")
	for source != "" {
		rest := strings.TrimLeft(source, " \t")
		indent := len(source) - len(rest)
		var text, code strings.Builder
		for rest != "" && rest[0] != '\n' {
			token, asCode := l.token(rest)
			if rest = rest[len(token):]; asCode == " " {
				token = " "
			}
			text.WriteString(token)
			code.WriteString(asCode)
		}
		if source = strings.TrimPrefix(rest, "\n"); strings.TrimSpace(text.String()) != "" {
			all = append(all, line{indent, strings.TrimSpace(text.String()), strings.TrimSpace(code.String())})
		}
	}
	return all
}

// token returns the comment, string, gap or byte that a source starts with, and what stands for it in code.
func (l *language) token(source string) (token, code string) {
	// upTo ends a token after a closing mark that no backslash escapes, or else before a stop.
	upTo := func(from int, mark string, escapes bool, stops string) string {
		for i := from; i < len(source); i++ {
			switch {
			case mark != "" && strings.HasPrefix(source[i:], mark):
				return source[:i+len(mark)]
			case strings.IndexByte(stops, source[i]) >= 0:
				return source[:i]
			case escapes && source[i] == '\\':
				i++
			}
		}
		return source
	}
	for _, quote := range l.longQuotes {
		if strings.HasPrefix(source, quote) {
			return upTo(len(quote), quote, quote != l.rawQuote, ""), `""`
		}
	}
	switch first := source[:1]; {
	case strings.HasPrefix(source, l.comment):
		return upTo(0, "", false, "\n"), ""
	case l.blockComments && strings.HasPrefix(source, "/*"):
		return upTo(2, "*/", false, ""), ""
	case strings.Contains(l.quotes, first):
		return upTo(1, first, true, "\n"), `""`
	case first == " " || first == "\t":
		return source[:len(source)-len(strings.TrimLeft(source, " \t"))], " "
	case first == `\` && len(source) > 1:
		return source[:2], source[:2]
	default:
		return first, first
	}
}

// statement is a line with those that are indented under it. Code that people write nests in this way in every
// language, and what does not is only asked about.
type statement struct {
	// text and code are its first line, after its annotations.
	text, code string
	// body ends with the line that closes it, if there is one.
	body []*statement

	indent int
}

// outline reads a source into statements.
func (l *language) outline(source string) []*statement {
	root := &statement{indent: -1}
	open := []*statement{root}
	for _, next := range l.lines(source) {
		closes := next.code != "" && strings.Contains(")]}", next.code[:1])
		for len(open) > 1 && next.code != "" && open[len(open)-1].indent > next.indent {
			open = open[:len(open)-1]
		}
		last := open[len(open)-1]
		sibling := last.indent == next.indent && next.code != "" && !closes
		if sibling && last.isAnnotation(l) {
			last.text, last.code = last.text+"\n"+next.text, last.code+"\n"+next.code
			continue
		}
		if sibling {
			open = open[:len(open)-1]
			last = open[len(open)-1]
		}
		added := &statement{text: next.text, code: next.code, indent: next.indent}
		if next.code == "" { // a comment opens and closes nothing, wherever it stands
			for _, outer := range open {
				if outer.indent < next.indent {
					last = outer
				}
			}
		} else if !closes || last.indent != next.indent {
			open = append(open, added)
		}
		last.body = append(last.body, added)
	}
	return root.body
}

// isAnnotation reports whether the statement that some annotations are about is still to come.
func (s *statement) isAnnotation(l *language) bool {
	return l.annotation.matches(s.code[strings.LastIndexByte(s.code, '\n')+1:])
}

func (s *statement) isComment() bool { return s.code == "" }

// codeOf and textOf return statements with all that is in them.
func codeOf(statements ...*statement) string {
	return flatten(statements, func(s *statement) string { return s.code })
}

func textOf(statements ...*statement) string {
	return flatten(statements, func(s *statement) string { return s.text })
}

func flatten(statements []*statement, part func(*statement) string) string {
	var lines []string
	var add func([]*statement)
	add = func(statements []*statement) {
		for _, s := range statements {
			if line := part(s); line != "" {
				lines = append(lines, line)
			}
			add(s.body)
		}
	}
	add(statements)
	return strings.Join(lines, "\n")
}
