// Package lists has what package slices lacks. No function changes the list that it is given.
package lists

import (
	"cmp"
	"slices"
)

// Set returns the members of a list, to look up.
func Set[T comparable](list []T) map[T]bool {
	set := make(map[T]bool, len(list))
	for _, member := range list {
		set[member] = true
	}
	return set
}

// Distinct keeps the first of each member. It never returns nil.
func Distinct[T comparable](list []T) []T {
	kept, seen := make([]T, 0, len(list)), make(map[T]bool, len(list))
	for _, member := range list {
		if !seen[member] {
			seen[member], kept = true, append(kept, member)
		}
	}
	return kept
}

// SortedSet returns each member once, in order. It is nil for an empty list.
func SortedSet[T cmp.Ordered](list []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

// AppendLatest adds a member, and drops the oldest ones past a number.
func AppendLatest[T any](list []T, member T, most int) []T {
	return append(slices.Clip(list[max(len(list)+1-most, 0):]), member)
}
