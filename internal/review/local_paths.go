package review

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

const hiddenPath = "(a local path)"

// anyFolder stands for the name of any of a run's worktrees.
const anyFolder = "*"

// pathEnd is the rest of a path, short of the punctuation that may follow it in a sentence.
const pathEnd = "(?:[^\\s\"'`<>|]*[^\\s\"'`<>|.,;:)\\]])?"

// absolute matches what leads up to a path, the path, and the first folder of one that starts with a slash.
var absolute = text.LazyRegexp(
	`(^|[^\w.~/\\-]|\s-\w)((?:file://|~[/\\]|[A-Za-z]:[\\/]|\\\\\w|/([\w.-]+))` + pathEnd + `)`)

// usualRoots are those of other systems, where the work may have been done.
var usualRoots = []string{"home", "Users", "root", "tmp", "var", "private", "Volumes", "mnt", "workspace", "workspaces"}

// localPaths returns a function that takes this machine's paths out of a text. A file in one of the project's folders
// keeps its path from there. What only looks like a path, such as the route /api/users, stays.
func localPaths(folders []string) func(string) string {
	home, _ := os.UserHomeDir() // without one, there is none to hide
	patterns := []string{`\z.`} // it matches nothing
	folders = slices.Clone(folders)
	slices.SortFunc(folders, func(a, b string) int { return len(b) - len(a) })
	spelled := func(dir string) string {
		return strings.NewReplacer("/", `[/\\]+`, regexp.QuoteMeta(anyFolder), `[\w-]+`).
			Replace(regexp.QuoteMeta(filepath.ToSlash(dir)))
	}
	isRoot := func(dir string) bool { return dir == "" || filepath.Dir(dir) == dir }
	for _, dir := range slices.DeleteFunc(folders, isRoot) {
		patterns = append(patterns, spelled(dir))
	}
	inProject := regexp.MustCompile(`(^|[^\w./\\-])(?:` + strings.Join(patterns, "|") + `)[/\\]+(\w|\.\w)`)
	if !isRoot(home) {
		patterns = append(patterns, spelled(home))
	}
	known := regexp.MustCompile(`(^|[^\w./\\-])(?:` + strings.Join(patterns, "|") + `)` + pathEnd) // it may have spaces
	return func(s string) string {
		s = known.ReplaceAllString(inProject.ReplaceAllString(s, "$1$2"), "${1}"+hiddenPath)
		return absolute().ReplaceAllStringFunc(s, func(found string) string {
			parts := absolute().FindStringSubmatch(found)
			if root := parts[3]; root != "" && !slices.Contains(usualRoots, root) && !isFolder("/"+root) {
				return found
			}
			return parts[1] + hiddenPath
		})
	}
}
