// Package draft holds a plan as its file has it, faults and all, and repairs it into one that can be stored.
// Each format's reader makes a Draft.
package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Draft is a plan as its file has it, faults and all. Items refer to each
// other by position, since their ids may yet be missing or repeated.
type Draft struct {
	// Name tells this plan from the file's others in warnings.
	Name string
	// Document holds all but the steps, which are items until they are repaired.
	plan.Document
	Items []*Item
	ByID  map[string][]int
	Edges int
	// Locator adds lines to a refusal of the plan, if the file has the shape of a Document.
	Locator func(refusal error) error
	// TreeIsImplied is true if the file, like a plan, leaves unsaid what its sub-steps imply.
	TreeIsImplied bool
	// repairs and Notes are both warnings, but only repairs fail a strict import.
	repairs  []repair
	Notes    []string
	doubts   []doubt
	Mentions []Mention
	// graph is what each item waits for, once the graph is repaired.
	graph closure
}

// Item is one task, subtask, issue or checkbox.
type Item struct {
	plan.DocumentStep
	// MadeUpID marks an id that the file did not state, and so may change unannounced.
	MadeUpID bool
	Renamed  bool
	// Line is where the item starts, in a format that has lines.
	Line Line
	// Marked is the status that the item itself shows, and Marks are where it does.
	Marked plan.Status
	Marks  []Mark
	// statusWord is the file's word for the status, if it says more than ours.
	statusWord    string
	unknownStatus bool
	BlockedFor    string
	Priority      *float64
	// Detached marks an item that holds nothing up, not even its parent, unless a task states a need for it.
	Detached bool
	Outer    int
	Wants    []edge
	// kept is what is left of Wants after repair.
	kept []int
}

const NoParent = -1

// edge makes the item at from wait for the item at to.
type edge struct {
	from, To int
	Kind     edgeKind
}

// edgeKind says why an edge exists. In a cycle, the later kinds give way first.
type edgeKind int

const (
	ToChild edgeKind = iota
	Stated
	ByOrder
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

func (d *Draft) repaired(item int, format string, args ...any) {
	d.repairs = append(d.repairs, repair{item: item, format: format, args: args})
}

// RepairedGraph records the repair of a cycle or an unknown id.
func (d *Draft) RepairedGraph(item int, code plan.Code, fault, remedy string, args ...any) {
	d.repairs = append(d.repairs, repair{item, fault + " (" + string(code) + "): " + remedy, args, code})
}

// MaxEdges keeps a few lines, such as two long runs of [P] tasks, from
// becoming millions of dependencies.
const MaxEdges = 250_000

var (
	ErrTooManyItems = TooLarge{
		Err: fmt.Errorf("a plan holds at most %d steps (too_many_steps); split the file", validate.MaxSteps),
	}
	ErrTooManyEdges = TooLarge{
		Err: fmt.Errorf("the plan comes to more than %d dependencies (too_large); split the file", MaxEdges),
	}
)

// Add appends an item, as yet under no other, and returns its position. One with no id is numbered by its place.
func (d *Draft) Add(it *Item) (int, error) {
	if len(d.Items) == validate.MaxSteps {
		return 0, ErrTooManyItems
	}
	if d.ByID == nil {
		d.ByID = map[string][]int{}
	}
	at := len(d.Items)
	if it.ID == "" {
		it.ID, it.MadeUpID = strconv.Itoa(at+1), true
	}
	it.Marked, it.Outer = cmp.Or(it.Marked, it.Status), NoParent
	d.Items = append(d.Items, it)
	d.ByID[it.ID] = append(d.ByID[it.ID], at)
	return at, nil
}

// Find returns the item that id means to the item at from. Of several with
// that id it is the first, and from itself only if there is no other.
func (d *Draft) Find(id string, from int) (int, bool) {
	all := d.ByID[id]
	for _, at := range all {
		if at != from && !d.Items[at].MadeUpID {
			return at, true
		}
	}
	if len(all) == 0 {
		return 0, false
	}
	return all[0], true
}

// Want records an edge. Past MaxEdges it only counts, and the draft is refused.
func (d *Draft) Want(from, to int, kind edgeKind) {
	if d.Edges++; d.Edges <= MaxEdges {
		d.Items[from].Wants = append(d.Items[from].Wants, edge{from, to, kind})
	}
}

// WantID records a stated dependency, or drops one that names nothing.
func (d *Draft) WantID(from int, id string) {
	if to, ok := d.Find(id, from); ok {
		d.Want(from, to, Stated)
	} else if d.Edges++; id != "" && d.Edges <= MaxEdges {
		d.RepairedGraph(from, plan.UnknownDependency,
			"depends on %s, which is not in the plan", "dropped that dependency", text.Quote(id))
	}
}

// Adopt makes child part of parent, unless it would become its own ancestor.
func (d *Draft) Adopt(parent, child int) {
	if d.Within(parent, child) {
		d.RepairedGraph(child, plan.Cycle,
			"is a child of %s, which makes it its own ancestor", "dropped that link", parent)
		return
	}
	if d.Items[child].Outer == NoParent {
		d.Items[child].Outer = parent
	}
	if !d.Items[child].Detached {
		d.Want(parent, child, ToChild)
	}
}

// Within reports whether the item at inner is the one at outer, or lies under it.
func (d *Draft) Within(inner, outer int) bool {
	for ; inner != NoParent; inner = d.Items[inner].Outer {
		if inner == outer {
			return true
		}
	}
	return false
}

// SetAside marks work that the plan can do without, and that nothing waits for unless it says so.
func (it *Item) SetAside(why plan.Aside) {
	if why != "" {
		it.Aside, it.Detached = why, true
	}
}

func (it *Item) AddDetail(label, text string) {
	if text != "" {
		it.Details = Paragraphs(it.Details, label+": "+text)
	}
}

// Paragraphs joins the texts that are not empty, with a blank line between them.
func Paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(s string) bool { return s == "" }), "\n\n")
}

// Squash reduces a name to its letters and digits, in lower case.
func Squash(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Shorten cuts s to at most limit characters, the last of them an ellipsis.
func Shorten(s string, limit int) string {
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

// ParentID returns "2.1" for "2.1.3".
func ParentID(id string) (string, bool) {
	dot := strings.LastIndexByte(id, '.')
	if dot < 1 || dot == len(id)-1 || id[dot+1] < '0' || id[dot+1] > '9' {
		return "", false
	}
	return id[:dot], true
}

// Untitled is the goal of a plan that neither its file nor that file's name gives one.
const Untitled = "Checklist"
