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
	"time"

	"github.com/gofrs/flock"

	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/sys/inplace"
	"github.com/planstep/planstep/internal/sys/workspace"
)

// content is a copy as it was at one moment.
type content struct {
	path string
	data []byte
	info fs.FileInfo
	// digest and parsed are worked out once, however many plans the file has. The key of parsed is strictness.
	digest string
	parsed map[bool]parsed
}

func digest[T string | []byte](data T) string {
	sum := sha256.Sum256([]byte(data))
	return hex.EncodeToString(sum[:8])
}

// read resolves links afresh, since a branch may have a link where another had the file.
func read(dir, file string) (c content, err error) {
	c.path, err = filepath.EvalSymlinks(filepath.Join(dir, filepath.FromSlash(file)))
	if errors.Is(err, fs.ErrNotExist) {
		return c, errors.New("it is missing")
	} else if err != nil {
		return c, err
	}
	if _, inside := workspace.Rel(dir, c.path); !inside {
		return c, errors.New("it is a link that leads out of the workspace")
	}
	switch c.info, err = os.Stat(c.path); {
	case err != nil:
	case !c.info.Mode().IsRegular(): // opening a FIFO would wait for a writer
		err = errors.New("it is not a plain file")
	case c.info.Size() > planfile.MaxFileBytes:
		err = fmt.Errorf("it is larger than %d MiB", planfile.MaxFileBytes>>20)
	default:
		c.data, err = os.ReadFile(c.path)
		c.digest, c.parsed = digest(c.data), map[bool]parsed{}
	}
	return c, err
}

// endsLine allows for UTF-16.
func (c content) endsLine() bool {
	return bytes.HasSuffix(bytes.TrimRight(c.data, "\x00"), []byte("\n"))
}

func (s *Service) writer() inplace.Writer {
	if s.Engine.Checks.TrustDir == "" {
		return inplace.Writer{}
	}
	return inplace.Writer{Journals: filepath.Join(s.Engine.Checks.TrustDir, "marking")}
}

// readLocked is read for the holder of the lock, who first undoes a mark that was left half written.
func (s *Service) readLocked(dir, file string) (content, error) {
	if path, err := filepath.EvalSymlinks(filepath.Join(dir, filepath.FromSlash(file))); err == nil {
		if err := s.writer().Recover(path); err != nil {
			return content{}, err
		}
	}
	return read(dir, file)
}

// lock takes the workspace's folder itself, so that it leaves no file there. Windows cannot lock a folder.
func lock(ctx context.Context, root, worktree string) (unlock func(), err error) {
	if _, err := os.Stat(root); err != nil {
		root = worktree
	}
	held := flock.New(root, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		held = flock.New(filepath.Join(os.TempDir(), "planstep-"+digest(root)+".lock"))
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if _, err := held.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, fmt.Errorf("its folder could not be locked (%w)", err)
	}
	return func() { _ = held.Unlock() }, nil // closing frees it in any case
}
