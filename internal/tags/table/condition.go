package table

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Condition is a test on a resource, as the catalog's facts spell it. A PATH leads through nested blocks to an argument.
//
//	PATH                   it is written; !PATH for the opposite
//	PATH=GLOB              its value, or an item of it, matches. With a closing ?, so does a value that is not known
//	PATH>TYPE [CONDITION]  it, or something in it, refers to a resource of TYPE that meets CONDITION
//	<TYPE.NAME CONDITION   a resource of TYPE that meets CONDITION refers to this one, in an argument called NAME
type Condition string

// Holds answers for a resource or call in one module instance.
func (c Condition) Holds(r *module.Decl, in *eval.Instance) bool {
	first, rest, _ := strings.Cut(string(c), " ")
	meets := func(other *module.Resource, wantedType string) bool {
		return other != nil && other.Type == wantedType && Condition(rest).Holds(other.Decl, in)
	}
	if first == "" {
		return true
	}

	if path, negated := strings.CutPrefix(first, "!"); negated {
		return !Condition(path).Holds(r, in)
	}
	if reader, backward := strings.CutPrefix(first, "<"); backward {
		wantedType, name, _ := strings.Cut(reader, ".")
		return slices.ContainsFunc(refs.Name{Module: r.Module, Ref: r.Ref}.Downstream(), func(a *syntax.Attr) bool {
			return a.Name == name && r.Module.Owner(a) != nil && meets(r.Module.Owner(a).Resource, wantedType)
		})
	}
	if path, wantedType, forward := strings.Cut(first, ">"); forward {
		return slices.ContainsFunc(written(r, in, path), func(a *syntax.Attr) bool {
			return slices.ContainsFunc(referredTo(in, a), func(other *module.Resource) bool { return meets(other, wantedType) })
		})
	}
	path, wanted, compares := strings.Cut(first, "=")
	return slices.ContainsFunc(written(r, in, path), func(a *syntax.Attr) bool { return !compares || hasValue(in, a, wanted) })
}

// written returns the arguments at a path, or within the blocks at it, less those in dynamic blocks that make nothing.
func written(r *module.Decl, in *eval.Instance, path string) (attrs []*syntax.Attr) {
	steps := strings.Split(path, ".")
	if a := r.Attr(path); a != nil {
		return []*syntax.Attr{a}
	}
	for _, b := range r.Nested(steps[0]) {
		syntax.EachAttr(b, func(a *syntax.Attr) {
			at := syntax.AttrPath(a)
			if a.Parent.Type != "dynamic" && slices.Equal(at[:min(len(at), len(steps))], steps) && len(in.ScopesOf(a)) > 0 {
				attrs = append(attrs, a)
			}
		})
	}
	return attrs
}

func hasValue(in *eval.Instance, a *syntax.Attr, wanted string) bool {
	wanted, orUnknown := strings.CutSuffix(wanted, "?")
	if a.Name == "ignore_changes" { // its entries are names, not values
		return names(a, wanted)
	}
	var matches func(v *eval.Value) bool
	matches = func(v *eval.Value) bool {
		if v.Kind == eval.List {
			return slices.ContainsFunc(v.Items, matches) || (v.Open && orUnknown)
		}
		choices, all := v.Possible()
		fits := func(choice *eval.Value) bool {
			return glob.Address([]string{wanted}, choice.Text())
		}
		if orUnknown {
			return slices.ContainsFunc(choices, fits) || (!all && v.Kind != eval.Null)
		}
		return all && len(choices) == 1 && fits(choices[0])
	}
	return slices.ContainsFunc(in.ScopesOf(a), func(s eval.Scope) bool { return matches(s.Eval(a)) })
}

// names reports whether a list of bare names has one.
func names(list *syntax.Attr, name string) bool {
	items, _ := hcl.ExprList(list.Expr())
	return slices.ContainsFunc(items, func(e hcl.Expression) bool { return hcl.ExprAsKeyword(e) == name })
}

// referredTo returns the resources of its own module that an argument names, itself or by way of other values.
func referredTo(in *eval.Instance, a *syntax.Attr) (resources []*module.Resource) {
	notOfResource := func(other eval.Argument) bool {
		d := other.In.Module.Owner(other.Attr)
		return d == nil || d.Resource == nil || d == in.Module.Owner(a)
	}
	for _, upstream := range eval.Upstream([]eval.Argument{{In: in, Attr: a}}, notOfResource) {
		for _, ref := range upstream.Attr.Refs() {
			if r := in.Module.Resource(ref); r != nil && upstream.In == in {
				resources = append(resources, r)
			}
		}
	}
	return resources
}
