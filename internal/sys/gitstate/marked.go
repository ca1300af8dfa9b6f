package gitstate

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/atomicfile"
)

// Marked is a folder that tells which files planstep itself writes status marks in, so that those do not count as
// changes. It is kept apart from any plan, since one plan's marks must not disturb another. Empty, it keeps nothing.
type Marked string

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
	if m != "" && !slices.Contains(m.Files(dir), file) && os.MkdirAll(m.folder(dir), 0o700) == nil {
		_ = os.WriteFile(filepath.Join(m.folder(dir), sum([]byte(file))[:32]), []byte(file), 0o600)
	}
}

// Note records that only marks tell two contents of a linked file apart.
func (m Marked) Note(dir, file string, before, after []byte) {
	if m.Link(dir, file); m == "" {
		return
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
	data, err := os.ReadFile(m.ledger(file))
	if m == "" || err != nil || len(from) != len(to) || from == "" {
		return false
	}
	neighbours := map[string][]string{}
	for marking := range strings.SplitSeq(string(data), "\n") {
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
	return slices.Contains(t.linked, path) || t.linked != nil && atomicfile.IsDraft(path)
}

// Stamp is the package's Stamp, without the linked files.
func (m Marked) Stamp(ctx context.Context, dir string) Stamps {
	stamps, linked := Stamp(ctx, dir), m.Files(dir)
	maps.DeleteFunc(stamps, func(file string, _ FileStamp) bool {
		return slices.Contains(linked, file) || linked != nil && atomicfile.IsDraft(file)
	})
	return stamps
}
