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
	"github.com/tagfix/tagfix/internal/tags/written"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// ofInput returns the home of a unit's variable among its Terragrunt files. Its module's code may serve other environments.
//
//	inputs = {                        inputs = {
//	  tags = { Owner = "ops" }   =>     tags = { Owner = "ops", Team = "web" }
//	}                                 }
func (f homeFinder) ofInput(in *eval.Instance, o flow.Origin) search {
	m := in.Module
	variable := changedMap{site: flow.NamedSite(in.Module, o.Ref), path: o.Path}

	// Go down the path, in the value that the inputs give the variable.
	input, found := in.Inputs().Entry(o.Ref.Name)
	value := input.Value
	for _, step := range o.Path.Steps() {
		if found {
			input, found = value.Entry(step)
			value = input.Value
		}
	}

	var result search
	switch {
	case m.Unit.VarsElsewhere:
		return notHere("Terragrunt passes variables in a way that tagfix cannot read; add the key there")
	case found && value.Kind != eval.Null:
		result = f.ofLiterals(in, input, variable)
	case found || o.Path != "" || in.Inputs().Open:
		return notHere("tagfix cannot tell what Terragrunt's inputs give it; add the key there")
	default:
		result = f.ofNewInput(in, o.Ref.Name, variable)
	}
	for _, h := range result.homes {
		h.input.variable = m.Variable(o.Ref.Name)
		if h.typing() == nil {
			continue
		}
		if b := f.plan.Unwritable(f.values.rule(), diag.StartOf(h.input.variable.Base())); b != nil {
			return search{elsewhere: b.After("its variable needs a type: ")}
		}
	}
	return result
}

// ofLiterals chooses, of the literals that a value is made from, the one that serves most units.
// Where it has none, or each stack has its own, a new one may be merged in where the value is passed.
//
//	tags = try(values.tags, {})    =>    tags = merge({ Team = "web" }, try(values.tags, {}))
func (f homeFinder) ofLiterals(in *eval.Instance, passed eval.Entry, as changedMap) search {
	value := passed.Value
	expr := passed.Written()

	// A key in a fallback, or in one of several choices, is not sure to arrive.
	parts := []*eval.Value{value}
	if value.Alternative && expr != nil {
		valueOf := func(e hclsyntax.Expression) *eval.Value { return in.Scope().EvalPart(passed.At.Attr, e) }
		parts = ordered.Map(syntax.MergedParts(expr), valueOf)
	}
	sure := eval.Merge(slices.DeleteFunc(parts, func(part *eval.Value) bool { return part.Alternative })...)

	var candidates []home
	for n, literal := range written.InputLiterals(in.Module, sure) {
		if n == 0 || !value.Open { // a later one might override a key that is not known
			candidates = append(candidates, home{in: in, attr: literal.Attr, expr: literal.Object, input: &input{as: as, value: value}})
		}
	}
	mayMerge := expr != nil && (value.Kind == eval.Map || value.Kind == eval.Unknown)
	if mayMerge && (len(candidates) == 0 || in.Module.Unit.Config.Stack != nil) {
		candidates = append(candidates, home{in: in, attr: passed.At.Attr, expr: expr, input: &input{as: as, value: value}})
	}
	if len(candidates) == 0 {
		return notHere("Terragrunt works it out, so there is no literal to add to; add the key by hand")
	}
	served := func(h home) int { return len(f.table.File(h.attr.File).Modules) }
	slices.SortStableFunc(candidates, func(a, b home) int { return served(b) - served(a) })
	return search{homes: []home{f.firstFit(candidates)}}
}

// firstFit returns the first of some homes that can take all the wanted keys, or else the first, which says why not.
func (f homeFinder) firstFit(candidates []home) home {
	for _, h := range candidates {
		refuses := func(w wanted) bool {
			return f.plan.Withdrawn(f.values.onKey(h.module(), h.attr, w.Key)) != nil || f.values.misplaced(f.source, h, w) != nil
		}
		if f.values.unwritable(h) == nil && !slices.ContainsFunc(f.values.wantedIn(f.source), refuses) {
			return h
		}
	}
	return candidates[0]
}

// ofNewInput sets a variable that no input sets yet: in a file that the unit includes if that suits all who include it, else in its own.
func (f homeFinder) ofNewInput(in *eval.Instance, name string, as changedMap) search {
	m := in.Module
	fallback := eval.Merge()
	if v := m.Variable(name); v != nil {
		fallback = in.Eval(v.Attr("default")).Tags()
	}
	repeated, known := pairsOf(fallback) // an input takes the place of the default
	if len(fallback.Entries) > 0 && !known {
		return notHere("an input would drop its default, which tagfix cannot repeat; set it by hand")
	}
	var candidates []home
	for _, c := range m.Unit.Config.Merged() {
		if c != m.Unit.Config && (len(repeated) > 0 || !f.allTake(c, name)) {
			continue
		}
		h := home{in: in, input: &input{as: as, value: fallback, under: []string{name}, repeated: repeated}}

		// The variable joins the last literal of the inputs, or is merged in. A file with no inputs gets them.
		h.attr = c.Attr("inputs")
		if h.attr != nil {
			h.expr = h.attr.Expr()
			for _, literal := range h.literals() {
				h.expr = literal
			}
		} else {
			c.EachAttr(func(a *syntax.Attr) { h.attr = cmp.Or(h.attr, a) })
			h.input.under = []string{"inputs", name}
		}
		if h.attr != nil {
			candidates = append(candidates, h)
		}
	}
	if len(candidates) == 0 {
		return notHere("its Terragrunt file has no plain inputs to add to; set it by hand")
	}
	return search{homes: []home{f.firstFit(candidates)}}
}

// allTake reports whether each unit that has a file either takes an input for its shared tags, or is known to drop it.
func (f homeFinder) allTake(c *module.Config, name string) bool {
	objects := func(m *module.Module) bool {
		if m.Unit.Source != "" && m.Unit.Input == "" {
			return true
		}
		s := f.reach.Source(m, f.source.Family)
		return m.Variable(name) != nil && (s.Problem != nil || s.Input != name)
	}
	return !f.values.anyUser(userQuestion{file: c.File, family: f.source.Family, input: name}, objects)
}

// A userQuestion is about an input, or a pair, for all modules that have a file. Each of those asks it.
type userQuestion struct {
	file   *module.File
	family catalog.Family
	input  string
	pair   splice.Pair
}

func (v *Values) anyUser(q userQuestion, test func(*module.Module) bool) bool {
	return v.users.Of(q, func() bool { return slices.ContainsFunc(q.file.Modules, test) })
}

// An input is a home in a Terragrunt file.
type input struct {
	as    changedMap  // what it is to the unit's code
	value *eval.Value // of the whole map
	// under leads to the map from the home's expression, or else from the top of the file, if it is yet to be written.
	under    []string
	repeated []splice.Pair
	variable *module.Decl // that it is for, or nil
}

func (h home) inputAddition(pair splice.Pair) (change splice.MapChange) {
	insertion := splice.Insertion{Around: h.expr, Under: strings.Join(h.input.under, ".")}
	if object, isObject := h.expr.(*hclsyntax.ObjectConsExpr); isObject {
		insertion.Object = object
		insertion.Around = nil
	}
	for _, insertion.Pair = range append(slices.Clip(h.input.repeated), pair) {
		change.Insert = append(change.Insert, insertion)
	}
	return change
}

// misplaced returns why a value must not be written in a home, for what else the home serves or cannot hold, or nil.
func (v *Values) misplaced(s *reach.Source, h home, pair wanted) *diag.Blocker {
	wantsAnother := func(m *module.Module) bool {
		theirs := v.wantedIn(v.reach.Source(m, s.Family))
		return len(m.Callers) == 0 && !m.Broken() && !slices.ContainsFunc(theirs, func(w wanted) bool { return w.Pair == pair.Pair })
	}
	file := v.table.File(h.attr.File)
	servesOthers := v.anyUser(userQuestion{file: file, family: s.Family, pair: pair.Pair}, wantsAnother)
	switch {
	case pair.own && h.module() != s.Module:
		return diag.NotRewritten.Blocks("it is written in %s, which other modules may share; add the key to this module's tags by hand",
			h.module().Path)
	case pair.Expression && (h.input != nil || h.ofVariable()):
		return diag.NotRewritten.Blocks("a variable can hold no expression; merge it in a local, and name that with --source")
	case s.Module.Unit != nil && servesOthers:
		return diag.NotRewritten.Blocks("%s also serves units that are not to get this value; add it to the unit's own inputs by hand", file.Path)
	case len(file.Modules) > 1 && servesOthers:
		return diag.NotRewritten.Blocks("%s also serves modules that are not to get this value; add it to this one's own tags by hand", file.Path)
	}
	return nil
}

// typing returns the edit that gives a home's variable a type, if it needs one.
// Terragrunt passes a map as text, which only a variable with a type turns into a map again.
func (h home) typing() []splice.Patch {
	if h.input == nil || h.input.variable == nil || h.input.variable.Attr("type") != nil {
		return nil
	}
	return splice.AddArgument(h.input.variable.Base(), "type", "map(string)")
}
