// Package shellline reads what a shell's command line would run and write. It runs nothing, so
// it does not see into scripts, aliases or variables.
package shellline

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unknown stands in a word for a part that only a running shell could fill in.
const unknown = "\x00"

// deepest bounds shells within shells.
const deepest = 8

// Line is what a command line does.
type Line struct {
	// Commands include both a wrapper, such as sudo, and what it runs.
	Commands []Command
	// Writes are the files that it plainly changes, relative to where it starts unless they are absolute.
	Writes []string
	// Guessed is true if some of it could not be parsed, so that a Program may be any word.
	Guessed bool

	dir string
}

// Command is one program with its arguments.
type Command struct {
	// Program has no folder, and no extension of Windows'.
	Program string
	Args    []string
}

// Read parses a line as Bash would. One that Bash would refuse, as it does much of PowerShell, is split into words.
func Read(line string) Line {
	var l Line
	l.read(line, 0)
	return l
}

func (l *Line) read(line string, depth int) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || depth > deepest {
		l.guess(line, depth)
		return
	}
	piped := map[*syntax.Stmt]*syntax.Stmt{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			if node.Op == syntax.Pipe {
				piped[node.Y] = node.X
			}
		case *syntax.Stmt:
			input := l.redirect(node.Redirs)
			if call, ok := node.Cmd.(*syntax.CallExpr); ok {
				l.run(words(call.Args), input+printedBy(piped[node]), depth)
			}
		}
		return true
	})
}

// redirect notes the files that a command's output goes to, and returns the text that it is given as input.
func (l *Line) redirect(redirects []*syntax.Redirect) (input string) {
	for _, r := range redirects {
		switch r.Op {
		case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll:
			l.write(word(r.Word))
		case syntax.WordHdoc:
			input = word(r.Word)
		case syntax.Hdoc, syntax.DashHdoc:
			if r.Hdoc != nil {
				input = join(r.Hdoc.Parts, true)
			}
		}
	}
	return input
}

// printedBy returns what the left side of a pipe prints, where the line itself says so.
func printedBy(s *syntax.Stmt) string {
	if s == nil {
		return ""
	}
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return ""
	}
	switch argv := words(call.Args); argv[0] {
	case "echo", "printf":
		return strings.ReplaceAll(strings.Join(argv[1:], " "), `\n`, "\n")
	case "cat":
		return new(Line).redirect(s.Redirs)
	}
	return ""
}

func (l *Line) guess(line string, depth int) {
	l.Guessed = true
	for part := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(";&|\n(){}`", r) }) {
		var argv []string
		for i, piece := range strings.Split(strings.ReplaceAll(part, "'", `"`), `"`) {
			if quoted := i%2 == 1; quoted {
				argv = append(argv, piece)
			} else {
				argv = append(argv, strings.Fields(piece)...)
			}
		}
		if depth <= deepest+1 {
			l.run(argv, "", depth+1)
		}
	}
}

func (l *Line) write(file string) {
	if file == "" || strings.Contains(file, unknown) || strings.HasPrefix(file, "/dev/") || file == "NUL" {
		return
	}
	if file = l.from(file); !strings.Contains(file, unknown) && !slices.Contains(l.Writes, file) {
		l.Writes = append(l.Writes, file)
	}
}

// from returns a path as seen from where the line starts.
func (l *Line) from(file string) string {
	if path.IsAbs(file) || filepath.IsAbs(file) || strings.HasPrefix(file, "~") {
		return file
	}
	return path.Join(l.dir, file)
}

// ProgramName is the name by which a Command knows the program at this path.
func ProgramName(file string) string {
	name := strings.ToLower(file[strings.LastIndexAny(file, `/\`)+1:])
	for _, extension := range []string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}

// Is reports whether the command is the one that a pattern such as "git push" names. The pattern's
// flags may stand anywhere. Its other words must come first, but for flags and what may be their values.
func (c Command) Is(pattern string) bool {
	wanted := strings.Fields(pattern)
	if len(wanted) == 0 || ProgramName(wanted[0]) != c.Program {
		return false
	}
	var operands []string
	for _, want := range wanted[1:] {
		given := func(arg string) bool { return arg == want || strings.HasPrefix(arg, want+"=") }
		if !isFlag(want) {
			operands = append(operands, want)
		} else if !slices.ContainsFunc(c.Args, given) {
			return false
		}
	}
	mayBeValue := false
	for _, arg := range c.Args {
		switch {
		case len(operands) == 0:
			return true
		case arg == operands[0]:
			operands = operands[1:]
		case !isFlag(arg) && !mayBeValue:
			return false
		}
		mayBeValue = isFlag(arg) && !strings.Contains(arg, "=")
	}
	return len(operands) == 0
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }
