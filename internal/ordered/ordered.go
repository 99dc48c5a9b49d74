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
			seen[element], kept = true, append(kept, element)
		}
	}
	return kept
}
