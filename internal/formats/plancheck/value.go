package plancheck

import (
	"maps"
	"slices"

	"github.com/tagfix/tagfix/internal/ordered"
)

// Attribute values are trees of any, as terraform-json decodes them.
type object = map[string]any

// unknown stands in a tree for a value that is known only after apply.
type unknown struct{}

func isUnknown(value any) bool { return value == unknown{} }

// withUnknowns returns a copy of after with the marks of after_unknown put in place.
func withUnknowns(after, marks any) any {
	if marks == true {
		return unknown{}
	}
	switch after := after.(type) {
	case object:
		marked, _ := marks.(object)
		merged := maps.Clone(after)
		for name, mark := range marked {
			if value := withUnknowns(after[name], mark); value != nil {
				merged[name] = value
			}
		}
		return merged
	case []any:
		marked, _ := marks.([]any)
		merged := slices.Clone(after)
		for i := range min(len(merged), len(marked)) {
			merged[i] = withUnknowns(after[i], marked[i])
		}
		return merged
	}
	return after
}

func holdsUnknown(value any) bool {
	switch value := value.(type) {
	case object:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), holdsUnknown)
	case []any:
		return slices.ContainsFunc(value, holdsUnknown)
	}
	return isUnknown(value)
}

// isEmpty covers the values that providers swap for each other on any update.
func isEmpty(value any) bool {
	switch value := value.(type) {
	case object:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == ""
}

// descend follows attribute names through nested blocks, taking the first of each.
func descend(value any, path []string) any {
	for _, name := range path {
		if blocks, ok := value.([]any); ok && len(blocks) > 0 {
			value = blocks[0]
		}
		if isUnknown(value) || value == true { // Marks on a block hold for its content.
			return value
		}
		attributes, _ := value.(object)
		value = attributes[name]
	}
	return value
}

// valuesAt returns what is at path, in every block on the way.
func valuesAt(value any, path []string) []any {
	if len(path) == 0 {
		return []any{value}
	}
	if attributes, ok := value.(object); ok {
		return valuesAt(attributes[path[0]], path[1:])
	}
	var values []any
	blocks, _ := value.([]any)
	for _, block := range blocks {
		values = append(values, valuesAt(block, path)...)
	}
	return values
}

// without returns value less what is at path, in every block on the way.
func without(value any, path []string) any {
	switch value := value.(type) {
	case object:
		inner, ok := value[path[0]]
		if !ok {
			return value
		}
		rest := maps.Clone(value)
		if len(path) == 1 {
			delete(rest, path[0])
		} else {
			rest[path[0]] = without(inner, path[1:])
		}
		return rest
	case []any:
		rest := make([]any, len(value))
		for i, block := range value {
			rest[i] = without(block, path)
		}
		return rest
	}
	return value
}

func namesOfBoth(a, b object) []string {
	return ordered.Set(append(ordered.Keys(a), ordered.Keys(b)...))
}
