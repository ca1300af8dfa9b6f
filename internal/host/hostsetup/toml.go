package hostsetup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	words "github.com/planstep/planstep/internal/sys/text"
)

// tomlFormat is TOML that has one table for each server under a common key.
type tomlFormat struct{ section string }

// tomlItem is a table header or a key with its value, and its place in the text.
type tomlItem struct {
	path       []string // from the top of the file
	start, end int      // of a header, only its key
	lastKey    int      // where the last part of a dotted key starts
	value      int      // where the value starts; 0 in a header
	inline     bool     // inside { }
}

// tomlItems lists the items of a valid file in order.
func tomlItems(text []byte) []tomlItem {
	var (
		parser unstable.Parser
		items  []tomlItem
		table  []string
	)
	for parser.Reset(text); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			items = appendKeyValue(items, text, node, table, false)
			continue
		}
		header := keyOf(node, nil)
		table = header.path
		items = append(items, header)
	}
	return items
}

func keyOf(node *unstable.Node, parent []string) tomlItem {
	item := tomlItem{path: slices.Clone(parent)}
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		item.lastKey = int(part.Raw.Offset)
		item.end = item.lastKey + int(part.Raw.Length)
		if len(item.path) == len(parent) {
			item.start = item.lastKey
		}
		item.path = append(item.path, string(part.Data))
	}
	return item
}

func appendKeyValue(items []tomlItem, text []byte, node *unstable.Node, parent []string, inline bool) []tomlItem {
	item := keyOf(node, parent)
	item.value = len(text) - len(bytes.TrimLeft(text[item.end:], " \t="))
	item.end = int(node.Raw.Offset + node.Raw.Length)
	item.inline = inline
	items = append(items, item)
	if node.Value().Kind == unstable.InlineTable {
		for children := node.Value().Children(); children.Next(); {
			items = appendKeyValue(items, text, children.Node(), item.path, true)
		}
	}
	return items
}

func (f tomlFormat) read(text []byte) (json.RawMessage, error) {
	var root map[string]any
	if err := toml.Unmarshal(text, &root); err != nil {
		cause := strings.TrimPrefix(err.Error(), "toml: ")
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := located.Position()
			cause = fmt.Sprintf("line %d, column %d: %s", line, column, cmp.Or(words.Stray(text, line, column), cause))
		}
		return nil, fmt.Errorf("not valid TOML: %s", cause)
	}
	servers, isTable := root[f.section].(map[string]any)
	if root[f.section] != nil && !isTable {
		return nil, fmt.Errorf("%q is not a TOML table", f.section)
	}
	if servers[serverName] == nil {
		return nil, nil
	}
	return json.Marshal(servers[serverName])
}

func (f tomlFormat) set(text []byte, fields []field) ([]byte, error) {
	raw, err := f.read(text)
	if err != nil {
		return nil, err
	}
	var current map[string]json.RawMessage
	_ = json.Unmarshal(raw, &current) // no entry, or one that is not a table, has no fields to keep
	for _, field := range fields {
		if !sameJSON(current[field.key], field.value) {
			text = f.setField(text, field)
		}
		if _, err := f.read(text); err != nil {
			return nil, f.layoutError()
		}
	}
	return text, nil
}

func (f tomlFormat) layoutError() error {
	return fmt.Errorf("%s is written in a form that cannot be edited safely: give each server its own [%[1]s.NAME] table", f.section)
}

func (f tomlFormat) appendTable(text []byte) []byte {
	header := "[" + f.section + "." + serverName + "]" + newline(text)
	if len(text) > 0 {
		header = newline(text) + header
		if !bytes.HasSuffix(text, []byte("\n")) {
			header = newline(text) + header
		}
	}
	return splice(text, len(text), len(text), header)
}

// owns reports whether the item is planstep's entry or a part of it.
func (f tomlFormat) owns(item tomlItem) bool {
	return len(item.path) >= 2 && item.path[0] == f.section && item.path[1] == serverName
}

// setField replaces the field's value, or adds it after the entry's last key and in that key's style.
func (f tomlFormat) setField(text []byte, want field) []byte {
	var after *tomlItem
	for _, item := range tomlItems(text) {
		isKey := f.owns(item) && len(item.path) == 3 && item.value > 0
		isHeader := f.owns(item) && len(item.path) == 2 && item.value == 0
		if isKey && item.path[2] == want.key {
			return splice(text, item.value, item.end, want.value)
		}
		if isKey || isHeader {
			after = &item
		}
	}
	added := want.key + " = " + want.value
	if after == nil {
		return f.setField(f.appendTable(text), want)
	}
	if after.value > 0 {
		added = string(text[after.start:after.lastKey]) + added
	}
	if after.inline {
		return splice(text, after.end, after.end, ", "+added)
	}
	endOfLine := len(bytes.TrimRight(text[:nextLine(text, after.end)], "\r\n"))
	return splice(text, endOfLine, endOfLine, newline(text)+indentAt(text, after.start)+added)
}

func (f tomlFormat) remove(text []byte) ([]byte, error) {
	if _, err := f.read(text); err != nil {
		return nil, err
	}
	for _, item := range slices.Backward(tomlItems(text)) {
		if !f.owns(item) || item.inline {
			continue
		}
		start := lineStart(text, item.start)
		if item.value == 0 && start > 0 {
			// A table takes with it the blank line that set it apart.
			if above := lineStart(text, start-1); blank(text[above:start]) {
				start = above
			}
		}
		text = splice(text, start, nextLine(text, item.end), "")
	}
	if left, err := f.read(text); err != nil || left != nil {
		return nil, f.layoutError()
	}
	return text, nil
}
