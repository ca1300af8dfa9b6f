package gitstate

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Marked is a folder that tells which files planstep itself writes status marks in, so that those do not count as
// changes. It is kept apart from any plan, since one plan's marks must not disturb another. Empty, it keeps nothing.
type Marked string

const (
	// markedFor is how long a link or a ledger outlasts its last use.
	markedFor = 90 * 24 * time.Hour
	// A ledger of ledgerBytes, about 8,000 markings, replaces the one whose name ends in olderLedger.
	ledgerBytes = 1 << 20
	olderLedger = ".1"
)

func sum(data []byte) string {
	hash := sha256.Sum256(data)
	return hex.EncodeToString(hash[:])
}

func (m Marked) folder(dir string) string { return filepath.Join(string(m), sum([]byte(dir))[:32]) }

// A file's ledger has a line for each marking, in any worktree, with the digests before and after it.
func (m Marked) ledger(file string) string {
	return filepath.Join(string(m), sum([]byte(file))[:32]+".log")
}

// Link records that a file of a worktree is linked. If that or Note fails, marks count as changes, which is safe.
func (m Marked) Link(dir, file string) {
	link, now := filepath.Join(m.folder(dir), sum([]byte(file))[:32]), time.Now()
	if m == "" || os.Chtimes(link, now, now) == nil {
		return
	}
	m.prune(now)
	if os.MkdirAll(m.folder(dir), 0o700) == nil {
		_ = os.WriteFile(link, []byte(file), 0o600)
	}
}

// prune removes the links and ledgers that have gone unused, and the folders that this empties.
func (m Marked) prune(now time.Time) {
	var folders []string
	// What cannot be read or removed is tried again with the next new link.
	_ = filepath.WalkDir(string(m), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		info, err := entry.Info()
		switch {
		case err != nil || now.Sub(info.ModTime()) <= markedFor:
		case entry.IsDir():
			folders = append(folders, path)
		default:
			_ = os.Remove(path)
		}
		return nil
	})
	for _, folder := range folders {
		_ = os.Remove(folder) // only an empty one goes
	}
}

// Note records that only marks tell two contents of a linked file apart.
func (m Marked) Note(dir, file string, before, after []byte) {
	if m.Link(dir, file); m == "" {
		return
	}
	// Renaming loses no line that a process in another workspace is adding.
	if info, err := os.Stat(m.ledger(file)); err == nil && info.Size() >= ledgerBytes {
		_ = os.Rename(m.ledger(file), m.ledger(file)+olderLedger)
	}
	if ledger, err := os.OpenFile(m.ledger(file), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		defer ledger.Close()
		_, _ = ledger.WriteString(sum(before) + " " + sum(after) + "\n")
	}
}

// Files lists the linked files of a worktree, by their paths from it with slashes.
func (m Marked) Files(dir string) (files []string) {
	if m == "" {
		return nil
	}
	links, _ := os.ReadDir(m.folder(dir)) // most worktrees have none
	for _, link := range links {
		if file, err := os.ReadFile(filepath.Join(m.folder(dir), link.Name())); err == nil {
			files = append(files, string(file))
		}
	}
	return files
}

// OnlyMarks reports whether our marks alone lead from one content of a file to another.
// Each is given as the start of its SHA-256, in hexadecimal.
func (m Marked) OnlyMarks(file, from, to string) bool {
	if m == "" || len(from) != len(to) || from == "" {
		return false
	}
	data, err := os.ReadFile(m.ledger(file))
	if err != nil {
		return false
	}
	older, _ := os.ReadFile(m.ledger(file) + olderLedger) // few files have one
	neighbours := map[string][]string{}
	for marking := range strings.SplitSeq(string(older)+"\n"+string(data), "\n") {
		if before, after, _ := strings.Cut(marking, " "); min(len(before), len(after)) >= len(from) {
			before, after = before[:len(from)], after[:len(from)]
			neighbours[before], neighbours[after] = append(neighbours[before], after), append(neighbours[after], before)
		}
	}
	for reached := []string{from}; len(reached) > 0; reached = reached[1:] {
		if reached[0] == to {
			return true
		}
		reached = append(reached, neighbours[reached[0]]...)
		delete(neighbours, reached[0])
	}
	return false
}

// Look is the package's Look, without the linked files.
func (m Marked) Look(ctx context.Context, dir string) *Tree {
	tree := Look(ctx, dir)
	if tree == nil {
		return nil
	}
	for _, file := range m.Files(dir) {
		if fromRoot, err := filepath.Rel(tree.root, filepath.Join(dir, file)); err == nil {
			tree.linked = append(tree.linked, filepath.ToSlash(fromRoot))
		}
	}
	tree.uncommitted = slices.DeleteFunc(tree.uncommitted, tree.isOurs)
	return tree
}

func (t *Tree) isOurs(path string) bool {
	return slices.Contains(t.linked, path)
}

// Stamp is the package's Stamp, without the linked files.
func (m Marked) Stamp(ctx context.Context, dir string) Stamps {
	stamps, linked := Stamp(ctx, dir), m.Files(dir)
	maps.DeleteFunc(stamps, func(file string, _ FileStamp) bool {
		return slices.Contains(linked, file)
	})
	return stamps
}
