// Package ordered has the operations on lists that package slices lacks. All give their results in a fixed order.
package ordered

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"
)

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

	// The map holds hashes, since one of large elements allocates for each.
	seed := maphash.MakeSeed()
	seen := make(map[uint64]int, len(list))
	for _, element := range list {
		hash := maphash.Comparable(seed, element)
		n, found := seen[hash]
		isRepeat := found && (kept[n] == element || slices.Contains(kept, element))
		if !isRepeat {
			seen[hash] = len(kept)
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
	converted = slices.Grow(converted, len(list))
	for _, element := range list {
		converted = append(converted, convert(element))
	}
	return converted
}

// Set returns the elements of a list in order, each once.
func Set[T cmp.Ordered](list []T) []T { return slices.Compact(slices.Sorted(slices.Values(list))) }

// Keys returns those of a map, in order.
func Keys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

// Closure returns some elements and all that next leads to from them, each once, the nearest first.
func Closure[T comparable](start []T, next func(T) []T) (all []T) {
	seen := map[T]bool{}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		if element := queue[0]; !seen[element] {
			seen[element] = true
			all = append(all, element)
			queue = append(queue, next(element)...)
		}
	}
	return all
}

// Group sorts the elements of a list by a key. It also returns the keys, in the order in which they first come.
func Group[T any, K comparable](list []T, keyOf func(T) K) (keys []K, groups map[K][]T) {
	groups = map[K][]T{}
	for _, element := range list {
		key := keyOf(element)
		if groups[key] == nil {
			keys = append(keys, key)
		}
		groups[key] = append(groups[key], element)
	}
	return keys, groups
}

// Collect joins the lists that gather returns for the items.
func Collect[From, To any](list []From, gather func(From) []To) (all []To) {
	for _, item := range list {
		all = append(all, gather(item)...)
	}
	return all
}

// Find returns the first item that passes the test.
func Find[T any](list []T, test func(T) bool) (first T, found bool) {
	if i := slices.IndexFunc(list, test); i >= 0 {
		return list[i], true
	}
	return first, false
}

// First is like Find, for lists in which the zero value stands for none.
func First[T any](list []T, test func(T) bool) T {
	first, _ := Find(list, test)
	return first
}
