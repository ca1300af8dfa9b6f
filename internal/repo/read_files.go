package repo

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"
)

// LargestUntracked is the size of the largest untracked file that a snapshot copies.
const LargestUntracked = 5 << 20

// noted stands for a file by its size and time.
func (o objects) noted(info fs.FileInfo) Entry {
	return Entry{Noted, o.idOf("note", fmt.Append(nil, info.Size(), info.ModTime().UnixNano()))}
}

// readFiles stores each file that may differ from the commit, as git add would.
func (c *checkout) readFiles(ctx context.Context, config settings, found status) (map[string]Entry, error) {
	var staged []string
	for _, entry := range found.staged {
		if entry.HasContent() {
			staged = append(staged, entry.ID)
		}
	}
	if err := c.objects.copyStaged(ctx, c.theirObjects, staged); err != nil {
		return nil, err
	}
	filters, err := c.filtersOf(ctx, config, found.unread)
	if err != nil {
		return nil, err
	}
	files := found.staged
	var unconverted []string
	for path, indexed := range found.unread {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		entry, err := c.readFile(config, path, indexed, filters[path])
		if err != nil {
			return nil, err
		}
		if files[path] = entry; entry.Mode != "" && entry.ID == "" {
			unconverted = append(unconverted, path)
		}
	}
	return files, c.convert(ctx, config, unconverted, found.unread, files)
}

// readFile leaves the id empty if git may convert the file's content.
func (c *checkout) readFile(config settings, file string, indexed Entry, filter string) (Entry, error) {
	path := c.pathOf(file)
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return Entry{}, nil
	case info.Mode()&fs.ModeSymlink != 0:
		return c.objects.readLink(path)
	case !info.Mode().IsRegular():
		return Entry{}, nil
	case info.Size() > LargestUntracked && !indexed.Exists():
		return c.objects.noted(info), nil
	}
	opened, err := os.Open(path)
	if err != nil {
		return c.objects.noted(info), nil
	}
	defer opened.Close()
	entry := Entry{Mode: config.modeOf(info, indexed.Mode)}
	var content []byte
	switch {
	case filter == lfsFilter:
		content, err = lfsPointer(opened)
	case filter != "":
		return c.readFiltered(opened, entry.Mode, indexed)
	case info.Size() > LargestUntracked:
		return entry, nil
	default:
		if content, err = io.ReadAll(opened); err == nil && mayBeConverted(content) {
			return entry, nil
		}
	}
	if err == nil {
		entry.ID, err = c.objects.write("blob", content)
	}
	return entry, err
}

func (o objects) readLink(path string) (Entry, error) {
	target, err := os.Readlink(path)
	if err != nil {
		return Entry{}, err
	}
	id, err := o.write("blob", []byte(filepath.ToSlash(target)))
	return Entry{Link, id}, err
}

// modeOf goes by the index where the file system cannot say.
func (s settings) modeOf(info fs.FileInfo, indexed Mode) Mode {
	switch {
	case !s.symlinks && indexed == Link, !s.fileMode && indexed == Executable:
		return indexed
	case s.fileMode && info.Mode()&0o100 != 0:
		return Executable
	}
	return File
}

// mayBeConverted is false of content that no setting for line ends, encodings or ident can change.
func mayBeConverted(content []byte) bool {
	return bytes.ContainsAny(content, "\r\x00") || bytes.Contains(content, []byte("$Id")) || !utf8.Valid(content)
}

// convert has git store some files, and gives them their ids.
func (c *checkout) convert(ctx context.Context, config settings, paths []string, index, files map[string]Entry) error {
	if len(paths) == 0 {
		return nil
	}
	// Like git add, leave the line ends of a file that was committed with carriage returns.
	indexed := make([]Entry, len(paths))
	for i, path := range paths {
		indexed[i] = index[path]
	}
	contents, err := c.objects.read(ctx, c.objects.borrowing(c.theirObjects), indexed, 8000)
	if err != nil {
		return err
	}
	byFlag := map[string][]string{}
	for _, path := range paths {
		flag := "--filters"
		if bytes.Contains(contents[index[path].ID], []byte("\r\n")) {
			flag = "--no-filters"
		}
		byFlag[flag] = append(byFlag[flag], path)
	}
	git := c.git
	git.Dir, git.emptied = c.root, append(config.filters, "core.safecrlf")
	git.Env = append([]string{"GIT_OBJECT_DIRECTORY=" + c.objects.folder()}, git.Env...)
	for flag, paths := range byFlag {
		lines := make([]string, len(paths))
		for i, path := range paths {
			lines[i] = quoted(c.prefix + path)
		}
		ids, err := git.answers(ctx, lines, "hash-object", "-w", flag, "--stdin-paths")
		if err != nil {
			return err
		}
		for i, id := range ids {
			files[paths[i]] = Entry{files[paths[i]].Mode, id}
		}
	}
	return nil
}

// lfsPointer returns what git-lfs would have git store for a file. Running it would write to the user's repository.
func lfsPointer(file io.Reader) ([]byte, error) {
	const version, longestPointer = "version https://git-lfs.github.com/spec/v1\n", 1024
	start, err := io.ReadAll(io.LimitReader(file, longestPointer))
	if err != nil || len(start) == 0 || len(start) < longestPointer && bytes.HasPrefix(start, []byte(version)) {
		return start, err
	}
	hash := sha256.New()
	size, err := io.Copy(hash, io.MultiReader(bytes.NewReader(start), file))
	return fmt.Appendf(nil, "%soid sha256:%x\nsize %d\n", version, hash.Sum(nil), size), err
}
