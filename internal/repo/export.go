package repo

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// Export is a folder of plain files with no tie to any repository. Whoever it is lent to may do anything to it.
type Export struct {
	dir     string
	written map[string]exported
}

type exported struct {
	Entry
	size int64
}

// spareExports wait to be used again, each in a temporary folder of its own.
type spareExports struct {
	mu   sync.Mutex
	kept bool
	free []*Export
}

// ReuseExports keeps the exports that are given back, so that a later one writes only what differs. end removes them.
func (s *Snapshots) ReuseExports() (end func()) {
	spare := &s.spare
	spare.mu.Lock()
	defer spare.mu.Unlock()
	spare.kept = true
	return func() {
		spare.mu.Lock()
		defer spare.mu.Unlock()
		var removing sync.WaitGroup
		for _, e := range spare.free {
			removing.Go(func() { _ = removeAll(filepath.Dir(e.dir)) }) // at worst it is left among the temporary files
		}
		removing.Wait()
		spare.kept, spare.free = false, nil
	}
}

// Export makes a new folder, among the temporary files, that has some files of snapshots and nothing else.
// A link becomes a file that names its target, so that nothing leads out of the folder.
func (s *Snapshots) Export(ctx context.Context, dir string, files map[string]Entry) (*Export, error) {
	e := s.spare.moveTo(dir)
	if err := e.keepOnly(files); err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(slices.Collect(maps.Keys(files)), func(file string) bool {
		return e.written[file].Exists()
	})
	slices.Sort(missing)
	const filesAtOnce, largestFile = 500, 16 << 20
	for paths := range slices.Chunk(missing, filesAtOnce) {
		entries := make([]Entry, len(paths))
		for i, file := range paths {
			entries[i] = files[file]
		}
		contents, err := s.Read(ctx, largestFile+1, entries...)
		if err != nil {
			return nil, err
		}
		for _, file := range paths {
			content, kept := contents[files[file].ID]
			if !kept || len(content) > largestFile {
				content = []byte("This file is too large to be copied, or its content is not kept.\n")
			}
			if err := errors.Join(e.write(file, files[file], content), ctx.Err()); err != nil {
				return nil, err
			}
		}
	}
	return e, os.MkdirAll(dir, 0o700)
}

// GiveBack moves an export's folder away, if it can be used again. Otherwise that is left for the caller to remove.
func (s *Snapshots) GiveBack(e *Export) {
	spare := &s.spare
	spare.mu.Lock()
	defer spare.mu.Unlock()
	if !spare.kept {
		return
	}
	parent, err := os.MkdirTemp("", "planstep-spare-")
	if err != nil {
		return
	}
	if to := filepath.Join(parent, "files"); os.Rename(e.dir, to) == nil {
		spare.free = append(spare.free, &Export{to, e.written})
	} else {
		_ = os.Remove(parent)
	}
}

// moveTo returns the export that was given back last, or else an empty one.
func (spare *spareExports) moveTo(dir string) *Export {
	spare.mu.Lock()
	defer spare.mu.Unlock()
	e := &Export{dir: dir}
	if last := len(spare.free) - 1; last >= 0 && os.Rename(spare.free[last].dir, dir) == nil {
		_ = os.Remove(filepath.Dir(spare.free[last].dir))
		e.written, spare.free = spare.free[last].written, spare.free[:last]
	}
	return e
}

// keepOnly removes all but the wanted files that are still as they were written, and their folders.
func (e *Export) keepOnly(files map[string]Entry) error {
	folders := map[string]bool{".": true}
	for file := range files {
		for dir := path.Dir(file); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	before := e.written
	if e.written = make(map[string]exported, len(files)); before == nil {
		return nil
	}
	return filepath.WalkDir(e.dir, func(full string, found fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := found.Info()
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(e.dir, full) // it lies below
		name = filepath.ToSlash(name)
		switch was, mode := before[name], info.Mode()&(fs.ModeType|0o700); {
		case mode == fs.ModeDir|0o700 && folders[name]:
			return nil
		case mode == 0o600 && was.Exists() && was.Entry == files[name] && info.Size() == was.size &&
			info.ModTime().Equal(stampOf(was.Entry)):
			e.written[name] = was
			return nil
		}
		if err := removeAll(full); err != nil || !found.IsDir() {
			return err
		}
		return fs.SkipDir
	})
}

func (e *Export) write(file string, entry Entry, content []byte) error {
	if !filepath.IsLocal(file) {
		return fmt.Errorf("no file can be named %q here", file)
	}
	full := filepath.Join(e.dir, file)
	err := os.WriteFile(full, content, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(full), 0o700); err == nil {
			err = os.WriteFile(full, content, 0o600)
		}
	}
	_ = os.Chtimes(full, time.Time{}, stampOf(entry)) // without its stamp it is only written again
	e.written[file] = exported{entry, int64(len(content))}
	return err
}

// stampOf is a time long past that goes with a content. So a write shows however coarse the clock is, and so does a
// file that has taken another's place. Some file systems keep only even seconds.
func stampOf(file Entry) time.Time {
	const from = 1_000_000_000
	return time.Unix(from+int64(crc32.ChecksumIEEE([]byte(file.ID))>>4)*2, 0)
}
