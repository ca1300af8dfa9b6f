package markdown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/validate"
)

// names finds the line of the checkbox or heading that a row of a table is about.
type names struct {
	byID, byTitle map[string]int
	// prefixes are those of the ids, such as "AUTH-".
	prefixes map[string]bool
}

func newNames(file outline, ids *labels) names {
	n := names{byID: map[string]int{}, byTitle: map[string]int{}, prefixes: map[string]bool{}}
	add := func(line int, id, title string) {
		title, _ = cutHeadingStatus(title)
		if id != "" {
			n.byID[spelling(id)], n.prefixes[idPrefix(id)] = cmp.Or(n.byID[spelling(id)], line), true
		}
		if title = draft.Squash(title); title != "" {
			n.byTitle[title] = cmp.Or(n.byTitle[title], line)
		}
	}
	for _, box := range file.boxes {
		id, title, _ := ids.cut(box, box.text)
		if m := keyPattern().FindStringSubmatch(title); m != nil && id == "" {
			id = m[1]
		}
		add(box.line, id, title)
	}
	// A number alone is a task's before it is a section's.
	for _, isTask := range []bool{true, false} {
		for _, h := range file.headings {
			if h.path != "" && h.label.isTask == isTask && !isBackground(h) {
				add(h.number, h.label.group+h.label.id, cmp.Or(h.label.title, h.text))
			}
		}
	}
	return n
}

// subject returns the line that a row is about, or 0.
func (n names) subject(r *row) int {
	t := r.table
	first := r.plain(max(t.id, count(t.status == 0)))
	id, label := r.id(), parseHeadingLabel(first)
	if m := idCellPattern().FindStringSubmatch(first); m != nil {
		id = m[1]
	}
	id = cmp.Or(label.id, id)
	if column := t.columns[max(t.id, 0)]; label.group+idPrefix(id) == "" && isGroupWord(column) {
		label.group = groupKind(column)
	}
	byID := n.byID[spelling(label.group+id)]
	if id == "" || idPrefix(id)+label.group == "" && !label.isTask && !strings.Contains(id, ".") && !n.numbersTasks(t) {
		byID = 0 // the number may only count the rows
	}
	return cmp.Or(byID, n.byTitle[draft.Squash(cmp.Or(label.title, first))], n.byTitle[draft.Squash(r.plain(t.title))])
}

// numbersTasks reports whether a table of tasks has only numbers that the file's tasks have too.
func (n names) numbersTasks(t *table) bool {
	last := t.rows[len(t.rows)-1]
	return t.namesTasks && n.byID[spelling(last.id())] != 0 && n.byID[spelling(t.rows[0].id())] != 0 &&
		!t.head.under.is(namesTask)
}

// readTables finds the rows that are about a task or a section, and notes the status that each states.
func (r *roles) readTables(file outline, known names) {
	for _, t := range findTables(file.loose) {
		r.tables = append(r.tables, t)
		for _, row := range t.rows {
			r.rows[row.number] = row
			if line := known.subject(row); line != 0 && line != t.head.under.number {
				r.about[row.number] = line
				if s := row.statusAt(t.status); s.value != "" {
					r.stated[line] = append(r.stated[line], s)
				}
			}
		}
	}
}

// takeRows makes tasks of the other rows of each table that lists tasks. Beside other tasks, a table must be
// plainly such a list, since many only sum those up or tell of something else.
func (r *roles) takeRows(known names, hasOthers, hasSections bool) {
	for _, t := range r.tables {
		if t.title < 0 || t.head.under.is(isBackground) {
			continue
		}
		ordered := slices.ContainsFunc(t.columns, dependencyColumnPattern().MatchString)
		hasKeys, inWork := idPrefix(t.rows[0].id()) != "", t.head.under.is(holdsWork)
		sure := t.namesTasks && (t.status >= 0 || ordered) || t.id >= 0 && t.status >= 0 && ordered
		likely := t.status >= 0 || t.id >= 0 && (t.namesTasks || ordered)
		sumsUp := r.sumsUp(t)
		switch {
		case hasKeys && known.prefixes[idPrefix(t.rows[0].id())] && (sure || hasOthers && t.status < 0 && !ordered):
		case hasOthers && (!sure || !hasKeys && (sumsUp || !inWork || t.head.under.hasTasks())):
			continue
		case !sure && (!likely || sumsUp || hasSections && !inWork):
			continue
		}
		for _, row := range t.rows {
			if len(r.taskRows) > validate.MaxSteps {
				return // the file will be refused
			}
			if r.about[row.number] == 0 && draft.Squash(row.plain(t.title)) != "" {
				r.taskRows[row.number] = row.asTask()
			}
		}
		if !slices.ContainsFunc(t.rows, func(row *row) bool { return r.taskRows[row.number] == nil }) {
			r.replaced[t.head.number], r.replaced[t.head.number+1] = "", ""
		}
	}
}

// sumsUp reports whether a table has a row that is about a task or a section.
func (r *roles) sumsUp(t *table) bool {
	return slices.ContainsFunc(t.rows, func(row *row) bool { return r.about[row.number] != 0 })
}
