// Package toolcall reads a call to a tool whose arguments may stand for values
// that are not known yet, and fills those in.
package toolcall

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/internal/sys/text"
)

// Call is a tool's name and its arguments, as they are sent.
type Call struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

// Template is a call as it was written.
type Template struct {
	Tool string
	// References are in the order of the arguments' names.
	References []Reference

	arguments any
}

// Reference stands for a step's value, or the part of it at a JSON Pointer.
type Reference struct{ From, Path string }

func (r Reference) String() string {
	if r.Path == "" {
		return "the output of step " + text.Quote(r.From)
	}
	return text.Quote(r.Path) + " in the output of step " + text.Quote(r.From)
}

// Beside a Reference and plain JSON values, the arguments hold these.
type (
	joined  []any
	literal struct{ value any }
)

const maxToolName = 200

var errForm = errors.New(`it must have the form {"tool": NAME, "arguments": {…}}, with nothing else`)

// Parse reads a call. Its error is a clause that says what is wrong, and where.
func Parse(raw json.RawMessage) (Template, error) {
	value, _ := schema.Parse(raw)
	members, _ := value.(map[string]any)
	name, _ := members["tool"].(string)
	arguments, isObject := members["arguments"].(map[string]any)
	if text.Blank(name) || members["arguments"] != nil && !isObject || !hasOnly(members, "tool", "arguments") {
		return Template{}, errForm
	}
	if len(name) > maxToolName {
		return Template{}, fmt.Errorf("the tool's name is longer than %d bytes", maxToolName)
	}
	t := Template{Tool: strings.TrimSpace(name)}
	var err error
	if t.arguments, err = t.read(arguments, "arguments"); err != nil {
		return Template{}, err
	}
	return t, nil
}

// Sources returns the id of each step that the call refers to, once.
func (t Template) Sources() []string {
	ids := make([]string, len(t.References))
	for i, reference := range t.References {
		ids[i] = reference.From
	}
	return lists.SortedSet(ids)
}

func hasOnly(object map[string]any, names ...string) bool {
	for name := range object {
		if !slices.Contains(names, name) {
			return false
		}
	}
	return true
}

func (t *Template) read(value any, where string) (_ any, err error) {
	switch value := value.(type) {
	case []any:
		for i := range value {
			if value[i], err = t.read(value[i], schema.Item(where, i)); err != nil {
				return nil, err
			}
		}
	case map[string]any:
		return t.readObject(value, where)
	}
	return value, nil
}

func (t *Template) readObject(object map[string]any, where string) (_ any, err error) {
	if value, ok := object["$literal"]; ok {
		if len(object) > 1 {
			return nil, fmt.Errorf(`%s has other members beside "$literal"`, where)
		}
		return literal{value}, nil
	}
	if value, ok := object["$text"]; ok {
		parts, isList := value.([]any)
		if !isList || len(object) > 1 {
			return nil, fmt.Errorf(`%s must have the form {"$text": [PART, …]}, with nothing else`, where)
		}
		_, err = t.read(parts, schema.Member(where, "$text"))
		return joined(parts), err
	}
	if _, ok := object["$from"]; ok {
		return t.readReference(object, where)
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if object[name], err = t.read(object[name], schema.Member(where, name)); err != nil {
			return nil, err
		}
	}
	if object == nil {
		object = map[string]any{}
	}
	return object, nil
}

var pointerForm = text.LazyRegexp(`^(/([^~]|~[01])*)?$`)

func (t *Template) readReference(object map[string]any, where string) (any, error) {
	from, _ := object["$from"].(string)
	if number, ok := object["$from"].(json.Number); ok {
		from = number.String()
	}
	path, isText := object["path"].(string)
	if text.Blank(from) || object["path"] != nil && !isText || !hasOnly(object, "$from", "path") {
		return nil, fmt.Errorf(`%s must have the form {"$from": STEP_ID, "path": POINTER}, with nothing else`, where)
	}
	if !pointerForm().MatchString(path) {
		return nil, fmt.Errorf(`%s has the path %s, which is not a JSON Pointer such as "/items/0/id"`,
			where, text.Quote(path))
	}
	reference := Reference{strings.TrimSpace(from), path}
	t.References = append(t.References, reference)
	return reference, nil
}
