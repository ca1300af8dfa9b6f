package bolt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"go.etcd.io/bbolt"

	"github.com/planstep/planstep/internal/sys/atomicfile"
)

// mostToShrink bounds the bytes in use of a file that is rewritten, since every other call waits for that.
const mostToShrink = 64 << 20

// Erase implements store.Store. bbolt only marks pages as free, so it overwrites all of those, which also
// hold the plan's earlier versions. Once they are a quarter of the file, it puts a compact file in its place.
func (s *Store) Erase(ctx context.Context, id string) (remains []string, err error) {
	unlock, err := s.lock(ctx, true)
	if err != nil {
		return nil, s.explain(err)
	}
	defer unlock()
	path, err := filepath.EvalSymlinks(s.path)
	if err != nil {
		return nil, s.explain(err)
	}
	draft := path + draftSuffix
	_ = os.Remove(draft) // a rewrite that was killed has left the plan in it
	defer os.Remove(draft)
	var compacted bool
	err = s.withFile(true, func(t *tx) error {
		return s.guard(func() error {
			free, err := blankFreePages(t.bolt, path)
			if used := t.bolt.Size() - free; err == nil && 3*free >= used && used <= mostToShrink {
				compacted = compact(t.bolt.DB(), draft) == nil
			}
			return err
		})
	})
	if compacted {
		// The text is gone in any case, so a full disk, or a file that cannot be replaced, only leaves it large.
		_ = atomicfile.MoveOver(draft, path)
	}
	return copiesWith(path, id), err
}

// blankFreePages writes zeros over all of a file that is not in use, and returns the size of its free pages.
// No commit refers to those, so a crash at any point is harmless.
func blankFreePages(t *bbolt.Tx, path string) (free int64, err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	size := t.DB().Info().PageSize
	page, zeros := make([]byte, size), make([]byte, size)
	for number := 0; ; number++ {
		// There is no information on the pages past the last in use, which a commit that failed may have written.
		info, err := t.Page(number)
		if err != nil {
			return 0, err
		} else if info != nil && info.Type != "free" {
			continue
		} else if info != nil {
			free += int64(size)
		}
		at := int64(number) * int64(size)
		read, err := file.ReadAt(page, at)
		if read == 0 && errors.Is(err, io.EOF) {
			return free, file.Sync()
		} else if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if !bytes.Equal(page[:read], zeros[:read]) {
			if _, err := file.WriteAt(zeros[:read], at); err != nil {
				return 0, err
			}
		}
	}
}

func compact(source *bbolt.DB, path string) error {
	const bytesPerCommit = 4 << 20
	target, err := bbolt.Open(path, 0o600, &bbolt.Options{NoSync: true})
	if err != nil {
		return err
	}
	target.AllocSize = 0 // no room to spare
	return errors.Join(bbolt.Compact(target, source, bytesPerCommit), target.Sync(), target.Close())
}

// copiesWith names the copies that upgrades have kept of a file, and that have a plan or cannot be read.
func copiesWith(path, id string) (remains []string) {
	folder, name := filepath.Split(path)
	kept := regexp.MustCompile(`^` + regexp.QuoteMeta(name) + `\.v\d+(\.\d+|` + regexp.QuoteMeta(draftSuffix) + `)?$`)
	entries, _ := os.ReadDir(folder) // a folder that cannot be listed has no copy that could be named
	for _, entry := range entries {
		if !kept.MatchString(entry.Name()) {
			continue
		}
		older, has := New(folder+entry.Name()), true
		_ = older.withFile(false, func(t *tx) error {
			return older.guard(func() error { has = t.shelf(planBucket(id)) != nil; return nil })
		})
		if has {
			remains = append(remains, fmt.Sprintf("The text is still in %s, a copy of the store from before an "+
				"upgrade. Delete that file if you will not go back to it.", older))
		}
	}
	return remains
}
