// Package shellline reads what a shell's command line would run and write. It runs nothing, so
// it does not see into scripts, aliases or variables.
package shellline

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/planstep/planstep/internal/sys/lists"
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
	// Replaces are the paths that it would remove or replace with all that is in them, if they exist.
	Replaces []string
	// Removes are those of Writes that are gone afterwards. In all three lists a path may be a pattern.
	Removes []string
	// Guessed is true if some of it could not be parsed, so that a Program may be any word.
	Guessed bool

	dir string
	// tentative is set while trying whether some arguments are a command.
	tentative bool
}

// Command is one program with its arguments.
type Command struct {
	// Program has no folder, and no extension of Windows'.
	Program string
	Args    []string
	// Doubtful is true if Program may in truth be an argument or a program's input, and so a secret.
	Doubtful bool
}

// Read parses a line as Bash would. One that Bash would refuse, as it does much of PowerShell, is split into words.
func Read(line string) Line {
	var l Line
	l.read(windowsHome().ReplaceAllLiteralString(line, "$HOME"), 0)
	l.Writes, l.Replaces = lists.Distinct(l.Writes), lists.Distinct(l.Replaces)
	return l
}

func (l *Line) read(line string, depth int) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || depth > deepest {
		l.guess(line, depth)
		return
	}
	// A change of folder ends with the shell that made it. Walk tells of the end of a node with nil.
	var leaving []func()
	piped := map[*syntax.Stmt]*syntax.Stmt{}
	syntax.Walk(file, func(node syntax.Node) bool {
		dir, leave := l.dir, func() {}
		switch node := node.(type) {
		case nil:
			leaving[len(leaving)-1]()
			leaving = leaving[:len(leaving)-1]
			return true
		case *syntax.Subshell, *syntax.CmdSubst:
			leave = func() { l.dir = dir }
		case *syntax.BinaryCmd:
			if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
				piped[node.Y] = node.X
			}
		case *syntax.Stmt:
			input := l.redirect(node.Redirs)
			if call, ok := node.Cmd.(*syntax.CallExpr); ok {
				l.run(words(call.Args), input+printedBy(piped[node]), depth)
			}
		}
		leaving = append(leaving, leave)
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
				input = join(r.Hdoc.Parts, inQuotes)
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

// ProgramName is the name by which a Command knows the program at this path.
func ProgramName(file string) string {
	name := strings.ToLower(file[strings.LastIndexAny(file, `/\`)+1:])
	for _, extension := range []string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}
