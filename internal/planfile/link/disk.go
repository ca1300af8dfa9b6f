package link

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/sys/inplace"
	"github.com/planstep/planstep/internal/sys/textfile"
	"github.com/planstep/planstep/internal/sys/workspace"
)

var errMissing = errors.New("it is missing")

// content is a copy as it was at one moment.
type content struct {
	// name is the path from the worktree's root, with slashes, and path the whole one, with links resolved.
	name, path string
	data       []byte
	modified   time.Time
	folder     planfile.Folder
	// These are worked out once, however many plans the file has.
	digest string
	parsed map[parsing]parsed
	branch func() string
}

func contentOf(name string, data []byte) *content {
	return &content{name: name, data: data, digest: digest(data), parsed: map[parsing]parsed{}}
}

func digest[T string | []byte](data T) string {
	sum := sha256.Sum256([]byte(data))
	return hex.EncodeToString(sum[:8])
}

// resolve follows links afresh, since a branch may have a link where another had the file.
func resolve(dir, name string) (string, error) {
	path, err := filepath.EvalSymlinks(filepath.Join(dir, filepath.FromSlash(name)))
	if errors.Is(err, fs.ErrNotExist) {
		return "", errMissing
	} else if err != nil {
		return "", err
	}
	if _, inside := workspace.Rel(dir, path); !inside {
		return "", errors.New("it is a link that leads out of the workspace")
	}
	return path, nil
}

func read(ctx context.Context, dir, name string) (*content, error) {
	path, err := resolve(dir, name)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	data, err := textfile.ReadPlain(path, planfile.MaxFileBytes)
	c := contentOf(name, data)
	c.path, c.modified = path, info.ModTime()
	c.folder = planfile.Folder{Own: name, Read: func(name string) ([]byte, error) {
		path, err := resolve(dir, name)
		if errors.Is(err, errMissing) {
			return nil, fs.ErrNotExist
		} else if err != nil {
			return nil, err
		}
		return textfile.ReadPlain(path, planfile.MaxFileBytes)
	}}
	c.branch = sync.OnceValue(func() string { return branchOf(ctx, dir) })
	return c, err
}

// readLocked is read for the holder of the lock, who first undoes a mark that was left half written.
func (s *Service) readLocked(ctx context.Context, dir, name string) (*content, error) {
	if path, err := resolve(dir, name); err == nil {
		if err := s.writer().Recover(path); err != nil {
			return nil, err
		}
	}
	return read(ctx, dir, name)
}

// endsLine reports whether the copy ends in a line break, also in UTF-16.
func (c *content) endsLine() bool {
	return bytes.HasSuffix(bytes.TrimRight(c.data, "\x00"), []byte("\n"))
}

func (s *Service) writer() inplace.Writer {
	if s.Engine.Checks.TrustDir == "" {
		return inplace.Writer{}
	}
	return inplace.Writer{Journals: filepath.Join(s.Engine.Checks.TrustDir, "marking")}
}

const lockPatience = 10 * time.Second

// lock makes planstep's processes take turns at the linked files of a worktree, so that each sees a copy and its
// reading as the last one left both. It takes the folder itself, and so leaves no file there. Windows cannot.
func lock(worktree string) (unlock func(), err error) {
	folder := flock.New(worktree, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		folder = flock.New(filepath.Join(os.TempDir(), "planstep-"+digest(worktree)+".lock"))
	}
	unlock = func() { _ = folder.Unlock() } // closing frees it in any case
	locked := make(chan error, 1)
	go func() { locked <- folder.Lock() }()
	select {
	case err = <-locked:
	case <-time.After(lockPatience):
		err = fmt.Errorf("another process has held it for %s", lockPatience)
		go func() {
			if <-locked == nil {
				unlock()
			}
		}()
	}
	if err != nil {
		return nil, fmt.Errorf("its folder could not be locked (%w)", err)
	}
	return unlock, nil
}
