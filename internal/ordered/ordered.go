// Package ordered treats slices as sets that keep their order.
package ordered

import "slices"

// Distinct drops repeated elements from list, in place.
func Distinct[T comparable](list []T) []T {
	const short = 16 // up to here, searching is cheaper than a map
	kept := list[:0]
	if len(list) <= short {
		for _, element := range list {
			if !slices.Contains(kept, element) {
				kept = append(kept, element)
			}
		}
		return kept
	}
	seen := make(map[T]bool, len(list))
	for _, element := range list {
		if !seen[element] {
			seen[element] = true
			kept = append(kept, element)
		}
	}
	return kept
}

// Filter returns a new list of the elements that pass a test.
func Filter[T any](list []T, keep func(T) bool) (kept []T) {
	for _, element := range list {
		if keep(element) {
			kept = append(kept, element)
		}
	}
	return kept
}

// Without returns a new list of the elements that fail a test.
func Without[T any](list []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), drop)
}

// All reports whether every element passes a test.
func All[T any](list []T, test func(T) bool) bool {
	return !slices.ContainsFunc(list, func(element T) bool { return !test(element) })
}

// Map returns what a function makes of each element.
func Map[From, To any](list []From, convert func(From) To) (converted []To) {
	for _, element := range list {
		converted = append(converted, convert(element))
	}
	return converted
}
