package planfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/textfile"
	"github.com/planstep/planstep/plan"
)

var (
	conflictPattern = text.LazyRegexp(`(?m)^(?:<{7}|>{7}|\|{7})(?: |$)`)
	cutBoxPattern   = text.LazyRegexp(`^\s*[-*+] \[[^\]]{0,12}$`)
)

// Marked is a file with new marks.
type Marked struct {
	// Data is the whole file. It equals the old one if no mark had to change.
	Data []byte
	// Unmarked are the steps whose status the file cannot show, in the file's order.
	Unmarked []string
	// Marks are what each of the plan's items then shows, in the file's order.
	Marks []plan.Status
	// Boxes has, by id, the empty checkbox of each item that has no other mark.
	Boxes map[string]Box
}

// Box is an empty checkbox. Writing one byte completes its item, with no need to parse the file again.
type Box struct {
	At   int  `json:"at"`
	Tick byte `json:"x"`
}

// SetMarks returns a file in which the steps of its nth plan have the wanted statuses, and no other byte differs.
// The keys of wanted are the ids that Parse gives for the same bytes. It refuses a file that is in conflict, or that
// may be half-written: one that cannot be read, or lacks a wanted step.
func SetMarks(data []byte, nth int, wanted map[string]plan.Status) (Marked, error) {
	decoded, items, err := readToMark(data, nth)
	if err != nil {
		return Marked{}, err
	}
	var edits []edit
	absent, expected := maps.Clone(wanted), make([]plan.Status, len(items))
	for at, it := range items {
		status, named := wanted[it.ID]
		delete(absent, it.ID)
		if expected[at] = it.Marked; !named || len(it.Marks) == 0 {
			continue
		}
		expected[at] = it.Marks[0].Words.Nearest(status)
		for _, m := range it.Marks {
			if shown := m.Words.Nearest(expected[at]); shown != cmp.Or(m.Shows, it.Marked) {
				edits = append(edits, edit{m.Start, m.End, m.Before + m.Words[shown] + m.After})
			}
		}
	}
	if len(absent) > 0 {
		return Marked{}, fmt.Errorf("the file has no step %s; it may be half-written",
			text.Quote(slices.Min(slices.Collect(maps.Keys(absent)))))
	}
	marked, after := Marked{Data: data}, items
	if len(edits) > 0 {
		if marked.Data, err = splice(data, decoded, edits); err != nil {
			return Marked{}, err
		}
		// A mark that made the file read as another plan would do more harm than a missing one.
		decoded, after, err = readToMark(marked.Data, nth)
		if err != nil || !slices.EqualFunc(items, after, func(a, b *draft.Item) bool { return a.ID == b.ID }) {
			return Marked{}, errors.New("with the new marks the file would not have the same steps")
		}
	}
	for at, it := range after {
		marked.Marks = append(marked.Marks, it.Marked)
		status, named := wanted[it.ID]
		if named && it.Marked != status && (len(it.Marks) == 0 || it.Marked != expected[at]) {
			marked.Unmarked = append(marked.Unmarked, it.ID)
		}
	}
	marked.Boxes = emptyBoxes(marked.Data, decoded, after)
	return marked, nil
}

// emptyBoxes finds their places in the file as it was saved, by ticking them all and seeing which bytes differ.
func emptyBoxes(data, decoded []byte, items []*draft.Item) map[string]Box {
	var ticks []edit
	ids := map[int]string{}
	for _, it := range items {
		if len(it.Marks) != 1 || it.Marked != plan.Pending {
			continue
		}
		m := it.Marks[0]
		if tick := m.Words[plan.Completed]; string(decoded[m.Start:m.End]) == "[ ]" && strings.EqualFold(tick, "[x]") {
			ticks, ids[m.Start] = append(ticks, edit{m.Start, m.End, tick}), it.ID
		}
	}
	ticked, err := splice(data, decoded, ticks) // which sorts them
	if err != nil || len(ticked) != len(data) {
		return nil
	}
	boxes := make(map[string]Box, len(ticks))
	for at := range data {
		if data[at] != ticked[at] {
			boxes[ids[ticks[len(boxes)].start]] = Box{at, ticked[at]}
		}
	}
	return boxes
}

// CheckSettled refuses a file that is not text, is in conflict, or ends inside a checkbox.
func CheckSettled(data []byte) error {
	_, err := decodeSettled(data)
	return err
}

func decodeSettled(data []byte) ([]byte, error) {
	decoded, err := decode(data)
	if err != nil {
		return nil, err
	}
	if at := conflictPattern().FindIndex(decoded); at != nil {
		return nil, draft.ErrorAt(draft.LineAt(decoded, at[0]), "the file has an unresolved merge conflict")
	}
	if cutBoxPattern().Match(decoded[bytes.LastIndexByte(decoded, '\n')+1:]) {
		return nil, draft.ErrorAt(draft.LineAt(decoded, len(decoded)),
			"the file ends inside a checkbox; it may be half-written")
	}
	return decoded, nil
}

func readSettled(data []byte) (decoded []byte, drafts []*draft.Draft, err error) {
	if decoded, err = decodeSettled(data); err == nil {
		_, drafts, err = readDrafts(decoded)
	}
	return decoded, drafts, err
}

// readToMark reads no further than the ids, since marks do not depend on the graph.
func readToMark(data []byte, nth int) ([]byte, []*draft.Item, error) {
	decoded, drafts, err := readSettled(data)
	if err != nil {
		return nil, nil, err
	}
	drafts = slices.DeleteFunc(drafts, func(d *draft.Draft) bool { return len(d.Items) == 0 })
	if nth < 0 || nth >= len(drafts) {
		return nil, nil, fmt.Errorf("the file has only %s", text.Count(len(drafts), "plan"))
	}
	drafts[nth].RepairIDs()
	return decoded, drafts[nth].Items, nil
}

// edit replaces a stretch of one line of the decoded text.
type edit struct {
	start, end int
	text       string
}

// splice makes edits in a file as it was saved, with its encoding, byte-order marks and line ends.
func splice(data, decoded []byte, edits []edit) ([]byte, error) {
	saved, wide := data, textfile.WideEncoding(data)
	if wide != nil {
		saved, _ = wide.NewDecoder().Bytes(data) // a fault shows in the comparison below
		if again, err := wide.NewEncoder().Bytes(saved); err != nil || !bytes.Equal(again, data) {
			return nil, errors.New("the file has broken characters, which writing would change")
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	// Decoding only drops bytes and rewrites line ends, so the other bytes of the two texts pair off in order.
	var out []byte
	from, at, copied := 0, 0, 0
	for _, e := range edits {
		for ; from < e.start; from++ {
			if decoded[from] != '\n' {
				at += bytes.IndexByte(saved[at:], decoded[from]) + 1
			}
		}
		if e.end > e.start {
			at += bytes.Index(saved[at:], decoded[e.start:e.end])
		}
		out = append(append(out, saved[copied:at]...), e.text...)
		at += e.end - e.start
		from, copied = e.end, at
	}
	if out = append(out, saved[copied:]...); wide != nil {
		return wide.NewEncoder().Bytes(out)
	}
	return out, nil
}
