package planfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// draft is a plan as its file has it, faults and all. Items refer to each
// other by position, since their ids may yet be missing or repeated.
type draft struct {
	// name tells this plan from the file's others in warnings.
	name string
	// Document holds all but the steps, which are items until they are repaired.
	plan.Document
	items []*item
	byID  map[string][]int
	edges int
	// source is the file, if it has the shape of a Document.
	source value
	// treeIsImplied is true if the file, like a plan, leaves unsaid what its sub-steps imply.
	treeIsImplied bool
	// repairs and notes are both warnings, but only repairs fail a strict import.
	repairs  []repair
	notes    []string
	doubts   []doubt
	mentions []mention
	// graph is what each item waits for, once the graph is repaired.
	graph closure
}

// item is one task, subtask, issue or checkbox.
type item struct {
	plan.DocumentStep
	// madeUpID marks an id that the file did not state, and so may change unannounced.
	madeUpID bool
	renamed  bool
	// marked is the status that the item itself shows, and marks are where it does.
	marked plan.Status
	marks  []mark
	// statusWord is the file's word for the status, if it says more than ours.
	statusWord    string
	unknownStatus bool
	blockedFor    string
	priority      *float64
	section       string
	// aside marks an item that holds nothing up, not even its parent, unless a task states a need for it.
	aside  bool
	parent int
	wants  []edge
	// kept is what is left of wants after repair.
	kept []int
}

const noParent = -1

// edge makes the item at from wait for the item at to.
type edge struct {
	from, to int
	kind     edgeKind
}

// edgeKind says why an edge exists. In a cycle, the later kinds give way first.
type edgeKind int

const (
	toChild edgeKind = iota
	stated
	byOrder
)

// repair is a fault in an item and what was done about it. It is worded once
// every id is final: each int or []int among args stands for those items' ids.
type repair struct {
	item   int
	format string
	args   []any
	// code is set for the faults that a strict reading refuses.
	code plan.Code
}

func (d *draft) repaired(item int, format string, args ...any) {
	d.repairs = append(d.repairs, repair{item: item, format: format, args: args})
}

// repairedGraph records the repair of a cycle or an unknown id.
func (d *draft) repairedGraph(item int, code plan.Code, fault, remedy string, args ...any) {
	d.repairs = append(d.repairs, repair{item, fault + " (" + string(code) + "): " + remedy, args, code})
}

// maxEdges keeps a few lines, such as two long runs of [P] tasks, from
// becoming millions of dependencies.
const maxEdges = 250_000

var (
	errTooManyItems = tooLarge{
		fmt.Errorf("a plan holds at most %d steps (too_many_steps); split the file", validate.MaxSteps),
	}
	errTooManyEdges = tooLarge{
		fmt.Errorf("the plan comes to more than %d dependencies (too_large); split the file", maxEdges),
	}
)

// add appends an item and returns its position.
func (d *draft) add(it *item) (int, error) {
	if len(d.items) == validate.MaxSteps {
		return 0, errTooManyItems
	}
	if d.byID == nil {
		d.byID = map[string][]int{}
	}
	at := len(d.items)
	it.marked = cmp.Or(it.marked, it.Status)
	d.items = append(d.items, it)
	d.byID[it.ID] = append(d.byID[it.ID], at)
	return at, nil
}

// find returns the item that id means to the item at from. Of several with
// that id it is the first, and from itself only if there is no other.
func (d *draft) find(id string, from int) (int, bool) {
	all := d.byID[id]
	for _, at := range all {
		if at != from && !d.items[at].madeUpID {
			return at, true
		}
	}
	if len(all) == 0 {
		return 0, false
	}
	return all[0], true
}

// want records an edge. Past maxEdges it only counts, and the draft is refused.
func (d *draft) want(from, to int, kind edgeKind) {
	if d.edges++; d.edges <= maxEdges {
		d.items[from].wants = append(d.items[from].wants, edge{from, to, kind})
	}
}

// wantID records a stated dependency, or drops one that names nothing.
func (d *draft) wantID(from int, id string) {
	if to, ok := d.find(id, from); ok {
		d.want(from, to, stated)
	} else if d.edges++; id != "" && d.edges <= maxEdges {
		d.repairedGraph(from, plan.UnknownDependency,
			"depends on %s, which is not in the plan", "dropped that dependency", text.Quote(id))
	}
}

// adopt makes child part of parent, unless it would become its own ancestor.
func (d *draft) adopt(parent, child int) {
	if d.within(parent, child) {
		d.repairedGraph(child, plan.Cycle,
			"is a child of %s, which makes it its own ancestor", "dropped that link", parent)
		return
	}
	if d.items[child].parent == noParent {
		d.items[child].parent = parent
	}
	if !d.items[child].aside {
		d.want(parent, child, toChild)
	}
}

// within reports whether the item at inner is the one at outer, or lies under it.
func (d *draft) within(inner, outer int) bool {
	for ; inner != noParent; inner = d.items[inner].parent {
		if inner == outer {
			return true
		}
	}
	return false
}

// document returns the plan, once it is repaired.
func (d *draft) document() *plan.Document {
	doc := d.Document
	for _, it := range d.items {
		it.DependsOn = make([]string, len(it.kept))
		for i, to := range it.kept {
			it.DependsOn[i] = d.items[to].ID
		}
		doc.Steps = append(doc.Steps, it.DocumentStep)
	}
	d.nest(doc.Steps)
	return &doc
}

// locate rewords the places in a refusal of the document as places in the file.
func (d *draft) locate(err error) error {
	if !d.source.absent() {
		return withLines(d.source, err)
	}
	problems := plan.Problems(err)
	for i, problem := range problems {
		var at int
		var field string
		if _, err := fmt.Sscanf(problem.Where, "steps[%d].%s", &at, &field); err == nil {
			problems[i].Where = fmt.Sprintf("step %s, %s", d.quoteIDs(at), field)
		}
	}
	return err
}

func (it *item) addDetail(label, text string) {
	if text != "" {
		it.Details = paragraphs(it.Details, label+": "+text)
	}
}

// paragraphs joins the texts that are not empty, with a blank line between them.
func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(s string) bool { return s == "" }), "\n\n")
}

// squash reduces a name to its letters and digits, in lower case.
func squash(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// shorten cuts s to at most limit characters, the last of them an ellipsis.
func shorten(s string, limit int) string {
	count, cut := 0, 0
	for offset := range s {
		if count++; count == limit {
			cut = offset
		} else if count > limit {
			return s[:cut] + "…"
		}
	}
	return s
}
