package propagate

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Add puts the values that were asked for into the source of each module that nothing calls.
func (v *Values) Add() {
	if !v.settings.Enabled(v.rule()) {
		return
	}
	for _, m := range v.table.Modules {
		for f := range catalog.Families {
			if len(m.Callers) == 0 && !m.Broken() && (v.table.TagsBelow(m, f) || v.plan.Uses(table.ModuleFamily{Module: m, Family: f})) {
				v.addTo(v.reach.Source(m, f))
			}
		}
	}
}

func (v *Values) addTo(s *reach.Source) {
	for _, asked := range reach.Wanted(v.settings, s.Module) {
		v.explainUnusable(s, asked)
	}

	// One map that serves both families has had its values as tags.
	asTags := v.plan.Values(table.ModuleFamily{Module: s.Module, Family: catalog.Tags})
	if s.Family != catalog.Tags && asTags.Certain != nil && v.reach.ServesBoth(s.Module) {
		v.plan.SetValues(s.ModuleFamily, asTags)
	} else if pairs := v.wantedIn(s); len(pairs) > 0 {
		v.plan.SetValues(s.ModuleFamily, v.addPairs(s, pairs))
	}
}

// explainUnusable says why a value that was asked for is not among those that are wanted in a source, if it is not.
func (v *Values) explainUnusable(s *reach.Source, asked settings.Value) {
	if s.Family.Key(asked.Key) == "" {
		v.plan.Notice("tag %q is not used as a Google label, since the key of a label must start with a letter", asked.Key)
	}
	lacksKey := func(set table.TagSet) bool { return !set.Final.Has(s.Family.Key(asked.Key)) }
	isNeeded := func(row table.Row) bool {
		return row.Entry() == s.ModuleFamily && slices.ContainsFunc(row.TagSets(), lacksKey)
	}
	if why := reach.Unusable(v.table, s.Module, asked); why != "" && slices.ContainsFunc(v.table.EnvironmentRows(), isNeeded) {
		v.plan.Warn(s.At().OnKey(asked.Key).
			Says(diag.NotRewritten, "%q is not added, since %s; put that right, or give the key a value in a path block", asked.Key, why))
	}
}

// addPairs adds the wanted values to each shared map of a source.
func (v *Values) addPairs(s *reach.Source, pairs []wanted) edit.Values {
	planned := edit.Values{Proposals: map[string][]*edit.Proposal{}, Present: map[string]bool{}, Unseen: map[*table.Target]bool{}}
	for _, shared := range v.sharedMaps(s) {
		// A source that no edit uses is not declared just to hold values.
		undeclared := s.Missing && shared.name == s.Text
		if undeclared && !v.plan.Uses(s.ModuleFamily) {
			continue
		}

		adder := mapAdder{v.common, v, shared, s, v.reachedBy(s, shared), planned}
		certain := map[string]string{}
		for _, pair := range pairs {
			if undeclared && s.DeclaresValues() && shared.refused[pair.Key] == nil && !shared.has(pair.Key) {
				planned.Declared = append(planned.Declared, pair.Pair)
			}

			// A value is certain only if it is so in each of the maps.
			_, inTheOthers := planned.Certain[pair.Key]
			if adder.add(pair) && !pair.Expression && (inTheOthers || planned.Certain == nil) {
				certain[pair.Key] = pair.Value
			}
		}
		planned.Certain = certain
	}
	return planned
}

// reachedBy returns what one map of an entry module's source reaches.
func (v *Values) reachedBy(s *reach.Source, shared *sharedMap) (reached []table.Row) {
	for row := range v.table.RowsIn(eval.Below(v.table.Instances(s.Module))) {
		if row.Family == s.Family && v.reach.Reaches(row) && shared.serves(row) {
			reached = append(reached, row)
		}
	}
	return reached
}

// A mapAdder adds values to one shared map.
type mapAdder struct {
	common
	values  *Values
	shared  *sharedMap
	source  *reach.Source
	reached []table.Row
	planned edit.Values
}

// A placement is one key in one home, which several shared maps may have in common.
type placement struct {
	module *module.Module
	attr   *syntax.Attr
	expr   hclsyntax.Expression
	key    string
}

// add reports whether the map is certain to hold the value afterwards.
func (m mapAdder) add(pair wanted) (certain bool) {
	shared := m.shared
	if shared.createdBy != nil {
		m.planned.Proposals[pair.Key] = append(m.planned.Proposals[pair.Key], shared.createdBy)
		return true
	}
	if shared.has(pair.Key) {
		e, _ := shared.whole.Entry(pair.Key)
		m.planned.Present[pair.Key] = m.planned.Present[pair.Key] || len(m.reached) > 0
		return m.keepOrOverwrite(e.At.Attr, e, pair, shared.whole.Sensitive)
	}
	if shared.whole != nil && m.values.renamedTo(m.source, pair.Key, shared.whole) {
		m.planned.Present[pair.Key] = true
		return false
	}

	// The key goes into each home that lacks it.
	lacking, certain := m.lacking(pair)
	if m.mayBeReplaced() {
		certain = false
	}
	if shared.elsewhere != nil {
		certain = false
		m.plan.Warn(shared.at().OnKey(pair.Key).Refusing(shared.elsewhere, "%s is not sure to get %q", shared.name, pair.Key))
	}
	if b := shared.refused[pair.Key]; b != nil && len(lacking) > 0 {
		m.plan.Warn(m.notGiven(lacking[0], pair.Key, b).Affecting(table.Affected(m.reached)...))
		return false
	}

	for _, h := range lacking {
		b := m.values.unwritable(h)
		if b == nil {
			m.addTo(h, pair)
			continue
		}
		certain = false
		d := m.notGiven(h, pair.Key, b)
		if b.ReadOnly != nil {
			d.Refusing(b, "%s lacks the key %q", shared.name, pair.Key).Affecting(table.Affected(m.reached)...)
		}
		m.plan.Warn(d.Through(shared.at().File))
	}
	return certain
}

// mayBeReplaced reports whether a file that cannot be read may set the variable that the map is, and says so.
func (m mapAdder) mayBeReplaced() bool {
	s := m.source
	opaque := ordered.First(s.Module.VarFiles, (*module.VarFile).Opaque)
	may := opaque != nil && s.Ref.Root == "var" && m.shared.name == s.Text
	if may && !s.Missing && s.Module.Selected {
		m.plan.Notice("%s is encrypted or missing; if it sets %s, add the new keys there too", opaque.Path, s.Text)
	}
	return may
}

// lacking returns the homes that lack a key, and whether all would have the wanted value if those got it.
func (m mapAdder) lacking(pair wanted) (lacking []home, certain bool) {
	certain = m.shared.whole == nil || !m.shared.whole.Open
	for _, h := range m.shared.homes {
		now := h.value()
		e, found := now.Entry(pair.Key)
		if len(m.reached) > 0 && (found || h.writes(pair.Key)) {
			m.planned.Present[pair.Key] = true
		}
		switch {
		case now.Has(pair.Key):
			certain = m.keepOrOverwrite(h.attr, e, pair, now.Sensitive) && certain
			continue
		case m.values.renamedTo(m.source, pair.Key, now):
			m.planned.Present[pair.Key] = true
			certain = false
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

// addTo proposes one value for one home, and notes the rows that get it.
func (m mapAdder) addTo(h home, pair wanted) {
	owner := h.module().Owner(h.attr)
	goesThroughRemote := owner != nil && owner.Call != nil && owner.Call.Child == nil
	var getting []table.Row
	for _, row := range m.reached {
		if slices.ContainsFunc(m.shared.filters[pair.Key], func(f filter) bool { return f.use.Target == row.Target }) {
			m.plan.HoldBack(row.Target)
			continue
		}
		getting = append(getting, row)
		m.values.given[row] = append(m.values.given[row], pair)
		if goesThroughRemote {
			m.planned.Present[pair.Key] = true
			m.planned.Unseen[row.Target] = true
		}
		if m.source.Follows && row.Call != nil && row.Remote.Input == "" {
			m.values.unread[row.Target] = true
		}
	}

	// Several maps may have one home, which gets the key only once.
	filters := m.proposeFilters(pair.Key)
	place := placement{h.module(), h.attr, h.expr, pair.Key}
	proposal, done := m.values.placed[place]
	if !done {
		d := diag.AtAttr(h.module(), h.attr).OnKey(pair.Key).Says(m.values.rule(), "%s lacks the key %q", m.shared.name, pair.Key)
		change := h.addition(m.table, pair.Pair, m.source.Follows)
		proposal = m.plan.Propose(d, edit.Fix{Attr: h.attr, Change: change, First: h.typing(), After: filters})
		m.values.placed[place] = proposal
	}
	if proposal != nil {
		proposal.Credit(table.Affected(getting))
		m.planned.Proposals[pair.Key] = append(m.planned.Proposals[pair.Key], proposal)
	}
}

// keepOrOverwrite judges a key that is there, and reports whether it will have the wanted value.
// Its value stays, unless a requirement forbids it.
func (m mapAdder) keepOrOverwrite(a *syntax.Attr, e eval.Entry, pair wanted, secret bool) (asWanted bool) {
	s := m.source
	value, known := e.Value.String()
	key, literal := table.LiteralKeyAt(e.At)
	isTheExpression := literal && string(key.Value().Range().SliceBytes(e.At.Attr.File.Src)) == pair.Value
	mayAgree := !known || value == pair.Value || isTheExpression || e.Value.Same(pair.value)
	if mayAgree && e.Value.Kind != eval.Null {
		return known
	}
	if o := m.settings.OperationsIn(s.Module.Name, s.Family); o.NewValue(pair.Key, value) == pair.Value || o.Set[pair.Key].Expression {
		return false // outdated-value sees to it
	}

	// A value that a requirement forbids gives way to the one that was asked for.
	writtenHere := literal && e.Value.At.Attr == a
	forbidden := !pair.Expression && m.settings.Forbids(s.Module.Name, s.Family, pair.Key, value) != ""
	if writtenHere && forbidden && m.settings.Enabled(diag.InvalidValue) && m.shared.refused[pair.Key] == nil {
		d := diag.AtAttr(e.At.Module, a).OnKey(pair.Key).Affecting(table.Affected(m.reached)...).
			Says(diag.InvalidValue, "the value of %q in %s is not allowed, and --tag gives one that is", pair.Key, m.shared.name)
		proposal := m.plan.Propose(d, edit.Fix{Attr: a, Change: splice.NewValue(key.Value(), pair.Value)})
		if proposal != nil {
			m.planned.Proposals[pair.Key] = append(m.planned.Proposals[pair.Key], proposal)
		}
		return proposal != nil
	}

	// Any other value stays.
	d := m.shared.at()
	if e.At.Attr != nil {
		d = diag.AtPlace(e.At)
	}
	way := "change it by hand"
	if !secret {
		way = settings.Value{Key: pair.Key, Text: pair.Value, Expression: pair.Expression, Path: pair.path}.HowToSet()
	}
	d.Says(diag.HeldBack, "%s already gives %q another value, which is kept; %s if that is wrong", m.shared.name, pair.Key, way)
	d.Secret = secret
	m.plan.Warn(d.OnKey(pair.Key))
	return false
}

func (m mapAdder) notGiven(h home, key string, b *diag.Blocker) *diag.Diagnostic {
	return diag.AtAttr(h.module(), h.attr).Refusing(b, "%s is not given %q", m.shared.name, key).OnKey(key)
}
