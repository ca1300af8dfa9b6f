package protect

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/repo"
)

func TestPatterns(t *testing.T) {
	for pattern, covered := range map[string]bool{
		"**/*_test.go": true, "a/**": true, "a": true, "a/": true, "./a/b/*": true, ".": true, "**/*.{go,js}": true,
		"*_test.go": false, "b": false, "a/*.go": false,
	} {
		require.NoError(t, CheckPattern(pattern))
		assert.Equal(t, covered, Patterns{pattern}.Cover("a/b/x_test.go"), pattern)
	}
	for _, pattern := range []string{"", "/etc/*", "../x", `a\b`, "!a", "[a"} {
		assert.Error(t, CheckPattern(pattern), pattern)
	}
}

func TestALargeDifferenceSaysWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	all := func(word string) files {
		written := files{}
		for i := range mostListed + 2 {
			lines := map[int]int{0: largestShown, 1: maxFileDiff}[i] + 100
			written[fmt.Sprintf("%03d", i)] = strings.Repeat(word+"\n", lines)
		}
		return written
	}
	guard := newGuard(t, "true", "**")
	judged := judgeEdit(t, guard, all("old"), all("new"))
	assert.Len(t, judged.Paths(TestChanged), mostListed+2)
	shown := guard.Show(t.Context(), judged)
	for _, remark := range []string{"and 2 more files", "[000 cannot be compared", "not shown: read 001",
		"more files is not shown"} {
		assert.Contains(t, shown, remark)
	}
	assert.Less(t, len(shown), maxWholeDiff+2*maxFileDiff)
	assert.Contains(t, newGuard(t, "true").Show(t.Context(), judged[2:3]), "002: changed\n\n[002 cannot be compared")
}

type files = map[string]string

// gone is the content of a file that an edit removes.
const gone = "\x00gone"

func newGuard(t *testing.T, command string, patterns ...string) Guard {
	return Guard{
		Snapshots: repo.SnapshotsIn(t.TempDir()), Patterns: patterns, Commands: [][]string{strings.Fields(command)},
	}
}

func judgeEdit(t *testing.T, guard Guard, project, edit files) Judgement {
	dir := t.TempDir()
	var trees []string
	for _, version := range []files{project, edit} {
		for name, content := range version {
			path := filepath.Join(dir, name)
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
			require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
			if content == gone {
				require.NoError(t, os.Remove(path))
			}
		}
		taken, err := guard.Snapshots.Walk(t.Context(), "", dir, func(string) bool { return true })
		require.NoError(t, err)
		trees = append(trees, taken.Tree)
	}
	judged, err := guard.Judge(t.Context(), trees[0], trees[1])
	require.NoError(t, err)
	return judged
}
