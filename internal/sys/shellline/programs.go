package shellline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// wrapper is a program that runs the rest of its arguments.
type wrapper struct {
	// valued are its flags that take the next word, and operands counts the words before the command.
	valued   string
	operands int
}

var wrappers = map[string]wrapper{
	"builtin": {}, "command": {}, "nohup": {}, "setsid": {}, "busybox": {}, "call": {}, "unbuffer": {},
	"doas":    {valued: "-u -C"},
	"env":     {valued: "-u -C --unset --chdir"},
	"exec":    {valued: "-a"},
	"flock":   {valued: "-w -E --timeout", operands: 1},
	"ionice":  {valued: "-c -n"},
	"nice":    {valued: "-n --adjustment"},
	"stdbuf":  {valued: "-i -o -e"},
	"sudo":    {valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir"},
	"time":    {valued: "-f -o"},
	"timeout": {valued: "-k -s --signal --kill-after", operands: 1},
	"watch":   {valued: "-n --interval"},
	"xargs":   {valued: "-a -d -E -I -L -n -P -s --max-args --max-procs --delimiter --arg-file"},

	// These run a project's own tools.
	"bundle exec": {}, "pipenv run": {}, "poetry run": {}, "pnpm exec": {}, "pnpm dlx": {}, "yarn dlx": {}, "bunx": {},
	"npm exec": {valued: "-p --package"},
	"npx":      {valued: "-p --package"},
	"uv run":   {valued: "-p --python --with --project --directory --env-file --extra --group --package"},
	"uvx":      {valued: "-p --python --with --from"},
}

// run notes a command, and what it runs and writes in turn.
func (l *Line) run(argv []string, input string, depth int) {
	for len(argv) > 0 && strings.Contains(argv[0], "=") && !strings.ContainsAny(argv[0][:1], `/.\~`) {
		argv = argv[1:] // a variable, as env and sudo take them
	}
	if len(argv) == 0 {
		return
	}
	program, args := ProgramName(argv[0]), argv[1:]
	program, _, _ = strings.Cut(program, "@") // a version, as npx takes one
	if program == "" || strings.Contains(program, unknown) {
		return
	}
	l.Commands = append(l.Commands, Command{Program: program, Args: args})
	if program == "git" {
		args = l.git(args)
	}
	if w, wraps := wrappers[program]; wraps {
		l.unwrap(program, w, args, input, depth)
		return
	}
	if w, wraps := wrappers[program+" "+cmp.Or(args...)]; wraps {
		l.unwrap(program, w, args[1:], input, depth)
		return
	}
	switch program {
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "su", "script":
		dir, first, line := l.dir, len(l.Commands), script(args, input)
		l.read(line, depth+1)
		if l.dir = dir; line == input { // su reads a password there
			l.doubtFrom(first)
		}
	case "eval":
		l.read(strings.Join(args, " "), depth+1)
	case "cmd", "powershell", "pwsh":
		if i := slices.IndexFunc(args, startsWindowsScript); i >= 0 {
			l.read(strings.Join(args[i+1:], " "), depth+1)
		}
	case "cd", "pushd", "set-location":
		if folders := operands(args); slices.Contains(args, "-") {
			l.dir = unknown
		} else if folders != nil {
			l.dir = l.from(folders[0])
		} else {
			l.dir = "~"
		}
	case "popd":
		l.dir = unknown
	case "echo", "printf", "grep", "rg": // their arguments are prose
	default:
		if !l.change(program, args, input) && !l.tentative {
			l.tryAsWrapper(program, args, depth)
		}
	}
}

// runVerb is how programs announce a command among their arguments, as in "direnv exec", "git submodule foreach"
// and "find -exec".
var runVerb = text.LazyRegexp(`^-{0,2}(exec|execdir|run|foreach|x|command)$`)

// tryAsWrapper finds the command in a program that is not known to run one. After a runVerb it may
// start at any of the next few words, and after "--" at the next.
func (l *Line) tryAsWrapper(program string, args []string, depth int) {
	const reach = 12
	inner := Line{dir: l.dir}
	until := -1
	if program == "ssh" {
		until = reach
	}
	for i, arg := range args {
		flag, value, joined := strings.Cut(arg, "=")
		inner.dir, inner.tentative = l.dir, false
		switch {
		case joined && runVerb().MatchString(flag):
			inner.read(value, depth+1)
		case runVerb().MatchString(arg):
			until = i + reach
		case arg == "--" && program != "git": // where it introduces paths
			until = max(until, i+1)
		case i > until || isFlag(arg):
		case strings.ContainsAny(arg, " \t\n"):
			inner.read(arg, depth+1)
		default:
			inner.tentative = true
			inner.run(args[i:], "", depth+1)
		}
	}
	inner.doubtFrom(0)
	l.Commands = append(l.Commands, inner.Commands...)
	l.Writes, l.Replaces = append(l.Writes, inner.Writes...), append(l.Replaces, inner.Replaces...)
}

func (l *Line) unwrap(program string, w wrapper, args []string, input string, depth int) {
	argv, sure := w.command(args)
	if !sure {
		defer l.doubtFrom(len(l.Commands))
	}
	switch {
	case len(argv) == 0, program == "command" && strings.EqualFold(args[0], "-v"):
	case program == "watch", program == "env" && slices.Contains(args, "-S"):
		l.read(strings.Join(argv, " "), depth+1)
	case program == "xargs":
		l.run(slices.Concat(argv, strings.Fields(input)), "", depth)
	default:
		l.run(argv, input, depth)
	}
}

func (l *Line) doubtFrom(first int) {
	for i := first; i < len(l.Commands); i++ {
		l.Commands[i].Doubtful = true
	}
}

// command returns what the wrapper runs. That is not sure if it follows a flag which may take a value.
func (w wrapper) command(args []string) (argv []string, sure bool) {
	sure = true
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if sure = args[0] == "--" || strings.Contains(args[0], "="); len(args) > 1 && among(w.valued)(args[0]) {
			args, sure = args[1:], true
		}
		args = args[1:]
	}
	return args[min(w.operands, len(args)):], sure
}

// script returns what a shell is told to run: the word after -c, or its input if it is given no file.
func script(args []string, input string) string {
	for i, arg := range args {
		if rest := operands(args[i+1:]); isFlag(arg) && arg[1] != '-' && strings.Contains(arg, "c") && rest != nil {
			return rest[0]
		}
	}
	if _, files := takeValues(args, func(flag string) bool { return strings.HasSuffix(flag, "o") }); files == nil {
		return input
	}
	return ""
}

func startsWindowsScript(arg string) bool {
	return slices.Contains([]string{"/c", "/k", "-c", "-command"}, strings.ToLower(arg))
}

func operands(args []string) (list []string) {
	for _, arg := range args {
		if !isFlag(arg) {
			list = append(list, arg)
		}
	}
	return list
}
