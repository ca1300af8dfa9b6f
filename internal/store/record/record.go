// Package record reads and writes the store's JSON records, so that the members
// which a newer build wrote outlive a rewrite by this one.
package record

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/planstep/planstep/internal/sys/text"
)

// Extra is what a stored record has beyond its Go type. It is nil when there is nothing.
type Extra struct {
	// stored is the whole record, and known is the part that its type took in.
	stored, known json.RawMessage
}

// Decode reads a record into a pointer. One with no unknown member is parsed only once.
func Decode(stored []byte, into any) (*Extra, error) {
	strict := json.NewDecoder(bytes.NewReader(stored))
	strict.DisallowUnknownFields()
	if strict.Decode(into) == nil && strict.InputOffset() == int64(len(stored)) {
		return nil, nil
	}
	if err := json.Unmarshal(stored, into); err != nil {
		return nil, err
	}
	return &Extra{stored: text.JSON(json.RawMessage(stored)), known: text.JSON(into)}, nil
}

// Encode writes a record with the extra members of the one that it replaces.
func Encode(value any, extra *Extra) []byte {
	fresh := text.JSON(value)
	if extra == nil {
		return fresh
	}
	return carryOver(extra.stored, extra.known, fresh)
}

type (
	object = map[string]json.RawMessage
	list   = []json.RawMessage
)

// as returns nil for a value of another shape.
func as[T object | list](value json.RawMessage) T {
	var parsed T
	if json.Unmarshal(value, &parsed) != nil {
		return nil
	}
	return parsed
}

// carryOver adds to fresh whatever is in stored but not in known, at any depth.
func carryOver(stored, known, fresh json.RawMessage) json.RawMessage {
	switch {
	case bytes.Equal(stored, known):
		return fresh // this also keeps a user's own JSON exactly as it was sent
	case bytes.Equal(known, fresh):
		return stored
	}
	if old, members := as[object](stored), as[object](fresh); old != nil && members != nil {
		return text.JSON(carryMembers(old, as[object](known), members))
	}
	if old, was, entries := as[list](stored), as[list](known), as[list](fresh); entries != nil && len(old) == len(was) {
		return text.JSON(carryEntries(old, was, entries))
	}
	return fresh
}

func carryMembers(stored, known, fresh object) object {
	for name, value := range stored {
		if fresh[name] != nil {
			fresh[name] = carryOver(value, known[name], fresh[name])
		} else if known[name] == nil { // otherwise this build has cleared it
			fresh[name] = value
		}
	}
	return fresh
}

// carryEntries follows an entry that has moved or been added to. Any other is a
// new entry, of which the unknown members of an old one would not be true.
func carryEntries(stored, known, fresh list) list {
	for i, entry := range fresh {
		at := slices.IndexFunc(known, func(old json.RawMessage) bool { return extends(entry, old) })
		if at >= 0 {
			fresh[i] = carryOver(stored[at], known[at], entry)
			stored, known = slices.Delete(stored, at, at+1), slices.Delete(known, at, at+1)
		}
	}
	return fresh
}

// extends reports whether an entry has all the members of an older one, unchanged.
func extends(entry, old json.RawMessage) bool {
	if bytes.Equal(entry, old) {
		return true
	}
	members, oldMembers := as[object](entry), as[object](old)
	for name, value := range oldMembers {
		if !bytes.Equal(members[name], value) {
			return false
		}
	}
	return len(oldMembers) > 0
}
