package shellline

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Is reports whether the command is the one that a pattern such as "git push" names. The pattern's flags may
// stand anywhere, in any spelling. Its other words must come first, but for flags and what may be their values.
func (c Command) Is(pattern string) bool {
	wanted := strings.Fields(pattern)
	if len(wanted) == 0 || ProgramName(wanted[0]) != c.Program {
		return false
	}
	var operands []string
	for _, want := range wanted[1:] {
		if !isFlag(want) {
			operands = append(operands, want)
		} else if !c.hasFlag(want) {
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
		case !isFlag(arg) && !mayBeValue && arg != unknown: // a variable may hold flags
			return false
		}
		mayBeValue = mayTakeValue(arg)
	}
	return len(operands) == 0
}

// AsksForHelp reports whether it has a --help or -h that cannot be a value. That is enough for a program
// which then does nothing else, wherever the flag stands.
func (c Command) AsksForHelp() bool {
	for i, arg := range c.Args {
		if arg == "--" {
			break
		}
		if arg == "--help" || arg == "-h" {
			return i == 0 || !mayTakeValue(c.Args[i-1]) && !strings.Contains(c.Args[i-1], unknown)
		}
	}
	return false
}

func (c Command) hasFlag(want string) bool {
	var given []string
	for _, arg := range c.Args {
		name, _, _ := strings.Cut(arg, "=")
		given = slices.Concat(given, []string{arg, name}, switchesIn(arg))
	}
	lacks := func(flag string) bool { return !slices.Contains(given, flag) }
	each := switchesIn(want)
	return !lacks(want) || each != nil && !slices.ContainsFunc(each, lacks)
}

// synonyms are the spellings that nearly all programs share.
var synonyms = map[string]string{"--force": "-f", "--recursive": "-r", "-R": "-r"}

// switchesIn takes a flag such as -rf apart. One that is long or repeats a letter is a word, like find's -delete.
func switchesIn(flag string) (switches []string) {
	const mostLetters = 5
	if short, ok := synonyms[flag]; ok {
		return []string{short}
	}
	if !isFlag(flag) || len(flag) > 1+mostLetters {
		return nil
	}
	for _, letter := range flag[1:] {
		short := "-" + string(letter)
		if short = cmp.Or(synonyms[short], short); !unicode.IsLetter(letter) || slices.Contains(switches, short) {
			return nil
		}
		switches = append(switches, short)
	}
	return switches
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// mayTakeValue is true of a flag unless it has its value, or is a negation.
func mayTakeValue(arg string) bool {
	return isFlag(arg) && !strings.Contains(arg, "=") && !strings.HasPrefix(arg, "--no-")
}
