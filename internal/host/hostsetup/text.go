package hostsetup

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
)

// format edits planstep's entry in one kind of file by splicing text, so that nothing else moves.
type format interface {
	// read returns the entry as plain JSON, or nil if there is none.
	read(text []byte) (json.RawMessage, error)
	// set adds the entry, or sets these fields in it and keeps its others.
	set(text []byte, fields []field) ([]byte, error)
	remove(text []byte) ([]byte, error)
}

func splice(text []byte, start, end int, replacement string) []byte {
	return slices.Concat(text[:start], []byte(replacement), text[end:])
}

// newline is the line ending that the text uses.
func newline(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

func lineStart(text []byte, offset int) int {
	return bytes.LastIndexByte(text[:offset], '\n') + 1
}

// nextLine is the offset of the line after the one at offset, or the end of the text.
func nextLine(text []byte, offset int) int {
	if i := bytes.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}

// indentAt is the leading space of the line at offset.
func indentAt(text []byte, offset int) string {
	line := text[lineStart(text, offset):]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func blank(text []byte) bool {
	return len(bytes.TrimSpace(text)) == 0
}

// sameJSON reports whether two JSON texts mean the same, however they are laid out.
func sameJSON(have []byte, want string) bool {
	var a, b any
	return json.Unmarshal(have, &a) == nil && json.Unmarshal([]byte(want), &b) == nil && reflect.DeepEqual(a, b)
}
