// Package jsonvalue walks JSON that people edit, and knows where each value lies in its file.
package jsonvalue

import (
	"bytes"
	"encoding/json"
	"iter"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/planstep/planstep/internal/planfile/draft"
)

// Value is a piece of valid JSON that knows where it lies in its file. Walking
// it keeps what decoding into structs would lose: lines, the order of members,
// members that share a name, and the digits of an id such as 31.10.
type Value struct {
	File       []byte
	Start, End int
	tree       hujson.ValueTrimmed
	// origin is the place in the file from which the offsets in tree count.
	origin int
}

// Parse reads file[start:end] as one JSON value.
func Parse(file []byte, start, end int) (Value, error) {
	start = end - len(bytes.TrimLeft(file[start:end], jsonSpace))
	end = start + len(bytes.TrimRight(file[start:end], jsonSpace))
	v := Value{File: file, Start: start, End: end, origin: start}
	// hujson alone would take comments, trailing commas and any depth of nesting.
	if !json.Valid(v.Raw()) {
		return Value{}, v.syntaxError()
	}
	parsed, err := hujson.Parse(v.Raw())
	return v.inner(parsed), err
}

func (v Value) inner(part hujson.Value) Value {
	v.Start, v.End, v.tree = v.origin+part.StartOffset, v.origin+part.EndOffset, part.Value
	return v
}

func (v Value) Raw() []byte { return v.File[v.Start:v.End] }

func (v Value) Starts(c byte) bool { return v.Start < v.End && v.File[v.Start] == c }

func (v Value) IsObject() bool { return v.Starts('{') }
func (v Value) IsList() bool   { return v.Starts('[') }

// Absent is true for null and for the zero value, which stands for a member that is not there.
func (v Value) Absent() bool { return v.Start == v.End || v.Starts('n') }

func (v Value) Errorf(format string, args ...any) error {
	return draft.ErrorAt(draft.LineAt(v.File, v.Start), format, args...)
}

// Members walks an object's members, or a list's elements, whose names are empty.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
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

// Holds reports whether any member or element passes the test.
func (v Value) Holds(test func(Value) bool) bool {
	for _, member := range v.Members() {
		if test(member) {
			return true
		}
	}
	return false
}

// Elements walks a list. Any other value counts as a list of one.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.IsList() {
			_ = v.Absent() || yield(v)
			return
		}
		for _, element := range v.Members() {
			if !element.Absent() && !yield(element) {
				return
			}
		}
	}
}

// Text reads a string as itself, a list as one line for each element, and
// anything else as it is written.
func (v Value) Text() string {
	if !v.IsList() {
		return v.scalar()
	}
	var lines []string
	for element := range v.Elements() {
		lines = append(lines, element.scalar())
	}
	return strings.Join(lines, "\n")
}

func (v Value) scalar() string {
	var s string
	switch {
	case v.Absent():
	case json.Unmarshal(v.Raw(), &s) != nil:
		var compact bytes.Buffer
		_ = json.Compact(&compact, v.Raw())
		s = compact.String()
	}
	return strings.TrimSpace(s)
}

// ID reads an id, which a script may have turned from 7 into 7.0.
func (v Value) ID() string {
	if v.Starts('"') {
		return v.scalar()
	}
	return strings.TrimSuffix(v.scalar(), ".0")
}

// Record holds an object's members under names without case, "_" or "-", so
// that testStrategy and test_strategy are one. A name may be given twice.
type Record map[string][]Value

func (v Value) Record() Record {
	fields := Record{}
	for name, member := range v.Members() {
		key := draft.Squash(name)
		fields[key] = append(fields[key], member)
	}
	return fields
}

// Get returns the last member of that name, as JavaScript would.
func (r Record) Get(name string) Value {
	if all := r[name]; len(all) > 0 {
		return all[len(all)-1]
	}
	return Value{}
}

func (r Record) Has(name string) bool { return len(r[name]) > 0 }

// Text joins the texts of all the members with these names.
func (r Record) Text(names ...string) string {
	var texts []string
	for _, name := range names {
		for _, member := range r[name] {
			texts = append(texts, member.Text())
		}
	}
	return draft.Paragraphs(texts...)
}

// Elements walks all the lists of that name.
func (r Record) Elements(name string) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for _, list := range r[name] {
			for element := range list.Elements() {
				if !yield(element) {
					return
				}
			}
		}
	}
}

// Lines walks a file that has one JSON value on each line.
func Lines(text []byte) iter.Seq2[Value, error] {
	return func(yield func(Value, error) bool) {
		start := 0
		for line := range bytes.Lines(text) {
			if len(bytes.TrimSpace(line)) > 0 && !yield(Parse(text, start, start+len(line))) {
				return
			}
			start += len(line)
		}
	}
}
