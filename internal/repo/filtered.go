package repo

import (
	"context"
	"crypto/sha256"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
)

// This file is for files that a filter converts, as git-crypt does. No filter is run, so what git would store of one is
// not known. Its content is noted and never copied, since the filter may be there to keep it secret.

const lfsFilter = "lfs"

// cleaners names the filters that convert what git stores, but for LFS, whose work we do ourselves.
func (s settings) cleaners() (names []string) {
	for _, key := range s.filters {
		dot := strings.LastIndex(key, ".")
		name := strings.TrimPrefix(key[:dot], "filter.")
		if (key[dot:] == ".clean" || key[dot:] == ".process") && name != lfsFilter && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// filtersOf returns the filter of each of some files that has one in effect.
func (c *checkout) filtersOf(ctx context.Context, config settings, files map[string]Entry) (map[string]string, error) {
	inEffect := config.cleaners()
	if config.lfs {
		inEffect = append(inEffect, lfsFilter)
	}
	if inEffect == nil || len(files) == 0 {
		return nil, nil
	}
	var out strings.Builder
	paths := strings.Join(slices.Collect(maps.Keys(files)), "\x00") + "\x00"
	err := c.git.Pipe(ctx, strings.NewReader(paths), &out, "check-attr", "-z", "--stdin", "filter")
	filters := map[string]string{}
	for answer := range slices.Chunk(splitFields(out.String(), "\x00"), 3) { // path, attribute, value
		if name := answer[len(answer)-1]; slices.Contains(inEffect, name) {
			filters[answer[0]] = name
		}
	}
	return filters, err
}

// notePlain stands for a file by its content on the disk.
func (o objects) notePlain(file io.Reader) (Entry, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, file)
	return Entry{Noted, o.idOf("note", hash.Sum(nil))}, err
}

// readFiltered gives a file the index's entry, if its content is the one that this entry was seen to stand for.
func (c *checkout) readFiltered(file io.Reader, mode Mode, indexed Entry) (Entry, error) {
	note, err := c.objects.notePlain(file)
	if known, _ := c.plain.Load(indexed.ID); known == note {
		return Entry{mode, indexed.ID}, err
	}
	return note, err
}

// learnPlain remembers the content of each filtered file that git has called unchanged since a moment.
// If that fails, a file that is only touched may later show as changed.
func (c *checkout) learnPlain(ctx context.Context, config settings, unread map[string]Entry, since time.Time) {
	if config.sparse { // listing a sparse index may write to the repository
		return
	}
	git := c.git
	git.Env = append([]string{"GIT_LITERAL_PATHSPECS=0"}, git.Env...)
	for _, name := range config.cleaners() {
		lines, _ := git.Fields(ctx, "ls-files", "-z", "--stage", "--", ":(attr:filter="+name+")")
		for _, line := range lines {
			head, path, _ := strings.Cut(line, "\t")
			id := strings.Fields(head)[1] // mode, id, stage
			_, differs := unread[path]
			if _, known := c.plain.Load(id); !known && !differs && ctx.Err() == nil {
				c.learnFile(id, path, since)
			}
		}
	}
}

func (c *checkout) learnFile(id, path string, since time.Time) {
	if info, err := os.Lstat(c.pathOf(path)); err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := os.Open(c.pathOf(path))
	if err != nil {
		return
	}
	defer file.Close()
	note, err := c.objects.notePlain(file)
	if info, unknown := file.Stat(); err == nil && unknown == nil && info.ModTime().Before(since) {
		c.plain.Store(id, note)
	}
}
