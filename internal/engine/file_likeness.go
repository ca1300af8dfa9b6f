package engine

import (
	"bytes"
	"context"
	"slices"

	"github.com/planstep/planstep/internal/repo"
)

// This file knows a file again under another name.

// The files that are compared are bounded in size and number. Past that, only an exact copy is known.
const largestCompared, mostCompared = 256 << 10, 200

// alike reports whether two contents have most of their lines in common.
func alike(a, b []byte) bool {
	inA, inB, shared, spare := 0, 0, 0, map[string]int{}
	for line := range bytes.Lines(a) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			inA++
			spare[string(line)]++
		}
	}
	for line := range bytes.Lines(b) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			inB++
			if spare[string(line)]--; spare[string(line)] >= 0 {
				shared++
			}
		}
	}
	return 2*shared > max(inA, inB)
}

// anyAlike reports whether one of some files is like one of the originals, once view has been applied to each.
func anyAlike(
	ctx context.Context, snapshots *repo.Snapshots, originals, files []repo.Entry, view func([]byte) []byte,
) bool {
	for _, file := range files {
		if slices.ContainsFunc(originals, func(o repo.Entry) bool { return o.Exists() && o.ID == file.ID }) {
			return true
		}
	}
	if len(originals) == 0 || len(files) == 0 {
		return false
	}
	files = files[:min(len(files), mostCompared)]
	contents, _ := snapshots.Read(ctx, largestCompared, slices.Concat(originals, files)...) // unread is unlike
	for id, content := range contents {
		contents[id] = view(content)
	}
	return slices.ContainsFunc(originals, func(original repo.Entry) bool {
		isLike := func(file repo.Entry) bool { return alike(contents[original.ID], contents[file.ID]) }
		return slices.ContainsFunc(files, isLike)
	})
}
