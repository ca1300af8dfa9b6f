package hostsetup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// File is one configuration file of a host. It need not exist.
type File struct {
	Host    Host
	Path    string
	Project string // the folder that the file applies to; empty if it applies to all
	Backups string // the folder for copies of the file, which an edit needs
	part    string // sets the backup apart from that of another edit to the same file
}

// Change is what Install or Uninstall did.
type Change struct {
	Written bool   // false if the file was already as wanted
	Backup  string // the copy of the file as it was; empty if there was no file
}

// Snippet is a whole configuration file for the host that holds nothing but the entry.
func (h Host) Snippet(entry Entry) ([]byte, error) {
	for _, word := range append([]string{entry.Command}, entry.Args...) {
		if !utf8.ValidString(word) {
			return nil, fmt.Errorf("%q is not valid UTF-8, so no host's configuration can hold it", word)
		}
	}
	return h.format.set(nil, h.fields(entry))
}

// Entry returns planstep's entry, or nil if the file has none.
func (f File) Entry() (*Entry, error) {
	_, text, err := readText(f.Path)
	if err != nil {
		return nil, err
	}
	entry, err := f.entryIn(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	return entry, nil
}

// HasDoubtfulSyntax reports whether the file has comments or trailing commas, which planstep reads and its host may not.
func (f File) HasDoubtfulSyntax() bool {
	_, text, _ := readText(f.Path)
	return f.Host.reading&plainJSONOnly != 0 && !json.Valid(text)
}

func (f File) entryIn(text []byte) (*Entry, error) {
	raw, err := f.Host.format.read(text)
	if err != nil || raw == nil {
		return nil, err
	}
	entry, err := f.Host.reading.decodeEntry(raw)
	if err != nil {
		return nil, err
	}
	return &entry, nil
}

// Install makes the file start planstep with the entry's command and arguments.
// Other keys that a person has added to the entry stay.
func (f File) Install(entry Entry) (Change, error) {
	if _, err := f.Host.Snippet(entry); err != nil {
		return Change{}, err
	}
	return f.edit(func(text []byte) ([]byte, error) {
		if _, err := f.Host.format.read(text); err != nil {
			return nil, err
		}
		if old, _ := f.entryIn(text); old != nil && old.URL != "" {
			return nil, errors.New("its planstep entry points at a server over HTTP; to replace that, uninstall first")
		}
		return f.Host.format.set(text, f.Host.fields(entry))
	})
}

// Uninstall takes planstep's entry out of the file.
func (f File) Uninstall() (Change, error) {
	return f.edit(func(text []byte) ([]byte, error) {
		if original, ok := f.beforeInstall(text); ok {
			return original, nil
		}
		return f.Host.format.remove(text)
	})
}

// beforeInstall returns the backup if adding the entry is all that has happened since. Only the backup
// knows whether the list of servers, or a last line ending, was there before.
func (f File) beforeInstall(text []byte) ([]byte, bool) {
	_, backup, err := readText(f.backupPath())
	if err != nil || backup == nil {
		return nil, false
	}
	entry, _ := f.entryIn(text)
	if earlier, err := f.Host.format.read(backup); entry == nil || earlier != nil || err != nil {
		return nil, false
	}
	installed, err := f.Host.format.set(backup, f.Host.fields(*entry))
	return backup, err == nil && bytes.Equal(installed, text)
}

func (f File) edit(change func(text []byte) ([]byte, error)) (Change, error) {
	mark, before, err := readText(f.Path)
	if err != nil {
		return Change{}, err
	}
	after, err := change(before)
	if err != nil {
		return Change{}, fmt.Errorf("%s is left as it was: %w", f.Path, err)
	}
	if bytes.Equal(before, after) {
		return Change{}, nil
	}
	done, err := f.save(slices.Concat(mark, before), slices.Concat(mark, after))
	if err != nil {
		return Change{}, fmt.Errorf("%s is left as it was: %w", f.Path, err)
	}
	return done, nil
}

// readText returns a file's byte order mark, if any, and the rest. A missing file is nil.
func readText(path string) (mark, text []byte, err error) {
	whole, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	if bytes.HasPrefix(whole, []byte("\xff\xfe")) || bytes.HasPrefix(whole, []byte("\xfe\xff")) {
		return nil, nil, fmt.Errorf("%s is in UTF-16: save it as UTF-8", path)
	}
	text = bytes.TrimPrefix(whole, []byte(byteOrderMark))
	return whole[:len(whole)-len(text)], text, err
}
