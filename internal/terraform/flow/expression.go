package flow

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A tracer finds the links of an expression. It knows nothing of what references name.
type tracer struct {
	bindings []binding
	objects  bool // give links for object literals, and none for names
}

// A binding is the variable of a for expression, or the element of a splat.
type binding struct {
	name  string
	item  *hclsyntax.AnonSymbolExpr
	links []link
	used  bool
	keyOf []link // of the map whose keys it takes; the next binding is then that map's value
}

func (t *tracer) trace(e hclsyntax.Expression) []link {
	links := t.traceNode(syntax.Bare(e))

	// Past the limit, say only which values go into it.
	if len(links) > maxLinks {
		links = derive(links)
		for i := range links {
			links[i].From = ""
		}
		return ordered.Distinct(links)
	}
	return links
}

func (t *tracer) traceNode(e hclsyntax.Expression) []link {
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return t.reference(e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return traverse(t.trace(e.Source), e.Traversal)
	case *hclsyntax.IndexExpr:
		return t.index(e.Collection, e.Key)
	case *hclsyntax.SplatExpr:
		t.bindings = append(t.bindings, binding{item: e.Item, links: splatElement(t.trace(e.Source))})
		defer t.unbind(1)
		return place(t.trace(e.Each), anyStep)
	case *hclsyntax.AnonSymbolExpr:
		links, _ := t.bound("", e)
		return links
	case *hclsyntax.ObjectConsExpr:
		return t.object(e)
	case *hclsyntax.TupleConsExpr:
		var links []link
		for i, element := range e.Exprs {
			step := strconv.Itoa(i)
			if len(e.Exprs) == 1 {
				step = anyStep
			}
			links = append(links, place(t.trace(element), step)...)
		}
		return links
	case *hclsyntax.ConditionalExpr:
		return t.conditional(e)
	case *hclsyntax.ForExpr:
		return t.loop(e)
	case *hclsyntax.FunctionCallExpr:
		return t.call(e)
	case *hclsyntax.BinaryOpExpr:
		if syntax.IsEmpty(e.RHS) {
			return with(keysOf(t.trace(e.LHS)), OnlyEmptiness)
		}
		if asksForAny(e) {
			return with(t.derived(e.LHS), OnlyEmptiness)
		}
		return t.derived(e.LHS, e.RHS)
	case *hclsyntax.UnaryOpExpr:
		return t.derived(e.Val)
	case *hclsyntax.TemplateExpr:
		return t.derived(e.Parts...)
	case *hclsyntax.TemplateJoinExpr:
		return t.derived(e.Tuple)
	case *hclsyntax.ObjectConsKeyExpr:
		if _, constant := syntax.String(e); !constant {
			return t.trace(e.Wrapped)
		}
	}
	return nil
}

func (t *tracer) all(exprs ...hclsyntax.Expression) []link {
	return ordered.Collect(exprs, t.trace)
}

func (t *tracer) derived(exprs ...hclsyntax.Expression) []link { return derive(t.all(exprs...)) }

func (t *tracer) bound(name string, item *hclsyntax.AnonSymbolExpr) ([]link, bool) {
	for i := len(t.bindings) - 1; i >= 0; i-- {
		if b := &t.bindings[i]; b.name == name && b.item == item {
			b.used = true
			return slices.Clone(b.links), true
		}
	}
	return nil, false
}

func (t *tracer) unbind(n int) { t.bindings = t.bindings[:len(t.bindings)-n] }

func (t *tracer) reference(traversal hcl.Traversal) []link {
	if links, ok := t.bound(traversal.RootName(), nil); ok {
		return traverse(links, traversal[1:])
	}
	if t.objects {
		return nil
	}
	if wholeEach := len(traversal) == 1 && traversal.RootName() == "each"; wholeEach {
		return place([]link{{Ref: syntax.Ref{Root: "each", Name: "value"}}}, "value")
	}
	ref, rest, ok := syntax.SplitRef(traversal)
	if !ok {
		return nil
	}
	return traverse([]link{{Ref: ref}}, rest)
}

func traverse(links []link, steps hcl.Traversal) []link {
	for _, step := range steps {
		name, ok := syntax.StepName(step)
		if index, isIndex := step.(hcl.TraverseIndex); !ok && isIndex && index.Key.Type() == cty.Number {
			name = index.Key.AsBigFloat().String()
		} else if !ok {
			name = anyStep
		}
		links = pick(links, name)
	}
	return links
}

func (t *tracer) index(collection, key hclsyntax.Expression) []link {
	if name, ok := syntax.String(key); ok {
		return pick(t.trace(collection), name)
	}

	// In a loop over the keys of m, m[k] is the loop's value.
	links := t.trace(collection)
	if value := t.valueAt(links, key); value != nil {
		value.used = true
		return slices.Clone(value.links)
	}
	return append(pick(links, anyStep), t.derived(key)...)
}

func (t *tracer) object(e *hclsyntax.ObjectConsExpr) []link {
	var links, inAll []link
	if t.objects {
		links = append(links, link{Object: e})
	}
	for i, item := range e.Items {
		value := t.trace(item.ValueExpr)

		// A computed key may be any, and is itself made from other values.
		key, ok := syntax.String(item.KeyExpr)
		if !ok {
			key = anyStep
			value = with(value, partial)
			links = append(links, t.derived(item.KeyExpr)...)
		}
		step := PathOf(key)
		for _, l := range value {
			l.At = step + l.At
			links = append(links, l)
		}

		// Keep track of what all the values so far have.
		if i == 0 {
			inAll = ordered.Filter(value, func(l link) bool { return l.Object == nil && l.Traits&Derived == 0 })
		} else {
			inAll = slices.DeleteFunc(inAll, func(l link) bool {
				return !slices.ContainsFunc(value, func(v link) bool { return v.At == l.At && v.Ref == l.Ref && v.From == l.From })
			})
		}
	}
	// What every element has, an element of unknown key has too.
	return append(links, place(inAll, everyStep)...)
}

// conditional drops a test that only asks whether the one value that it guards is there.
func (t *tracer) conditional(e *hclsyntax.ConditionalExpr) []link {
	links := with(t.all(e.TrueResult, e.FalseResult), Switched)
	test := t.derived(e.Condition)
	if holdsNoTag(e.TrueResult) || holdsNoTag(e.FalseResult) {
		test = slices.DeleteFunc(test, func(tested link) bool {
			return slices.ContainsFunc(links, func(l link) bool {
				return l.At == "" && l.Ref == tested.Ref && l.From+PathOf(anyStep, keyStep) == tested.From
			})
		})
	}
	return append(links, test...)
}

// asksForAny reports whether e compares a length with zero.
func asksForAny(e *hclsyntax.BinaryOpExpr) bool {
	call, isCall := syntax.Bare(e.LHS).(*hclsyntax.FunctionCallExpr)
	bound, isLiteral := e.RHS.(*hclsyntax.LiteralValueExpr)
	isLength := isCall && call.Name == "length" && len(call.Args) == 1
	isZero := isLiteral && bound.Val.RawEquals(cty.Zero)
	if !isLength || !isZero {
		return false
	}
	counted := call.Args[0]
	inner, isCall := counted.(*hclsyntax.FunctionCallExpr)
	if isCall && slices.Contains([]string{"keys", "values"}, inner.Name) && len(inner.Args) == 1 {
		counted = inner.Args[0]
	}
	_, isName := refs.Select(counted)
	return isName && slices.Contains([]*hclsyntax.Operation{hclsyntax.OpEqual, hclsyntax.OpNotEqual, hclsyntax.OpGreaterThan}, e.Op)
}

// holdsNoTag reports whether e is empty, or a literal of only such keys as no cloud lets anyone set.
func holdsNoTag(e hclsyntax.Expression) bool {
	object, ok := syntax.Bare(e).(*hclsyntax.ObjectConsExpr)
	return syntax.IsEmpty(e) || (ok && !slices.ContainsFunc(object.Items, func(item hclsyntax.ObjectConsItem) bool {
		key, _ := syntax.String(item.KeyExpr)
		return !catalog.Reserved(key)
	}))
}
