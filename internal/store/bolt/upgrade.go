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
	"github.com/planstep/planstep/internal/store/upgrade"
	"github.com/planstep/planstep/internal/sys/atomicfile"
)

// Upgrade implements store.Store.
func (s *Store) Upgrade(ctx context.Context) (upgraded bool, err error) {
	err = s.transact(ctx, true, func(t *tx) error {
		if upgraded = t.format < store.Format; !upgraded {
			return nil
		}
		t.wrote = true
		return upgrade.All(t, t.format)
	})
	return upgraded && err == nil, err
}

// commitUpgraded raises the format in the same commit as the migrated plans, so a crash leaves both or neither.
func (s *Store) commitUpgraded(t *tx) error {
	var kept string
	err := s.guard(func() (err error) {
		if kept, err = s.keepCopy(t.format); err != nil {
			return fmt.Errorf("no copy of it could be kept before its upgrade: %w", err)
		}
		if err := t.bolt.Bucket(metaBucket).Put(versionKey, []byte(strconv.Itoa(store.Format))); err != nil {
			return err
		}
		return t.bolt.Commit()
	})
	if err != nil && kept != "" {
		_ = os.Remove(kept) // or each attempt would leave one more on a disk that may be full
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
	draft := base + draftSuffix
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
