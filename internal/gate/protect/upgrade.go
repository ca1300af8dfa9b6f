package protect

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/plan"
)

// OldNote is how store format 2 noted protected files: by path, a digest of the content, and after a space a remark on
// a link. The texts lay in a folder of copies, named by their digests. A migration of the store sees neither those nor
// the worktree, so a note becomes a baseline when it is first needed.
type OldNote map[string]string

// Upgrade reads old notes in the light of one folder.
type Upgrade struct {
	Guard
	Now    Folder
	Copies string
}

// Baseline returns the baseline that a note stands for. Files that it does not name are as a commit has them.
func (u Upgrade) Baseline(ctx context.Context, note OldNote, commit string) (base plan.Baseline, err error) {
	base = plan.Baseline{Commit: commit, Walked: u.Now.Walked}
	tree, noCommit := u.treeOf(ctx, u.Now.Dir, commit)
	if noCommit != nil || u.Now.Walked {
		tree = u.Now.Tree
	}
	files := map[string]repo.Entry{}
	for path, digest := range note {
		if files[path], err = u.Entry(ctx, path, digest); err != nil {
			return base, err
		}
	}
	base.Committed, err = u.Snapshots.Edit(ctx, u.Owner, tree, files)
	return base, err
}

// Entry returns the file that an old mark stands for. If no copy of it is left, that equals no other.
func (u Upgrade) Entry(ctx context.Context, path, mark string) (repo.Entry, error) {
	digest, _, wasLink := strings.Cut(mark, " ")
	if mark == "" {
		return repo.Entry{}, nil
	}
	present, err := u.Snapshots.Lookup(u.Now.Tree, path)
	onDisk := filepath.Join(u.Now.Dir, filepath.FromSlash(path))
	if err != nil || wasLink == (present.Mode == repo.Link) && oldDigest(onDisk) == digest {
		return present, err
	}
	if kept := filepath.Join(u.Copies, filepath.Base(digest)); oldDigest(kept) == digest {
		if content, err := os.ReadFile(kept); err == nil {
			entry, err := u.Snapshots.Write(ctx, u.Now.Tree, content)
			if present.Mode == repo.Executable {
				entry.Mode = present.Mode
			}
			return entry, err
		}
	}
	return repo.Entry{Mode: repo.Noted, ID: fmt.Sprintf("%x", sha256.Sum256([]byte(mark)))[:len(u.Now.Tree)]}, nil
}

func oldDigest(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // opening a FIFO would wait for a writer
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%.16x", hash.Sum(nil))
}
