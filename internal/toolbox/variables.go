package toolbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/textfile"
)

// WithHostVariables adds to getenv the variables that editors define, for a project's folder, which may be "".
func WithHostVariables(folder string, getenv func(string) string) func(string) string {
	home, _ := os.UserHomeDir() // without one, the variable is not set
	defined := map[string]string{"userHome": home, "pathSeparator": string(filepath.Separator)}
	if folder != "" {
		defined["workspaceFolder"], defined["workspaceRoot"] = folder, folder
		defined["workspaceFolderBasename"] = filepath.Base(folder)
	}
	return func(name string) string { return cmp.Or(defined[name], getenv(name)) }
}

var variable = text.LazyRegexp(`\$\{(?:input|config|command|workspaceFolder):[^-}][^}]*\}` +
	`|\$\{(?:env:)?(?P<braced>\w+)(?P<fallback>:-[^}]*)?\}` +
	`|\$(?P<bare>[A-Za-z_]\w*)` +
	`|\{env:(?P<env>\w+)\}|\{file:(?P<file>[^}]+)\}|\$\{/\}`)

// expander fills in variables as hosts write them, and keeps the first problem.
type expander struct {
	getenv func(string) string
	// folder is the configuration file's.
	folder  string
	problem error
}

// expand leaves $NAME as it is unless bare is true and it is set, since it may be part of a password.
func (e *expander) expand(written string, bare bool) string {
	return variable().ReplaceAllStringFunc(written, func(match string) string {
		groups := variable().FindStringSubmatch(match)
		part := func(name string) string { return groups[variable().SubexpIndex(name)] }
		switch name := cmp.Or(part("braced"), part("env")); {
		case name != "":
			if e.getenv(name) == "" && part("fallback") == "" {
				e.note(fmt.Errorf("uses ${%s}, which is not set", name))
			}
			return cmp.Or(e.getenv(name), strings.TrimPrefix(part("fallback"), ":-"))
		case part("bare") != "" && bare:
			return cmp.Or(e.getenv(part("bare")), match)
		case part("file") != "":
			return e.read(part("file"))
		case match == "${/}":
			return string(filepath.Separator)
		case part("bare") == "":
			e.note(fmt.Errorf("uses %s, which only an editor can fill in; write ${env:NAME} in its place", match))
		}
		return match
	})
}

func (e *expander) read(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(e.getenv("userHome"), rest)
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(e.folder, path)
	}
	content, err := textfile.Read(path)
	if err != nil {
		e.note(fmt.Errorf("uses a file that cannot be read: %w", err))
	}
	return strings.TrimSpace(string(content))
}

func (e *expander) note(problem error) {
	if e.problem == nil {
		e.problem = problem
	}
}
