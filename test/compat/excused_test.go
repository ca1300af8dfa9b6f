//go:build compat

package compat

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/released"
)

// excuse is a line of excused.txt. Its test may be a subtest, as TestName/row.
type excuse struct{ pkg, test, reason string }

type excuses []excuse

var excuseLine = regexp.MustCompile(`^(\S+) +(Test\S+) +(\S.*)$`)

func readExcuses(t *testing.T) (all excuses) {
	t.Helper()
	text, err := os.ReadFile("excused.txt")
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		parts := excuseLine.FindStringSubmatch(line)
		require.NotNil(t, parts, "excused.txt: want a package, a test and a reason, but got: %s", line)
		all = append(all, excuse{parts[1], parts[2], parts[3]})
	}
	return all
}

func (all excuses) reason(pkg, test string) (reason string, found bool) {
	for _, e := range all {
		if e.pkg == pkg && e.test == test {
			return e.reason, true
		}
	}
	return "", false
}

func (all excuses) subtests(pkg, test string) (names []string) {
	for _, e := range all {
		if e.pkg == pkg && strings.HasPrefix(e.test, test+"/") {
			names = append(names, e.test)
		}
	}
	return names
}

func TestEveryExcuseNamesAReleasedTest(t *testing.T) {
	t.Parallel()
	for _, e := range readExcuses(t) {
		function, _, isSubtest := strings.Cut(e.test, "/")
		exists := slices.Contains(testsIn(t, e.pkg, "*"), function)
		if exists && isSubtest { // which has a name only once it runs
			output, _ := runReleased(t, released.Binary(t), e.pkg, e.test)
			exists = strings.Contains(output, "=== RUN   "+e.test+"\n")
		}
		assert.True(t, exists, "excused.txt: the release has no test %s in %s", e.test, e.pkg)
	}
}
