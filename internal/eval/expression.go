package eval

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// A frame evaluates one argument's expression.
type frame struct {
	Scope
	attr      *syntax.Attr
	items     map[*hclsyntax.AnonSymbolExpr]*Value
	doubts    int  // operations that may fail, for all that is known; try needs to know
	sensitive bool // an operand of the current operation is
	inPath    bool // inside the argument of file
}

func (f *frame) place(offset int) Place { return Place{f.Module, f.attr, offset} }

func (f *frame) placeOf(e hclsyntax.Expression) Place { return f.place(e.Range().Start.Byte) }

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
	v := f.evalNode(project.Bare(e))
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
		return f.template(e, e.Parts)
	case *hclsyntax.ScopeTraversalExpr:
		return f.reference(e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return f.traverse(f.eval(e.Source), e.Traversal)
	case *hclsyntax.IndexExpr:
		return f.index(f.eval(e.Collection), f.eval(e.Key))
	case *hclsyntax.ObjectConsExpr:
		return f.object(e)
	case *hclsyntax.ObjectConsKeyExpr:
		if name, ok := project.String(e); ok {
			return Text(name)
		}
		return f.eval(e.Wrapped)
	case *hclsyntax.TupleConsExpr:
		items, ok := f.all(e.Exprs)
		if !ok {
			return failure()
		}
		return &Value{Kind: List, Items: items}
	case *hclsyntax.ConditionalExpr:
		return f.conditional(e)
	case *hclsyntax.ForExpr:
		return f.loop(e)
	case *hclsyntax.SplatExpr:
		return f.splat(e)
	case *hclsyntax.AnonSymbolExpr:
		return f.items[e]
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
		if values[i] = f.eval(e); values[i].Kind == failed {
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
	sensitive := false
	for _, v := range values {
		s, known := v.String()
		if !known || text.Len()+len(s) > maxString || !f.spend(len(s)/64) {
			return f.doubt()
		}
		text.WriteString(s)
		sensitive = sensitive || v.Sensitive
	}
	return &Value{Kind: Scalar, scalar: cty.StringVal(text.String()), Sensitive: sensitive, At: f.placeOf(e)}
}

func (f *frame) traverse(v *Value, steps hcl.Traversal) *Value {
	for _, step := range steps {
		if index, ok := step.(hcl.TraverseIndex); ok {
			v = f.index(v, f.fromCty(index.Key, Place{}))
		} else if name, ok := project.StepName(step); ok && v.Kind != List {
			v = f.index(v, Text(name))
		} else {
			return f.doubt()
		}
	}
	return v
}

func (f *frame) index(v, key *Value) *Value {
	switch {
	case v.Kind == failed || v.Kind == Null || v.Kind == Scalar || key.Kind == failed:
		return failure()
	case v.MaybeNull:
		f.doubts++
	}
	element := unknown()
	name, known := key.String()
	switch {
	case v.Kind == Map && known:
		e, found := v.Entry(name)
		switch {
		case found && !e.Maybe:
			return e.Value.secret(v.Sensitive || key.Sensitive)
		case found:
			element = e.Value
		case !v.Open:
			return failure()
		}
	case v.Kind == Map && !v.Open && len(v.Entries) > 0 && f.spend(8*len(v.Entries)):
		element = failure()
		for _, e := range v.Entries {
			element = join(element, e.Value, joinDepth)
		}
	case v.Kind == List && !v.Open && !v.set:
		if n, ok := key.as(cty.Number); ok {
			i, _ := n.AsBigFloat().Int64()
			if !n.AsBigFloat().IsInt() || i < 0 || i >= int64(len(v.Items)) {
				return failure()
			}
			return v.Items[i].secret(v.Sensitive)
		}
	}
	f.doubts++
	return element.secret(v.Sensitive)
}

func (f *frame) object(e *hclsyntax.ObjectConsExpr) *Value {
	entries := make([]Entry, 0, len(e.Items))
	open := false
	for _, item := range e.Items {
		key, value := f.eval(item.KeyExpr), f.eval(item.ValueExpr)
		if key.Kind == failed || value.Kind == failed {
			return failure()
		}
		if name, known := key.String(); known && !key.Sensitive {
			entries = append(entries, Entry{Key: name, Value: value, At: f.placeOf(item.KeyExpr)})
			continue
		}
		open = true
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
	m.Open, m.At = open, f.placeOf(e)
	m.Parts = []Place{m.At}
	return m
}

// constantPrefix returns the text with which a key such as "kubernetes.io/cluster/${name}" starts.
func constantPrefix(key hclsyntax.Expression) string {
	if wrapper, ok := key.(*hclsyntax.ObjectConsKeyExpr); ok {
		key = wrapper.Wrapped
	}
	if template, ok := project.Bare(key).(*hclsyntax.TemplateExpr); ok && len(template.Parts) > 0 {
		prefix, _ := project.String(template.Parts[0])
		return prefix
	}
	return ""
}

func (f *frame) conditional(e *hclsyntax.ConditionalExpr) *Value {
	condition := f.eval(e.Condition)
	switch holds, known := condition.Bool(); {
	case condition.Kind == failed:
		return condition
	case known && holds:
		return f.eval(e.TrueResult)
	case known:
		return f.eval(e.FalseResult)
	}
	a, b := f.eval(e.TrueResult), f.eval(e.FalseResult)
	if a.Kind == failed || b.Kind == failed {
		f.doubts++
	}
	return f.either(a, b)
}

func (f *frame) either(a, b *Value) *Value {
	if !f.spend(size(a, joinDepth, f) + size(b, joinDepth, f)) {
		return f.doubt()
	}
	return join(a, b, joinDepth)
}

// size counts the entries that a join visits, and stops early once work runs out.
func size(v *Value, depth int, f *frame) int {
	n := len(v.Entries)
	for _, e := range v.Entries {
		if depth > 1 && e.Value.Kind == Map && f.spend(1) {
			n += size(e.Value, depth-1, f)
		}
	}
	return n
}

func (f *frame) operate(e hclsyntax.Expression, op *hclsyntax.Operation, operands ...hclsyntax.Expression) *Value {
	values := make([]*Value, len(operands))
	for i, operand := range operands {
		values[i] = f.eval(operand)
	}
	if op == hclsyntax.OpLogicalAnd || op == hclsyntax.OpLogicalOr {
		for i, v := range values {
			if b, known := v.Bool(); known && b == (op == hclsyntax.OpLogicalOr) {
				if _, otherKnown := values[1-i].Bool(); !otherKnown {
					f.doubts++ // whether it short-circuits depends on the version
				}
				return boolean(b)
			}
		}
	}
	if op == hclsyntax.OpEqual || op == hclsyntax.OpNotEqual {
		a, b := values[0], values[1]
		switch {
		case a.Kind == failed || b.Kind == failed:
			return failure()
		case a.Kind == Unknown || b.Kind == Unknown || a.MaybeNull || b.MaybeNull || a.Open || b.Open:
			return unknown()
		case a.Kind == Null || b.Kind == Null:
			return boolean((a.Kind == b.Kind) == (op == hclsyntax.OpEqual))
		case a.Kind != Scalar || b.Kind != Scalar || a.scalar.Type() != b.scalar.Type():
			return unknown() // it depends on type conversions that are not followed
		}
	}
	return f.apply(op.Impl, values, f.placeOf(e))
}

func (f *frame) splat(e *hclsyntax.SplatExpr) *Value {
	source := f.eval(e.Source)
	if source.Kind != List || source.MaybeNull {
		return f.doubt()
	}
	if f.items == nil {
		f.items = map[*hclsyntax.AnonSymbolExpr]*Value{}
	}
	list := &Value{Kind: List, Open: source.Open}
	for _, item := range source.Items {
		f.items[e.Item] = item.secret(source.Sensitive)
		v := f.eval(e.Each)
		if v.Kind == failed {
			return v
		}
		list.Items = append(list.Items, v)
	}
	return list
}
