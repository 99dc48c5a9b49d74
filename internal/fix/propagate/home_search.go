package propagate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A homeFinder follows a shared map to its homes.
type homeFinder struct {
	common
	values *Values
	source *reach.Source
	depth  int

	// What is to be added may rule out the homes in other modules than this one, and those of variables.
	only       *module.Module
	expression bool
}

// maxHomeDepth ends cycles.
const maxHomeDepth = 16

// A search is what a homeFinder has found.
type search struct {
	homes     []home
	elsewhere *diag.Blocker // why the map may get its value from another place, or nil
	unset     bool          // the reason is that it is a variable which nothing here gives a value
}

// notHere returns a search that ends outside what tagfix can edit.
func notHere(format string, args ...any) search {
	return search{elsewhere: diag.NotRewritten.Blocks(format, args...)}
}

func partOfLarger() search { return notHere("it is a part of a larger value; add the key by hand") }

func (s *search) add(more search) {
	s.homes = append(s.homes, more.homes...)
	s.elsewhere = cmp.Or(s.elsewhere, more.elsewhere)
}

func (v *Values) homeFinder(s *reach.Source) homeFinder {
	f := homeFinder{common: v.common, values: v, source: s}
	for _, w := range v.wantedIn(s) {
		f.expression = f.expression || w.Expression
		if w.own {
			f.only = s.Module
		}
	}
	return f
}

// of returns the homes of a named map. Only with auto does it go on to the maps that this one is made from.
func (f homeFinder) of(in *eval.Instance, o flow.Origin) search {
	f.depth++
	steps := o.Path.Steps()
	referent := refs.Resolve(in.Module, nil, o.Ref)
	isInput := o.Ref.Root == "var" && !in.Module.Entry() && in.Parent != nil
	switch {
	case f.depth > maxHomeDepth:
	case isInput && in.Call.Attr(o.Ref.Name) != nil:
		return f.within(wholeOf(in.Parent, in.Call.Attr(o.Ref.Name)), steps)
	case isInput:
	case o.Ref.Root == "var":
		return f.ofVariable(in, o)
	case referent.Local != nil:
		return f.within(wholeOf(in, referent.Local), steps)
	case o.Ref.Root == "local":
		return notHere("this module does not declare it; add the key where it is generated")
	case len(steps) > 0 && !f.source.Follows:
		return partOfLarger()
	case len(steps) > 0 && referent.Block != nil && referent.Block.Call != nil:
		return f.ofOutput(in, referent.Block.Call, steps)
	}
	return notHere("its value comes from outside this code; add the key there")
}

// ofVariable returns the homes of an entry module's variable.
func (f homeFinder) ofVariable(in *eval.Instance, o flow.Origin) (found search) {
	m := in.Module
	name := o.Ref.Name
	if m.Wrapper != nil {
		return search{elsewhere: diag.ReadOnly(m.Wrapper)}
	}
	if o.Path != "" && f.table.Flow.DropsKeys(m.Variable(name), o.Path) {
		return notHere("its type has fixed keys; add this one to the type")
	}

	// With nullable = false, a null in a variable file stands for the default.
	values := m.ValuesOf(name)
	if v := m.Variable(name); v != nil && v.RefusesNull() {
		values = slices.DeleteFunc(values, func(a *syntax.Attr) bool { return a.Parent == nil && syntax.IsNull(a.Expr()) })
	}

	// In a unit, a variable file beats the inputs, which beat the default.
	if m.Unit != nil {
		values = slices.DeleteFunc(values, func(a *syntax.Attr) bool { return a.Parent != nil })
	}

	inEnvironment := func(setting string) bool { return strings.HasPrefix(setting, "TF_VAR_"+name+"=") }
	mistyped := ordered.First(m.VarFiles, func(v *module.VarFile) bool { return v.Unreadable() && !v.Opaque() })
	switch {
	case slices.ContainsFunc(f.settings.Environ, inEnvironment):
		found = notHere("TF_VAR_%s sets it, which replaces the whole map; add the key there", name)
	case mistyped != nil:
		found = notHere("%s may set it, and cannot be read; put that file right", mistyped.Path)
	case len(values) == 0 && m.Unit != nil:
		return f.ofInput(in, o)
	case len(values) == 0:
		found = notHere("it has no default, and no variable file sets it; add the key wherever it is set")
		found.unset = true
	}
	for _, a := range values {
		found.add(f.within(wholeOf(in, a), o.Path.Steps()))
	}
	return found
}

// ofOutput prefers the argument that a module builds its output from, since its own code may serve other callers.
func (f homeFinder) ofOutput(in *eval.Instance, call *module.Call, steps []string) search {
	output := flow.Origin{Ref: call.Ref, Path: flow.PathOf(steps...)}
	for _, a := range call.Base().Attrs {
		soundsLikeTags := catalog.NamesTags(a.Name)
		if soundsLikeTags && f.table.Flow.Becomes(call, a.Name, output) {
			return f.within(wholeOf(in, a), nil)
		}
	}
	if children := in.Children(call); len(children) == 1 && !call.Child.Installed && call.Child.Outputs[steps[0]] != nil {
		if a := call.Child.Outputs[steps[0]].Attr("value"); a != nil {
			return f.within(wholeOf(children[0], a), steps[1:])
		}
	}
	return notHere("another module builds it; add the key there, or to the input that it takes for more tags")
}

// within returns the homes of the map that some steps lead to from h.
func (f homeFinder) within(h home, steps []string) search {
	if found, ok := f.behind(h, steps); ok {
		return found
	}
	if len(steps) == 0 {
		return search{homes: []home{h}}
	}

	var found search
	if object, ok := syntax.Bare(h.expr).(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range object.Items {
			if key, constant := syntax.String(item.KeyExpr); constant && flow.Selects(steps[0], key) {
				found.add(f.within(home{in: h.in, attr: h.attr, expr: item.ValueExpr, path: h.path + flow.PathOf(key)}, steps[1:]))
			}
		}
	}
	if len(found.homes) == 0 {
		return partOfLarger()
	}
	return found
}

// behind returns the homes of the map that h is another name for, or starts from, if those are the better place for a key.
func (f homeFinder) behind(h home, steps []string) (found search, ok bool) {
	parts := syntax.MergedParts(h.expr)
	base, isNamed := flow.Named(f.baseOf(h, parts))

	// In generated code, the map may come from the Terragrunt file.
	if base.Ref == module.HoleRef() && len(steps) == 0 && !f.expression {
		site, _ := table.SiteOf(h.module(), h.attr)
		found = f.ofLiterals(h.in, eval.Entry{Value: h.in.Scope().EvalPart(h.attr, parts[0])}, changedMap{site: site, path: h.path})
		if found.elsewhere == nil {
			return found, true
		}
	}

	// A local that others are merged over is the base of the map, and may be that of other maps too.
	// A unit's own values belong in its inputs, whatever stands first.
	isBase := base.Ref.Root == "local" || (f.only != nil && f.only.Unit != nil)
	leadsOn := isNamed && (len(parts) == 1 || (isBase && len(steps) == 0))
	if !leadsOn || !f.source.Follows {
		return found, false
	}
	base.Path += flow.PathOf(steps...)
	found = f.of(h.in, base)
	return found, found.elsewhere == nil && f.takeKeys(found.homes, base)
}

// baseOf returns the part of a merge that holds the shared keys: the first, or a local behind inputs that are known to be empty.
func (f homeFinder) baseOf(h home, parts []hclsyntax.Expression) hclsyntax.Expression {
	holdsKeys := func(v *eval.Value) bool { return v.Tags().Open || len(v.Entries) > 0 }
	for _, part := range parts {
		o, _ := flow.Named(part)
		if o.Ref.Root == "local" {
			return part
		}
		if o.Ref.Root != "var" || slices.ContainsFunc(f.table.Evaluations(h.module(), h.attr, part), holdsKeys) {
			break
		}
	}
	return parts[0]
}

// takeKeys reports whether a key that is written in each of a map's homes is sure to be in the map.
func (f homeFinder) takeKeys(homes []home, o flow.Origin) bool {
	return !slices.ContainsFunc(homes, func(h home) bool {
		m := h.module()
		setByOthers := slices.ContainsFunc(m.VarFiles, (*module.VarFile).Opaque) || len(m.Callers) > 0 || !m.Root
		replaceable := h.ofVariable() && setByOthers
		ofOtherModule := f.only != nil && m != f.only
		holdsNoExpression := f.expression && (h.ofVariable() || h.input != nil)
		hasFixedKeys := o.Ref.Root == "var" && f.table.Flow.DropsKeys(m.Variable(o.Ref.Name), o.Path)
		return replaceable || ofOtherModule || holdsNoExpression || hasFixedKeys || f.values.unwritable(h) != nil
	})
}
