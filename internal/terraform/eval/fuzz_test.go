package eval_test

import (
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// FuzzExpression checks that nothing panics, and that HCL's own evaluation,
// which is told the values that are unknown here, bears out every claim.
func FuzzExpression(f *testing.F) {
	for _, c := range expressions() {
		f.Add(c[0], true)
		f.Add(c[0], false)
	}
	m := loadFiles(f, files{"main.tf": prelude}).Module
	functions := map[string]function.Function{
		"try": tryfunc.TryFunc, "can": tryfunc.CanFunc, "merge": stdlib.MergeFunc, "concat": stdlib.ConcatFunc,
		"flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
		"upper": stdlib.UpperFunc, "tostring": stdlib.MakeToFunc(cty.String), "tomap": stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
		"toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)), "tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
	}
	f.Fuzz(func(t *testing.T, expression string, maybe bool) {
		file, err := syntax.Parse("it.tf", []byte("it = "+expression+"\n"))
		if err != nil || file.Attr("it") == nil {
			return
		}
		it := file.Attr("it")
		v := eval.NewTree([]*module.Module{m}, m.Dir, nil).Instances(m)[0].Eval(it)
		v.Tags()
		if len(expression) > 150 || eval.HoldsHugeNumber(expression) || callsOthers(it, functions) {
			return // HCL has no limits
		}
		u := cty.StringVal("a")
		if maybe {
			u = cty.ObjectVal(map[string]cty.Value{"a": cty.StringVal("z")})
		}
		locals := cty.ObjectVal(map[string]cty.Value{"u": u, "maybe": cty.BoolVal(maybe)})
		real, diags := it.Expr().Value(&hcl.EvalContext{Functions: functions, Variables: map[string]cty.Value{"local": locals}})
		if !diags.HasErrors() && real.IsWhollyKnown() && !allows(v, real) {
			t.Errorf("%s is %#v, not %s", expression, real, show(v))
		}
	})
}

// callsOthers reports whether a uses a function or a value that HCL is not given.
func callsOthers(a *syntax.Attr, functions map[string]function.Function) bool {
	others := slices.ContainsFunc(a.Expr().Variables(), func(t hcl.Traversal) bool { return t.RootName() != "local" })
	return others || hclsyntax.VisitAll(a.Expr(), func(n hclsyntax.Node) hcl.Diagnostics {
		if call, ok := n.(*hclsyntax.FunctionCallExpr); ok {
			if _, given := functions[call.Name]; !given {
				return hcl.Diagnostics{{Severity: hcl.DiagError}}
			}
		}
		return nil
	}).HasErrors()
}

func allows(v *eval.Value, real cty.Value) bool {
	t := real.Type()
	switch {
	case real.IsNull():
		return v.Kind == eval.Null || v.Vague()
	case v.Kind == eval.Null:
		return false
	case v.Kind == eval.Scalar:
		text, err := convert.Convert(real, cty.String)
		return err == nil && text.AsString() == v.ScalarText()
	case v.Kind == eval.Unknown:
		choices, all := v.Possible()
		return !all || slices.ContainsFunc(choices, func(c *eval.Value) bool { return allows(c, real) })
	case v.Kind == eval.Map && (t.IsMapType() || t.IsObjectType()):
		return allowsEntries(v, real.AsValueMap())
	case v.Kind == eval.List && (t.IsListType() || t.IsTupleType() || t.IsSetType()):
		return v.Open || slices.EqualFunc(v.Items, real.AsValueSlice(), allows)
	}
	return v.NotNull().Vague()
}

func allowsEntries(v *eval.Value, real map[string]cty.Value) bool {
	for key, element := range real {
		if e, found := v.Entry(key); found && !allows(e.Value, element) || !found && !v.Open {
			return false
		}
	}
	return !slices.ContainsFunc(v.Entries, func(e eval.Entry) bool { _, found := real[e.Key]; return !found && !e.Maybe })
}
