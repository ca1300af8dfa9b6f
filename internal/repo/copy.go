package repo

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// mostLoose is how many blobs are copied one by one. More go into a pack.
const mostLoose = 100

// copyFolder copies a commit's folder from a user's objects, so that their gc cannot take it from a snapshot.
// prefix is the folder's path, ending in a slash unless it is the root. It returns the folder's tree.
// like is a tree that is here and may have much in common with that, or is empty.
func (o objects) copyFolder(ctx context.Context, theirs, commit, prefix, like string) (string, error) {
	source, err := o.borrowing(theirs).catFile(ctx)
	if err != nil {
		return "", err
	}
	defer source.stop()
	if _, err := source.open(commit); err != nil {
		return "", err
	}
	root, err := source.open(commit + ":" + strings.TrimSuffix(prefix, "/"))
	if errors.Is(err, ErrGone) && prefix != "" || err == nil && root.kind != "tree" {
		return o.writeTree(nil) // the commit has no such folder
	} else if err != nil {
		return "", err
	}
	missing := missingObjects{objects: o, source: source, seen: map[string]bool{}}
	if err := missing.find(root.id, like); err != nil {
		return "", err
	}
	if err := o.copyBlobs(ctx, theirs, source, missing.blobs); err != nil {
		return "", err
	}
	for _, content := range missing.trees {
		if _, err := o.write("tree", content); err != nil {
			return "", err
		}
	}
	return root.id, nil
}

// missingObjects gathers the trees that we lack, innermost first, and the blobs that they name.
type missingObjects struct {
	objects
	source *catFile
	seen   map[string]bool
	trees  [][]byte
	blobs  []string
}

func (m *missingObjects) find(id, like string) error {
	if m.hasLoose(id) {
		return nil
	}
	found, err := m.source.open(id)
	if err != nil {
		return err
	}
	content, err := io.ReadAll(found.content)
	if err != nil {
		return err
	}
	entries, err := m.parseTree(content)
	if err != nil {
		return err
	}
	known, _ := m.readTree(like) // if it has been swept, nothing is known
	for name, entry := range entries {
		if m.seen[entry.ID] || known[name] == entry {
			continue
		}
		m.seen[entry.ID] = true
		if entry.HasContent() {
			m.blobs = append(m.blobs, entry.ID)
		} else if entry.Mode == folder {
			if err := m.find(entry.ID, known[name].treeID()); err != nil {
				return err
			}
		}
	}
	m.trees = append(m.trees, content)
	return nil
}

// copyStaged copies blobs that an index names.
func (o objects) copyStaged(ctx context.Context, theirs string, blobs []string) error {
	if blobs = slices.DeleteFunc(blobs, o.hasLoose); len(blobs) == 0 {
		return nil
	}
	source, err := o.borrowing(theirs).catFile(ctx)
	if err != nil {
		return err
	}
	defer source.stop()
	return o.copyBlobs(ctx, theirs, source, blobs)
}

// copyBlobs passes over those that the user lacks too, as a partial clone does.
func (o objects) copyBlobs(ctx context.Context, theirs string, source *catFile, blobs []string) error {
	if len(blobs) > mostLoose {
		// Asking which of them we have costs more than a second copy of a few.
		var err error
		if _, blobs, err = partition(ctx, o.git(), blobs); err != nil {
			return err
		}
	}
	if len(blobs) > mostLoose {
		present, _, err := partition(ctx, o.borrowing(theirs), blobs)
		if err != nil {
			return err
		}
		return o.pack(ctx, o.borrowing(theirs), present)
	}
	for _, id := range slices.DeleteFunc(blobs, o.hasLoose) {
		blob, err := source.open(id)
		if err == nil {
			err = o.writeAs(id, "blob", blob.size, blob.content)
		}
		if err != nil && !errors.Is(err, ErrGone) {
			return err
		}
	}
	return nil
}

// partition tells the objects that git has from those that it lacks.
func partition(ctx context.Context, git Git, ids []string) (present, absent []string, _ error) {
	answers, err := git.answers(ctx, ids, "cat-file", "--buffer", "--batch-check=%(objectname)")
	for _, answer := range answers {
		if id, missing := strings.CutSuffix(answer, " missing"); missing {
			absent = append(absent, id)
		} else {
			present = append(present, id)
		}
	}
	return present, absent, err
}

// pack writes blobs into a new pack, as they are compressed already.
func (o objects) pack(ctx context.Context, git Git, blobs []string) error {
	if len(blobs) == 0 {
		return nil
	}
	_, err := git.answers(ctx, blobs,
		"pack-objects", "--quiet", "--window=0", "--compression=1", filepath.Join(o.folder(), "pack", "pack"))
	return err
}
