package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A frame evaluates one argument's expression.
type frame struct {
	Scope
	attr     *syntax.Attr
	items    map[*hclsyntax.AnonSymbolExpr]*Value
	doubts   int  // operations that may fail, for all that is known; try needs to know
	attempts int  // the calls of try and can around the current expression
	inPath   bool // inside the argument of file
}

func (f *frame) place(offset int) Place { return Place{f.Module, f.attr, offset} }

func (f *frame) placeOf(e hclsyntax.Expression) Place { return f.place(e.Range().Start.Byte) }

// doubt returns an unknown value, and notes that the operation may have failed.
func (f *frame) doubt() *Value {
	f.doubts++
	return unknown()
}

func (f *frame) eval(e hclsyntax.Expression) *Value {
	if !f.spend(1) {
		return f.doubt()
	}
	f.entry.depth++
	defer func() { f.entry.depth-- }()

	// A value that has no place of its own stands where it is computed.
	v := f.evalNode(syntax.Bare(e))
	if v.At.Attr == nil {
		return v.with(func(c *Value) { c.At = f.placeOf(e) })
	}
	return v
}

func (f *frame) evalNode(e hclsyntax.Expression) *Value {
	switch e := e.(type) {
	case *hclsyntax.LiteralValueExpr:
		return f.fromCty(e.Val, f.placeOf(e))
	case *hclsyntax.TemplateExpr:
		if text, constant := syntax.String(e); constant && len(text) <= maxTagText {
			return textAt(text, f.placeOf(e))
		}
		return f.template(e, e.Parts)
	case *hclsyntax.TemplateJoinExpr:
		parts := f.eval(e.Tuple)
		return f.library("join", []*Value{Text(""), parts}, f.placeOf(e)).marked(f.heldMarks(parts))
	case *hclsyntax.ScopeTraversalExpr:
		return f.reference(e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return f.traverse(f.eval(e.Source), e.Traversal)
	case *hclsyntax.IndexExpr:
		return f.index(f.eval(e.Collection), f.eval(e.Key))
	case *hclsyntax.ObjectConsExpr:
		return f.object(e)
	case *hclsyntax.ObjectConsKeyExpr:
		if name, ok := syntax.String(e); ok {
			return textAt(name, f.placeOf(e))
		}
		return f.eval(e.Wrapped)
	case *hclsyntax.TupleConsExpr:
		items, ok := f.all(e.Exprs)
		if !ok {
			return failure()
		}
		return &Value{Kind: List, Items: items, shape: literal}
	case *hclsyntax.ConditionalExpr:
		return f.conditional(e)
	case *hclsyntax.ForExpr:
		return f.loop(e)
	case *hclsyntax.SplatExpr:
		return f.splat(e)
	case *hclsyntax.AnonSymbolExpr:
		if item := f.items[e]; item != nil {
			return item
		}
	case *hclsyntax.FunctionCallExpr:
		return f.call(e)
	case *hclsyntax.BinaryOpExpr:
		return f.operate(e, e.Op, e.LHS, e.RHS)
	case *hclsyntax.UnaryOpExpr:
		return f.operate(e, e.Op, e.Val)
	}
	return f.doubt()
}

// all evaluates each expression, and reports whether none is certain to fail.
func (f *frame) all(exprs []hclsyntax.Expression) ([]*Value, bool) {
	values := make([]*Value, len(exprs))
	for i, e := range exprs {
		values[i] = f.eval(e)
		if values[i].Kind == failed {
			return nil, false
		}
	}
	return values, true
}

func (f *frame) template(e hclsyntax.Expression, parts []hclsyntax.Expression) *Value {
	values, ok := f.all(parts)
	if !ok {
		return failure()
	}
	var text strings.Builder
	found := ownMarks(values...)
	if slices.ContainsFunc(values, func(v *Value) bool { return v.Kind == Null }) {
		return failure().marked(found)
	}
	for _, v := range values {
		s, known := v.String()
		if !known || text.Len()+len(s) > maxString || !f.spend(len(s)/bytesPerStep) {
			return f.doubt().marked(found)
		}
		text.WriteString(s)
	}
	joined := textAt(text.String(), f.placeOf(e))
	joined.mark(found)
	return joined
}

func (f *frame) object(e *hclsyntax.ObjectConsExpr) *Value {
	if f.Module.Unit != nil {
		if whole := f.spread(e); whole != nil {
			return whole
		}
	}

	entries := make([]Entry, 0, len(e.Items))
	open := false
	keyMarks := marks(0)
	var rest *Value
	for _, item := range e.Items {
		value := f.eval(item.ValueExpr)
		if value.Kind == failed {
			return failure()
		}
		if name, constant := syntax.String(item.KeyExpr); constant && len(name) <= maxTagText {
			entries = append(entries, Entry{Key: name, Value: value, At: f.placeOf(item.KeyExpr)})
			continue
		}

		// The key is computed.
		key := f.eval(item.KeyExpr)
		if key.Kind == failed {
			return key
		}
		if name, known := key.key(); known {
			entries = append(entries, Entry{Key: name, Value: value, At: f.placeOf(item.KeyExpr)})
			keyMarks |= key.marks & environmental
			continue
		}

		// A key that is not known may be any earlier one that starts as it does, and would then replace its value.
		open = true
		keyMarks |= key.ownMarks()
		rest = f.overlay(rest, f.shadow(value))
		f.doubts++
		prefix := constantPrefix(item.KeyExpr)
		for i := 0; i < len(entries) && f.spend(1); i++ {
			if strings.HasPrefix(entries[i].Key, prefix) {
				entries[i] = overridable(entries[i])
			}
		}
	}
	if open && !f.spend(1) {
		return f.doubt()
	}

	m := MapOf(entries)
	m.Open = open
	m.rest = rest
	m.shape = literal
	m.At = f.placeOf(e)
	m.mark(keyMarks)
	m.Parts = []Place{m.At}
	return m
}

// constantPrefix returns the text with which a key such as "kubernetes.io/cluster/${name}" starts.
func constantPrefix(key hclsyntax.Expression) string {
	if wrapper, ok := key.(*hclsyntax.ObjectConsKeyExpr); ok {
		key = wrapper.Wrapped
	}
	if template, ok := syntax.Bare(key).(*hclsyntax.TemplateExpr); ok && len(template.Parts) > 0 {
		prefix, _ := syntax.String(template.Parts[0])
		return prefix
	}
	return ""
}

func (f *frame) operate(e hclsyntax.Expression, op *hclsyntax.Operation, operands ...hclsyntax.Expression) *Value {
	values := ordered.Map(operands, f.eval)

	// These operators can be decided without knowing all of their operands.
	var v *Value
	switch op {
	case hclsyntax.OpLogicalAnd, hclsyntax.OpLogicalOr:
		v = f.logic(values[0], values[1], op == hclsyntax.OpLogicalOr)
	case hclsyntax.OpEqual, hclsyntax.OpNotEqual:
		v = f.equal(values[0], values[1], op == hclsyntax.OpEqual)
	case hclsyntax.OpLessThan, hclsyntax.OpLessThanOrEqual, hclsyntax.OpGreaterThan, hclsyntax.OpGreaterThanOrEqual:
		v = compareSpans(op, values[0], values[1])
	}
	if v == nil {
		v = f.apply(libraryFunction{impl: op.Impl}, values, f.placeOf(e))
	}
	return v.marked(f.heldMarks(values...))
}

// logic evaluates an operator whose result is decisive if one operand is.
func (f *frame) logic(a, b *Value, decisive bool) *Value {
	x, xKnown := a.Bool()
	y, yKnown := b.Bool()
	if !xKnown || !yKnown {
		f.doubts++ // whether it short-circuits depends on the version
	}
	switch {
	case (xKnown && x == decisive) || (yKnown && y == decisive):
		return boolean(decisive)
	case xKnown && yKnown:
		return boolean(!decisive)
	}
	return unknown()
}
