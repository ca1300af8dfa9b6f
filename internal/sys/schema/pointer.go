package schema

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// Follow returns the part of a parsed value at a JSON Pointer (RFC 6901). Its error says what is there instead.
func Follow(value any, pointer string) (any, error) {
	for _, name := range segments(pointer) {
		switch parent := value.(type) {
		case map[string]any:
			var found bool
			if value, found = parent[name]; found {
				continue
			} else if len(parent) == 0 {
				return nil, errors.New("the object there is empty")
			}
			return nil, fmt.Errorf("the object there has %s", text.List(slices.Sorted(maps.Keys(parent))))
		case []any:
			i, err := strconv.Atoi(name)
			if err != nil || i < 0 || i >= len(parent) || strconv.Itoa(i) != name {
				return nil, fmt.Errorf("the list there has %s, counted from 0", text.Count(len(parent), "item"))
			}
			value = parent[i]
		default:
			return nil, fmt.Errorf("%s has no parts", Show(value))
		}
	}
	return value, nil
}

// At is Follow for a pointer as a URL's fragment has it, in a $ref or in the validator's findings.
// It returns nil if that leads nowhere.
func At(value any, fragment string) any {
	part, _ := Follow(value, pointerIn(fragment))
	return part
}

func pointerIn(fragment string) string {
	if pointer, err := url.PathUnescape(fragment); err == nil {
		return pointer
	}
	return fragment
}

var unescape = strings.NewReplacer("~1", "/", "~0", "~")

func segments(pointer string) []string {
	names := strings.Split(pointer, "/")[1:]
	for i, name := range names {
		names[i] = unescape.Replace(name)
	}
	return names
}
