package inplace

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/planstep/planstep/internal/sys/atomicfile"
)

// journal is kept while a write is under way that a kill, a full disk or a power cut could leave half done.
type journal struct {
	Before []byte `json:"before"`
	After  []byte `json:"after"`
}

// canTear is false if only lone bytes differ, such as those in checkboxes: any part of that write makes sense.
func canTear(before, after []byte) bool {
	if len(before) != len(after) {
		return true
	}
	for i := 1; i < len(before); i++ {
		if before[i] != after[i] && before[i-1] != after[i-1] {
			return true
		}
	}
	return false
}

func (w Writer) journal(path string) string {
	return filepath.Join(w.Journals, fmt.Sprintf("%x.json", sha256.Sum256([]byte(path))))
}

func (w Writer) begin(path string, before, after []byte) error {
	content, err := json.Marshal(journal{before, after})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(w.Journals, 0o700); err != nil {
		return err
	}
	return atomicfile.Replace(w.journal(path), content)
}

// Recover undoes a Change that was cut short, unless the file has been saved since. Call it before reading the file.
func (w Writer) Recover(path string) error {
	content, err := os.ReadFile(w.journal(path))
	if w.Journals == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var kept journal
	if err := json.Unmarshal(content, &kept); err != nil {
		return fmt.Errorf("%s is damaged: %w", w.journal(path), err)
	}
	if now, err := os.ReadFile(path); err == nil && kept.tore(now) {
		if err := change(open, path, now, kept.Before); err != nil {
			return err
		}
	}
	return os.Remove(w.journal(path))
}

// tore reports whether a file is partly as it was before the write, and partly as it was to be after.
func (j journal) tore(now []byte) bool {
	size := max(len(j.Before), len(j.After))
	if len(now) < len(j.Before) || len(now) > size || bytes.Equal(now, j.Before) || bytes.Equal(now, j.After) {
		return false
	}
	before, after := padded(j.Before, size), padded(j.After, size)
	for i, b := range now {
		if b != before[i] && b != after[i] {
			return false
		}
	}
	return true
}
