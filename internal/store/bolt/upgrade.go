package bolt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/sys/atomicfile"
)

// Upgrade implements store.Store.
func (s *Store) Upgrade(ctx context.Context) (upgraded bool, err error) {
	err = s.transact(ctx, true, func(update store.Tx) error {
		t := update.(*tx)
		upgraded = t.format < store.FormatVersion
		t.needs, t.wrote = store.FormatVersion, upgraded
		return nil
	})
	return upgraded && err == nil, err
}

// commitUpgraded raises the format in the same commit as the writes that need
// it, so a crash leaves both or neither. The formats share one layout: the
// number is what keeps older builds away.
func (s *Store) commitUpgraded(t *tx) error {
	notice := fmt.Sprintf("The store %s was upgraded to format %d, which older versions of planstep cannot open.",
		s.path, t.needs)
	var kept string
	err := s.guard(func() (err error) {
		if !t.wasEmpty {
			if kept, err = s.keepCopy(t.format); err != nil {
				return fmt.Errorf("no copy of it could be kept before its upgrade: %w", err)
			}
			notice += fmt.Sprintf(" A copy from before is at %s.", kept)
		}
		if err := t.bolt.Bucket(metaBucket).Put(versionKey, []byte(strconv.Itoa(t.needs))); err != nil {
			return err
		}
		return t.bolt.Commit()
	})
	if err != nil && kept != "" {
		_ = os.Remove(kept) // or each attempt would leave one more on a disk that may be full
	}
	if err == nil && s.OnUpgrade != nil {
		s.OnUpgrade(notice)
	}
	return err
}

// keepCopy copies the file, which an update holds locked and does not touch
// before its commit. It never replaces an earlier copy.
func (s *Store) keepCopy(format int) (string, error) {
	path, err := filepath.EvalSymlinks(s.path)
	if err != nil {
		return "", err
	}
	base := fmt.Sprintf("%s.v%d", path, format)
	draft := base + ".new"
	defer os.Remove(draft)
	if err := copyFile(path, draft); err != nil {
		return "", err
	}
	for kept, n := base, 2; ; kept, n = fmt.Sprintf("%s.%d", base, n), n+1 {
		if _, err := os.Lstat(kept); errors.Is(err, fs.ErrNotExist) {
			return kept, atomicfile.Move(draft, kept)
		} else if err != nil {
			return "", err
		}
	}
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Sync(), target.Close())
}
