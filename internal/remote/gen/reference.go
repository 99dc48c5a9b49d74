package main

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// steps flattens a chain of attributes, indexes and splats. A step that is not
// a constant name is "", and the expressions among those are returned as keys.
func (s scope) steps(expr hclsyntax.Expression) (base hclsyntax.Expression, names []string, keys []hclsyntax.Expression, splat bool) {
	var traversal hcl.Traversal
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		traversal = e.Traversal
	case *hclsyntax.RelativeTraversalExpr:
		base, names, keys, splat = s.steps(e.Source)
		traversal = e.Traversal
	case *hclsyntax.IndexExpr:
		base, names, keys, splat = s.steps(e.Collection)
		names, keys = append(names, literalIn(s.constants, e.Key)), append(keys, e.Key)
	case *hclsyntax.SplatExpr:
		base, names, keys, _ = s.steps(e.Source)
		_, more, moreKeys, _ := s.steps(e.Each)
		return base, slices.Concat(names, []string{""}, more), append(keys, moreKeys...), true
	default:
		base = expr
	}
	for _, step := range traversal {
		name := ""
		switch step := step.(type) {
		case hcl.TraverseRoot:
			name = step.Name
		case hcl.TraverseAttr:
			name = step.Name
		case hcl.TraverseIndex:
			if step.Key.Type() == cty.String {
				name = step.Key.AsString()
			}
		}
		names = append(names, name)
	}
	return base, names, keys, splat
}

// namesOf returns the steps of a plain reference, and nil for anything else.
func namesOf(expr hclsyntax.Expression) []string {
	if base, names, _, _ := (scope{}).steps(expr); base == nil {
		return names
	}
	return nil
}

func (s scope) reference(expr hclsyntax.Expression) flow {
	base, names, keys, splat := s.steps(expr)
	var f flow
	if base != nil {
		f = s.eval(base)
	} else {
		f, names = s.root(names)
	}
	for _, name := range names {
		if name == "" {
			f = f.element()
		} else {
			f = f.attr(name)
		}
	}
	for _, key := range keys {
		f = join(f, s.eval(key).flat())
	}
	if splat {
		return holding(f)
	}
	return f
}

// root resolves the first names of a reference and returns the rest.
func (s scope) root(names []string) (flow, []string) {
	if f, ok := s.iterators[names[0]]; ok || len(names) < 2 {
		return f, names[1:]
	}
	kind, name, rest := names[0], names[1], names[2:]
	switch kind {
	case "var":
		return s.variable(name), rest
	case "local":
		return s.once("local."+name, func() flow { return scope{instance: s.instance}.eval(s.locals[name]) }), rest
	case "module":
		wanted := ""
		if i := slices.IndexFunc(rest, func(name string) bool { return name != "" }); i >= 0 {
			wanted = rest[i]
		}
		return s.called(name, wanted), rest
	}
	for i, attribute := range rest {
		if attribute == "tags" || attribute == "tags_all" || strings.HasSuffix(attribute, "labels") {
			return s.resourceTags(kind, name, attribute), rest[i+1:]
		}
	}
	return flow{}, nil
}
