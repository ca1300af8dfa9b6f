package prompts

import (
	"slices"
	"strings"
	"unicode"
)

// expand replaces each {name} in a template, in one pass, so that a value is
// never read as a template. {{ and }} write one brace. Braces round anything
// but a name, as in a JSON example, are kept as they are.
func expand(template string, value func(name string) string) string {
	var text strings.Builder
	open := 0 // braces kept as they are, whose closing ones are too
	for rest := template; rest != ""; {
		name, isVariable := leadingVariable(rest)
		switch {
		case isVariable:
			text.WriteString(value(name))
			rest = rest[len(name)+2:]
			continue
		case strings.HasPrefix(rest, "{{"), open == 0 && strings.HasPrefix(rest, "}}"):
			rest = rest[1:]
		case rest[0] == '{':
			open++
		case rest[0] == '}' && open > 0:
			open--
		}
		text.WriteByte(rest[0])
		rest = rest[1:]
	}
	return text.String()
}

func leadingVariable(text string) (string, bool) {
	if text[0] != '{' {
		return "", false
	}
	end := strings.IndexFunc(text[1:], func(r rune) bool {
		return r != '_' && r != '-' && r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}) + 1
	name := text[1:max(end, 1)]
	return name, text[end] == '}' && strings.ContainsFunc(name, unicode.IsLetter)
}

func unknownVariables(template string, known []string) []string {
	var unknown []string
	expand(template, func(name string) string {
		if !slices.Contains(known, name) && !slices.Contains(unknown, name) {
			unknown = append(unknown, name)
		}
		return ""
	})
	return unknown
}
