package inplace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func fileWith(t *testing.T, content string) (Writer, string) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "plan.md")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return Writer{Journals: t.TempDir()}, path
}

func contentOf(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func unguarded(path string) (*os.File, func(), error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	return file, nil, err
}

func TestAChangeOfAnyLengthStaysInTheSameFile(t *testing.T) {
	texts := []string{"[ ] a\n[ ] b\n", "[x] a\n[ ] b\n", "[x] a\n[skipped] b\n", "[ ] a\n[ ] b\n"}
	w, path := fileWith(t, texts[0])
	require.NoError(t, os.Link(path, path+".link"))
	for i, after := range texts[1:] {
		require.NoError(t, w.Change(path, []byte(texts[i]), []byte(after)))
		assert.Equal(t, after, contentOf(t, path+".link"))
	}
	journals, err := os.ReadDir(w.Journals)
	require.NoError(t, err)
	assert.Empty(t, journals)
}

func TestAFileThatHasChangedIsLeftAlone(t *testing.T) {
	const saved = "[ ] a\n[ ] b\n"
	_, path := fileWith(t, saved)
	for _, opener := range []opener{open, unguarded} {
		for _, before := range []string{"[ ] a\n", "[ ] a\n[ ] c\n", saved + "[ ] c\n"} {
			assert.ErrorIs(t, change(opener, path, []byte(before), []byte("[x]"+before[3:])), ErrChanged)
			assert.Equal(t, saved, contentOf(t, path))
		}
	}
}

func TestASaveByRenameAtTheLastMomentWins(t *testing.T) {
	_, path := fileWith(t, "[ ] a\n")
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be replaced")
	}
	require.NoError(t, os.WriteFile(path+"~", []byte("saved\n"), 0o600))
	overtaken := func(path string) (*os.File, func(), error) {
		file, admit, err := open(path)
		return file, admit, errors.Join(err, os.Rename(path+"~", path))
	}
	assert.ErrorIs(t, change(overtaken, path, []byte("[ ] a\n"), []byte("[x] a\n")), ErrChanged)
	assert.Equal(t, "saved\n", contentOf(t, path))
}

func TestAWriterIsWaitedForButAReaderIsNot(t *testing.T) {
	w, path := fileWith(t, "[ ] a\n")
	if runtime.GOOS != "linux" && runtime.GOOS != "windows" {
		t.Skip("this system does not tell who has a file open")
	}
	for _, c := range []struct {
		mode int
		want error
	}{{os.O_WRONLY, ErrBusy}, {os.O_RDONLY, nil}} {
		other, err := os.OpenFile(path, c.mode, 0)
		require.NoError(t, err)
		assert.ErrorIs(t, w.Change(path, []byte("[ ] a\n"), []byte("[x] a\n")), c.want)
		require.NoError(t, other.Close())
	}
}

func TestRecoverUndoesAWriteThatWasCutAnywhere(t *testing.T) {
	const short, long = "[ ] a\n[ ] b\n[ ] c\n", "[skipped] a\n[ ] b\n[ ] c\n"
	w, path := fileWith(t, "")
	recovered := func(before, after, found string) string {
		require.NoError(t, w.begin(path, []byte(before), []byte(after)))
		require.NoError(t, os.WriteFile(path, []byte(found), 0o600))
		require.NoError(t, w.Recover(path))
		assert.NoFileExists(t, w.journal(path))
		return contentOf(t, path)
	}
	for _, c := range [][2]string{{short, long}, {long, short}} {
		before, after := c[0], c[1]
		written := string(padded([]byte(after), len(before)))
		for cut := 0; cut < len(written); cut += 3 {
			assert.Equal(t, before, recovered(before, after, written[:cut]+before[min(cut, len(before)):]))
		}
		assert.Equal(t, after, recovered(before, after, after))
		assert.Equal(t, "[ ] saved\n[ ] anew\n", recovered(before, after, "[ ] saved\n[ ] anew\n"))
	}
}

// Each save has another length and moves every line, so a write that is meant for an earlier one shows.
func TestNoSaveIsLostInARace(t *testing.T) {
	savers := map[string]func(path string, content []byte) error{
		"in place": func(path string, content []byte) error { return os.WriteFile(path, content, 0o600) },
		"by rename": func(path string, content []byte) error {
			return errors.Join(os.WriteFile(path+"~", content, 0o600), os.Rename(path+"~", path))
		},
	}
	for name, save := range savers {
		t.Run(name, func(t *testing.T) {
			_, path := fileWith(t, "")
			if runtime.GOOS != "linux" {
				t.Skip("elsewhere a mark waits for the saves to end, or a save is refused")
			}
			var marks atomic.Int64
			var over atomic.Bool
			var marker sync.WaitGroup
			defer marker.Wait()
			defer over.Store(true)
			marker.Go(func() {
				for turn := 0; !over.Load(); turn++ {
					before, _ := os.ReadFile(path)
					after := strings.Replace(string(before), "[ ]", []string{"[x]", "[skipped]"}[turn%2], 1)
					if after != string(before) && change(open, path, before, []byte(after)) == nil {
						marks.Add(1)
					}
				}
			})
			unmark := strings.NewReplacer("[x]", "[ ]", "[skipped]", "[ ]")
			for n := 0; n < 300 || marks.Load() < 30; n++ {
				saved := fmt.Sprintf("# %d %s\n%s", n, strings.Repeat("=", n%23), strings.Repeat("- [ ] Job\n", 9))
				require.NoError(t, save(path, []byte(saved)))
				time.Sleep(time.Duration(n%10) * 20 * time.Microsecond)
				require.Equal(t, saved, unmark.Replace(contentOf(t, path)))
			}
		})
	}
}
