package repo

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// The lengths of an id in git's two formats.
const (
	sha1Length   = 40
	sha256Length = 64
)

// objects is a bare repository of our own, which borrows nothing from a user's.
//
// Every tree is a loose object, written after all that it names. So a tree that is here is whole, and trees are read
// and compared without starting git, or having it. Only blobs that were copied in bulk lie in packs.
type objects struct {
	dir      string
	idLength int
}

func (o objects) format() string {
	if o.idLength == sha256Length {
		return "sha256"
	}
	return "sha1"
}

func (o objects) folder() string { return filepath.Join(o.dir, "objects") }

func (o objects) path(id string) string { return filepath.Join(o.folder(), id[:2], id[2:]) }

// create makes the least that git takes for a repository. HEAD comes last, and shows that it is complete.
func (o objects) create() error {
	head := filepath.Join(o.dir, "HEAD")
	if info, err := os.Stat(head); err == nil && info.Size() > 0 {
		return nil
	}
	config := "[core]\nrepositoryformatversion = 0\nbare = true\n"
	if o.idLength == sha256Length {
		config = "[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = sha256\n"
	}
	err := errors.Join(
		os.MkdirAll(filepath.Join(o.folder(), "pack"), 0o700), os.MkdirAll(filepath.Join(o.dir, "refs"), 0o700))
	if err == nil {
		err = o.put(filepath.Join(o.dir, "config"), bytesOf(config))
	}
	if err == nil {
		err = o.put(head, bytesOf("ref: refs/heads/none\n"))
	}
	return err
}

func bytesOf(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

// put writes a file whole or not at all. As in git, it is not synced: a snapshot that is lost is only unknown.
func (o objects) put(path string, write func(io.Writer) error) error {
	draft, err := os.CreateTemp(o.folder(), "tmp_")
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(draft)
	if err = errors.Join(write(buffered), buffered.Flush(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
		if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
			err = os.Rename(draft.Name(), path)
		}
	}
	if err != nil {
		_ = os.Remove(draft.Name()) // or else the next sweep does
		if isWritten(path) {
			return nil // another process was first, and Windows replaces no file that is open
		}
	}
	return err
}

// isWritten is false of the empty file that a power cut can leave.
func isWritten(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}

// git runs in this repository alone, whatever the user's settings say.
func (o objects) git() Git {
	return Git{Dir: o.dir, Env: []string{"GIT_DIR=.", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}}
}

// borrowing is git that can also read another repository's objects.
func (o objects) borrowing(theirs string) Git {
	git := o.git()
	git.Env = append(git.Env, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+quoted(theirs))
	return git
}

func (o objects) hasLoose(id string) bool { return isWritten(o.path(id)) }

func objectHeader(kind string, size int64) string { return fmt.Sprintf("%s %d\x00", kind, size) }

func (o objects) idOf(kind string, content []byte) string {
	hash := sha1.New()
	if o.idLength == sha256Length {
		hash = sha256.New()
	}
	hash.Write([]byte(objectHeader(kind, int64(len(content)))))
	hash.Write(content)
	return hex.EncodeToString(hash.Sum(nil))
}

// write stores an object, unless it is there, and returns its id.
func (o objects) write(kind string, content []byte) (string, error) {
	id := o.idOf(kind, content)
	if o.hasLoose(id) {
		return id, nil
	}
	return id, o.writeAs(id, kind, int64(len(content)), bytes.NewReader(content))
}

// Compressors and inflaters are reused, since making one costs more than its work on most objects.
var (
	// A tree is mostly ids, which do not shrink.
	compressors = map[string]*sync.Pool{
		"tree": compressorsOf(zlib.NoCompression), "blob": compressorsOf(zlib.BestSpeed),
	}
	inflaters sync.Pool
)

func compressorsOf(level int) *sync.Pool {
	return &sync.Pool{New: func() any {
		w, _ := zlib.NewWriterLevel(nil, level) // the level is valid
		return w
	}}
}

func inflaterOf(compressed io.Reader) (io.Reader, error) {
	if used, ok := inflaters.Get().(io.Reader); ok {
		return used, used.(zlib.Resetter).Reset(compressed, nil)
	}
	return zlib.NewReader(compressed)
}

func (o objects) writeAs(id, kind string, size int64, content io.Reader) error {
	return o.put(o.path(id), func(w io.Writer) error {
		compressor := compressors[kind].Get().(*zlib.Writer)
		defer compressors[kind].Put(compressor)
		compressor.Reset(w)
		_, err := io.WriteString(compressor, objectHeader(kind, size))
		if err == nil {
			_, err = io.CopyN(compressor, content, size)
		}
		return errors.Join(err, compressor.Close())
	})
}

// readLoose returns up to limit bytes of an object. It fails with ErrGone if there is no sound one of that kind.
func (o objects) readLoose(id, kind string, limit int64) ([]byte, error) {
	file, err := os.Open(o.path(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrGone
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	inflated, err := inflaterOf(file)
	if err != nil {
		return nil, ErrGone
	}
	defer inflaters.Put(inflated)
	body := bufio.NewReaderSize(inflated, 64)
	if header, err := body.ReadSlice(0); err != nil || !bytes.HasPrefix(header, []byte(kind)) {
		return nil, ErrGone
	}
	content, err := io.ReadAll(io.LimitReader(body, limit))
	if err != nil {
		return nil, ErrGone
	}
	return content, nil
}

// catFile is a running git that hands out objects by name.
type catFile struct {
	requests io.WriteCloser
	replies  *bufio.Reader
	// unread is what is left of the last object.
	unread *io.LimitedReader
	stop   func()
}

func (g Git) catFile(ctx context.Context) (*catFile, error) {
	ctx, cancel := context.WithCancel(ctx)
	cmd := g.Command(ctx, "cat-file", "--batch")
	requests, inErr := cmd.StdinPipe()
	replies, outErr := cmd.StdoutPipe()
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		cancel()
		return nil, err
	}
	stop := func() {
		cancel()
		_ = cmd.Wait() // it was only reading
	}
	return &catFile{requests: requests, replies: bufio.NewReader(replies), stop: stop}, nil
}

// object is what catFile found. Its content can be read until the next is asked for.
type object struct {
	id, kind string
	size     int64
	content  io.Reader
}

// open fails with ErrGone if there is no such object.
func (c *catFile) open(name string) (found object, err error) {
	if c.unread != nil {
		const lineBreak = 1
		if _, err := c.replies.Discard(int(c.unread.N) + lineBreak); err != nil {
			return found, err
		}
		c.unread = nil
	}
	if _, err := io.WriteString(c.requests, name+"\n"); err != nil {
		return found, err
	}
	header, err := c.replies.ReadString('\n')
	if err != nil {
		return found, fmt.Errorf("git cat-file: %w", err)
	}
	if _, err := fmt.Sscan(header, &found.id, &found.kind, &found.size); err != nil || !isID(found.id) {
		return found, fmt.Errorf("%w: git has no %s", ErrGone, name)
	}
	c.unread = &io.LimitedReader{R: c.replies, N: found.size}
	found.content = c.unread
	return found, nil
}
