package shellline

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

var (
	// The "i" must not be in the value of an earlier flag, as it is in perl -Mstrict.
	inPlaceFlag  = text.LazyRegexp(`^(?:-[0-9aElnprsuwz]*i|--in-place)`)
	backupSuffix = text.LazyRegexp(`^(?:[._]\w+|~|bak)$`)
	scriptFlag   = text.LazyRegexp(`^(?:-[0-9aEilnprsuwz]*[ef]|--expression|--file)$`)
)

// change notes the files that the common file tools change, and reports whether the program is one of them.
func (l *Line) change(program string, args []string, input string) bool {
	switch program {
	case "apply_patch":
		patch := input + "\n" + strings.Join(args, "\n")
		l.write(Patched(patch)...)
		l.Removes = l.withPaths(l.Removes, Patched(patch)) // a patch names only files, and may delete them
	case "rm", "unlink", "rmdir":
		l.remove(operands(args)...)
	case "tee":
		l.write(operands(args)...)
	case "touch", "truncate":
		_, files := takeValues(args, among("-d -r -s -t --date --reference --size"))
		l.write(files...)
	case "cp", "mv", "ln":
		l.transfer(program, args)
	case "sed", "perl":
		l.editInPlace(args)
	default:
		verb := windowsVerb(program)
		if verb != "" {
			l.changeOnWindows(verb, args)
		}
		return verb != ""
	}
	return true
}

func (l *Line) editInPlace(args []string) {
	i := slices.IndexFunc(args, inPlaceFlag().MatchString)
	if i < 0 {
		return
	}
	// The sed of macOS takes the backup's suffix as a word of its own.
	if i+3 < len(args) && strings.HasSuffix(args[i], "i") && backupSuffix().MatchString(args[i+1]) {
		args = slices.Concat(args[:i+1], args[i+2:])
	}
	scripts, files := takeValues(args, scriptFlag().MatchString)
	if scripts == nil && files != nil {
		files = files[1:]
	}
	l.write(files...)
}

// transfer cannot tell whether its last operand is a folder, so it also notes what would be replaced in one.
func (l *Line) transfer(program string, args []string) {
	targets, sources := takeValues(args, among("-t --target-directory"))
	if last := len(sources) - 1; targets == nil && last > 0 {
		targets, sources = sources[last:], sources[:last]
	}
	if targets == nil {
		return
	}
	if program == "mv" {
		l.remove(sources...)
	}
	l.write(targets[0])
	for _, source := range sources {
		if name := path.Base(source); name != "." && name != ".." {
			l.replace(targets[0] + "/" + name)
		}
	}
}

func among(flags string) func(string) bool {
	list := strings.Fields(flags)
	return func(flag string) bool { return slices.Contains(list, flag) }
}

// takeValues sets the values of some flags apart from the operands. It leaves out empty words, as in sed -i "".
func takeValues(args []string, valued func(flag string) bool) (values, operands []string) {
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		switch {
		case args[i] == "":
		case !isFlag(args[i]):
			operands = append(operands, args[i])
		case !valued(flag):
		case joined:
			values = append(values, value)
		case i+1 < len(args):
			i++
			values = append(values, args[i])
		}
	}
	return values, operands
}

func (l *Line) write(files ...string)   { l.Writes = l.withPaths(l.Writes, files) }
func (l *Line) replace(files ...string) { l.Replaces = l.withPaths(l.Replaces, files) }

func (l *Line) remove(files ...string) {
	l.write(files...)
	l.replace(files...)
	l.Removes = l.withPaths(l.Removes, files)
}

func (l *Line) withPaths(list, files []string) []string {
	for _, file := range files {
		if file == "" || strings.Contains(file, unknown) || strings.HasPrefix(file, "/dev/") || file == "NUL" {
			continue
		}
		if file = l.from(file); !strings.Contains(file, unknown) {
			list = append(list, file)
		}
	}
	return list
}

// from returns a path as seen from where the line starts.
func (l *Line) from(file string) string {
	if path.IsAbs(file) || filepath.IsAbs(file) || strings.HasPrefix(file, "~") {
		return file
	}
	return path.Join(l.dir, file)
}

// Patched returns the files that a patch in the form of apply_patch changes.
func Patched(patch string) (files []string) {
	for line := range strings.Lines(patch) {
		for _, heading := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if file, ok := strings.CutPrefix(line, heading); ok {
				files = append(files, strings.TrimSpace(file))
			}
		}
	}
	return files
}
