package propagate

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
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
		return
	}
	for _, v := range reach.Wanted(p.settings, m) {
		if s.Family.Key(v.Key) == "" {
			p.plan.Notice("tag %q is not used as a Google label, since the key of a label must start with a letter", v.Key)
		}
		if name := reach.Undeclared(m, v); name != "" {
			p.plan.Warn(s.At().OnKey(v.Key).
				Says(diag.NotRewritten, "%q is not added, since this module has no %s; declare that, or give the key a value in a path block",
					v.Key, name))
		}
	}
	asTags := p.plan.Values(table.ModuleFamily{Module: m, Family: catalog.Tags})
	switch {
	case s.Family != catalog.Tags && asTags.Certain != nil && p.reach.ServesBoth(m):
		p.plan.SetValues(s.ModuleFamily, asTags)
	case len(pairs) > 0:
		p.addPairs(s, pairs)
	}
}

func (p *Planner) addPairs(s *reach.Source, pairs []wanted) {
	values := edit.Values{Proposals: map[string][]*edit.Proposal{}, Present: map[string]bool{}, Unseen: map[*table.Target]bool{}}
	for _, shared := range p.sharedMaps(s) {
		undeclared := s.Missing && shared.name == s.Text
		if undeclared && !p.plan.Uses(s.ModuleFamily) {
			continue
		}
		for _, pair := range pairs {
			if undeclared && s.Module.Unit == nil && shared.refused[pair.Key] == nil && (shared.whole == nil || !shared.whole.Has(pair.Key)) {
				values.Declared = append(values.Declared, pair.Pair)
			}
		}
		v := valuePlanner{p, shared, s, p.reachedBy(s, shared), values}
		certain := map[string]string{}
		for _, pair := range pairs {
			_, inTheOthers := values.Certain[pair.Key]
			if v.add(pair) && !pair.Expression && (inTheOthers || values.Certain == nil) {
				certain[pair.Key] = pair.Value
			}
		}
		values.Certain = certain
	}
	p.plan.SetValues(s.ModuleFamily, values)
}

// reachedBy returns what one map of an entry module's source reaches.
func (p *Planner) reachedBy(s *reach.Source, shared *sharedMap) (reached []table.Instance) {
	for i := range p.code.TargetsIn(eval.Below(p.code.Tree.Instances(s.Module))) {
		if i.Family == s.Family && p.reach.Reaches(i) && shared.serves(i) {
			reached = append(reached, i)
		}
	}
	return reached
}

// UnreadModules counts the remote modules that get a new key though tagfix cannot see what they do with it.
func (p *Planner) UnreadModules() int { return len(p.unread) }

// A valuePlanner adds values to one shared map.
type valuePlanner struct {
	*Planner
	*sharedMap
	source  *reach.Source
	reached []table.Instance
	edit.Values
}

// A placement is one key in one home, which several shared maps may have in common.
type placement struct {
	module *module.Module
	attr   *syntax.Attr
	expr   hclsyntax.Expression
	key    string
}

// add reports whether the map is certain to hold the value afterwards.
func (v valuePlanner) add(pair wanted) (certain bool) {
	if e, _ := cmp.Or(v.whole, eval.Merge()).Entry(pair.Key); v.whole != nil && v.whole.Has(pair.Key) {
		v.Present[pair.Key] = v.Present[pair.Key] || len(v.reached) > 0
		return v.keepOrOverwrite(e.At.Attr, e, pair, v.whole.Sensitive)
	}
	if v.whole != nil && v.renamedTo(v.source, pair.Key, v.whole) {
		v.Present[pair.Key] = true
		return false
	}
	lacking, certain := v.lacking(pair)
	certain = !v.mayBeReplaced() && v.elsewhere == "" && certain
	if v.elsewhere != "" {
		v.plan.Warn(v.at().Says(diag.NotRewritten, "%s is not sure to get %q: %s", v.name, pair.Key, v.elsewhere).OnKey(pair.Key))
	}
	if b := v.refused[pair.Key]; b != nil && len(lacking) > 0 {
		v.plan.Warn(v.notGiven(lacking[0], pair.Key, b).Affecting(addresses(v.reached)...))
		return false
	}
	for _, h := range lacking {
		b := v.unwritable(h)
		if b == nil {
			v.addTo(h, pair)
			continue
		}
		d := v.notGiven(h, pair.Key, b)
		if v.code.File(h.attr.File).ReadOnly() != nil {
			d.Says(b.Rule, "%s lacks the key %q: %s", v.name, pair.Key, b.Reason).Affecting(addresses(v.reached)...)
		}
		v.plan.Warn(d.Through(v.at().File))
		certain = false
	}
	return certain
}

// mayBeReplaced reports whether a file that cannot be read may set the variable that the map is, and says so.
func (v valuePlanner) mayBeReplaced() bool {
	s := v.source
	opaque := slices.IndexFunc(s.Module.VarFiles, (*module.VarFile).Opaque)
	may := opaque >= 0 && s.Ref.Root == "var" && v.name == s.Text
	if may && !s.Missing && s.Module.Selected {
		v.plan.Notice("%s is encrypted or missing; if it sets %s, add the new keys there too", s.Module.VarFiles[opaque].Path, s.Text)
	}
	return may
}

// lacking returns the homes that lack a key, and whether all would have the wanted value if those got it.
func (v valuePlanner) lacking(pair wanted) (lacking []home, certain bool) {
	certain = v.whole == nil || !v.whole.Open
	for _, h := range v.homes {
		now := h.value()
		e, found := now.Entry(pair.Key)
		if len(v.reached) > 0 && (found || h.writes(pair.Key)) {
			v.Present[pair.Key] = true
		}
		switch {
		case now.Has(pair.Key):
			certain = v.keepOrOverwrite(h.attr, e, pair, now.Sensitive) && certain
			continue
		case v.renamedTo(v.source, pair.Key, now):
			v.Present[pair.Key], certain = true, false
		case !h.writes(pair.Key):
			lacking = append(lacking, h)
		}
		// Another value may win over the one that is added.
		if mayHaveKey := found || now.Open || now.Kind == eval.Unknown; mayHaveKey {
			certain = false
		}
	}
	return lacking, certain
}

func (v valuePlanner) addTo(h home, pair wanted) {
	var getting []table.Instance
	for _, i := range v.reached {
		if slices.ContainsFunc(v.filters[pair.Key], func(f filter) bool { return f.use.Target == i.Target }) {
			v.plan.HoldBack(i.Target)
			continue
		}
		getting, v.given[i] = append(getting, i), append(v.given[i], pair)
		if d := h.module().Owner(h.attr); d != nil && d.Call != nil && d.Call.Child == nil {
			v.Present[pair.Key], v.Unseen[i.Target] = true, true
		}
		if v.source.Follows && i.Call != nil && i.Remote.Input == "" {
			v.unread[i.Target] = true
		}
	}
	filters, place := v.proposeFilters(pair.Key), placement{h.module(), h.attr, h.expr, pair.Key}
	if _, done := v.placed[place]; !done {
		d := diag.AtAttr(h.module(), h.attr).Says(v.valuesRule(), "%s lacks the key %q", v.name, pair.Key).OnKey(pair.Key)
		v.placed[place] = v.plan.Propose(d, edit.Fix{Attr: h.attr, Change: v.addition(h, pair.Pair, v.source.Follows), After: filters})
	}
	if proposal := v.placed[place]; proposal != nil {
		v.plan.Credit(proposal, addresses(getting))
		v.Proposals[pair.Key] = append(v.Proposals[pair.Key], proposal)
	}
}

func addresses(instances []table.Instance) (all []diag.Affected) {
	for _, i := range instances {
		all = append(all, i.Affected())
	}
	return all
}

// keepOrOverwrite judges a key that is there, and reports whether it will have the wanted value.
// Its value stays, unless a requirement forbids it.
func (v valuePlanner) keepOrOverwrite(a *syntax.Attr, e eval.Entry, pair wanted, secret bool) (wanted bool) {
	s := v.source
	value, known := e.Value.String()
	key, literal := table.LiteralKeyAt(e.At)
	isExpression := literal && string(key.Value().Range().SliceBytes(e.At.Attr.File.Src)) == pair.Value
	if agrees := !known || value == pair.Value || isExpression || e.Value.Same(pair.value); e.Value.Kind != eval.Null && agrees {
		return known
	} else if v.settings.Operations[s.Family].NewValue(pair.Key, value) == pair.Value {
		return false // outdated-value sees to it
	}
	writtenHere := literal && e.Value.At.Attr == a
	forbidden := v.settings.Enabled(diag.InvalidValue) && !pair.Expression &&
		v.settings.Forbids(s.Module.Name, s.Family, pair.Key, value) != ""
	if writtenHere && forbidden && v.refused[pair.Key] == nil && v.plan.Unwritable(diag.InvalidValue, diag.PositionOf(a)) == nil {
		d := diag.AtAttr(e.At.Module, a).OnKey(pair.Key).Affecting(addresses(v.reached)...).
			Says(diag.InvalidValue, "the value of %q in %s is not allowed, and --tag gives one that is", pair.Key, v.name)
		fix := edit.Fix{Attr: a, Change: splice.NewValue(key.Value(), pair.Value)}
		proposal := v.plan.Propose(d, fix)
		if proposal != nil {
			v.Proposals[pair.Key] = append(v.Proposals[pair.Key], proposal)
		}
		return proposal != nil
	}
	d := v.at()
	if e.At.Attr != nil {
		d = diag.AtPlace(e.At)
	}
	way := "change it by hand"
	if !pair.Expression && !secret {
		way = "use --set-value " + shell.Word(pair.Key+"="+pair.Value)
	}
	d.Says(diag.HeldBack, "%s already gives %q another value, which is kept; %s if that is wrong", v.name, pair.Key, way)
	d.Secret = secret
	v.plan.Warn(d.OnKey(pair.Key))
	return false
}

func (v valuePlanner) notGiven(h home, key string, b *diag.Blocker) *diag.Diagnostic {
	return diag.AtAttr(h.module(), h.attr).Refusing(b, "%s is not given %q", v.name, key).OnKey(key)
}
