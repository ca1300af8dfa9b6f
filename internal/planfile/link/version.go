package link

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/plan"
)

// version is one of a file's plans as a copy has it at present, with each item traced to its step.
type version struct {
	*content
	file *planfile.File
	nth  int
	// was has for each item what the plan last took in of it, or nil if the item is new.
	was []*entry
	// unseen is true for an item that was read in other copies only.
	unseen []bool
	// committed has the ids of committedTicks. It is looked up only if there are ticks to bring in.
	committed map[string]bool
}

func (v *version) items() []planfile.Item { return v.file.Items[v.nth] }
func (v *version) doc() *plan.Document    { return v.file.Plans[v.nth] }

// followsWhole reports whether an item has no status but that of its whole plan, as in GSD.
func (v *version) followsWhole(it planfile.Item) bool {
	return v.file.Format == draft.FormatGSD && !it.Markable
}

// parsing is a way to parse a content.
type parsing struct {
	path   string
	strict bool
}

type parsed struct {
	file *planfile.File
	err  error
}

// parse names the file by its place in the workspace, so that every worktree reads the same goal.
func (c *content) parse(workspace, name string, strict bool) (*planfile.File, error) {
	how := parsing{filepath.Join(workspace, name), strict}
	p, done := c.parsed[how]
	if !done {
		if p.err = planfile.CheckSettled(c.data); p.err == nil {
			p.file, p.err = planfile.Parse(c.data, planfile.Options{Path: how.path, Folder: c.folder, Strict: strict})
		}
		c.parsed[how] = p
	}
	return p.file, p.err
}

func (st *state) parse(c *content, strict bool) (*version, error) {
	file, err := c.parse(st.header.Workspace, st.firstName(), strict)
	if err != nil && strict && st.catalogue().Repaired {
		return st.parse(c, false)
	} else if err != nil {
		return nil, err
	}
	v := &version{content: c, file: file, nth: file.Index(st.header.FilePart)}
	if v.nth < 0 {
		return nil, errors.New("it does not have this plan's tasks")
	}
	st.trace(v)
	if st.cutShort(v) && st.last().EndsLine && !c.endsLine() {
		return nil, errors.New("it stops within a line, and may be half-written; if it is whole, end that line")
	}
	return v, nil
}

func itemsOf(entries []entry) []planfile.Item {
	items := make([]planfile.Item, len(entries))
	for i, e := range entries {
		items[i] = e.Item
	}
	return items
}

// trace looks for each item in the copy's last reading, and then in the catalogue: a merge brings in items that
// are steps already.
func (st *state) trace(v *version) {
	items, last := v.items(), st.last().Entries
	v.was, v.unseen = make([]*entry, len(items)), make([]bool, len(items))
	traced := map[string]bool{}
	var rest []planfile.Item
	var restAt []int
	for at, old := range planfile.Match(itemsOf(last), items) {
		if old == planfile.Added {
			rest, restAt = append(rest, items[at]), append(restAt, at)
			continue
		}
		v.was[at], traced[last[old].Step] = &last[old], true
	}
	if rest == nil {
		return
	}
	others := slices.DeleteFunc(slices.Clone(st.catalogue().Entries), func(e entry) bool { return traced[e.Step] })
	for i, old := range planfile.Match(itemsOf(others), rest) {
		// The items that a known copy has left over are too few for a mere likeness to mean anything.
		if old != planfile.Added && (st.neverRead() || others[old].Title == rest[i].Title) {
			v.was[restAt[i]], v.unseen[restAt[i]] = &others[old], true
		}
	}
}

// cutShort reports whether a Markdown file is the start of what it was. Any other kind would not parse.
func (st *state) cutShort(v *version) bool {
	items, last := v.items(), st.last().Entries
	if v.file.Format != draft.FormatMarkdown || len(items) > len(last) {
		return false
	}
	end := len(items) - 1
	same := func(it planfile.Item, e entry) bool { return it.Wording == e.Wording }
	title, was := items[end].Title, last[end].Title
	lostEnd := len(items) < len(last) || len(title) < len(was)
	return lostEnd && len(title) <= len(was) && was[:len(title)] == title &&
		slices.EqualFunc(items[:end], last[:end], same)
}

// beingWritten takes a file that has just lost its end for one whose writer has not finished.
func (st *state) beingWritten(v *version) bool {
	return v.digest != st.glance.Digest && st.cutShort(v) && time.Since(v.modified).Abs() < 2*time.Second
}
