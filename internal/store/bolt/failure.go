package bolt

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/planstep/planstep/internal/store"
)

var (
	errDamaged  = errors.New("it is damaged or is not a planstep store, and was left as it is; restore a backup, or choose another --store")
	errNotAFile = errors.New("it is a folder or a device, not a file; give --store the path of a file")
)

// guard runs a call into bbolt, which panics on a damaged page.
func (s *Store) guard(call func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errDamaged
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			err = s.explain(err)
		}
	}()
	return call()
}

// blameContent takes a failure to open the file for damage, unless the system reported it.
func blameContent(err error) error {
	_, system := errors.AsType[syscall.Errno](err)
	if err == nil || system || errors.Is(err, bolterrors.ErrTimeout) || isAny(err, diskFull...) {
		return err
	}
	return fmt.Errorf("%w (%w)", errDamaged, err)
}

func (s *Store) explain(err error) error {
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		err = fmt.Errorf("another process has kept it locked for %s; try again, or end that process", s.wait)
	case errors.Is(err, fs.ErrPermission), isAny(err, syscall.EROFS):
		err = fmt.Errorf("it is read-only or not yours (%w); mend its permissions, or choose another --store", err)
	case isAny(err, diskFull...):
		err = fmt.Errorf("the disk is full (%w); what was stored before is intact, so free some space and try again", err)
	case isAny(err, syscall.EFBIG):
		err = fmt.Errorf("it has reached the largest file size allowed (%w); what was stored before is intact, so raise the limit or delete old plans", err)
	}
	return fmt.Errorf("the store %s cannot be used: %w", s.path, err)
}

// isAny goes by the wording, because bbolt passes on some errors only as text.
func isAny(err error, causes ...syscall.Errno) bool {
	return slices.ContainsFunc(causes, func(cause syscall.Errno) bool { return strings.HasSuffix(err.Error(), cause.Error()) })
}
