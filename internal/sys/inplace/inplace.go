// Package inplace changes a file that a person may be saving at the same moment, and loses none of their saves.
//
// It writes into the file, and never replaces it. An editor that saves by renaming therefore always wins: the change
// goes to the file that was replaced. An editor that saves in place is kept out while the file is compared and
// written, where the system has a way. Elsewhere the file must first have been left alone for a while.
package inplace

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

// These leave the file as its other writer has it.
var (
	ErrChanged  = errors.New("it kept changing")
	ErrBusy     = errors.New("another program is writing it")
	ErrReadOnly = errors.New("it is read-only")
)

// Writer changes files. Its callers take turns at any one file, across processes too.
type Writer struct {
	// Journals is the folder that has what is needed to undo a write that is cut short. Empty, none is kept.
	Journals string
}

// Change makes a file that holds before hold after, and returns once that is on disk.
func (w Writer) Change(path string, before, after []byte) error {
	if w.Journals == "" || !canTear(before, after) {
		return change(open, path, before, after)
	}
	if err := w.begin(path, before, after); err != nil {
		return err
	}
	switch err := change(open, path, before, after); {
	case err == nil || errors.Is(err, ErrChanged) || errors.Is(err, ErrBusy):
		return cmp.Or(os.Remove(w.journal(path)), err)
	default:
		return cmp.Or(w.Recover(path), err)
	}
}

// opener opens a file for writing, and keeps other writers out until admit is called or the file is closed.
// If it has no way to, admit is nil.
type opener func(path string) (file *os.File, admit func(), err error)

func change(open opener, path string, before, after []byte) error {
	file, admit, err := open(path)
	if errors.Is(err, fs.ErrPermission) {
		return ErrReadOnly
	} else if errors.Is(err, fs.ErrNotExist) {
		return ErrChanged
	} else if err != nil {
		return err
	}
	defer file.Close()
	opened, err := file.Stat()
	switch {
	case err != nil:
	case opened.Mode().Perm()&0o200 == 0: // root may open it all the same
		err = ErrReadOnly
	case admit == nil:
		err = writeWhenCalm(file, opened.ModTime(), before, after)
	default:
		err = compareAndWrite(file, before, after)
	}
	if admit != nil {
		admit()
	}
	if err != nil {
		return err
	}
	if now, err := os.Stat(path); err != nil || !os.SameFile(opened, now) {
		return ErrChanged
	}
	return file.Sync()
}

// calm is longer than the pauses within one save, and than those between a save and its formatter's.
const calm = 50 * time.Millisecond

// writeWhenCalm can meet only a save that begins between two system calls.
func writeWhenCalm(file *os.File, modified time.Time, before, after []byte) error {
	time.Sleep(min(calm-time.Since(modified), calm))
	if info, err := file.Stat(); err != nil || !info.ModTime().Equal(modified) {
		return ErrChanged
	}
	return compareAndWrite(file, before, after)
}

// compareAndWrite writes no more than the stretch that differs.
func compareAndWrite(file *os.File, before, after []byte) error {
	filled := padded(after, len(before))
	start, end := 0, len(filled)
	for start < len(before) && before[start] == filled[start] {
		start++
	}
	for end > start && end <= len(before) && before[end-1] == filled[end-1] {
		end--
	}
	now := make([]byte, len(before)+1)
	count, err := file.ReadAt(now, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	} else if !bytes.Equal(now[:count], before) {
		return ErrChanged
	}
	if _, err := file.WriteAt(filled[start:end], int64(start)); err != nil || len(after) >= len(before) {
		return err
	}
	return file.Truncate(int64(len(after)))
}

// padded ends a text with empty lines, so that a file that is yet to be shortened means the same.
func padded(text []byte, size int) []byte {
	return append(text[:len(text):len(text)], bytes.Repeat([]byte("\n"), max(0, size-len(text)))...)
}
