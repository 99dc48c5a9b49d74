package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

func (f *frame) conditional(e *hclsyntax.ConditionalExpr) *Value {
	condition := f.eval(e.Condition)
	if condition.Kind == failed {
		return condition
	}

	// If the condition is not known, the result is what both branches have in common.
	holds, known := condition.Bool()
	if !known {
		f.doubts++
		a := f.eval(e.TrueResult)
		b := f.eval(e.FalseResult)
		return f.either(a, b).unified().loosen(f.unify(a, b)).marked(condition.ownMarks())
	}

	taken := e.TrueResult
	other := e.FalseResult
	if !holds {
		taken, other = other, taken
	}
	return f.branch(f.eval(taken).unified(), other).marked(condition.ownMarks())
}

// branch converts the result of a conditional to the type that it has in common
// with the other branch, which is evaluated only where that can matter. It gets that branch's marks too.
func (f *frame) branch(v *Value, otherBranch hclsyntax.Expression) *Value {
	// A null takes the type of the other branch, which is not followed.
	if v.Kind == Null && !syntax.IsNull(otherBranch) {
		v = v.nullOf(cty.DynamicPseudoType)
	}

	// The other branch cannot change the kind of a map or a string. It may make it fail, which matters only inside try.
	keepsItsKind := v.Kind == Map || v.Kind == Unknown || v.Kind == Null || v.isString()
	if f.attempts == 0 && keepsItsKind {
		if f.tracksMarks() {
			other, _ := f.attempt(otherBranch)
			v = v.marked(other.marks & secret)
		}
		return v.loosen(!syntax.IsEmpty(otherBranch) || (v.Kind == Map && !syntax.IsNull(otherBranch)))
	}
	other, _ := f.attempt(otherBranch)
	v = v.loosen(f.unify(v, other)).marked(other.marks & secret)

	// The other branch may turn a list into a set, which has another order and no repeats.
	_, otherIsTuple := syntax.Bare(otherBranch).(*hclsyntax.TupleConsExpr)
	switch {
	case v.Kind != List || syntax.IsNull(otherBranch) || otherIsTuple:
	case other.Kind == List && !other.Open && other.set == v.set:
	case len(v.Items) > 0:
		// A tuple becomes a set beside a set, and a set a list beside a list.
		return v.with(func(c *Value) {
			c.set = false
			c.Open = true
		})
	}
	return v
}

// either returns what is known of a value that is one of two.
func (f *frame) either(a, b *Value) *Value {
	if a.Kind != failed && b.Kind != failed && (!f.spendOnEntries(a, joinDepth) || !f.spendOnEntries(b, joinDepth)) {
		return f.doubt().marked(f.heldMarks(a, b))
	}
	if a.Kind == failed || b.Kind == failed {
		return join(a, b, joinDepth)
	}
	return f.keeping(join(a, b, joinDepth), a, b)
}

// unify follows Terraform as it gives values one type. It notes a doubt unless that is
// sure to succeed, and reports whether it may turn numbers or bools into strings.
func (f *frame) unify(values ...*Value) (loose bool) {
	// Gather the kinds of the values, the types of the scalars, and all that the collections hold.
	kinds := map[Kind]bool{}
	var scalars [aCollection + 1]bool
	var inner []*Value
	for _, v := range values {
		if !f.spend((v.count()+3)/4) || v.Open || v.loose || v.scalar == aCollection {
			f.doubts++
			return true
		}

		// A null counts only if it has a type.
		if v.Kind == Scalar || v.typedNull {
			kinds[Scalar] = true
			scalars[v.scalar] = true
		} else if v.Kind != Null {
			kinds[v.Kind] = true
		}
		inner = append(inner, v.Items...)
		for _, e := range v.Entries {
			inner = append(inner, e.Value)
		}
	}

	holdsCollections := slices.ContainsFunc(inner, func(v *Value) bool { return v.Kind != Scalar && v.Kind != Null })
	switch {
	case len(kinds) == 0:
		return false
	case len(kinds) == 1 && kinds[Scalar]:
		// A number and a bool have no type in common, unless a string makes both strings. A null may keep it from doing so.
		hasNull := slices.ContainsFunc(values, func(v *Value) bool { return v.Kind == Null })
		if scalars[aNumber] && scalars[aBool] && (!scalars[aString] || hasNull) {
			f.doubts++
		}
		return (scalars[aNumber] || scalars[aBool]) && (scalars[aString] || hasNull)
	case len(kinds) == 1 && (kinds[Map] || kinds[List]) && !holdsCollections:
		return f.unify(inner...)
	}
	f.doubts++
	return true
}

// attempt evaluates e, and reports whether it may fail for all that is known.
func (f *frame) attempt(e hclsyntax.Expression) (v *Value, doubtful bool) {
	before := f.doubts
	f.attempts++
	v = f.eval(e)
	f.attempts--
	doubtful = f.doubts > before
	f.doubts = before
	return v, doubtful
}

// callTry returns what is known of the first argument that succeeds. Each that may fail leaves the next one possible.
func callTry(f *frame, args []hclsyntax.Expression) *Value {
	result := failure()
	for n, arg := range args {
		v, doubtful := f.attempt(arg)
		if n > 0 {
			v = v.asFallback()
		}
		result = f.either(result, v)
		if v.Kind != failed && !doubtful {
			return result
		}
	}
	f.doubts++
	return result
}

func (v *Value) asFallback() *Value {
	if v.Kind != Map {
		return v
	}
	return v.with(func(c *Value) { c.Alternative = true })
}

func callCan(f *frame, arg hclsyntax.Expression) *Value {
	v, doubtful := f.attempt(arg)
	result := unknown()
	if v.Kind == failed || !doubtful {
		result = boolean(v.Kind != failed)
	}
	return result.marked(v.ownMarks() & withheld)
}

// callCoalesce returns what is known of the first argument that is neither null nor empty text.
func callCoalesce(f *frame, args []*Value) *Value {
	result := failure()
	loose := f.unify(args...)
	for _, arg := range args {
		if arg.Kind == Null || (arg.isString() && arg.text == "") {
			continue
		}
		if arg.Kind == Unknown {
			return f.doubt()
		}
		result = f.either(result, arg.notNull().unified())
		if !arg.vague() {
			return result.loosen(loose)
		}
	}
	f.doubts++
	return result.loosen(loose)
}

func callLookup(f *frame, m, key *Value, fallback ...*Value) *Value {
	// Of a map that is not known, only the marks of the result can be told.
	if m.Kind != Map || (key.Kind != Scalar && key.Kind != Unknown) {
		f.doubts++
		found, _ := f.element(m, key)
		shadow := f.shadow(found)
		for _, v := range fallback {
			shadow = f.overlay(shadow, f.shadow(v))
		}
		return orUnknown(shadow)
	}

	if len(fallback) == 0 {
		return f.index(m, key)
	}
	if m.vague() || key.vague() {
		f.doubts++
	}
	// In a map, unlike an object, the fallback takes the type of the elements.
	other := fallback[0].unified().asFallback()
	if other.Kind != Null && len(m.Entries) > 0 {
		sample := m.Entries[0].Value
		other = other.loosen(f.unify(sample, other))
		if other.isString() && sample.Kind == Scalar && !sample.isString() {
			if converted := f.convertScalar(other, sample.scalar.ctyType()); converted.Kind == Scalar {
				other = join(other, converted, 0)
			}
		}
	} else {
		other = other.loosen(true)
	}

	v, sure := f.element(m, key)
	v = v.within(m)
	if !sure {
		v = f.either(v, other)
	}
	return v
}
