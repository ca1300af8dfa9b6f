package protect

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	copies, all := Copies(t.TempDir()), Patterns{"**"}
	writeAll := func(word string) {
		for i := range mostListed + 2 {
			lines := map[int]int{0: maxCopyBytes, 1: maxFileDiff}[i] + 100
			path := filepath.Join(dir, fmt.Sprintf("%03d", i))
			require.NoError(t, os.WriteFile(path, []byte(strings.Repeat(word+"\n", lines)), 0o644))
		}
	}
	writeAll("old")
	note, err := copies.Take(t.Context(), dir, all)
	require.NoError(t, err)
	assert.Empty(t, copies.Changed(dir, note, all))

	writeAll("new")
	changed := copies.Changed(dir, note, all)
	assert.Len(t, changed, mostListed+2)
	shown := copies.Show(note, changed)
	for _, remark := range []string{"and 2 more files", "[000 cannot be compared", "not shown: read 001",
		"more files is not shown"} {
		assert.Contains(t, shown, remark)
	}
	assert.Less(t, len(shown), maxWholeDiff+2*maxFileDiff)
	assert.Contains(t, Copies("").Show(note, Note{"002": changed["002"]}), "002: changed\n\n[002 cannot be compared")
}
