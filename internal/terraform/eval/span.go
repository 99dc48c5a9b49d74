package eval

import (
	"math"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A span bounds a number, so that length(m) > 0 can be known where length(m) is not.
type span struct{ least, most int64 }

func (s span) exact() bool           { return s.least == s.most }
func (s span) below(other span) bool { return s.most < other.least }

// size bounds the number of a collection's elements.
func (v *Value) size() span {
	s := span{int64(len(v.Items)), int64(v.count())}
	if v.Open {
		s = span{min(s.least, 1), math.MaxInt64} // an open list may be a set, in which repeats count once
	}
	for _, e := range v.Entries {
		if !e.Maybe {
			s.least++
		}
	}
	return s
}

// bounds returns the span of a whole number, known or not.
func (v *Value) bounds() (span, bool) {
	if v.Kind == Unknown && v.span != nil && !v.MaybeNull {
		return *v.span, true
	}
	n, whole := v.whole()
	return span{n, n}, whole && v.scalar == aNumber
}

// apart reports whether two numbers are sure to differ.
func apart(a, b *Value) bool {
	x, xBounded := a.bounds()
	y, yBounded := b.bounds()
	return xBounded && yBounded && (x.below(y) || y.below(x))
}

// compareSpans evaluates <, <=, > or >= if its operands' spans decide it, and returns nil otherwise.
func compareSpans(op *hclsyntax.Operation, a, b *Value) *Value {
	// a <= b is the opposite of b < a.
	if op == hclsyntax.OpGreaterThan || op == hclsyntax.OpLessThanOrEqual {
		a, b = b, a
	}
	strict := op == hclsyntax.OpGreaterThan || op == hclsyntax.OpLessThan
	x, xBounded := a.bounds()
	y, yBounded := b.bounds()
	switch {
	case !xBounded || !yBounded:
	case x.below(y):
		return boolean(strict)
	case x.least >= y.most:
		return boolean(!strict)
	}
	return nil
}
