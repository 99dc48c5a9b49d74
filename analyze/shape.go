package analyze

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// shapeProblem says what a variable is instead of something that merges as a map of strings, or returns "".
func (g *group) shapeProblem(v *project.Decl) string {
	shape, known := g.shapes[v]
	if !known {
		shape = g.findShape(v)
		g.shapes[v] = shape
	}
	return shape
}

func (g *group) findShape(v *project.Decl) string {
	t, _ := eval.VariableType(v)
	switch {
	case t == cty.NilType:
		return "of a type that tagfix cannot read"
	case t == cty.Map(cty.String):
		return ""
	case t.IsObjectType():
		for _, attr := range t.AttributeTypes() {
			if !attr.IsPrimitiveType() {
				return "an object that holds collections"
			}
		}
		if a := v.Attr("default"); a != nil && project.IsNull(a.Expr()) {
			return "an object that may be null"
		}
		return ""
	case t != cty.DynamicPseudoType && (!t.IsMapType() || t.ElementType() != cty.DynamicPseudoType):
		return "a " + t.FriendlyName()
	}
	if shape := g.settingShape(v.Module, v.Ref.Name); shape != "" {
		return shape
	}
	for _, in := range g.tree.Instances(v.Module) {
		if shape := notTags(in.Named(v.Ref)); shape != "" {
			return shape
		}
	}
	return g.shapeByUse(v, t.IsMapType() || g.tree.Instances(v.Module)[0].Scope().Eval(v.Attr("default")).Kind == eval.Map)
}

// shapeByUse judges a loosely typed variable by what its module does with it.
func (g *group) shapeByUse(v *project.Decl, isMap bool) string {
	uses := g.flow.Uses(flow.NamedSite(v.Module, v.Ref), "")
	foreign := len(uses) > 0
	for _, u := range uses {
		kind, _ := g.classify(u)
		foreign = foreign && kind == foreignUse && u.Module.Owner(u.Attr).Resource != nil && u.Attr.Name == "tags"
		if !isMap && g.showsList(u) {
			return "used as a list"
		}
	}
	for _, t := range g.targets[v.Module] {
		if slices.ContainsFunc(g.origins(t), func(o flow.Origin) bool { return o.Ref == v.Ref && o.Path != "" }) && t.site.Name != "" {
			return "used as a map of maps"
		}
	}
	if foreign && !isMap {
		return "used only for another provider's tags, which may be a list"
	}
	return ""
}

// settingShape is notTags for a variable's default and its entries in variable files.
func (g *group) settingShape(m *project.Module, variable string) string {
	for _, a := range settingsOf(m, variable) {
		if shape := notTags(g.tree.Instances(m)[0].Scope().Eval(a)); shape != "" {
			return shape
		}
	}
	return ""
}

// terragruntShape is notTags for what Terragrunt's inputs may give a variable.
func terragruntShape(m *project.Module, variable string) string {
	for _, inputs := range m.Terragrunt.Inputs() {
		for _, l := range flow.Literals(inputs.Expr()) {
			for _, item := range l.Object.Items {
				if name, _ := project.String(item.KeyExpr); name != variable || l.At != "" {
					continue
				}
				switch project.Bare(item.ValueExpr).(type) {
				case *hclsyntax.TupleConsExpr, *hclsyntax.TemplateExpr:
					return "given a list or a string in " + inputs.File.Path
				}
			}
		}
	}
	return ""
}

// showsList reports whether a use takes its value for a list, such as Google's network tags.
func (g *group) showsList(u flow.Use) bool {
	if u.Attr == nil || u.Key != "" || u.Traits&flow.Mapped != 0 {
		return false
	}
	d := u.Module.Owner(u.Attr)
	if u.Traits&flow.Listlike != 0 || d == nil || d.Resource == nil || !u.Whole() {
		return u.Traits&flow.Listlike != 0
	}
	kind, known := g.kindOf(d.Resource)
	return known && !d.Resource.Data && u.Attr.Name == "tags" && u.Attr.Parent.Parent == nil && !slices.Equal(kind.Path, []string{"tags"})
}

// inputProblem is shapeProblem for a variable that must take any key.
func (g *group) inputProblem(v *project.Decl) string {
	if t, _ := eval.VariableType(v); t != cty.NilType && t.IsObjectType() {
		return "an object with fixed keys"
	}
	return g.shapeProblem(v)
}

// mayBeTags reports whether nothing shows that an argument is other than a map of strings.
func (g *group) mayBeTags(m *project.Module, a *syntax.Attr) bool {
	return !slices.ContainsFunc(g.tree.Instances(m), func(in *eval.Instance) bool { return notTags(in.Scope().Eval(a)) != "" })
}

// isMap reports whether an argument is known to be a map, or empty, in every instance.
func (g *group) isMap(m *project.Module, a *syntax.Attr) bool {
	if named, ok := project.Bare(a.Expr()).(*hclsyntax.ScopeTraversalExpr); ok && len(named.Traversal) == 2 && named.Traversal.RootName() == "var" {
		name, _ := project.StepName(named.Traversal[1])
		if v := m.Variable(name); v != nil && g.shapeProblem(v) != "" {
			return false
		}
	}
	return !slices.ContainsFunc(g.tree.Instances(m), func(in *eval.Instance) bool {
		kind := in.Scope().Eval(a).Kind
		return kind != eval.Map && kind != eval.Null
	})
}

// notTags says what a value is known to be instead of a map of strings, or returns "".
func notTags(v *eval.Value) string {
	switch {
	case v.Kind == eval.List:
		return "a list"
	case v.Kind == eval.Scalar:
		return "a single value"
	case slices.ContainsFunc(v.Entries, func(e eval.Entry) bool { return e.Value.Kind == eval.Map || e.Value.Kind == eval.List }):
		return "a map of collections"
	}
	return ""
}
