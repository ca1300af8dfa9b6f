package hostsetup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// Edits splice the text. hujson's Patch would drop a removed member's comments and edit the first of two equal keys,
// and only its Format indents what is added, by laying out the whole file anew.

// jsonFormat is JSON, with or without comments and trailing commas, that lists servers under one key.
type jsonFormat struct{ section string }

// jsonObject is a parsed object with its place in the text.
type jsonObject struct {
	members    []hujson.ObjectMember
	start, end int // the offsets of its braces
}

func asObject(value hujson.Value) (jsonObject, bool) {
	object, ok := value.Value.(*hujson.Object)
	if !ok {
		return jsonObject{}, false
	}
	return jsonObject{members: object.Members, start: value.StartOffset, end: value.EndOffset - 1}, true
}

// index finds a key, or returns -1. Of repeated keys, hosts read the last.
func (o jsonObject) index(key string) int {
	for i, member := range slices.Backward(o.members) {
		if name, ok := member.Name.Value.(hujson.Literal); ok && name.String() == key {
			return i
		}
	}
	return -1
}

func parseJSON(text []byte) (jsonObject, error) {
	// The parser needs a line ending after a final // comment; hosts do not.
	value, err := hujson.Parse(append(slices.Clip(text), '\n'))
	if err != nil {
		return jsonObject{}, fmt.Errorf("not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	root, ok := asObject(value)
	if !ok {
		return jsonObject{}, errors.New("the file is not a JSON object")
	}
	return root, nil
}

// servers returns the object that lists the servers, which is empty if the file has none.
func (f jsonFormat) servers(text []byte) (jsonObject, error) {
	if blank(text) {
		return jsonObject{}, nil
	}
	root, err := parseJSON(text)
	if err != nil {
		return jsonObject{}, err
	}
	i := root.index(f.section)
	if i < 0 || root.members[i].Value.Value.Kind() == 'n' {
		return jsonObject{}, nil
	}
	servers, ok := asObject(root.members[i].Value)
	if !ok {
		return jsonObject{}, fmt.Errorf("%q is not a JSON object", f.section)
	}
	return servers, nil
}

func (f jsonFormat) read(text []byte) (json.RawMessage, error) {
	servers, err := f.servers(text)
	i := servers.index(serverName)
	if err != nil || i < 0 {
		return nil, err
	}
	entry := servers.members[i].Value.Clone()
	entry.Minimize()
	return entry.Pack(), nil
}

func (f jsonFormat) set(text []byte, fields []field) ([]byte, error) {
	if blank(text) {
		text = []byte("{}\n")
	}
	// Each pass makes one edit and parses again, since an edit moves every later offset.
	for _, field := range fields {
		for edited := true; edited; {
			root, err := parseJSON(text)
			if err != nil {
				return nil, err
			}
			text, edited = editTowards(text, root, []string{f.section, serverName}, field)
		}
	}
	return text, nil
}

// editTowards makes the first edit still needed for the object at path to hold the field.
func editTowards(text []byte, root jsonObject, path []string, want field) (_ []byte, edited bool) {
	object := root
	for _, key := range path {
		i := object.index(key)
		if i < 0 {
			return appendMember(text, root, object, field{key, "{}"}), true
		}
		value := object.members[i].Value
		var isObject bool
		if object, isObject = asObject(value); !isObject {
			return splice(text, value.StartOffset, value.EndOffset, "{}"), true
		}
	}
	i := object.index(want.key)
	if i < 0 {
		return appendMember(text, root, object, want), true
	}
	value := object.members[i].Value
	old := value.Clone()
	old.Minimize()
	if sameJSON(old.Pack(), want.value) {
		return text, false
	}
	return splice(text, value.StartOffset, value.EndOffset, want.value), true
}

// appendMember adds a last member to the object, in the file's own layout.
func appendMember(text []byte, root, object jsonObject, member field) []byte {
	added := member.value
	if member.key != "" { // an element of a list has none
		added = quote(member.key) + ": " + added
	}
	multiline := func(o jsonObject) bool { return bytes.ContainsRune(text[o.start:o.end], '\n') }
	outer := indentAt(text, object.start)
	indent := outer + indentUnit(text, root)
	if len(object.members) > 0 && multiline(object) {
		indent = indentAt(text, object.members[0].Name.StartOffset)
	}

	// The member goes after any closing comments, and before the space that leads up to the brace.
	at := len(bytes.TrimRight(text[:object.end], " \t\r\n"))
	if i := bytes.IndexAny(text[at:object.end], "\r\n"); i >= 0 {
		at += i
	}
	switch {
	case multiline(object):
		added = newline(text) + indent + added
	case len(object.members) > 0:
		added = " " + added
	case member.key == "":
	case multiline(root) || len(root.members) == 0:
		added = newline(text) + indent + added + newline(text) + outer
	}
	if len(object.members) == 0 {
		return splice(text, at, at, added)
	}
	last := object.members[len(object.members)-1].Value
	if _, trailing := commaAfter(text, last); trailing {
		return splice(text, at, at, added+",")
	}
	return splice(splice(text, at, at, added), last.EndOffset, last.EndOffset, ",")
}

func indentUnit(text []byte, root jsonObject) string {
	if len(root.members) == 0 {
		return "  "
	}
	return cmp.Or(indentAt(text, root.members[0].Name.StartOffset), "  ")
}

func commaAfter(text []byte, value hujson.Value) (offset int, found bool) {
	offset = value.EndOffset + len(value.AfterExtra)
	return offset, text[offset] == ','
}

func (f jsonFormat) remove(text []byte) ([]byte, error) {
	for {
		servers, err := f.servers(text)
		i := servers.index(serverName)
		if err != nil || i < 0 {
			return text, err
		}
		text = removeMember(text, servers, i)
	}
}

// removeMember cuts a member and one comma, and keeps the comments round it.
func removeMember(text []byte, object jsonObject, i int) []byte {
	member := object.members[i]
	start, end := member.Name.StartOffset, member.Value.EndOffset
	if len(object.members) == 1 && blank(text[object.start+1:start]) && blank(text[end:object.end]) {
		return splice(text, object.start+1, object.end, "")
	}
	comma, ownComma := commaAfter(text, member.Value)
	if ownComma {
		text = splice(text, comma, comma+1, "")
	}
	if from, to := lineStart(text, start), nextLine(text, end); blank(text[from:start]) && blank(text[end:to]) {
		start, end = from, to
	} else {
		start = len(bytes.TrimRight(text[:start], " \t"))
	}
	text = splice(text, start, end, "")
	if !ownComma && i > 0 {
		comma, _ = commaAfter(text, object.members[i-1].Value)
		text = splice(text, comma, comma+1, "")
	}
	return text
}
