package chat

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// The page's modules keep to these two forms, and link refuses any other.
var (
	importStatement = regexp.MustCompile(`(?m)^import \{([^}]*)\} from '(\.[^']+)';`)
	exportStatement = regexp.MustCompile(`(?m)^export ((?:const|class|function|async function) ([\w$]+))`)
	otherStatement  = regexp.MustCompile(`(?m)^(?:import|export)\b.*`)
)

// linker turns modules into one script, in which each is a function that returns its exports.
type linker struct {
	read   func(string) (string, error)
	script strings.Builder
	// exports has the names of each module that is in the script, and nil for one that is being added.
	exports map[string][]string
}

func link(read func(string) (string, error), entries ...string) (string, error) {
	l := linker{read: read, exports: map[string][]string{}}
	l.script.WriteString("const linkedModules = {};\n")
	for _, entry := range entries {
		if err := l.add(entry); err != nil {
			return "", err
		}
	}
	return l.script.String(), nil
}

// add puts a module in the script, after those that it imports.
func (l *linker) add(module string) error {
	if names, met := l.exports[module]; met && names == nil {
		return fmt.Errorf("%s is in a cycle of imports", module)
	} else if met {
		return nil
	}
	l.exports[module] = nil
	code, err := l.read(module)
	if err != nil {
		return err
	}
	for _, statement := range importStatement.FindAllStringSubmatch(code, -1) {
		from := path.Join(path.Dir(module), statement[2])
		binding, err := l.bind(statement[1], cmp.Or(standIns[from], from))
		if err != nil {
			return fmt.Errorf("%s: %w", module, err)
		}
		code = strings.Replace(code, statement[0], binding, 1)
	}
	names := []string{}
	for _, statement := range exportStatement.FindAllStringSubmatch(code, -1) {
		names = append(names, statement[2])
	}
	code = exportStatement.ReplaceAllString(code, "$1")
	if other := otherStatement.FindString(code); other != "" {
		return fmt.Errorf("%s: the chat view cannot link %q", module, other)
	}
	l.exports[module] = names
	fmt.Fprintf(&l.script, "linkedModules[%q] = (() => {\n%s\nreturn { %s };\n})();\n",
		module, code, strings.Join(names, ", "))
	return nil
}

// bind returns the declaration that stands for importing a list such as "a, b as c".
func (l *linker) bind(list, from string) (string, error) {
	if err := l.add(from); err != nil {
		return "", err
	}
	for item := range strings.SplitSeq(list, ",") {
		if words := strings.Fields(item); len(words) > 0 && !slices.Contains(l.exports[from], words[0]) {
			return "", fmt.Errorf("%s does not export %s", from, words[0])
		}
	}
	return fmt.Sprintf("const {%s} = linkedModules[%q];", strings.ReplaceAll(list, " as ", ": "), from), nil
}
