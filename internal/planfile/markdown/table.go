package markdown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
)

// table is one that stands outside any checkbox's list item.
type table struct {
	head sourceLine
	// columns are the header's names, without emphasis or remarks.
	columns []string
	rows    []*row
	// These are the places of the columns that have a meaning, or -1.
	id, title, status int
	// namesTasks says that a column is called "Task" or the like.
	namesTasks bool
}

type row struct {
	sourceLine
	table *table
	cells []cell
}

// cell is a text, and where it starts in its line.
type cell struct {
	text string
	at   int
}

var (
	idColumnPattern   = text.LazyRegexp(`(?i)^(?:(?:` + taskWords + `) ?)?(?:#|id|no\.?|nr\.?|key|ref|编号|番号)$`)
	taskColumnPattern = text.LazyRegexp(`(?i)^(?:` + taskWords +
		`|to-?do|work item)(?: ?(?:name|title|description|id|#))?$`)
	// nameColumnPattern has the other columns that can hold a task's title.
	nameColumnPattern = text.LazyRegexp(`(?i)^(?:title|name|item|feature|deliverable|work|action|what` +
		`|summary|scope|description|t[ií]tulo|titre|titel|descripci[óo]n|descri[çc][ãa]o` +
		`|beschreibung|标题|名称|描述|内容|タイトル)$`)
	statusColumnPattern = text.LazyRegexp(`(?i)^(?:state|progress|done\??|[✅✔✓☑]\x{FE0F}?|)$`)
	// idCellPattern is a word with a digit in it.
	idCellPattern  = text.LazyRegexp(`^#?([\w.-]*\d[\w-]*(?:\.\d+)*)\.?(?: +[*_]*\(.*\)[*_]*)?$`)
	cellEndPattern = text.LazyRegexp(`\\.|\|`)
)

// maxColumns bounds the work on each row. A wider table is only text.
const maxColumns = 50

func isTableRule(line string) bool {
	return strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-: ") == ""
}

// splitCells splits a row, which may lack its outer bars.
func splitCells(line string) (cells []cell) {
	start := count(strings.HasPrefix(line, "|"))
	add := func(end int) {
		padded := line[start:end]
		trimmed := strings.TrimSpace(padded)
		margin := min(len(padded), 1)
		if trimmed != "" {
			margin = strings.Index(padded, trimmed)
		}
		cells, start = append(cells, cell{trimmed, start + margin}), end+1
	}
	for _, span := range cellEndPattern().FindAllStringIndex(line, -1) {
		if line[span[0]] == '|' && span[0] >= start {
			add(span[0])
		}
	}
	if start < len(line) {
		add(len(line))
	}
	return cells
}

func findTables(lines []sourceLine) (tables []*table) {
	for at := 0; at < len(lines); at++ {
		if !lines[at].tableHead {
			continue
		}
		t := &table{head: lines[at]}
		for _, c := range splitCells(t.head.text) {
			name := remarkPattern().ReplaceAllString(unemphasise.Replace(c.text), "")
			t.columns = append(t.columns, strings.TrimSpace(name))
		}
		for at++; at+1 < len(lines) && lines[at+1].number == lines[at].number+1 && !lines[at+1].tableHead &&
			strings.Contains(lines[at+1].text, "|"); at++ {
			r := &row{lines[at+1], t, splitCells(lines[at+1].text)}
			if first := draft.Squash(r.plain(0)); first != "total" && first != "subtotal" {
				t.rows = append(t.rows, r)
			}
		}
		if len(t.rows) > 0 && len(t.columns) > 0 && len(t.columns) <= maxColumns {
			t.findColumns()
			tables = append(tables, t)
		}
	}
	return tables
}

func (t *table) findColumns() {
	find := func(test func(at int, name string) bool) int {
		for at, name := range t.columns {
			if at != t.id && at != t.status && test(at, name) {
				return at
			}
		}
		return -1
	}
	t.id, t.status, t.namesTasks = -1, -1, slices.ContainsFunc(t.columns, taskColumnPattern().MatchString)
	if t.status = find(func(_ int, name string) bool { return statusNames[draft.Squash(name)] }); t.status < 0 {
		t.status = find(func(at int, name string) bool {
			return statusColumnPattern().MatchString(name) &&
				slices.ContainsFunc(t.rows, func(r *row) bool {
					s := r.statusAt(at)
					return s.word != "" &&
						s.status() != ""
				})
		})
	}
	t.id = find(func(at int, name string) bool {
		return idColumnPattern().MatchString(name) ||
			at < 2 && (taskColumnPattern().MatchString(name) || isGroupWord(name)) &&
				!slices.ContainsFunc(t.rows, func(r *row) bool { return !idCellPattern().MatchString(r.plain(at)) })
	})
	for _, names := range []func(string) bool{taskColumnPattern().MatchString, nameColumnPattern().MatchString,
		isGroupWord} {
		if t.title = find(func(_ int, name string) bool { return names(name) }); t.title >= 0 {
			break
		}
	}
}

// plain returns a cell without emphasis. One that the row lacks is empty.
func (r *row) plain(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return unemphasise.Replace(r.cells[column].text)
}

func (r *row) id() string {
	if m := idCellPattern().FindStringSubmatch(strings.Trim(r.plain(r.table.id), "~")); m != nil {
		return m[1]
	}
	return ""
}

func (r *row) statusAt(column int) statusText {
	if column < 0 || column >= len(r.cells) {
		return statusText{line: r.sourceLine}
	}
	return readStatusText(r.sourceLine, r.cells[column].text, r.cells[column].at)
}

// statuses has the row's status, if its table has that column.
func (r *row) statuses() []statusText {
	if r.table.status < 0 {
		return nil
	}
	return []statusText{r.statusAt(r.table.status)}
}

// withoutStatus is the row as text that a mark does not change.
func (r *row) withoutStatus() string {
	var kept []string
	for at, c := range r.cells {
		if at == r.table.status {
			c.text = "…"
		}
		kept = append(kept, c.text)
	}
	return "| " + strings.Join(kept, " | ") + " |"
}

// asTask makes a task of a row, whose other cells are its fields.
func (r *row) asTask() *checkbox {
	t := r.table
	box := &checkbox{id: r.id(), text: r.cells[t.title].text, stated: r.statuses()}
	for at, name := range t.columns {
		value := ""
		if at < len(r.cells) {
			value = r.cells[at].text
		}
		switch {
		case at == t.title, at == t.status, at == t.id && box.id == strings.Trim(r.plain(at), "#."):
			continue
		case dependencyColumnPattern().MatchString(name):
			name, value = "Depends on", cmp.Or(value, "none")
		case strings.Trim(value, "-–—") == "":
			continue
		case reverseColumnPattern().MatchString(name):
			name = "Blocks"
		}
		box.body = append(box.body, sourceLine{number: r.number, indent: r.indent + 2,
			text: "- " + name + ": " + value})
	}
	return box
}
