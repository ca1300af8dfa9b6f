package planfile

import (
	"bytes"
	"encoding/json"
	"iter"
	"strings"

	"github.com/tailscale/hujson"
)

// value is a piece of valid JSON that knows where it lies in its file. Walking
// it keeps what decoding into structs would lose: lines, the order of members,
// members that share a name, and the digits of an id such as 31.10.
type value struct {
	file       []byte
	start, end int
	tree       hujson.ValueTrimmed
	// origin is the place in the file from which the offsets in tree count.
	origin int
}

// parseJSON reads file[start:end] as one JSON value.
func parseJSON(file []byte, start, end int) (value, error) {
	start = end - len(bytes.TrimLeft(file[start:end], jsonSpace))
	end = start + len(bytes.TrimRight(file[start:end], jsonSpace))
	v := value{file: file, start: start, end: end, origin: start}
	// hujson alone would take comments, trailing commas and any depth of nesting.
	if !json.Valid(v.raw()) {
		return value{}, v.syntaxError()
	}
	parsed, err := hujson.Parse(v.raw())
	return v.inner(parsed), err
}

func (v value) inner(part hujson.Value) value {
	v.start, v.end, v.tree = v.origin+part.StartOffset, v.origin+part.EndOffset, part.Value
	return v
}

func (v value) raw() []byte { return v.file[v.start:v.end] }

func (v value) starts(c byte) bool { return v.start < v.end && v.file[v.start] == c }

func (v value) isObject() bool { return v.starts('{') }
func (v value) isList() bool   { return v.starts('[') }

// absent is true for null and for the zero value, which stands for a member that is not there.
func (v value) absent() bool { return v.start == v.end || v.starts('n') }

func (v value) errorf(format string, args ...any) error {
	return errorAt(lineAt(v.file, v.start), format, args...)
}

// members walks an object's members, or a list's elements, whose names are empty.
func (v value) members() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		switch tree := v.tree.(type) {
		case *hujson.Object:
			for _, member := range tree.Members {
				if !yield(member.Name.Value.(hujson.Literal).String(), v.inner(member.Value)) {
					return
				}
			}
		case *hujson.Array:
			for _, element := range tree.Elements {
				if !yield("", v.inner(element)) {
					return
				}
			}
		}
	}
}

// holds reports whether any member or element passes the test.
func (v value) holds(test func(value) bool) bool {
	for _, member := range v.members() {
		if test(member) {
			return true
		}
	}
	return false
}

// elements walks a list. Any other value counts as a list of one.
func (v value) elements() iter.Seq[value] {
	return func(yield func(value) bool) {
		if !v.isList() {
			_ = v.absent() || yield(v)
			return
		}
		for _, element := range v.members() {
			if !element.absent() && !yield(element) {
				return
			}
		}
	}
}

// text reads a string as itself, a list as one line for each element, and
// anything else as it is written.
func (v value) text() string {
	if !v.isList() {
		return v.scalar()
	}
	var lines []string
	for element := range v.elements() {
		lines = append(lines, element.scalar())
	}
	return strings.Join(lines, "\n")
}

func (v value) scalar() string {
	var s string
	switch {
	case v.absent():
	case json.Unmarshal(v.raw(), &s) != nil:
		var compact bytes.Buffer
		_ = json.Compact(&compact, v.raw())
		s = compact.String()
	}
	return strings.TrimSpace(s)
}

// id reads an id, which a script may have turned from 7 into 7.0.
func (v value) id() string {
	if v.starts('"') {
		return v.scalar()
	}
	return strings.TrimSuffix(v.scalar(), ".0")
}

// record holds an object's members under names without case, "_" or "-", so
// that testStrategy and test_strategy are one. A name may be given twice.
type record map[string][]value

func (v value) record() record {
	fields := record{}
	for name, member := range v.members() {
		key := squash(name)
		fields[key] = append(fields[key], member)
	}
	return fields
}

// get returns the last member of that name, as JavaScript would.
func (r record) get(name string) value {
	if all := r[name]; len(all) > 0 {
		return all[len(all)-1]
	}
	return value{}
}

func (r record) has(name string) bool { return len(r[name]) > 0 }

// text joins the texts of all the members with these names.
func (r record) text(names ...string) string {
	var texts []string
	for _, name := range names {
		for _, member := range r[name] {
			texts = append(texts, member.text())
		}
	}
	return paragraphs(texts...)
}

// elements walks all the lists of that name.
func (r record) elements(name string) iter.Seq[value] {
	return func(yield func(value) bool) {
		for _, list := range r[name] {
			for element := range list.elements() {
				if !yield(element) {
					return
				}
			}
		}
	}
}
