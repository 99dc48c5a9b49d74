package propagate

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A home is a place where a shared map is written, and so where a new key goes.
type home struct {
	in    *eval.Instance
	attr  *syntax.Attr
	expr  hclsyntax.Expression // the map, within the argument
	path  flow.Path            // to it, within the argument's value
	input *input               // nil unless it is in a Terragrunt file
}

func wholeOf(in *eval.Instance, a *syntax.Attr) home { return home{in: in, attr: a, expr: a.Expr()} }

func (h home) module() *module.Module { return h.in.Module }

func (h home) value() *eval.Value {
	switch {
	case h.input != nil:
		return h.input.value
	case h.path == "":
		return h.in.Eval(h.attr)
	}
	return h.in.Scope().EvalPart(h.attr, h.expr)
}

// ofVariable reports whether it is a default, or stands in a variable file. No function can be called there.
func (h home) ofVariable() bool {
	return h.input == nil && (h.attr.Parent == nil || h.attr.Parent.Type == "variable")
}

// literals returns the objects that it is, or merges.
func (h home) literals() (objects []*hclsyntax.ObjectConsExpr) {
	for _, e := range syntax.MergedParts(h.expr) {
		if object, ok := syntax.Bare(e).(*hclsyntax.ObjectConsExpr); ok {
			objects = append(objects, object)
		}
	}
	return objects
}

// writes reports whether a key stands in one of its literals.
// An expression that cannot be evaluated may still show there the key that an earlier run added.
func (h home) writes(key string) bool {
	if isYetToBeWritten := h.input != nil && len(h.input.under) > 0; isYetToBeWritten {
		return false
	}
	for _, object := range h.literals() {
		for _, item := range object.Items {
			if name, _ := syntax.String(item.KeyExpr); name == key {
				return true
			}
		}
	}
	return false
}

// addition returns the change that adds a pair to it. With auto, that goes into a literal that is there, unless it might override a key.
func (h home) addition(tab *table.Table, pair splice.Pair, follows bool) splice.MapChange {
	if h.input != nil {
		return h.inputAddition(pair)
	}
	isPart := h.path != ""
	mayHaveKey := func(m *eval.Value) bool { return mayHave(m, pair.Key) }
	for _, e := range syntax.MergedParts(h.expr) {
		object, literal := syntax.Bare(e).(*hclsyntax.ObjectConsExpr)
		if literal && (isPart || (follows && len(object.Items) > 0)) {
			return splice.MapChange{Insert: []splice.Insertion{{Object: object, Pair: pair}}}
		}

		// A later literal would win over this part.
		if !isPart && (!follows || slices.ContainsFunc(tab.Evaluations(h.module(), h.attr, e), mayHaveKey)) {
			break
		}
	}
	return splice.MapChange{Add: []splice.Pair{pair}}
}

// unwritable returns why no key can be written in a home, or nil.
func (v *Values) unwritable(h home) *diag.Blocker {
	if b := v.plan.Unwritable(v.rule(), diag.PositionOf(h.attr)); b != nil {
		return b
	}
	if h.module().Borrows(h.attr.File) {
		return diag.NotRewritten.Blocks("this file lies outside the module, and may serve others; " +
			"add the key by hand, or name the file with --var-file")
	}

	// A merge can be put only around the whole of an argument, and only where functions may be called.
	_, isObject := syntax.Bare(h.expr).(*hclsyntax.ObjectConsExpr)
	needsLiteral := h.path != "" || (h.ofVariable() && !syntax.IsNull(h.expr))
	hasLiteral := isObject || (!h.ofVariable() && len(h.literals()) > 0)
	if needsLiteral && !hasLiteral {
		return diag.NotRewritten.Blocks("its value here is not a plain { ... }; add the key by hand")
	}
	return nil
}
