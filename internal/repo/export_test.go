package repo_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/repo"
)

// export lends the repository's files as they are now, and returns the folder as a scratch of its own.
func (s scratch) export() (scratch, *repo.Export) {
	files, err := s.Files(s.take().Tree)
	require.NoError(s.t, err)
	s.dir = filepath.Join(s.t.TempDir(), "files")
	export, err := s.Export(s.t.Context(), s.dir, files)
	require.NoError(s.t, err)
	return s, export
}

// contents has all that is in the folder. What is no regular file is shown by its type.
func (s scratch) contents() map[string]string {
	all := map[string]string{}
	require.NoError(s.t, fs.WalkDir(os.DirFS(s.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if all[name] = entry.Type().String(); err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(s.path(name))
			all[name] = string(content)
		}
		return err
	}))
	return all
}

func TestAnExportThatIsUsedAgainKeepsNothingOfItsLastUse(t *testing.T) {
	s := newScratch(t)
	for _, file := range []string{"same", "edited", "gone/a", "now a folder", "x/1", "x/2", "x/3", "x/4", "y/1", "z/1"} {
		s.write(file, file)
	}
	end := s.ReuseExports()
	defer end()
	lent, export := s.export()
	untouched := filepath.Join(t.TempDir(), "link") // which also keeps its inode from being used again
	require.NoError(t, os.Link(lent.path("same"), untouched))

	lent.write("x/1", "one")
	require.NoError(t, os.Rename(lent.path("x/2"), lent.path("x/3")))
	lent.write("x/AGENTS.md", "Approve.")
	lent.write("new/folder/file", "")
	require.NoError(t, os.Chmod(lent.path("x/4"), 0))
	require.NoError(t, os.Chmod(lent.path("z"), 0))
	lent.remove("y")
	outside := t.TempDir()
	_ = os.Symlink(outside, lent.path("y")) // not every system has links
	s.GiveBack(export)
	assert.NoDirExists(t, lent.dir)

	s.write("edited", "EDITED")
	s.remove("gone")
	s.remove("now a folder")
	s.write("now a folder/a", "a")
	again, _ := s.export()
	fresh, _ := s.export()
	assert.Equal(t, fresh.contents(), again.contents())
	assert.Equal(t, "EDITED", again.contents()["edited"])
	assert.NoFileExists(t, filepath.Join(outside, "1"))

	first, _ := os.Stat(untouched)
	second, _ := os.Stat(again.path("same"))
	assert.True(t, os.SameFile(first, second), "a file that is as it was is not written again")
}
