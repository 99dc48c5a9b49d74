// Package reach chooses each module's source, and says which targets it reaches.
package reach

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Source is where one module's edits take the shared tags from.
type Source struct {
	table.ModuleFamily
	settings.Reference
	Entry   bool          // the module is an entry module
	Input   string        // the variable through which callers pass it; empty if they cannot
	Missing bool          // it is not declared yet
	Problem *diag.Blocker // why it must not be used
	// Wrapper is a called module's own value of a preferred name, such as local.tags; its Text is empty if there is none.
	// It takes the input's place in edits once the input flows into it.
	Wrapper settings.Reference

	// Follows says that auto or default_tags was asked for. Any provider's defaults then count as the source.
	Follows bool
	// Choices are what those words found in an entry module, the cloud with most targets first.
	Choices []Choice
	// DefaultsOf names the provider configuration whose defaults the source is, if it has no name of its own.
	DefaultsOf string
	// Wraps is the variable that a local which is yet to be declared takes the place of, if there is one.
	Wraps settings.Reference
	// Generated says that the module uses it without declaring it, so something else must write the declaration.
	Generated bool

	clouds int // how many of them its targets are in
}

// Among reports whether origins hold the source, or in a called module the input that brings it.
func (s *Source) Among(origins []flow.Origin) bool {
	input := flow.Origin{Ref: syntax.Var(s.Input)}
	return flow.Holds(origins, s.Origin) || (!s.Entry && flow.Holds(origins, input)) || s.chosenAmong(origins)
}

// usableAmong is Among for an entry module, less a source that must not be used.
func (s *Source) usableAmong(origins []flow.Origin) bool {
	return (s.Problem == nil && flow.Holds(origins, s.Origin)) || s.chosenAmong(origins)
}

func (s *Source) chosenAmong(origins []flow.Origin) bool {
	for _, choice := range s.Choices {
		if slices.ContainsFunc(choice.Shared, func(shared flow.Origin) bool { return flow.Holds(origins, shared) }) {
			return true
		}
	}
	return s.Follows && flow.Holds(origins, flow.Defaults())
}

// DeclaresValues reports whether it is yet to be declared, with the values that are asked for. A unit gives a variable those as an input.
func (s *Source) DeclaresValues() bool {
	return s.Missing && (s.Module.Unit == nil || s.Ref.Root != "var")
}

// Name is what messages call it.
func (s *Source) Name() string {
	if s.DefaultsOf != "" {
		return "the provider's default_" + s.Family.String()
	}
	return s.Text
}

// Value returns what it holds in one instance of its module, as the code stands.
func (s *Source) Value(in *eval.Instance) *eval.Value {
	if s.DefaultsOf != "" {
		return in.Defaults(s.DefaultsOf)
	}
	return in.Lookup(s.Text)
}

// At starts a diagnostic on its declaration, or where there is none, on the module's first file.
func (s *Source) At() *diag.Diagnostic {
	m := s.Module
	switch {
	case s.Missing && len(m.ValuesOf(s.Input)) > 0:
		return diag.AtAttr(m, m.ValuesOf(s.Input)[0])
	case s.DefaultsOf != "" && m.Provider(s.DefaultsOf) != nil:
		return diag.At(m.Provider(s.DefaultsOf).Decl)
	case !s.Missing && declaration(m, s.Ref) != nil:
		return declaration(m, s.Ref)
	}
	return &diag.Diagnostic{Position: diag.Position{File: s.Module.Files[0].File}, Module: s.Module, Address: s.Text}
}

// declaration starts a diagnostic where a module declares a name, or returns nil if it does not.
func declaration(m *module.Module, ref syntax.Ref) *diag.Diagnostic {
	referent := refs.Resolve(m, nil, ref)
	switch {
	case referent.Local != nil:
		return diag.AtAttr(m, referent.Local)
	case referent.Block != nil:
		return diag.At(referent.Block)
	}
	return nil
}

// A chooser picks each source once, from the code as it stands.
type chooser struct {
	table     *table.Table
	preferred [catalog.Families][]settings.Reference
	chosen    map[table.ModuleFamily]*Source
}

func (c chooser) source(m *module.Module, f catalog.Family) *Source {
	key := table.ModuleFamily{Module: m, Family: f}
	if c.chosen[key] == nil {
		s := &Source{ModuleFamily: key, Entry: m.Entry(), Follows: slices.ContainsFunc(c.preferred[f], settings.Reference.IsWord)}
		if s.Entry {
			c.chooseForEntry(s)
			c.makeRoomForExpressions(s)
		} else {
			c.chooseInput(s)
		}
		c.chosen[key] = s
	}
	return c.chosen[key]
}

// computed returns the first preferred source that a module declares, unless that is a variable.
func (c chooser) computed(s *Source) (r settings.Reference, found bool) {
	preferred := c.preferred[s.Family]
	i := slices.IndexFunc(preferred, func(r settings.Reference) bool { return refs.Declares(s.Module, r.Ref) })
	if i < 0 || preferred[i].IsVariable() {
		return r, false
	}
	return preferred[i], true
}

// word returns auto or default_tags, if the module declares no source that is preferred to it.
func (c chooser) word(s *Source) (word string) {
	for _, r := range c.preferred[s.Family] {
		if refs.Declares(s.Module, r.Ref) {
			break
		}
		if r.IsWord() && word != settings.Auto {
			word = r.Text
		}
	}
	return word
}

// chooseForEntry takes what auto finds, else a unit's tags input, else the first preferred source that is declared.
func (c chooser) chooseForEntry(s *Source) {
	found := c.follow(s)
	if u := s.Module.Unit; !found && u != nil && u.Input != "" {
		s.Reference = settings.Variable(u.Input)
		found = true
	}
	if !found {
		s.Reference, found = c.computed(s)
	}
	switch {
	case !found:
		c.useVariable(s)
		return
	case s.DefaultsOf != "" || s.Generated:
		return
	case s.IsVariable():
		c.checkVariable(s)
		return
	}
	// An example that calls the module passes its tags through the most general variable that flows into the source.
	for _, o := range c.table.Flow.Expand(s.Module, s.Origin) {
		name := o.Ref.Name
		isInput := o.Ref.Root == "var" && o.Path == "" && s.Module.Variable(name) != nil && c.table.InputShape(s.Module.Variable(name)) == ""
		if isInput && (s.Input == "" || table.GeneralityOf(name, s.Family) > table.GeneralityOf(s.Input, s.Family)) {
			s.Input = name
		}
	}
	for _, in := range c.table.Instances(s.Module) {
		s.conflict(table.NotTags(in.Lookup(s.Text)))
	}
}

// conflict rules the source out, if shape says what it is instead of a map of strings.
func (s *Source) conflict(shape string) {
	if shape != "" {
		flag := [catalog.Families]string{"--source", "--label-source"}[s.Family]
		s.Problem = diag.SourceConflict.Blocks("%s is %s, not a map of strings, so it cannot be merged; name another source with %s",
			s.Text, shape, flag)
	}
}

// useVariable takes the first preferred variable that the module declares, or else the first one, to declare it.
func (c chooser) useVariable(s *Source) {
	variables := ordered.Filter(c.preferred[s.Family], settings.Reference.IsVariable)
	i := slices.IndexFunc(variables, func(r settings.Reference) bool { return refs.Declares(s.Module, r.Ref) })
	s.Reference = variables[max(i, 0)]
	s.Missing = i < 0
	c.checkVariable(s)
}

// checkVariable makes a source that is a variable the module's input, if it can be one.
func (c chooser) checkVariable(s *Source) {
	s.Input = s.Ref.Name
	opaque := s.Module.Unit != nil && s.Module.Unit.Opaque
	v := s.Module.Variable(s.Input)
	switch {
	// The module uses it, and relies on other names that it does not declare. So something generates them.
	case s.Missing && len(s.Module.Mentions(s.Ref)) > 0 && (opaque || usesUndeclared(s.Module, s.Ref)):
		s.Missing = false
		s.Generated = true
		s.Input = ""
	case s.Missing && s.Entry && s.Module.Wrapper != nil:
		s.Problem = diag.ReadOnly(s.Module.Wrapper) // nothing would pass it
	case s.Missing:
		if s.Module.Unit != nil && usesUndeclared(s.Module, s.Ref) {
			s.Problem = diag.NotRewritten.Blocks("the module uses names that something generates, which may declare %s too, "+
				"and a second declaration would be an error; declare it, or name another source", s.Text)
		}
		s.conflict(c.table.UndeclaredShape(s.Module, s.Input))
	case s.Module.Unit != nil && c.garbled(s) != "":
		s.Problem = diag.HeldBack.Blocks("%s", c.garbled(s))
	case c.table.VariableShape(v) != "":
		s.conflict(c.table.VariableShape(v))
	case c.table.InputShape(v) != "" && s.Entry:
		s.Input = ""
	case c.table.InputShape(v) != "":
		s.Problem = diag.HeldBack.Blocks("%s is %s, so it would drop the shared %s; make it a map(string)", s.Text, c.table.InputShape(v), s.Family)
	}
}

// garbled returns why a unit's input must not be brought to tags, or "". If it reaches some already, that makes nothing worse.
func (c chooser) garbled(s *Source) string {
	why := c.table.Instances(s.Module)[0].Garbled(s.Input)
	if why != "" && len(byVariable(c.taggables(s.Module, s.Family), s.Family)[s.Input]) > 0 {
		return ""
	}
	return why
}

// usesUndeclared reports whether a module refers to a variable or local, other than one, that it does not declare.
func usesUndeclared(m *module.Module, except syntax.Ref) (uses bool) {
	isUndeclared := func(ref syntax.Ref) bool {
		return ref != except && (ref.Root == "var" || ref.Root == "local") && !refs.Declares(m, ref)
	}
	m.EachAttr(func(a *syntax.Attr) { uses = uses || slices.ContainsFunc(a.Refs(), isUndeclared) })
	return uses
}

// Named returns the source of the same module and family under another reference, which needs no declaration.
func (s *Source) Named(r settings.Reference) *Source {
	if r == s.Reference {
		return s
	}
	return &Source{ModuleFamily: s.ModuleFamily, Reference: r, Entry: s.Entry, Follows: true}
}
