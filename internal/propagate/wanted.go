package propagate

import (
	"maps"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/diag"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/guard"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/reach"
	"github.com/tagfix/tagfix/internal/splice"
	"github.com/tagfix/tagfix/internal/syntax"
)

// valuesRule is the rule under which values are added: the first of these that is on.
func (p *Planner) valuesRule() *diag.Rule {
	rules := []*diag.Rule{diag.MissingKey, diag.MissingTags, diag.StackTags, diag.InvalidValue}
	return rules[max(0, slices.IndexFunc(rules, p.settings.Enabled))]
}

// wantedValues returns the values to put into a source: those of --tag, and those that the stacks share.
func (p *Planner) wantedValues(s *reach.Source) []splice.Pair {
	values, spelling := map[string]string{}, s.Family
	if s.Family == catalog.Tags {
		maps.Copy(values, p.settings.SharedStackTags())
	}
	if !uncalledLibrary(s.Module) {
		maps.Copy(values, p.settings.Tags)
	}
	if len(values) > 0 && p.reach.ServesBoth(s.Module) {
		spelling = catalog.Labels // the stricter of the two
	}
	var pairs []splice.Pair
	for _, key := range slices.Sorted(maps.Keys(values)) {
		pair := splice.Pair{Key: spelling.Key(key), Value: spelling.Value(values[key])}
		if pair.Key != "" && !slices.ContainsFunc(pairs, func(earlier splice.Pair) bool { return earlier.Key == pair.Key }) {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// uncalledLibrary reports whether a module's callers are all elsewhere. A value in it would become the default for each of them.
func uncalledLibrary(m *project.Module) bool { return m.Library() && len(m.Callers) == 0 }

// Libraries returns the paths of the named modules that get no values from --tag, since they are libraries.
func (p *Planner) Libraries() (paths []string) {
	for _, m := range p.code.Modules {
		editable := m.Selected && !m.Broken() && m.ReadOnly == nil
		takesTags := p.code.TagsBelow(m, catalog.Tags) || p.code.TagsBelow(m, catalog.Labels)
		if len(p.settings.Tags) > 0 && editable && takesTags && uncalledLibrary(m) {
			paths = append(paths, m.Path)
		}
	}
	return paths
}

// acceptedValues returns the wanted values that nothing holds back.
func (p *Planner) acceptedValues(s *reach.Source) []splice.Pair {
	if !p.settings.Enabled(p.valuesRule()) || p.setOnlyInReadOnly(s) {
		return nil
	}
	return slices.DeleteFunc(p.wantedValues(s), func(pair splice.Pair) bool { return p.refusedKeys(s)[pair.Key] != nil })
}

// setOnlyInReadOnly reports whether every place where a source could be given a value is read-only.
func (p *Planner) setOnlyInReadOnly(s *reach.Source) bool {
	if s.Missing {
		return s.Module.ReadOnly != nil
	}
	definitions, _ := p.definitions(s)
	writable := func(a *syntax.Attr) bool { return p.code.File(a.File).ReadOnly() == nil }
	return len(definitions) > 0 && !slices.ContainsFunc(definitions, writable)
}

func mapOf(pairs []splice.Pair) *eval.Value {
	var entries []eval.Entry
	for _, pair := range pairs {
		entries = append(entries, eval.Entry{Key: pair.Key, Value: eval.Text(pair.Value)})
	}
	return eval.MapOf(entries)
}

// refusedKeys returns why some wanted keys must not be put into a source.
//
// A count limit or a validation looks at all keys, so each is judged together with those accepted before it.
// One that is refused may be fine beside a later one, so it is tried again until a round accepts no more.
func (p *Planner) refusedKeys(s *reach.Source) map[string]*diag.Blocker {
	refused, done := p.refused[s.ModuleFamily]
	if done || s.Missing { // nothing uses a variable that is not declared
		return refused
	}
	refused = map[string]*diag.Blocker{}
	var accepted []splice.Pair
	for progress := true; progress; {
		progress = false
		for _, pair := range p.wantedValues(s) {
			if slices.Contains(accepted, pair) {
				continue
			}
			if refused[pair.Key] = p.valuesBlocker(s, append(accepted, pair)); refused[pair.Key] == nil {
				accepted, progress = append(accepted, pair), true
			}
		}
	}
	p.refused[s.ModuleFamily] = refused
	return refused
}

// valuesBlocker judges the last of the pairs, beside the others.
func (p *Planner) valuesBlocker(s *reach.Source, pairs []splice.Pair) *diag.Blocker {
	added := mapOf(pairs)
	definitions, _ := p.definitions(s)
	for _, a := range definitions {
		if b := p.plan.WithdrawnKey(a, pairs[len(pairs)-1].Key); b != nil {
			return b
		}
		if _, twin := guard.CaseTwins(added, p.code.Sample(s.Module, a)); twin != "" {
			return diag.HeldBack.Blocks("it has the key %q, which differs only in case; use that spelling", twin)
		}
	}
	if s.IsVariable() && s.Input == "" {
		return diag.HeldBack.Blocks("its type has fixed keys; add this one to the type")
	}
	return p.guard.Check(guard.Change{Site: flow.NamedSite(s.Module, s.Ref), Family: s.Family, In: func(in *eval.Instance) guard.Keys {
		return guard.Keys{Added: added, Now: in.Lookup(s.Text).Tags()}
	}})
}

// definitions returns the arguments that give a source its value, and why it may get one elsewhere, or "".
func (p *Planner) definitions(s *reach.Source) (all []*syntax.Attr, elsewhere string) {
	m, name := s.Module, s.Ref.Name
	switch {
	case s.Path != "":
		return nil, "it is a part of a larger value; add the key by hand"
	case s.Ref.Root == "local":
		return []*syntax.Attr{m.Locals[name]}, ""
	}
	all = m.ValuesOf(name)
	if v := m.Variable(name); v != nil && v.RefusesNull() { // a null in a variable file then stands for the default
		all = slices.DeleteFunc(all, func(a *syntax.Attr) bool { return a.Parent == nil && project.IsNull(a.Expr()) })
	}
	inEnvironment := func(setting string) bool { return strings.HasPrefix(setting, "TF_VAR_"+name+"=") }
	mistyped := func(v *project.VarFile) bool { return v.Unreadable() && !v.Opaque() }
	switch unreadable := slices.IndexFunc(m.VarFiles, mistyped); {
	case m.Terragrunt.MaySet(name):
		return all, "Terragrunt may set it (" + m.Terragrunt.Path + "), which replaces the whole map; add the key to its inputs"
	case slices.ContainsFunc(p.settings.Environ, inEnvironment):
		return all, "TF_VAR_" + name + " sets it, which replaces the whole map; add the key there"
	case unreadable >= 0:
		return all, m.VarFiles[unreadable].Path + " may set it, and cannot be read; put that file right"
	case len(all) == 0 && !s.Missing:
		return nil, "it has no default, and no variable file sets it; add the key wherever it is set"
	}
	return all, ""
}
