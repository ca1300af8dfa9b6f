package toolcall

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/internal/sys/text"
)

// ErrTooLarge says that the arguments would be past MaxResolvedBytes.
var ErrTooLarge = fmt.Errorf("its arguments would have more than %d KiB", MaxResolvedBytes>>10)

// Missing says that a reference leads to no value.
type Missing struct {
	Reference Reference
	cause     error
}

func (m Missing) Error() string { return fmt.Sprintf("there is no %s: %v", m.Reference, m.cause) }

// Parsed keeps steps' values by id, so that each is parsed once however many calls refer to it.
type Parsed map[string]any

// Resolve fills in the references from each step's value. What it inserts is
// never read for references. Its error is a clause that names a missing value.
// It adds what it parses to values.
func (t Template) Resolve(values Parsed, valueOf func(stepID string) json.RawMessage) (Call, error) {
	for _, id := range t.Sources() {
		if _, known := values[id]; !known {
			values[id], _ = schema.Parse(valueOf(id))
		}
	}
	// Sizes are counted first, since a short call can name a large value many times.
	inserted, size := map[Reference]any{}, 0
	for _, reference := range t.References {
		value, err := schema.Follow(values[reference.From], reference.Path)
		if err != nil {
			return Call{}, Missing{reference, err}
		}
		if size += len(text.JSON(value)); size > MaxResolvedBytes {
			return Call{}, ErrTooLarge
		}
		inserted[reference] = value
	}
	f := filler{values: inserted}
	arguments := text.JSON(f.fill(t.arguments, nil))
	if f.textBytes > maxTextWork || len(arguments) > MaxResolvedBytes {
		return Call{}, ErrTooLarge
	}
	return Call{t.Tool, arguments}, nil
}

// Known returns the arguments with null for each part that rests on a
// reference, and the path of each such part.
func (t Template) Known() (arguments json.RawMessage, unknown [][]string) {
	var f filler
	return text.JSON(f.fill(t.arguments, nil)), f.unknown
}

// maxTextWork bounds the texts built in all. Each text round an object escapes
// what is inside once more, so that nesting could double the size at every level.
const maxTextWork = 4 * MaxResolvedBytes

type filler struct {
	values    map[Reference]any
	unknown   [][]string
	textBytes int
}

func (f *filler) fill(value any, at []string) any {
	switch value := value.(type) {
	case literal:
		return value.value
	case Reference:
		found, known := f.values[value]
		if !known {
			f.unknown = append(f.unknown, slices.Clone(at))
		}
		return found
	case joined:
		return f.join(value, at)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = f.fill(item, append(at, strconv.Itoa(i)))
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for name, member := range value {
			object[name] = f.fill(member, append(at, name))
		}
		return object
	}
	return value
}

// join writes strings as they are, and any other part as its JSON.
func (f *filler) join(parts joined, at []string) any {
	var whole strings.Builder
	known := len(f.unknown)
	for _, part := range parts {
		value := f.fill(part, at)
		piece, isText := value.(string)
		if !isText {
			piece = string(text.JSON(value))
		}
		f.textBytes += len(piece)
		whole.WriteString(piece)
	}
	if len(f.unknown) > known || f.textBytes > maxTextWork {
		f.unknown = append(f.unknown[:known], slices.Clone(at))
		return nil
	}
	return whole.String()
}
