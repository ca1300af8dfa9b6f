package shellline

import (
	"cmp"
	"slices"
	"strings"
)

// git notes the files that git is told to remove, move or restore, and returns the arguments from the subcommand on.
// It gives each switch before that an empty value, so that the subcommand is not taken for one.
func (l *Line) git(args []string) []string {
	outer, command := l.dir, &l.Commands[len(l.Commands)-1]
	defer func() { l.dir = outer }()
	var options []string
	for ; len(args) > 0 && isFlag(args[0]); args = args[1:] {
		if len(args) > 1 && among("-C -c --git-dir --work-tree --namespace --config-env --attr-source")(args[0]) {
			if args[0] == "-C" {
				l.dir = l.from(args[1])
			}
			options, args = append(options, args[:2]...), args[1:]
		} else if strings.Contains(args[0], "=") {
			options = append(options, args[0])
		} else {
			options = append(options, args[0]+"=")
		}
	}
	command.Args = append(options, args...)
	switch subcommand := cmp.Or(args...); {
	case slices.Contains(args, "-n"), slices.Contains(args, "--dry-run"):
	case subcommand == "rm" && slices.Contains(args, "--cached"):
		l.write(operands(args[1:])...) // they stay on disk, and leave the next commit
	case subcommand == "rm", subcommand == "mv":
		l.change(subcommand, args[1:], "")
	case subcommand == "restore", subcommand == "checkout":
		l.write(restored(subcommand, args[1:])...)
	}
	return args
}

// restored returns the paths that git restore or git checkout would overwrite in the worktree.
func restored(subcommand string, args []string) []string {
	if c := (Command{Args: args}); c.hasFlag("--staged") || c.hasFlag("-S") {
		if !c.hasFlag("--worktree") && !c.hasFlag("-W") {
			return nil
		}
	}
	if dash := slices.Index(args, "--"); dash >= 0 {
		return args[dash+1:]
	}
	_, paths := takeValues(args, among("-s --source -b -B --orphan"))
	// The first may be a revision, and no revision's name starts with a dot.
	if subcommand == "checkout" && paths != nil && !strings.Contains("/"+paths[0], "/.") {
		return paths[1:]
	}
	return paths
}
