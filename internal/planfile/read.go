// Package planfile reads plans from files, ours and other tools', and writes
// them as JSON, Markdown and Mermaid.
package planfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// MaxFileBytes is the size of the largest file that Read accepts.
const MaxFileBytes = 32 << 20

// Format is a kind of plan file.
type Format string

// The formats that Read tells apart.
const (
	FormatExport     Format = "planstep"
	FormatCreatePlan Format = "create_plan"
	FormatTaskMaster Format = "taskmaster"
	FormatBeads      Format = "beads"
	FormatMarkdown   Format = "markdown"
)

// Own reports whether the format is one of planstep's.
func (f Format) Own() bool { return f == FormatExport || f == FormatCreatePlan }

// File is what Read found.
type File struct {
	Format Format
	// Plans keep the invariants and the limits, and can be stored as they are.
	Plans []*plan.Document
	// Repairs has a sentence for each fault that had to be mended.
	Repairs []string
	// Notes are the other things that the user should hear of.
	Notes []string
}

// Read detects a file's format by its content, and reads and repairs its plans.
func Read(r io.Reader) (*File, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxFileBytes {
		return nil, fmt.Errorf("the file is larger than %d MiB (too_large)", MaxFileBytes>>20)
	}
	text, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	format, drafts, err := readDrafts(unfenceJSON(text))
	if err != nil {
		return nil, err
	}
	file := &File{Format: format}
	for _, d := range drafts {
		if err := file.add(d); err != nil {
			if d.name != "" {
				err = fmt.Errorf("%s: %w", d.name, err)
			}
			return nil, err
		}
	}
	if len(file.Plans) == 0 {
		return nil, errorAt(1, "found no plan: the file has no tasks or steps")
	}
	return file, nil
}

func (f *File) add(d *draft) error {
	if len(d.items) == 0 {
		f.Notes = append(f.Notes, d.notes...)
		f.Notes = append(f.Notes, fmt.Sprintf("No plan was made for %s, which has no tasks.", cmp.Or(d.name, "the top level")))
		return nil
	}
	if !f.Format.Own() {
		d.explainStatuses()
	}
	d.repairIDs()
	d.repairTitles()
	d.noteUnknownStatuses()
	f.Notes = append(f.Notes, d.notes...)
	if err := d.repairGraph(); err != nil {
		return err
	}
	doc := d.document()
	if err := validate.Document(doc); err != nil {
		return d.locate(err)
	}
	f.Plans, f.Repairs = append(f.Plans, doc), append(f.Repairs, d.describeRepairs()...)
	return nil
}

// jsonStart matches an object, a list of objects, or a comment above either.
var jsonStart = lazyRegexp(`^\s*(?:\{\s*(?:["'}/]|\w+\s*:|$)|\[\s*\{|\[\s*\]\s*$|//[^\n]*\s*\{)`)

// unfenceJSON opens a file that is one code block of JSON, as a chat's answer is. Lines keep their numbers.
func unfenceJSON(text []byte) []byte {
	const fence = "```"
	trimmed := bytes.TrimSpace(text)
	if !bytes.HasPrefix(trimmed, []byte(fence)) {
		return text
	}
	opener, rest, _ := bytes.Cut(trimmed, []byte("\n"))
	inner, closed := bytes.CutSuffix(rest, []byte(fence))
	if !closed || bytes.Contains(inner, []byte("\n"+fence)) || !startsAsJSON(inner) {
		return text
	}
	return append(bytes.Repeat([]byte("\n"), lineAt(text, bytes.Index(text, opener))), inner...)
}

func startsAsJSON(text []byte) bool { return jsonStart().Match(text[:min(len(text), 4096)]) }

func readDrafts(text []byte) (Format, []*draft, error) {
	trimmed := bytes.TrimSpace(text)
	if len(trimmed) == 0 {
		return "", nil, errorAt(1, "the file is empty")
	}
	if !startsAsJSON(text) {
		d, err := readMarkdown(string(text))
		if trimmed[0] != '{' || !errors.Is(err, errNoPlan) {
			return FormatMarkdown, []*draft{d}, err
		}
	}
	if isJSONLines(trimmed) {
		d, err := readBeads(jsonLines(text))
		return FormatBeads, []*draft{d}, err
	}
	root, err := parseJSON(text, 0, len(text))
	if err != nil {
		return "", nil, err
	}
	return readJSON(root)
}

func readJSON(root value) (Format, []*draft, error) {
	first := root
	for element := range root.elements() {
		first = element
		break
	}
	fields := first.record()
	tagged := false
	for _, member := range root.members() {
		tagged = tagged || root.isObject() && member.isObject() && member.record().has("tasks")
	}
	switch {
	case root.isObject() && (fields.has("steps") || fields.has("goal") && !fields.has("tasks")) && !fields.get("steps").record().has("tasks") && !fields.get("goal").isObject():
		format, d, err := readOwn(root)
		return format, []*draft{d}, err
	case root.isObject() && (tagged || fields.has("tasks")):
		drafts, err := readTaskMasterTags(root)
		return FormatTaskMaster, drafts, err
	case fields.has("issuetype"), root.isObject() && fields.has("id") && fields.has("title") && !fields.has("subtasks"):
		d, err := readBeads(func(yield func(value, error) bool) {
			for issue := range root.elements() {
				if !yield(issue, nil) {
					return
				}
			}
		})
		return FormatBeads, []*draft{d}, err
	case root.isList() && fields.has("title"):
		d, err := readTaskMaster("", record{"tasks": {root}})
		return FormatTaskMaster, []*draft{d}, err
	}
	return "", nil, root.errorf(`found no plan: this JSON has no "steps" (planstep), no "tasks" (Task Master) and no "id" with a "title" (beads)`)
}

// isJSONLines goes by the second line too, so that a fault in the first is reported there.
func isJSONLines(text []byte) bool {
	first, rest, more := bytes.Cut(text, []byte("\n"))
	if !more || first[0] != '{' {
		return false
	}
	second, _, _ := bytes.Cut(bytes.TrimSpace(rest), []byte("\n"))
	if json.Valid(first) {
		fields := value{text, 0, len(first)}.record()
		return !fields.has("tasks") && !fields.has("steps")
	}
	return bytes.Contains(first, []byte(`"id"`)) && json.Valid(second) && !json.Valid(text)
}

// jsonLines walks a file that has one JSON value on each line.
func jsonLines(text []byte) iter.Seq2[value, error] {
	return func(yield func(value, error) bool) {
		start := 0
		for line := range bytes.Lines(text) {
			if len(bytes.TrimSpace(line)) > 0 && !yield(parseJSON(text, start, start+len(line))) {
				return
			}
			start += len(line)
		}
	}
}
