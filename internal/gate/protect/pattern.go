// Package protect judges how a change bears on a project's tests, and on what runs them.
package protect

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Patterns name files from the root of a worktree. One that names a folder covers all that is in it.
type Patterns []string

// CheckPattern says what is wrong with a pattern, if anything.
func CheckPattern(pattern string) error {
	if !fs.ValidPath(path.Clean(pattern)) || pattern == "" || strings.Contains(pattern, `\`) ||
		strings.HasPrefix(pattern, "!") || !doublestar.ValidatePattern(pattern) {
		return fmt.Errorf(`%q is not a pattern inside the project with / between folders, such as "**/*_test.go"`,
			pattern)
	}
	return nil
}

// Cover reports whether a file is protected. Its path has slashes.
func (p Patterns) Cover(file string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		return doublestar.MatchUnvalidated(path.Join(pattern, "**"), file) ||
			doublestar.MatchUnvalidated(path.Clean(pattern), file)
	})
}

// literal returns the pattern that names just this path.
func literal(file string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(file)
}
