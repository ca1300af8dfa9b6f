package gitstate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/workspace"
)

// mostWalked bounds the files of a folder that git does not list.
const mostWalked = 200_000

// generated are the folders that a walk passes over, having no ignore file to go by.
var generated = []string{".git", "node_modules", "__pycache__", ".pytest_cache", ".venv", "target"}

// Files returns a folder's files that git does not ignore, by their paths from it with slashes,
// and whether git tracks each. Where git cannot tell, the folder is walked.
func Files(ctx context.Context, dir string) (tracked map[string]bool, err error) {
	tracked = map[string]bool{}
	if workspace.CheckoutRoot(dir) != "" {
		entries, err := git(ctx, dir, nil, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
		if err == nil {
			for _, entry := range entries {
				if tag, file, _ := strings.Cut(entry, " "); !strings.HasSuffix(file, "/") { // another repository
					tracked[file] = tag != "?"
				}
			}
			return tracked, nil
		}
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // what cannot be listed has no files that a check could read
		case entry.IsDir() && slices.Contains(generated, entry.Name()):
			return fs.SkipDir
		case len(tracked) == mostWalked:
			return fmt.Errorf("%s has more than %d files, and git does not list them", dir, mostWalked)
		case !entry.IsDir():
			tracked[file] = false
		}
		return nil
	})
	return tracked, err
}

// Originals returns what a commit, or with none the last, has of the wanted files that have been
// changed or deleted since. It is empty if git cannot tell.
func Originals(ctx context.Context, dir, commit string, wanted func(file string) bool) map[string][]byte {
	if workspace.CheckoutRoot(dir) == "" || commit != "" && !workspace.IsCommit(commit) {
		return nil
	}
	commit = cmp.Or(commit, "HEAD")
	changed, _ := git(ctx, dir, withoutFilters(ctx, dir),
		"diff", "-z", "--name-only", "--relative", "--no-renames", "--no-ext-diff", "--diff-filter=DMT", commit, "--")
	originals := map[string][]byte{}
	for _, file := range changed {
		if wanted(file) {
			parts, _ := git(ctx, dir, nil, "cat-file", "blob", commit+":./"+file) // it has changed, whatever it was
			originals[file] = []byte(strings.Join(parts, "\x00"))
		}
	}
	return originals
}

// Stamps tell cheaply whether a folder's files have been written, even if they were then put back.
type Stamps map[string]FileStamp

// FileStamp is a file at one moment.
type FileStamp struct {
	Tracked        bool
	size, modified int64
}

// Stamp looks at each of Files.
func Stamp(ctx context.Context, dir string) Stamps {
	files, _ := Files(ctx, dir) // of too many, the first are watched
	stamps := make(Stamps, len(files))
	for file, tracked := range files {
		if info, err := os.Lstat(filepath.Join(dir, file)); err == nil && !info.IsDir() {
			stamps[file] = FileStamp{tracked, info.Size(), info.ModTime().UnixNano()}
		}
	}
	return stamps
}

// Since lists the files that were made, written or removed after earlier stamps.
func (s Stamps) Since(earlier Stamps) (files []string) {
	for file, now := range s {
		if was, ok := earlier[file]; !ok || was.size != now.size || was.modified != now.modified {
			files = append(files, file)
		}
	}
	for file := range earlier {
		if _, ok := s[file]; !ok {
			files = append(files, file)
		}
	}
	return files
}

// FileDigest identifies one file's content.
func FileDigest(path string) string {
	hash := sha256.New()
	describe(hash, path, mostHashed)
	return string(hash.Sum(nil))
}
