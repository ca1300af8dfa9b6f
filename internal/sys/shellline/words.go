package shellline

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func words(list []*syntax.Word) []string {
	argv := make([]string, len(list))
	how := unquoted
	for i, w := range list {
		argv[i] = join(w.Parts, how)
		if program := ProgramName(argv[0]); isWindowsShell(program) || windowsVerb(program) != "" {
			how = onWindows
		}
	}
	return argv
}

// quoting says what a backslash means.
type quoting int

const (
	unquoted quoting = iota
	inQuotes
	onWindows
)

func word(w *syntax.Word) string { return join(w.Parts, unquoted) }

func join(parts []syntax.WordPart, how quoting) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(unescape(part.Value, how))
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			b.WriteString(join(part.Parts, max(how, inQuotes)))
		case *syntax.ParamExp:
			if part.Param != nil && part.Param.Value == "HOME" {
				b.WriteString("~")
			} else if part.Param != nil && part.Param.Value == "PWD" {
				b.WriteString(".")
			} else {
				b.WriteString(unknown)
			}
		case *syntax.CmdSubst:
			b.WriteString(lookedUp(part))
		default:
			b.WriteString(unknown)
		}
	}
	return b.String()
}

// unescape takes out a shell's backslashes, and leaves those of a path on Windows.
func unescape(s string, how quoting) string {
	if how == onWindows || !strings.Contains(s, `\`) || strings.HasPrefix(s, `.\`) || strings.Contains(s, `:\`) {
		return s
	}
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && (how == unquoted || strings.IndexByte("\"\\$`", s[i+1]) >= 0) {
			i++
		}
		b.WriteByte(s[i])
	}
	return b.String()
}

// lookedUp returns NAME for $(which NAME) and $(command -v NAME).
func lookedUp(substitution *syntax.CmdSubst) string {
	if len(substitution.Stmts) == 1 {
		call, ok := substitution.Stmts[0].Cmd.(*syntax.CallExpr)
		if ok && len(call.Args) > 1 && (call.Args[0].Lit() == "which" || call.Args[0].Lit() == "command") {
			return call.Args[len(call.Args)-1].Lit()
		}
	}
	return unknown
}
