package protect

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// makeEntry is a rule with its recipe, an assignment, or any other line of a makefile.
type makeEntry struct {
	file, text string
	// names are a rule's targets, or the variable that is assigned. Any other line has none.
	names []string
	// needs and recipe are a rule's, and value an assignment's.
	needs         []string
	recipe, value string
	isRule        bool
}

var (
	makeAssignment = re(`^(?:override +)?([^\s:#=+?!]+)\s*(?:[:+?!]|::)?=\s*(.*)`)
	makeRule       = re(`^([^:#=]+)::?([^;#]*);?([^#]*)`)
	makeInclude    = re(`^[-s]?include +(.*)`)
	makeVariable   = re(`\$[({]([\w.-]+)`)
	makeReference  = re(`\$[({]([\w.-]+)[)}]`)
	// actsEverywhere matches the targets and variables that change how any recipe runs.
	actsEverywhere = re(`^\.[A-Z_]+$|^(SHELL|MAKE\w*|PATH|VPATH|GOFLAGS|PYTEST_ADDOPTS|NODE_OPTIONS)$`)
)

func (r *runner) readMakefile(dir, file string, depth int) (entries []makeEntry) {
	const deepest = 5
	content, _ := r.read(file)
	content = strings.NewReplacer("\\\r\n", " ", "\\\n", " ", "\r", "").Replace(content)
	for line := range strings.SplitSeq(content, "\n") {
		entry, last := makeEntry{file: file, text: strings.Join(strings.Fields(line), " ")}, len(entries)-1
		if entry.text == "" || entry.text[0] == '#' {
			continue
		}
		if line[0] == '\t' && last >= 0 && entries[last].isRule {
			entries[last].text += "\n" + entry.text
			entries[last].recipe += "\n" + strings.TrimLeft(entry.text, "@-+ ")
			continue
		}
		if parts := makeAssignment().FindStringSubmatch(entry.text); parts != nil {
			entry.names, entry.value = parts[1:2], parts[2]
		} else if parts := makeRule().FindStringSubmatch(entry.text); parts != nil &&
			!strings.HasPrefix(entry.text, "export ") && line[0] != '\t' {
			entry.names, entry.needs = strings.Fields(parts[1]), strings.Fields(parts[2])
			entry.recipe, entry.isRule, entry.text = parts[3], true, strings.TrimSpace(parts[0])
		}
		entries = append(entries, entry)
		if parts := makeInclude().FindStringSubmatch(entry.text); parts != nil && depth < deepest {
			for _, included := range strings.Fields(parts[1]) {
				entries = append(entries, r.readMakefile(dir, path.Join(dir, included), depth+1)...)
			}
		}
	}
	return entries
}

// followMake notes the entries of a makefile that bear on the targets that some words name.
func (r *runner) followMake(dir string, words []string) {
	if !r.once(append([]string{"make", dir}, words...)...) {
		return
	}
	folder, words := flagValue(words, "-C", "--directory")
	name, words := flagValue(words, "-f", "--file")
	dir = path.Join(dir, folder)
	for _, usual := range []string{"GNUmakefile", "makefile", "Makefile"} {
		if _, exists := r.read(path.Join(dir, usual)); exists {
			name = cmp.Or(name, usual)
		}
	}
	entries := r.readMakefile(dir, path.Join(dir, name), 0)
	goals := slices.DeleteFunc(words, func(word string) bool {
		return strings.HasPrefix(word, "-") || assignment.matches(word)
	})
	first := slices.IndexFunc(entries, func(e makeEntry) bool {
		return e.isRule && len(e.names) > 0 && e.names[0][0] != '.'
	})
	if len(goals) == 0 && first >= 0 {
		goals = entries[first].names[:1]
	}
	m := makefile(entries)
	reached := m.reach(goals)
	for i, entry := range entries {
		if reached[i] {
			r.parts[entry.file] += entry.text + "\n"
			r.followLine(dir, m.expand(entry.recipe), false)
		}
	}
	// Make does nothing for a goal that is a file, unless it is declared not to be one.
	for _, goal := range goals {
		isPhony := func(e makeEntry) bool { return e.isPhony() && slices.Contains(e.needs, goal) }
		if _, exists := r.read(path.Join(dir, goal)); exists && !slices.ContainsFunc(entries, isPhony) {
			r.parts[path.Join(dir, goal)] += "exists"
		}
	}
}

type makefile []makeEntry

func (e makeEntry) isPhony() bool { return slices.Contains(e.names, ".PHONY") }

// reach returns the entries that some goals lead to, by their index, with those that act everywhere.
func (m makefile) reach(goals []string) map[int]bool {
	reached, wanted := map[int]bool{}, slices.Clone(goals)
	isWanted := func(name string) bool {
		names := strings.Fields(m.expand(name))
		return actsEverywhere.matches(name) || slices.ContainsFunc(names, func(name string) bool {
			before, after, isPattern := strings.Cut(name, "%")
			return slices.ContainsFunc(wanted, func(want string) bool {
				return want == name || isPattern && strings.HasPrefix(want, before) && strings.HasSuffix(want, after)
			})
		})
	}
	for grew := true; grew; {
		grew = false
		for i, entry := range m {
			if reached[i] || entry.isPhony() || entry.names != nil && !slices.ContainsFunc(entry.names, isWanted) {
				continue
			}
			reached[i], grew = true, true
			wanted = append(wanted, strings.Fields(m.expand(strings.Join(entry.needs, " ")))...)
			for _, used := range makeVariable().FindAllStringSubmatch(entry.text, -1) {
				wanted = append(wanted, used[1])
			}
		}
	}
	return reached
}

// expand puts in the values of plain variables, a few levels deep.
func (m makefile) expand(text string) string {
	const longest = 64 << 10
	for depth := 0; depth < 3 && len(text) < longest && strings.Contains(text, "$"); depth++ {
		text = makeReference().ReplaceAllStringFunc(text, func(reference string) string {
			name := reference[2 : len(reference)-1]
			if name == "MAKE" {
				return "make"
			}
			var values []string
			for _, entry := range m {
				if !entry.isRule && slices.Contains(entry.names, name) {
					values = append(values, entry.value)
				}
			}
			return strings.Join(values, " ")
		})
	}
	return text
}
