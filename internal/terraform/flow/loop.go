package flow

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// loop traces a for expression. One over the keys of m is traced as if it were over m, with m[k] as its value.
func (t *tracer) loop(e *hclsyntax.ForExpr) []link {
	var collection []link
	key := binding{name: e.KeyVar}
	value := binding{name: e.ValVar}
	m, filters := keysOperand(e.CollExpr)
	if m != nil && e.KeyVar == "" {
		collection = t.trace(m)
		key = binding{name: e.ValVar, keyOf: collection}
		value = binding{}
	} else {
		collection = t.trace(e.CollExpr)
		filters = nil
	}

	// Trace the body with the loop's variables bound to the keys and the elements.
	filterLinks := t.derived(filters...)
	key.links = with(keysOf(collection), copied)
	value.links = with(pick(collection, anyStep), copied)
	t.bindings = append(t.bindings, key, value)
	defer t.unbind(2)

	element := t.trace(e.ValExpr)
	if e.Group {
		element = place(element, anyStep)
	}
	links := append(place(element, anyStep), filterLinks...)
	if e.KeyExpr != nil {
		links = append(links, t.derived(e.KeyExpr)...)
	}
	key = t.bindings[len(t.bindings)-2]
	value = t.bindings[len(t.bindings)-1]

	// A loop that has a condition may drop keys.
	traits := Mapped
	if e.CondExpr != nil || len(filters) > 0 {
		links = append(links, t.derived(e.CondExpr)...)
		traits |= Filtered
	}

	// Only a loop that uses both its key and its value copies the map.
	if !key.used || !value.used || e.Group {
		for i := range links {
			links[i].Traits &^= copied
		}
		return append(links, keysOf(collection)...)
	}
	for _, l := range collection {
		if l.At == "" {
			l.Traits |= traits
			links = append(links, l)
		}
	}
	return links
}

// keysOperand returns m if e lists some of the keys of m, with the expressions that say which.
func keysOperand(e hclsyntax.Expression) (m hclsyntax.Expression, filters []hclsyntax.Expression) {
	call, ok := syntax.Bare(e).(*hclsyntax.FunctionCallExpr)
	if !ok || len(call.Args) == 0 || call.ExpandFinal {
		return nil, nil
	}
	switch strings.TrimPrefix(call.Name, "core::") {
	case "keys":
		return call.Args[0], nil
	case "setsubtract", "setintersection", "sort", "tolist", "toset":
		m, filters = keysOperand(call.Args[0])
		return m, append(filters, call.Args[1:]...)
	}
	return nil, nil
}

// valueAt returns the binding that m[key] stands for in a loop over the keys of m, or nil.
func (t *tracer) valueAt(m []link, key hclsyntax.Expression) *binding {
	variable, ok := syntax.Bare(key).(*hclsyntax.ScopeTraversalExpr)
	if !ok || len(variable.Traversal) != 1 || len(m) == 0 {
		return nil
	}
	for i, b := range slices.Backward(t.bindings) {
		if b.name != variable.Traversal.RootName() {
			continue
		}
		if slices.Equal(b.keyOf, m) {
			return &t.bindings[i+1]
		}
		break
	}
	return nil
}
