package protect

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/planstep/planstep/internal/repo"
)

// ignoredFile starts the name under which a person approves a file that is in no snapshot.
const ignoredFile = "ignored by git: "

// Ignored returns the files that git ignores, that were written since a moment, and that change what runs the tests:
// a runner's settings, or a makefile that is read in place of the project's. They are read, and never copied.
func (g Guard) Ignored(ctx context.Context, now Folder, since time.Time) (found Judgement, _ error) {
	if now.Walked || len(g.Commands) == 0 {
		return nil, nil
	}
	paths, err := g.Snapshots.Ignored(ctx, now.Dir)
	written := writtenSince(now.Dir, paths, since)
	if err != nil || len(written) == 0 {
		return nil, err
	}
	j := judging{Guard: g, contents: map[string][]byte{}}
	if j.files, err = g.Snapshots.Files(now.Tree); err != nil {
		return nil, err
	}
	read := func(path string) repo.Entry {
		content, _ := os.ReadFile(written[path]) // what cannot be read sets nothing
		id := fmt.Sprintf("%x", sha256.Sum256(content))
		j.contents[id] = content
		return repo.Entry{Mode: repo.File, ID: id}
	}
	inSnapshot := j.reader(ctx, j.files)
	j.before = runnerOf(g.Commands, inSnapshot)
	j.after = runnerOf(g.Commands, func(path string) (string, bool) {
		if written[path] != "" {
			return j.source(read(path))
		}
		return inSnapshot(path)
	})
	displaces := false // a generated makefile that is the only one displaces nothing
	for path := range j.before.parts {
		displaces = displaces || j.before.parts[path] != "" && j.after.parts[path] == ""
	}
	for _, path := range sortedKeys(written) {
		isRun := displaces && j.after.parts[path] != ""
		if !isRun && j.before.settingsFor(path) == nil {
			continue
		}
		file := read(path)
		note := repo.Change{Path: ignoredFile + path, After: repo.Entry{Mode: repo.Noted, ID: file.ID}}
		approved := now.Approved[StoredPath(note.Path)] == Mark(note.After)
		if !approved && (isRun || j.changesSettings(repo.Change{Path: path, After: file})) {
			found = append(found, File{Change: note, Kind: RunnerChanged, Why: runsTheTests, Appeared: true})
		}
	}
	return found, j.failure
}

// writtenSince maps those of a folder's files that are newer than a moment to their whole paths.
func writtenSince(dir string, paths []string, since time.Time) map[string]string {
	written := map[string]string{}
	for _, path := range paths {
		whole := filepath.Join(dir, filepath.FromSlash(path))
		info, err := os.Stat(whole)
		if err == nil && info.Mode().IsRegular() && info.Size() <= largestRead && info.ModTime().After(since) {
			written[path] = whole
		}
	}
	return written
}
