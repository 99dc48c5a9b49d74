package propagate

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/diag"
	"github.com/tagfix/tagfix/internal/edit"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/model"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/reach"
	"github.com/tagfix/tagfix/internal/splice"
	"github.com/tagfix/tagfix/internal/syntax"
)

// AddValues puts the values that were asked for into the source of each module that nothing calls.
func (p *Planner) AddValues() {
	if !p.settings.Enabled(p.valuesRule()) {
		return
	}
	for _, m := range p.code.Modules {
		for f := range catalog.Families {
			if !m.Broken() && p.code.TagsBelow(m, f) {
				p.addValuesTo(p.reach.Source(m, f))
			}
		}
	}
}

func (p *Planner) addValuesTo(s *reach.Source) {
	m, pairs := s.Module, p.wantedValues(s)
	if len(m.Callers) > 0 {
		if m.Terragrunt != nil && len(pairs) > 0 {
			p.plan.Warn(s.At().Says(diag.NotRewritten, "%s gets the new values only from its callers, not when Terragrunt runs it (%s); "+
				"add them to its inputs", s.Text, m.Terragrunt.Path))
		}
		return
	}
	for _, key := range slices.Sorted(maps.Keys(p.settings.Tags)) {
		if s.Family.Key(key) == "" {
			p.plan.Notice("tag %q is not used as a Google label, since the key of a label must start with a letter", key)
		}
	}
	asTags := p.plan.Values(model.ModuleFamily{Module: m, Family: catalog.Tags})
	switch exists := !s.Missing || p.plan.Uses(s.ModuleFamily); {
	case s.Family != catalog.Tags && asTags.Certain != nil && p.reach.ServesBoth(m):
		p.plan.SetValues(s.ModuleFamily, asTags)
	case len(pairs) > 0 && s.Problem == nil && exists:
		values := edit.Values{Proposals: map[string][]*edit.Proposal{}, Present: map[string]bool{}, Certain: map[string]string{}}
		v := valuePlanner{p, s, p.reachedBy(s), values}
		if s.Missing {
			v.Declared = pairs
		}
		for _, pair := range pairs {
			if v.add(pair) {
				v.Certain[pair.Key] = pair.Value
			}
		}
		p.plan.SetValues(s.ModuleFamily, v.Values)
	}
}

// reachedBy returns the addresses of what an entry module's source reaches.
func (p *Planner) reachedBy(s *reach.Source) []string {
	var addresses []string
	for i := range p.code.TargetsIn(eval.Below(p.code.Tree.Instances(s.Module))) {
		if i.Family == s.Family && p.reach.Reaches(i) {
			addresses = append(addresses, i.FullAddress())
		}
	}
	return addresses
}

// A valuePlanner adds values to one source.
type valuePlanner struct {
	*Planner
	source  *reach.Source
	reached []string
	edit.Values
}

// add reports whether the source is certain to hold the value afterwards.
func (v valuePlanner) add(pair splice.Pair) (certain bool) {
	s := v.source
	definitions, elsewhere := v.definitions(s)
	opaque := slices.IndexFunc(s.Module.VarFiles, (*project.VarFile).Opaque)
	mayBeReplaced := opaque >= 0 && s.IsVariable()
	if mayBeReplaced && !s.Missing && s.Module.Selected {
		v.plan.Notice("%s is encrypted or missing; if it sets %s, add the new keys there too", s.Module.VarFiles[opaque].Path, s.Text)
	}
	certain = elsewhere == "" && !mayBeReplaced
	var lacking []*syntax.Attr
	for _, a := range definitions {
		now := v.code.Sample(s.Module, a)
		e, found := now.Entry(pair.Key)
		if len(v.reached) > 0 && (found || alwaysWritten(a, pair.Key)) {
			v.Present[pair.Key] = true
		}
		switch {
		case now.Has(pair.Key):
			certain = v.keepOrOverwrite(a, e, pair, now.Sensitive) && certain
			continue
		case !alwaysWritten(a, pair.Key):
			lacking = append(lacking, a)
		}
		// Another value may win over the one that is added.
		if mayHaveKey := found || now.Open || now.Kind == eval.Unknown; mayHaveKey {
			certain = false
		}
	}
	if elsewhere != "" {
		v.plan.Warn(s.At().Says(diag.NotRewritten, "%s is not sure to get %q: %s", s.Text, pair.Key, elsewhere).OnKey(pair.Key))
	}
	if b := v.refusedKeys(s)[pair.Key]; b != nil && len(lacking) > 0 {
		v.plan.Warn(v.notGiven(lacking[0], pair.Key, b).Affecting(v.reached...))
		return false
	}
	for _, a := range lacking {
		if b := v.unwritable(a); b != nil {
			d := v.notGiven(a, pair.Key, b)
			if v.code.File(a.File).ReadOnly() != nil {
				d.Says(b.Rule, "%s lacks the key %q: %s", s.Text, pair.Key, b.Reason).Affecting(v.reached...)
			}
			v.plan.Warn(d.Through(s.At().File))
			certain = false
			continue
		}
		d := diag.AtAttr(s.Module, a).Says(v.valuesRule(), "%s lacks the key %q", s.Text, pair.Key)
		v.propose(d.OnKey(pair.Key), a, splice.MapChange{Add: []splice.Pair{pair}})
	}
	return certain
}

// keepOrOverwrite judges a key that is there, and reports whether it will have the wanted value.
// Its value stays, unless a requirement forbids it.
func (v valuePlanner) keepOrOverwrite(a *syntax.Attr, e eval.Entry, pair splice.Pair, secret bool) (wanted bool) {
	s := v.source
	value, known := e.Value.String()
	if e.Value.Kind != eval.Null && (!known || value == pair.Value) {
		return known
	}
	key, literal := model.LiteralKeyAt(e.At)
	writtenHere := literal && e.Value.At.Attr == a
	forbidden := v.settings.Enabled(diag.InvalidValue) && v.settings.Forbids(s.Family, pair.Key, value) != ""
	if writtenHere && forbidden && v.refusedKeys(s)[pair.Key] == nil && v.plan.Unwritable(diag.InvalidValue, diag.PositionOf(a)) == nil {
		d := diag.AtAttr(s.Module, a).Says(diag.InvalidValue, "the value of %q in %s is not allowed, and --tag gives one that is", pair.Key, s.Text)
		v.propose(d.OnKey(pair.Key), a, splice.MapChange{Set: []splice.Setting{{Item: key.Item(), Value: pair.Value}}})
		return true
	}
	d := diag.AtPlace(e.At).
		Says(diag.HeldBack, "%s already gives %q another value, which is kept; change it by hand if that is wrong", s.Text, pair.Key)
	d.Secret = secret
	v.plan.Warn(d.OnKey(pair.Key))
	return false
}

// alwaysWritten reports whether a key stands in the literal that an argument's value starts with.
// An expression that cannot be evaluated may still show there the key that an earlier run added.
func alwaysWritten(a *syntax.Attr, key string) bool {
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

func (v valuePlanner) unwritable(a *syntax.Attr) *diag.Blocker {
	_, isObject := project.Bare(a.Expr()).(*hclsyntax.ObjectConsExpr)
	borrowed := slices.ContainsFunc(v.source.Module.VarFiles, func(f *project.VarFile) bool { return f.Borrowed && f.File.File == a.File })
	switch b := v.plan.Unwritable(v.valuesRule(), diag.PositionOf(a)); {
	case b != nil:
		return b
	case borrowed:
		return diag.NotRewritten.Blocks("this file lies outside the module, and may serve others; " +
			"add the key by hand, or name the file with --var-file")
	case v.source.Ref.Root == "var" && !isObject && !project.IsNull(a.Expr()): // no function can be called there
		return diag.NotRewritten.Blocks("its value here is not a plain { ... }; add the key by hand")
	}
	return nil
}

func (v valuePlanner) notGiven(a *syntax.Attr, key string, b *diag.Blocker) *diag.Diagnostic {
	return diag.AtAttr(v.source.Module, a).Says(b.Rule, "%s is not given %q: %s", v.source.Text, key, b.Reason).OnKey(key)
}

func (v valuePlanner) propose(d *diag.Diagnostic, a *syntax.Attr, change splice.MapChange) {
	v.Proposals[d.Key] = append(v.Proposals[d.Key], v.plan.Propose(d.Affecting(v.reached...), edit.Fix{Attr: a, Change: change}))
}
