package repo

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Mode is what kind of thing an Entry is, as git writes it.
type Mode string

// The modes of a snapshot's entries.
const (
	File       Mode = "100644"
	Executable Mode = "100755"
	Link       Mode = "120000"
	// Noted is a file whose content was not copied. Its id changes with its size and time. To git this is a
	// submodule, and one that is not checked out has this mode too.
	Noted  Mode = "160000"
	folder Mode = "40000"
)

// Entry is a file in a snapshot. The zero value is a file that does not exist.
type Entry struct {
	Mode Mode   `json:"mode,omitempty"`
	ID   string `json:"id,omitempty"`
}

// Exists reports whether there is such a file.
func (e Entry) Exists() bool { return e.ID != "" }

// HasContent reports whether the file can be read from the snapshot.
func (e Entry) HasContent() bool { return e.Exists() && e.Mode != Noted && e.Mode != folder }

func (e Entry) treeID() string {
	if e.Mode != folder {
		return ""
	}
	return e.ID
}

func (e Entry) asFile() Entry {
	if e.Mode == folder {
		return Entry{}
	}
	return e
}

// tree is a folder's entries by name.
type tree map[string]Entry

// readTree takes "" for a folder with nothing in it.
func (o objects) readTree(id string) (tree, error) {
	if id == "" {
		return tree{}, nil
	}
	content, err := o.readLoose(id, "tree", math.MaxInt64)
	if err != nil {
		return nil, err
	}
	return o.parseTree(content)
}

func (o objects) parseTree(content []byte) (tree, error) {
	entries, idBytes := tree{}, o.idLength/2
	for len(content) > 0 {
		head, rest, _ := bytes.Cut(content, []byte{0})
		mode, name, ok := strings.Cut(string(head), " ")
		if !ok || len(rest) < idBytes {
			return nil, fmt.Errorf("%w: a tree is damaged", ErrGone)
		}
		// Some tools have written a folder's mode with a leading zero.
		entries[name] = Entry{Mode(strings.TrimPrefix(mode, "0")), hex.EncodeToString(rest[:idBytes])}
		content = rest[idBytes:]
	}
	return entries, nil
}

func (o objects) writeTree(entries tree) (string, error) {
	// Git sorts a folder as if its name ended in a slash.
	names := make([]string, 0, len(entries))
	for name, entry := range entries {
		if entry.Mode == folder {
			name += "/"
		}
		names = append(names, name)
	}
	slices.Sort(names)
	var content []byte
	for _, name := range names {
		name = strings.TrimSuffix(name, "/")
		id, err := hex.DecodeString(entries[name].ID)
		if err != nil {
			return "", err
		}
		content = fmt.Appendf(content, "%s %s\x00%s", entries[name].Mode, name, id)
	}
	return o.write("tree", content)
}

// edit returns the tree that base becomes with some paths set, or removed by a zero Entry.
func (o objects) edit(base string, files map[string]Entry) (string, error) {
	if len(files) == 0 && base != "" {
		return base, nil
	}
	entries, err := o.readTree(base)
	if err != nil {
		return "", err
	}
	below := map[string]map[string]Entry{}
	for path, entry := range files {
		if name, rest, nested := strings.Cut(path, "/"); nested {
			if below[name] == nil {
				below[name] = map[string]Entry{}
			}
			below[name][rest] = entry
		} else if entry.Exists() || entries[name].Mode != folder {
			entries[name] = entry
		}
	}
	for name, inner := range below {
		if files[name].Exists() {
			continue // a file took the folder's place
		}
		id, err := o.edit(entries[name].treeID(), inner)
		if err != nil {
			return "", err
		}
		if id != o.emptyTree() || entries[name].Mode == folder {
			entries[name] = Entry{folder, id}
		}
	}
	empty := Entry{folder, o.emptyTree()}
	maps.DeleteFunc(entries, func(_ string, entry Entry) bool { return !entry.Exists() || entry == empty })
	return o.writeTree(entries)
}

func (o objects) emptyTree() string { return o.idOf("tree", nil) }

// compare appends the files that differ between two trees. It reads only the folders that differ.
func (o objects) compare(changes []Change, prefix, from, to string) ([]Change, error) {
	if from == to {
		return changes, nil
	}
	before, beforeErr := o.readTree(from)
	after, afterErr := o.readTree(to)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	for name := range before {
		if _, stays := after[name]; !stays {
			after[name] = Entry{}
		}
	}
	for name, now := range after {
		was := before[name]
		if was == now {
			continue
		}
		if was.asFile() != now.asFile() {
			changes = append(changes, Change{Path: prefix + name, Before: was.asFile(), After: now.asFile()})
		}
		var err error
		if changes, err = o.compare(changes, prefix+name+"/", was.treeID(), now.treeID()); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

// lookup returns the file or folder at a path.
func (o objects) lookup(root, path string) (Entry, error) {
	at := Entry{folder, root}
	for name := range strings.SplitSeq(path, "/") {
		entries, err := o.readTree(at.treeID())
		if err != nil {
			return Entry{}, err
		}
		at = entries[name]
	}
	return at, nil
}
