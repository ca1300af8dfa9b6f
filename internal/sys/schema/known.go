package schema

import (
	"bytes"
	"slices"
)

// MatchKnown is Match for a value in which the parts at some paths only hold a
// place. It leaves out each violation that the real parts might mend.
func MatchKnown(rawSchema, rawValue []byte, root string, unknown [][]string) ([]Violation, error) {
	if unknown != nil && bytes.Contains(rawSchema, []byte(`"if":`)) {
		return nil, nil // which rules apply may rest on an unknown part
	}
	open := map[string]bool{}
	for _, segments := range unknown {
		where := root
		for _, segment := range segments {
			open[where] = true
			where = child(where, segment)
		}
		open[where] = true
	}
	violations, err := Match(rawSchema, rawValue, root)
	return slices.DeleteFunc(violations, func(v Violation) bool {
		return open[v.Where] && v.Message != noSuchField
	}), err
}
