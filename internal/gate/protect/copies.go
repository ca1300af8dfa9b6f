package protect

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"time"
)

const (
	digestBytes  = 16
	maxCopyBytes = 256 << 10
	// copyLife is how long a copy stays after its content was last seen.
	copyLife = 90 * 24 * time.Hour
)

// Copies is a folder of the texts that protected files have had, each named by its digest. They
// serve only to show a difference: with no folder, or a lost copy, a change is still found.
type Copies string

func digestOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:digestBytes])
}

// keep returns the digest of content.
func (c Copies) keep(content []byte) string {
	digest := digestOf(content)
	if c == "" || len(content) > maxCopyBytes {
		return digest
	}
	path, now := filepath.Join(string(c), digest), time.Now()
	if info, err := os.Stat(path); err == nil && info.Size() == int64(len(content)) {
		_ = os.Chtimes(path, now, now)
	} else if os.MkdirAll(string(c), 0o700) == nil {
		_ = os.WriteFile(path, content, 0o600)
	}
	return digest
}

// read checks a copy against its name, so that a damaged one is never shown as the original.
func (c Copies) read(digest string) ([]byte, bool) {
	if _, err := hex.DecodeString(digest); c == "" || err != nil {
		return nil, false
	}
	content, err := os.ReadFile(filepath.Join(string(c), digest))
	return content, err == nil && digestOf(content) == digest
}

func (c Copies) prune() {
	entries, _ := os.ReadDir(string(c))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > copyLife {
			_ = os.Remove(filepath.Join(string(c), entry.Name()))
		}
	}
}
