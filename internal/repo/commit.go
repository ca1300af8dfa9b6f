package repo

import (
	"bytes"
	"context"
	"fmt"
	"strings"
)

// Commit writes a commit of a tree, or of another commit's, and moves no ref. With no parent it is a first commit.
func (r *Repository) Commit(ctx context.Context, tree, parent, message string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", tree + "^{tree}"}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	return r.git.feed(ctx, strings.ToValidUTF8(strings.ReplaceAll(message, "\x00", ""), "\uFFFD"), args...)
}

// Logged is a commit, with the lines of its message's last paragraph.
type Logged struct {
	ID       string
	Trailers []string
}

// Log returns the commits that tip has and since, if given, lacks, the newest first.
func (r *Repository) Log(ctx context.Context, since, tip string) (commits []Logged, err error) {
	if since != "" {
		tip = since + ".." + tip
	}
	entries, err := r.git.Fields(ctx, "log", "-z", "--no-show-signature", "--format=%H%n%n%B", tip, "--")
	for _, entry := range entries {
		paragraphs := strings.Split(strings.TrimSpace(entry), "\n\n")
		commits = append(commits, Logged{paragraphs[0], strings.Split(paragraphs[len(paragraphs)-1], "\n")})
	}
	return commits, err
}

// Contains reports whether a commit is tip, or one of its ancestors. It is false if git cannot tell.
func (r *Repository) Contains(ctx context.Context, tip, commit string) bool {
	_, err := r.git.Run(ctx, "merge-base", "--is-ancestor", commit, tip)
	return err == nil
}

// Diff lists the files that differ between two trees or commits.
func (r *Repository) Diff(ctx context.Context, from, to string) (changes []Change, err error) {
	if from == to {
		return nil, nil
	}
	fields, err := r.git.Fields(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to)
	entry := func(mode, id string) Entry {
		if strings.Trim(mode, "0") == "" {
			return Entry{}
		}
		return Entry{Mode(mode), id}
	}
	for ; len(fields) > 1; fields = fields[2:] {
		facts := strings.Fields(strings.TrimPrefix(fields[0], ":")) // two modes, two ids and a status
		changes = append(changes, Change{fields[1], entry(facts[0], facts[2]), entry(facts[1], facts[3])})
	}
	return changes, err
}

// ReadFile returns a regular file of a tree or commit. The Entry is zero if there is none.
func (r *Repository) ReadFile(ctx context.Context, tree, path string) (Entry, []byte, error) {
	listed, err := r.git.Run(ctx, "ls-tree", "-z", tree, "--", path)
	facts := strings.Fields(listed) // mode, type, id
	if err != nil || len(facts) < 3 || Mode(facts[0]) != File && Mode(facts[0]) != Executable {
		return Entry{}, nil, err
	}
	var content bytes.Buffer
	err = r.git.Pipe(ctx, nil, &content, "cat-file", "blob", facts[2])
	return Entry{Mode(facts[0]), facts[2]}, content.Bytes(), err
}

// WriteBlob stores a file's content as it is, and returns its id.
func (r *Repository) WriteBlob(ctx context.Context, content []byte) (string, error) {
	return r.git.feed(ctx, string(content), "hash-object", "-w", "--stdin")
}

// Edit returns a tree or commit's tree with some files set, or removed by a zero Entry.
// It rewrites only the folders that lead to them, so a large repository costs no more than a small one.
func (r *Repository) Edit(ctx context.Context, tree string, files map[string]Entry) (string, error) {
	if len(files) == 0 {
		return tree, nil
	}
	edited, _, err := r.editFolder(ctx, tree, files)
	return edited, err
}

func (r *Repository) editFolder(ctx context.Context, tree string, files map[string]Entry) (string, int, error) {
	entries := map[string]string{} // by name: the mode, type and id
	if tree != "" {
		listed, err := r.git.Fields(ctx, "ls-tree", "-z", tree)
		if err != nil {
			return "", 0, err
		}
		for _, line := range listed {
			facts, name, _ := strings.Cut(line, "\t")
			entries[name] = facts
		}
	}
	const folderFacts = "040000 tree "
	below := map[string]map[string]Entry{}
	for path, file := range files {
		switch name, rest, nested := strings.Cut(path, "/"); {
		case nested && below[name] == nil:
			below[name] = map[string]Entry{rest: file}
		case nested:
			below[name][rest] = file
		case file.Mode == Noted:
			entries[name] = fmt.Sprintf("%s commit %s", file.Mode, file.ID)
		case file.Exists():
			entries[name] = fmt.Sprintf("%s blob %s", file.Mode, file.ID)
		case !strings.HasPrefix(entries[name], folderFacts):
			delete(entries, name)
		}
	}
	for name, inner := range below {
		old, wasFolder := strings.CutPrefix(entries[name], folderFacts)
		if !wasFolder {
			old = ""
		}
		edited, size, err := r.editFolder(ctx, old, inner)
		if err != nil {
			return "", 0, err
		} else if size > 0 {
			entries[name] = folderFacts + edited
		} else if wasFolder {
			delete(entries, name)
		}
	}
	var listing strings.Builder
	for name, facts := range entries {
		listing.WriteString(facts + "\t" + name + "\x00")
	}
	edited, err := r.git.feed(ctx, listing.String(), "mktree", "-z", "--missing")
	return edited, len(entries), err
}

// WithFiles returns a commit's tree, or with none an empty one, with some files as the opened checkout has them now.
func (r *Repository) WithFiles(ctx context.Context, commit string, paths []string) (tree string, err error) {
	err = withIndex(r.git, func(git Git, _ string) error {
		if commit != "" {
			if _, err := git.Run(ctx, "read-tree", commit); err != nil {
				return err
			}
		}
		input := strings.Join(append(paths[:len(paths):len(paths)], ""), "\x00")
		_, err := git.feed(ctx, input, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
		if err != nil {
			return err
		}
		tree, err = git.Run(ctx, "write-tree")
		return err
	})
	return tree, err
}
