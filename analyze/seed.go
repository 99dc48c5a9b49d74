package analyze

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
	"github.com/tagfix/tagfix/internal/syntax"
)

// A seed is the values that were asked for, as they go into one module's source.
type seed struct {
	declared []splice.Pair // for the default of a variable that is yet to be declared
	changes  bool
	reached  []string             // the addresses that the source reaches
	reports  map[string][]*report // by key
	// certain has the values that the source holds afterwards, however the module is run.
	certain map[string]string
}

// seedRule is the rule under which values are added: the first of these that is on.
func (g *group) seedRule() Rule {
	rules := []Rule{MissingKey, MissingTags, StackTags, InvalidValue}
	return rules[max(0, slices.IndexFunc(rules, g.enabled))]
}

// seedSources puts the wanted values into the source of each module that nothing calls.
func (g *group) seedSources() {
	for _, m := range g.modules {
		for f := range families {
			if m.Broken() || !g.tagsBelow(m, f) || !g.enabled(g.seedRule()) {
				continue
			}
			if len(m.Callers) > 0 {
				if s := g.source(m, f); m.Terragrunt != nil && len(g.wantedValues(m, f)) > 0 {
					g.addHold(g.atSource(s).says(NotRewritten, "%s gets the new values only from its callers, not when Terragrunt runs it (%s); add them to its inputs", s.text, m.Terragrunt.Path))
				}
				continue
			}
			if f == labelFamily {
				g.noteIllegalLabels()
			}
			pairs, s := g.wantedValues(m, f), g.source(m, f)
			if shared := g.seeds[moduleFamily{m, tagFamily}]; f == labelFamily && shared != nil && g.servesBoth(m) {
				g.seeds[s.moduleFamily] = shared
			} else if len(pairs) > 0 && s.problem == nil && (s.used || !s.missing) {
				g.seed(s, pairs)
			}
		}
	}
}

func (g *group) noteIllegalLabels() {
	for _, key := range slices.Sorted(maps.Keys(g.Tags)) {
		if catalog.LegalLabelKey(key) == "" {
			g.notices = append(g.notices, fmt.Sprintf("tag %q is not used as a Google label, since the key of a label must start with a letter", key))
		}
	}
}

func (g *group) seed(s *source, pairs []splice.Pair) {
	m := s.module
	sd := &seed{reached: g.reachedFrom(s), reports: map[string][]*report{}, certain: map[string]string{}}
	g.seeds[s.moduleFamily] = sd
	places, open := g.seedPlaces(s)
	if s.missing {
		sd.declared, sd.changes = pairs, true
	}
	for _, pair := range pairs {
		certain := open == nil
		var lacking []*syntax.Attr
		for _, a := range places {
			has, same := g.seedOrKeep(s, sd, a, pair)
			if certain = certain && same; !has {
				lacking = append(lacking, a)
			}
		}
		if open != nil {
			g.addHold(g.atSource(s).says(NotRewritten, "%s is not sure to get %s: %s", s.text, quoted(pair.Key), open.reason).on(pair.Key))
		}
		if len(lacking) > 0 {
			if h := g.seedHold(s, pair.Key); h != nil {
				g.addHold(atAttr(m, lacking[0]).says(h.rule, "%s is not given %s: %s", s.text, quoted(pair.Key), h.reason).on(pair.Key).affecting(sd.reached...))
				continue
			}
		}
		for _, a := range lacking {
			certain = g.seedInto(s, sd, a, pair) && certain
		}
		if certain {
			sd.certain[pair.Key] = pair.Value
		}
	}
}

// atSource starts a report on a source's declaration, or where there is none, on the module's first file.
func (g *group) atSource(s *source) *report {
	switch m := s.module; {
	case s.missing && len(settingsOf(m, s.input)) > 0:
		return atAttr(m, settingsOf(m, s.input)[0])
	case s.missing:
		return &report{anchor: anchor{m.Files[0].File, 0}, module: m, address: s.text}
	case s.Ref.Root == "var":
		return at(m.Variable(s.Ref.Name))
	case s.Ref.Root == "local":
		return atAttr(m, m.Locals[s.Ref.Name])
	}
	return at(s.module.Call(s.Ref.Name).Decl)
}

// seedPlaces returns the arguments that give a source its value, and why there may be others.
func (g *group) seedPlaces(s *source) ([]*syntax.Attr, *hold) {
	m, name := s.module, s.Ref.Name
	elsewhere := func(reason string) *hold { return &hold{NotRewritten, reason} }
	switch {
	case s.Path != "":
		return nil, elsewhere("it is a part of a larger value; add the key by hand")
	case s.Ref.Root == "local":
		return []*syntax.Attr{m.Locals[name]}, nil
	}
	places := settingsOf(m, name)
	unreadable := slices.IndexFunc(m.VarFiles, (*project.VarFile).Unreadable)
	switch {
	case m.Terragrunt.MaySet(name):
		return places, elsewhere("Terragrunt may set it (" + m.Terragrunt.Path + "), which replaces the whole map; add the key to its inputs")
	case slices.ContainsFunc(g.Environ, func(setting string) bool { return strings.HasPrefix(setting, "TF_VAR_"+name+"=") }):
		return places, elsewhere("TF_VAR_" + name + " sets it, which replaces the whole map; add the key there")
	case unreadable >= 0:
		return places, elsewhere(m.VarFiles[unreadable].Path + " may set it, and cannot be read; put that file right")
	case len(places) == 0 && !s.missing:
		return nil, elsewhere("it has no default, and no variable file sets it; add the key wherever it is set")
	}
	return places, nil
}

// seedOrKeep judges one place: whether it has the key, and whether it will have the wanted value.
// A value that is there stays, unless a requirement forbids it.
func (g *group) seedOrKeep(s *source, sd *seed, a *syntax.Attr, pair splice.Pair) (has, same bool) {
	now := g.tree.Instances(s.module)[0].Scope().Eval(a)
	e, found := now.Entry(pair.Key)
	if !found || e.Maybe {
		// An expression that cannot be evaluated may still show the key that an earlier run added.
		return leads(a, pair.Key), !found && !now.Open && now.Kind != eval.Unknown
	}
	value, known := e.Value.String()
	if e.Value.Kind != eval.Null && (!known || value == pair.Value) {
		return true, known
	}
	item, _, literal := itemAt(e.At)
	if literal && e.Value.At.Attr == a && g.forbidden(s.family, pair.Key, value) && g.enabled(InvalidValue) &&
		g.seedHold(s, pair.Key) == nil && g.unwritable(InvalidValue, a.File, a.Start) == nil {
		edit := g.mapEdit(s.module, a)
		edit.Set = append(edit.Set, splice.Setting{Item: item, Value: pair.Value})
		r := atAttr(s.module, a).says(InvalidValue, "the value of %s in %s is not allowed, and --tag gives one that is", quoted(pair.Key), s.text)
		g.keepSeed(sd, r.on(pair.Key), edit)
		return true, true
	}
	r := atPlace(e.At).says(HeldBack, "%s already gives %s another value, which is kept; change it by hand if that is wrong", s.text, quoted(pair.Key))
	r.secret = now.Sensitive
	g.addHold(r.on(pair.Key))
	return true, false
}

// leads reports whether a key is written in a literal that is always a part of an argument's value.
func leads(a *syntax.Attr, key string) bool {
	e := project.Bare(a.Expr())
	if call, ok := e.(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" && len(call.Args) > 0 {
		e = call.Args[0]
	}
	object, ok := e.(*hclsyntax.ObjectConsExpr)
	return ok && slices.ContainsFunc(object.Items, func(item hclsyntax.ObjectConsItem) bool {
		name, _ := project.String(item.KeyExpr)
		return name == key
	})
}

// itemAt returns the item of an object literal whose key is at a place, and where that object stands in its argument's value.
func itemAt(p eval.Place) (splice.Item, flow.Path, bool) {
	if p.Attr != nil {
		for _, l := range flow.Literals(p.Attr.Expr()) {
			for i, item := range l.Object.Items {
				if item.KeyExpr.Range().Start.Byte == p.Offset {
					return splice.Item{Object: l.Object, Index: i}, l.At, true
				}
			}
		}
	}
	return splice.Item{}, "", false
}

func (g *group) forbidden(f family, key, value string) bool {
	kind := catalog.Type{}
	if f == labelFamily {
		kind.Cloud = catalog.Google
	}
	return slices.ContainsFunc(g.requirements, func(q requirement) bool {
		problem, _ := q.CheckValue(kind, value)
		return q.KeyFor(kind) == key && problem != ""
	})
}

func (g *group) seedInto(s *source, sd *seed, a *syntax.Attr, pair splice.Pair) bool {
	r := atAttr(s.module, a).on(pair.Key)
	h := g.unwritable(g.seedRule(), a.File, a.Start)
	_, isObject := project.Bare(a.Expr()).(*hclsyntax.ObjectConsExpr)
	switch borrowed := slices.ContainsFunc(s.module.VarFiles, func(v *project.VarFile) bool { return v.Borrowed && v.File.File == a.File }); {
	case h != nil:
	case borrowed:
		h = &hold{NotRewritten, "this file lies outside the module, and may serve others; add the key by hand, or name the file with --var-file"}
	case s.Ref.Root == "var" && !isObject && !project.IsNull(a.Expr()):
		h = &hold{NotRewritten, "its value here is not a plain { ... }; add the key by hand"}
	}
	if h != nil {
		r.via = append(r.via, g.atSource(s).file)
		g.addHold(r.says(h.rule, "%s is not given %s: %s", s.text, quoted(pair.Key), h.reason))
		return false
	}
	edit := g.mapEdit(s.module, a)
	edit.Add = append(edit.Add, pair)
	g.keepSeed(sd, r.says(g.seedRule(), "%s lacks the key %s", s.text, quoted(pair.Key)), edit)
	return true
}

func (g *group) keepSeed(sd *seed, r *report, edit *mapEdit) {
	r.affecting(sd.reached...)
	r.fix.maps = []*mapEdit{edit}
	sd.changes = true
	sd.reports[r.key] = append(sd.reports[r.key], r)
	g.add(r)
}

// reachedFrom returns the addresses of what an entry module's source reaches.
func (g *group) reachedFrom(s *source) []string {
	var addresses []string
	for _, in := range eval.Below(g.tree.Instances(s.module)) {
		for _, t := range g.targets[in.Module] {
			if p := (placed{t, in}); t.family == s.family && g.reachedIn(p) {
				addresses = append(addresses, p.address())
			}
		}
	}
	return addresses
}
