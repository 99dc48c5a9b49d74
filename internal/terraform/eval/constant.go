package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/module"
)

// A constant is a literal that holds nothing but literals. It has one value in all instances of its module, and all turns of a loop.
type constant struct {
	module *module.Module
	node   hclsyntax.Expression
}

// evalOrRecall is evalNode, but works a constant out only once where it may be met again.
func (f *frame) evalOrRecall(e hclsyntax.Expression) *Value {
	switch e.(type) {
	case *hclsyntax.ObjectConsExpr, *hclsyntax.TupleConsExpr, *hclsyntax.TemplateExpr, *hclsyntax.LiteralValueExpr:
	default:
		f.computed++
		return f.evalNode(e)
	}
	if onlyOnce := f.Parent == nil && f.bindings == nil; onlyOnce {
		return f.evalNode(e)
	}
	constants, key := f.entry.tree.constants, constant{f.Module, e}
	if v := constants[key]; v != nil {
		return v
	}
	computed, doubts, cutShort := f.computed, f.doubts, f.entry.cutShort
	v := f.evalNode(e)
	if f.computed == computed && f.doubts == doubts && f.entry.cutShort == cutShort {
		constants[key] = v
	}
	return v
}
