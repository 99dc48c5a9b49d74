package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// An element is one turn of a for expression or a for_each.
type element struct {
	key, value *Value
	maybe      bool
}

// elements returns the known elements of a collection, and whether there may be more.
func elements(v *Value) (known []element, open bool) {
	for _, e := range v.Entries {
		key := Text(e.Key)
		key.At = e.At
		known = append(known, element{key, e.Value.secret(v.Sensitive), e.Maybe || v.MaybeNull})
	}
	for i, item := range v.Items {
		key := &Value{Kind: Scalar, scalar: cty.NumberIntVal(int64(i))}
		switch item = item.secret(v.Sensitive); {
		case v.set:
			key = item
		case v.Open:
			key = unknown()
		}
		known = append(known, element{key, item, v.MaybeNull})
	}
	return known, v.Open || v.Kind != Map && v.Kind != List
}

func (f *frame) loop(e *hclsyntax.ForExpr) *Value {
	collection := f.eval(e.CollExpr)
	if collection.Kind == failed || collection.Kind == Null || collection.Kind == Scalar {
		return failure()
	}
	if e.Group || !f.spend(len(collection.Entries)+len(collection.Items)) {
		return f.doubt()
	}
	turns, open := elements(collection)
	if open || collection.MaybeNull {
		f.doubts++
	}
	outer := f.Scope
	defer func() { f.Scope = outer }()

	var entries []Entry
	var items []*Value
	for _, turn := range turns {
		f.Scope = outer.bind(e.KeyVar, turn.key).bind(e.ValVar, turn.value)
		maybe := turn.maybe
		if e.CondExpr != nil {
			keep, known := f.eval(e.CondExpr).Bool()
			if known && !keep {
				continue
			} else if !known {
				maybe = true
				f.doubts++
			}
		}
		value := f.eval(e.ValExpr)
		switch {
		case value.Kind == failed && !maybe:
			return value
		case value.Kind == failed:
			f.doubts++
		case e.KeyExpr == nil && maybe:
			open = true
		case e.KeyExpr == nil:
			items = append(items, value)
		default:
			key := f.eval(e.KeyExpr)
			if name, known := key.String(); known && !key.Sensitive {
				entries = append(entries, Entry{Key: name, Value: value, At: key.At, Maybe: maybe})
			} else {
				open = true
				f.doubts++
			}
		}
	}
	if e.KeyExpr == nil {
		return &Value{Kind: List, Items: items, Open: open, Parts: collection.Parts}
	}
	m := MapOf(entries)
	if len(m.Entries) < len(entries) {
		return f.doubt() // a repeated key fails, unless one of the two is left out
	}
	m.Open, m.Parts = open, collection.Parts
	return m
}
