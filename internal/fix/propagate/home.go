package propagate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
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

func (h home) module() *module.Module { return h.in.Module }

func (h home) value() *eval.Value {
	if h.input != nil {
		return h.input.value
	} else if h.path == "" {
		return h.in.Scope().Eval(h.attr)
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
	if h.input != nil && len(h.input.under) > 0 {
		return false
	}
	return slices.ContainsFunc(h.literals(), func(object *hclsyntax.ObjectConsExpr) bool {
		return slices.ContainsFunc(object.Items, func(item hclsyntax.ObjectConsItem) bool {
			name, _ := syntax.String(item.KeyExpr)
			return name == key
		})
	})
}

// A homeFinder follows a shared map to its homes.
type homeFinder struct {
	*Planner
	source  *reach.Source
	follows bool // it goes on to the maps that this one is made from
	depth   int
	// What is to be added may rule out the homes in other modules than this one, and those of variables.
	only       *module.Module
	expression bool
}

const (
	partOfLarger = "it is a part of a larger value; add the key by hand"
	maxHomeDepth = 16 // ends cycles
)

func (p *Planner) homeFinder(s *reach.Source) homeFinder {
	f := homeFinder{Planner: p, source: s, follows: s.Follows}
	for _, w := range p.wantedValues(s) {
		if f.expression = f.expression || w.Expression; w.own {
			f.only = s.Module
		}
	}
	return f
}

// of returns the homes of a named map, and why it may get its value elsewhere, or "".
func (f homeFinder) of(in *eval.Instance, o flow.Origin) (homes []home, elsewhere string) {
	m, steps := in.Module, o.Path.Steps()
	f.depth++
	switch call := m.Call(o.Ref.Name); {
	case f.depth > maxHomeDepth:
	case o.Ref.Root == "var" && !m.Entry() && in.Parent != nil:
		if a := in.Call.Attr(o.Ref.Name); a != nil {
			return f.within(wholeOf(in.Parent, a), steps)
		}
	case o.Ref.Root == "var":
		return f.ofVariable(in, o)
	case o.Ref.Root == "local" && m.Local(o.Ref.Name) != nil:
		return f.within(wholeOf(in, m.Local(o.Ref.Name)), steps)
	case o.Ref.Root == "local":
		return nil, "this module does not declare it; add the key where it is generated"
	case o.Ref.Root == "module" && call != nil && f.follows && len(steps) > 0:
		return f.ofOutput(in, call, steps)
	case o.Path != "" && !f.follows:
		return nil, partOfLarger
	}
	return nil, "its value comes from outside this code; add the key there"
}

func (f homeFinder) ofVariable(in *eval.Instance, o flow.Origin) (homes []home, elsewhere string) {
	m := in.Module
	if o.Path != "" && f.code.Flow.DropsKeys(m.Variable(o.Ref.Name), o.Path) {
		return nil, "its type has fixed keys; add this one to the type"
	}
	values, elsewhere := f.valuesOf(m, o.Ref.Name)
	if m.Unit != nil { // a variable file beats the inputs, which beat the default
		values = slices.DeleteFunc(values, func(a *syntax.Attr) bool { return a.Parent != nil })
		if len(values) == 0 && (elsewhere == "" || elsewhere == noValue) {
			return f.ofInput(in, o)
		}
	}
	for _, a := range values {
		found, why := f.within(wholeOf(in, a), o.Path.Steps())
		homes, elsewhere = append(homes, found...), cmp.Or(elsewhere, why)
	}
	return homes, elsewhere
}

// valuesOf returns the arguments that give an entry module's variable its value, and why it may get one elsewhere, or "".
func (f homeFinder) valuesOf(m *module.Module, name string) (all []*syntax.Attr, elsewhere string) {
	all = m.ValuesOf(name)
	if v := m.Variable(name); v != nil && v.RefusesNull() { // a null in a variable file then stands for the default
		all = slices.DeleteFunc(all, func(a *syntax.Attr) bool { return a.Parent == nil && syntax.IsNull(a.Expr()) })
	}
	inEnvironment := func(setting string) bool { return strings.HasPrefix(setting, "TF_VAR_"+name+"=") }
	mistyped := func(v *module.VarFile) bool { return v.Unreadable() && !v.Opaque() }
	switch unreadable := slices.IndexFunc(m.VarFiles, mistyped); {
	case slices.ContainsFunc(f.settings.Environ, inEnvironment):
		return all, "TF_VAR_" + name + " sets it, which replaces the whole map; add the key there"
	case unreadable >= 0:
		return all, m.VarFiles[unreadable].Path + " may set it, and cannot be read; put that file right"
	case len(all) == 0:
		return nil, noValue
	}
	return all, ""
}

const noValue = "it has no default, and no variable file sets it; add the key wherever it is set"

// ofOutput prefers the argument that a module builds its output from, since its own code may serve other callers.
func (f homeFinder) ofOutput(in *eval.Instance, call *module.Call, steps []string) ([]home, string) {
	output := flow.Origin{Ref: call.Ref, Path: flow.PathOf(steps...)}
	for _, a := range call.Base().Attrs {
		if table.SoundsLike(catalog.Tags, a.Name) || table.SoundsLike(catalog.Labels, a.Name) {
			if f.code.Flow.Becomes(call, a.Name, output) {
				return f.within(wholeOf(in, a), nil)
			}
		}
	}
	if children := in.Children(call); len(children) == 1 && !call.Child.Installed && call.Child.Outputs[steps[0]] != nil {
		if a := call.Child.Outputs[steps[0]].Attr("value"); a != nil {
			return f.within(wholeOf(children[0], a), steps[1:])
		}
	}
	return nil, "another module builds it; add the key there, or to the input that it takes for more tags"
}

// within returns the homes of the map that some steps lead to from h.
func (f homeFinder) within(h home, steps []string) (homes []home, elsewhere string) {
	// A local that others are merged over is the base of the map, and may be that of other maps too.
	parts := syntax.MergedParts(h.expr)
	base, found := flow.Named(parts[0])
	isBase := base.Ref.Root == "local" || (f.only != nil && f.only.Unit != nil) // a unit's own values belong in its inputs
	found = found && (len(parts) == 1 || (isBase && len(steps) == 0))
	if site, _ := table.SiteOf(h.module(), h.attr); base.Ref == module.HoleRef() && len(steps) == 0 && !f.expression {
		if homes, elsewhere = f.ofLiterals(h.in, h.in.Scope().EvalPart(h.attr, parts[0]), changedMap{site: site, path: h.path}); elsewhere == "" {
			return homes, ""
		}
	}
	base.Path += flow.PathOf(steps...)
	if found && f.follows {
		if homes, elsewhere = f.of(h.in, base); elsewhere == "" && f.takeKeys(homes, base) {
			return homes, ""
		}
	}
	if len(steps) == 0 {
		return []home{h}, ""
	}
	homes, elsewhere = nil, ""
	if object, ok := syntax.Bare(h.expr).(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range object.Items {
			if key, constant := syntax.String(item.KeyExpr); constant && flow.Selects(steps[0], key) {
				found, why := f.within(home{in: h.in, attr: h.attr, expr: item.ValueExpr, path: h.path + flow.PathOf(key)}, steps[1:])
				homes, elsewhere = append(homes, found...), cmp.Or(elsewhere, why)
			}
		}
	}
	if len(homes) == 0 {
		return nil, partOfLarger
	}
	return homes, elsewhere
}

// takeKeys reports whether a key that is written in each of a map's homes is sure to be in the map.
func (f homeFinder) takeKeys(homes []home, o flow.Origin) bool {
	return !slices.ContainsFunc(homes, func(h home) bool {
		m := h.module()
		replaceable := h.ofVariable() && (slices.ContainsFunc(m.VarFiles, (*module.VarFile).Opaque) || len(m.Callers) > 0 || !m.Root)
		unfit := (f.only != nil && m != f.only) || (f.expression && (h.ofVariable() || h.input != nil))
		return unfit || replaceable || f.unwritable(h) != nil || (o.Ref.Root == "var" && f.code.Flow.DropsKeys(m.Variable(o.Ref.Name), o.Path))
	})
}

func (p *Planner) unwritable(h home) *diag.Blocker {
	_, isObject := syntax.Bare(h.expr).(*hclsyntax.ObjectConsExpr)
	borrowed := slices.ContainsFunc(h.module().VarFiles, func(f *module.VarFile) bool { return f.Borrowed && f.File.File == h.attr.File })
	needsLiteral := h.path != "" || (h.ofVariable() && !syntax.IsNull(h.expr))
	switch b := p.plan.Unwritable(p.valuesRule(), diag.PositionOf(h.attr)); {
	case b != nil:
		return b
	case borrowed:
		return diag.NotRewritten.Blocks("this file lies outside the module, and may serve others; " +
			"add the key by hand, or name the file with --var-file")
	case needsLiteral && !isObject && (h.ofVariable() || len(h.literals()) == 0):
		return diag.NotRewritten.Blocks("its value here is not a plain { ... }; add the key by hand")
	}
	return nil
}

// addition returns the change that adds a pair to a home. It goes into a literal that is there, unless that might override a key.
func (p *Planner) addition(h home, pair splice.Pair, follows bool) splice.MapChange {
	if h.input != nil {
		return h.inputAddition(pair)
	}
	for _, e := range syntax.MergedParts(h.expr) {
		object, literal := syntax.Bare(e).(*hclsyntax.ObjectConsExpr)
		if literal && (h.path != "" || (follows && len(object.Items) > 0)) {
			return splice.MapChange{Insert: []splice.Insertion{{Object: object, Pair: pair}}}
		}
		lacksKey := func(m *eval.Value) bool { return sureToLack(m, pair.Key) }
		if h.path == "" && (!follows || !p.inEveryRun(h.module(), h.attr, e, lacksKey)) {
			break
		}
	}
	return splice.MapChange{Add: []splice.Pair{pair}}
}

func wholeOf(in *eval.Instance, a *syntax.Attr) home { return home{in: in, attr: a, expr: a.Expr()} }
