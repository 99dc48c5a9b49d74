package plancheck

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

// changedAttributes returns the top-level attributes that differ in more than
// tags, and whether tags differ. Deeper names could be keys of a sensitive map.
func (r *resource) changedAttributes() (names []string, tagsChanged bool) {
	paths := r.tagPaths()
	tagsChanged = slices.ContainsFunc(paths, func(path []string) bool {
		return !reflect.DeepEqual(valuesAt(r.before, path), valuesAt(r.after, path))
	})

	// Compare each attribute with its tags taken out.
	var others []string
	for _, name := range namesOfBoth(r.before, r.after) {
		if reflect.DeepEqual(r.before[name], r.after[name]) {
			continue
		}
		before := lessTags(name, r.before[name], paths)
		after := lessTags(name, r.after[name], paths)
		if !reflect.DeepEqual(before, after) {
			others = append(others, name)
		}
		if !r.followsFromTags(name, before, after) {
			names = append(names, name)
		}
	}
	if !tagsChanged && len(names) == 0 { // Without a tag change, nothing follows from one.
		return others, false
	}
	return names, tagsChanged
}

// lessTags returns an attribute's value without the tags in it.
func lessTags(name string, value any, paths [][]string) any {
	holdsTags := false
	for _, path := range paths {
		if path[0] != name {
			continue
		}
		if len(path) == 1 {
			return nil
		}
		value = without(value, path[1:])
		holdsTags = true
	}
	// The order of a set of blocks depends on their content, tags included.
	if blocks, ok := value.([]any); ok && holdsTags {
		slices.SortStableFunc(blocks, func(a, b any) int { return cmp.Compare(sortKey(a), sortKey(b)) })
	}
	return value
}

func sortKey(block any) string {
	attributes, _ := block.(object)
	return fmt.Sprint(attributes["device_name"])
}

// followsFromTags reports whether a tag change alone explains how an attribute differs.
func (r *resource) followsFromTags(name string, before, after any) bool {
	volatile := slices.Contains(r.kind.Volatile, name)
	if r.block == nil {
		return volatile || equivalent(before, after, nil)
	}
	_, configured := r.block.Expressions[name]
	return (volatile && !configured) || equivalentIn([]expressions{r.block.Expressions}, name, before, after)
}

// equivalentIn compares an attribute of one of blocks, which are known to be
// all that the code has. One that none of them sets may turn unknown.
func equivalentIn(blocks []expressions, name string, before, after any) bool {
	var set bool
	var nested []expressions
	for _, block := range blocks {
		if expr, ok := block[name]; ok {
			set = true
			nested = append(nested, dataOf(expr).NestedBlocks...)
		}
	}
	if isUnknown(after) {
		return len(blocks) > 0 && !set && !mayBeDynamicBlock(before)
	}
	return equivalent(before, after, nested)
}

// equivalent compares two values; blocks is their code, if they are nested blocks.
func equivalent(before, after any, blocks []expressions) bool {
	if isEmpty(before) && isEmpty(after) {
		return true
	}
	switch after := after.(type) {
	case object:
		old, ok := before.(object)
		return ok && !slices.ContainsFunc(namesOfBoth(old, after), func(name string) bool {
			_, was := old[name]
			_, is := after[name]
			return was != is || !equivalentIn(blocks, name, old[name], after[name])
		})
	case []any:
		old, ok := before.([]any)
		if len(blocks) < len(after) { // The others are dynamic, and may set anything.
			blocks = nil
		}
		return ok && slices.EqualFunc(old, after, func(was, is any) bool { return equivalent(was, is, blocks) })
	}
	return reflect.DeepEqual(before, after)
}

// mayBeDynamicBlock reports whether code that the plan does not show may set a value.
func mayBeDynamicBlock(value any) bool {
	list, ok := value.([]any)
	if !ok || len(list) == 0 {
		return ok
	}
	_, ok = list[0].(object)
	return ok
}
