package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// RepairIDs makes every id usable and unique. An id that the file states and
// that is fine stays with the first item that has it.
func (d *Draft) RepairIDs() {
	taken := map[string]bool{}
	var rest []int
	for at, it := range d.Items {
		if it.MadeUpID || taken[it.ID] || it.ID != usableID(it.ID, "") {
			rest = append(rest, at)
		} else {
			taken[it.ID] = true
		}
	}
	copies := map[string]int{}
	for _, at := range rest {
		it := d.Items[at]
		original, base := it.ID, usableID(it.ID, "")
		for it.ID = base; taken[it.ID]; {
			copies[base]++
			it.ID = usableID(base, "-"+strconv.Itoa(copies[base]+1))
		}
		taken[it.ID], it.Renamed = true, true
		switch {
		case it.MadeUpID:
		case base == original:
			d.repaired(at, "had the id %q, as an earlier step does (duplicate_id): renamed it", original)
		default:
			it.AddDetail("Original id", original)
			d.repaired(at, "had an id that is blank or over %s characters: "+
				"renamed it, and kept the old id in its details", strconv.Itoa(validate.MaxIDChars))
		}
	}
}

func usableID(id, suffix string) string {
	if id = strings.TrimSpace(id); text.Blank(id) {
		id = "step"
	}
	return Shorten(id, validate.MaxIDChars-len(suffix)) + suffix
}

func (d *Draft) RepairTitles() {
	for at, it := range d.Items {
		spec := &it.Spec
		if text.Blank(spec.Title) {
			firstLine, _, _ := strings.Cut(strings.TrimSpace(spec.Details), "\n")
			if spec.Title = Shorten(firstLine, 120); text.Blank(spec.Title) {
				spec.Title = "Untitled"
			}
			d.repaired(at, "has no title: called it %q", spec.Title)
		}
		if utf8.RuneCountInString(spec.Title) > validate.MaxTitleChars {
			spec.Details = Paragraphs(spec.Title, spec.Details)
			spec.Title = Shorten(spec.Title, validate.MaxTitleChars)
			d.repaired(at, "has a title of over %s characters (too_large): cut it, and kept all of it in its details",
				strconv.Itoa(validate.MaxTitleChars))
		}
	}
}

// DescribeRepairs words the repairs, in plan order.
func (d *Draft) DescribeRepairs() []string {
	slices.SortStableFunc(d.repairs, func(a, b repair) int { return cmp.Compare(a.item, b.item) })
	sentences := make([]string, len(d.repairs))
	for n, r := range d.repairs {
		sentences[n] = fmt.Sprintf("%s %s %s.", d.stepSubject(), d.quoteIDs(r.item), d.word(r))
	}
	return sentences
}

func (d *Draft) word(r repair) string {
	args := slices.Clone(r.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case int:
			args[i] = d.quoteIDs(arg)
		case []int:
			args[i] = d.quoteIDs(arg...)
		}
	}
	return fmt.Sprintf(r.format, args...)
}

// graphFaults words the cycles and unknown ids as a refusal.
func (d *Draft) graphFaults() (faults plan.Refusal) {
	for _, r := range d.repairs {
		if r.code != "" {
			r.format, _, _ = strings.Cut(r.format, " ("+string(r.code)+")")
			faults.Add(r.code, "step "+d.quoteIDs(r.item), "It %s.", d.word(r))
		}
	}
	return faults
}

// stepSubject opens a warning about a step.
func (d *Draft) stepSubject() string {
	if d.Name != "" {
		return "In " + d.Name + ", step"
	}
	return "Step"
}

func (d *Draft) quoteIDs(items ...int) string {
	quoted := make([]string, len(items))
	for i, at := range items {
		quoted[i] = strconv.Quote(d.Items[at].ID)
	}
	return strings.Join(quoted, ", ")
}
