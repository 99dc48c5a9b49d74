package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
)

// An element is one turn of a for expression or a for_each.
type element struct {
	key, value *Value
	maybe      bool
}

// elements returns up to limit known elements of a collection, and whether there may be more.
func elements(v *Value, limit int) (known []element, open bool) {
	for _, e := range v.Entries[:min(len(v.Entries), limit)] {
		key := Text(e.Key)
		key.At = e.At
		known = append(known, element{key, e.Value.inside(v), e.Maybe || v.MaybeNull})
	}
	for i, item := range v.Items[:min(len(v.Items), limit)] {
		item = item.inside(v)

		// The key of a set's element is the element. That of a list's is its index, unless items before it may be missing.
		key := item
		switch {
		case v.set:
		case v.Open:
			key = unknown()
		default:
			key = integer(int64(i))
		}
		known = append(known, element{key, item, v.MaybeNull})
	}
	return known, v.Open || (v.Kind != Map && v.Kind != List) || len(known) < v.count()
}

// otherElements returns one turn that stands for all that elements leaves out.
func (f *frame) otherElements(v *Value, limit int) element {
	sample := v.rest
	if limit < v.count() {
		sample = f.sample(v)
	}
	return element{unknown().inside(v), orUnknown(sample).inside(v), true}
}

func (v *Value) count() int { return len(v.Entries) + len(v.Items) }

func (f *frame) loop(e *hclsyntax.ForExpr) *Value {
	collection := f.eval(e.CollExpr)
	if collection.Kind == failed || collection.Kind == Null || collection.Kind == Scalar {
		return failure()
	}
	if !f.spend(collection.count()) {
		return f.doubt().marked(f.heldMarks(collection))
	}

	turns, open := elements(collection, collection.count())
	if open || collection.MaybeNull {
		f.doubts++
	}
	outer := f.Scope
	defer func() { f.Scope = outer }()

	result := &Value{Kind: List, Open: open, Parts: collection.Parts, shape: literal}
	result.mark(collection.ownMarks())
	for _, turn := range turns {
		f.Scope = outer.bind(e.KeyVar, turn.key).bind(e.ValVar, turn.value)
		if !f.turn(e, turn.maybe, result) {
			return failure()
		}
	}
	if open && f.tracksMarks() {
		// The unknown elements say nothing of the result but how it is marked.
		turn := f.otherElements(collection, collection.count())
		others := &Value{Kind: List}
		f.Scope = outer.bind(e.KeyVar, turn.key).bind(e.ValVar, turn.value)
		f.turn(e, true, others)
		result.rest = f.overlay(result.rest, f.sample(others))
		result.mark(others.ownMarks())
	}

	// A loop with a key makes a map, in which no key may come twice.
	switch {
	case e.KeyExpr == nil:
		return result
	case e.Group:
		result.Entries = grouped(result.Entries, result.Open)
	}
	if repeatsKey(result.Entries) {
		return failure().marked(result.ownMarks())
	}

	// Two turns that may both happen have one key, if the map comes out shorter.
	n := len(result.Entries)
	result.Kind = Map
	result.Entries = MapOf(result.Entries).Entries
	if len(result.Entries) < n {
		// It fails, unless one of the two is left out.
		return f.keeping(f.doubt(), result).marked(result.ownMarks())
	}
	for i, entry := range result.Entries {
		if entry.Maybe && result.Open { // an unknown key may be this one
			result.Entries[i] = overridable(entry)
		}
	}
	return result
}

// repeatsKey reports whether two entries that are sure to be there have one key.
func repeatsKey(entries []Entry) bool {
	sure := ordered.Without(entries, func(e Entry) bool { return e.Maybe })
	return len(sure) > len(MapOf(sure).Entries)
}

// turn adds one turn of a for expression to its result, and reports whether it can succeed.
func (f *frame) turn(e *hclsyntax.ForExpr, maybe bool, result *Value) bool {
	if e.CondExpr != nil {
		condition := f.eval(e.CondExpr)
		result.mark(condition.ownMarks())
		if keep, known := condition.Bool(); !known {
			maybe = true
			f.doubts++
		} else if !keep {
			return true
		}
	}

	value := f.eval(e.ValExpr)
	switch {
	case value.Kind == failed:
		f.doubts++
		return maybe
	case e.KeyExpr == nil && maybe:
		result.Open = true
		result.rest = f.overlay(result.rest, f.shadow(value))
	case e.KeyExpr == nil:
		result.Items = append(result.Items, value)
	default:
		key := f.eval(e.KeyExpr)
		if name, known := key.key(); known {
			result.Entries = append(result.Entries, Entry{Key: name, Value: value, At: key.At, Maybe: maybe})
			result.mark(key.marks & environmental)
		} else {
			result.Open = true
			result.rest = f.overlay(result.rest, f.shadow(value))
			result.mark(key.ownMarks())
			f.doubts++
		}
	}
	return true
}

// grouped gathers the values of each key in a list, as "..." does.
func grouped(entries []Entry, open bool) []Entry {
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	var groups []Entry
	for _, e := range entries {
		if len(groups) == 0 || groups[len(groups)-1].Key != e.Key {
			groups = append(groups, Entry{Key: e.Key, Value: &Value{Kind: List, Open: open}, At: e.At, Maybe: true})
		}
		group := &groups[len(groups)-1]
		if e.Maybe {
			group.Value.Open = true
		} else {
			group.Value.Items = append(group.Value.Items, e.Value)
			group.Maybe = false
		}
	}
	return groups
}
