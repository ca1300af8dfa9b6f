package schema

import (
	"fmt"
	"regexp/syntax"
)

// Matching can take a step for each part of a pattern at each byte of a text, and
// cannot be interrupted. So patterns are sized before they are compiled or run.
const mostInOnePattern, mostInAllPatterns = 5_000, 50_000

// patternSizes has the size of a schema's patterns: all of them, and those of the subschema with most.
type patternSizes struct{ all, largest int }

// CostlyPatterns says why a schema's patterns would cost too much to match, if they would.
func CostlyPatterns(source any) string { return sizePatterns(source).fault() }

func (p patternSizes) fault() string {
	const advice = "with each repeat written out, and the limit is %d. Use minLength and maxLength for counts."
	switch {
	case p.largest > mostInOnePattern:
		return fmt.Sprintf("A pattern in it has %d parts "+advice, p.largest, mostInOnePattern)
	case p.all > mostInAllPatterns:
		return fmt.Sprintf("Its patterns have %d parts "+advice, p.all, mostInAllPatterns)
	}
	return ""
}

func sizePatterns(source any) (sizes patternSizes) {
	add := func(inner patternSizes) {
		sizes = patternSizes{sizes.all + inner.all, max(sizes.largest, inner.largest)}
	}
	switch source := source.(type) {
	case []any:
		for _, item := range source {
			add(sizePatterns(item))
		}
	case map[string]any:
		own := ownPatterns(source)
		add(patternSizes{own, own})
		for _, member := range source {
			add(sizePatterns(member))
		}
	}
	return sizes
}

// ownPatterns sizes the patterns that one subschema applies itself.
func ownPatterns(subschema map[string]any) (size int) {
	add := func(pattern string) {
		if parsed, err := syntax.Parse(pattern, syntax.Perl); err == nil { // compiling reports the fault
			size += parts(parsed)
		}
	}
	if pattern, ok := subschema["pattern"].(string); ok {
		add(pattern)
	}
	byName, _ := subschema["patternProperties"].(map[string]any)
	for pattern := range byName {
		add(pattern)
	}
	return size
}

func parts(pattern *syntax.Regexp) int {
	inner := 0
	for _, sub := range pattern.Sub {
		inner += parts(sub)
	}
	switch pattern.Op {
	case syntax.OpLiteral:
		return len(pattern.Rune)
	case syntax.OpRepeat:
		return max(pattern.Min, pattern.Max, 1) * (inner + 1)
	}
	return inner + 1
}

// matchedBytes is how much of a value a subschema's own patterns read: a string, or an object's names.
func matchedBytes(value any) (size int) {
	switch value := value.(type) {
	case string:
		return len(value) + 1
	case map[string]any:
		for name := range value {
			size += len(name) + 1
		}
	}
	return size
}

// mostMatchedBytes is the greatest matchedBytes anywhere in a value.
func mostMatchedBytes(value any) int {
	most := matchedBytes(value)
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			most = max(most, mostMatchedBytes(item))
		}
	case map[string]any:
		for _, member := range value {
			most = max(most, mostMatchedBytes(member))
		}
	}
	return most
}
