package gate

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/sys/workspace"
)

const passes = "has 4 bytes"

func assertFileChecks(t *testing.T, place workspace.Place, dir string, want map[string]string) {
	t.Helper()
	for path, output := range want {
		name := "file:" + path
		got := Catalog{}.Run(t.Context(), place, dir, name)
		assert.Equal(t, name, got.Name)
		assert.Contains(t, got.Output, output, name)
		assert.Equal(t, output == passes, got.Passed, name)
		assert.Equal(t, got.Passed, got.ExitCode == 0, name)
	}
}

func TestFileChecks(t *testing.T) {
	place := newPlace(t)
	inside := write(t, place.Dir, "docs/report.md", "text")
	write(t, place.Dir, "empty", "")
	outside := write(t, place.Dir+"-2", "report.md", "text")
	beside := "../" + filepath.Base(place.Dir)

	assertFileChecks(t, place, place.Dir, map[string]string{
		"docs/report.md":           passes,
		" ./docs/report.md":        passes,
		"docs/../docs/report.md":   passes,
		inside:                     passes,
		"absent":                   "does not exist",
		inside + ".absent":         "does not exist",
		"empty":                    "is empty",
		"docs":                     "is not a regular file",
		"bad\x00name":              "cannot be reached",
		outside:                    "leads outside",
		outside + ".absent":        "leads outside",
		beside + "-2/report.md":    "leads outside",
		beside + "/docs/report.md": "leads outside",
	})
}

func TestFileChecksThroughLinks(t *testing.T) {
	place, elsewhere := newPlace(t), t.TempDir()
	inside := write(t, place.Dir, "docs/report.md", "text")
	outside := write(t, elsewhere, "report.md", "text")
	for name, target := range map[string]string{
		"relative": "docs/report.md", "absolute": inside, "out": outside, "folder-out": elsewhere, "dangling": "absent", "loop": "loop",
	} {
		if err := os.Symlink(target, filepath.Join(place.Dir, name)); err != nil {
			t.Skip("no symbolic links here:", err)
		}
	}
	alias := filepath.Join(elsewhere, "alias")
	require.NoError(t, os.Symlink(place.Dir, alias))

	assertFileChecks(t, place, place.Dir, map[string]string{
		"relative":                passes,
		"absolute":                passes,
		alias + "/docs/report.md": passes,
		"out":                     "leads outside",
		place.Dir + "/out":        "leads outside",
		"folder-out/report.md":    "leads outside",
		"dangling":                "does not exist",
		"loop":                    "cannot be reached",
	})
}

func TestFileChecksLookOnlyInTheReportsWorktree(t *testing.T) {
	place, worktree := newPlace(t), newPlace(t).Dir
	mainOnly := write(t, place.Dir, "main-only", "text")
	write(t, worktree, "new", "text")

	assertFileChecks(t, place, worktree, map[string]string{
		"new":                           passes,
		filepath.Join(place.Dir, "new"): passes,
		"main-only":                     "does not exist",
		mainOnly:                        "does not exist",
	})
}

func TestAFileCheckThatCanNeverPassIsRefused(t *testing.T) {
	place := newPlace(t)
	for _, path := range []string{"absent", "a/../b", filepath.Join(place.Dir, "new", "absent")} {
		assert.NoError(t, Catalog{}.Usable(place, "file:"+path))
	}
	for _, path := range []string{"../x", "a/../../x", place.Dir + "-2/x", filepath.Join(t.TempDir(), "x")} {
		assert.ErrorContains(t, Catalog{}.Usable(place, "file:"+path), "inside "+place.Dir+" counts")
	}
}
