package rules

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

var NotApplied = diag.NewRule("not-applied", diag.Warning, "A resource does not end up with the tags that were asked for.")

// notApplied compares the result with the request, and names each row that differs where no other finding says why.
// With --tag Owner=ops, a team that has tags of its own never takes the shared ones:
//
//	tags = length(each.value.tags) > 0 ? each.value.tags : var.tags
var notApplied = &Check{
	Report: func(r *Review) {
		s := r.Settings
		operates := s.HasOperations()
		if !r.complete || (!operates && !s.HasValues() && len(s.Maps.Drop) == 0) {
			return
		}
		misses := newMisses(r)
		rows := r.After.EnvironmentRows()
		if operates || len(s.At) > 0 {
			rows = slices.Concat(rows, r.After.OtherRows())
		}
		for _, row := range rows {
			if !r.After.File(row.Blame().File).Selected {
				continue
			}
			for _, set := range row.TagSets() {
				misses.ofValues(row, set)
				misses.ofOperations(row, set)
			}
		}
		for _, m := range r.After.Modules {
			for _, dropped := range s.Maps.Drop {
				misses.ofDroppedMap(m, dropped)
			}
		}
	},
}

// misses reports the tags that are not as asked.
type misses struct {
	review    *Review
	explained map[keyOfRow]bool
	named     map[diag.Affected]bool // by a reason, whatever its key
	general   []*diag.Diagnostic     // the reasons that are about a key, and name no row
	warnings  map[missCause]*edit.Proposal
}

// A keyOfRow is one key of one row. The key is empty where it stands for all.
type keyOfRow struct {
	label string // the key in any spelling
	row   diag.Affected
}

// A missCause is what the rows of one warning have in common.
type missCause struct {
	module *module.Module
	at     diag.Position // of the tag, if that is there
	text   string
}

func newMisses(r *Review) misses {
	m := misses{review: r, explained: map[keyOfRow]bool{}, named: map[diag.Affected]bool{}, warnings: map[missCause]*edit.Proposal{}}
	reasons := slices.Clone(r.Pass.Plan.Unsaid())
	for _, issue := range ordered.Without(r.issues, isFixable) {
		reasons = append(reasons, &issue.Diagnostic)
	}
	for _, d := range reasons {
		if d.Severity == diag.Note || d.Rule == diag.MissingIgnore {
			continue
		}
		label := catalog.Labels.Key(d.Key)
		for _, row := range d.Affects {
			m.explained[keyOfRow{label, row}] = true
			m.named[row] = true
		}
		if len(d.Affects) == 0 && d.Key != "" {
			m.general = append(m.general, d)
		}
	}
	return m
}

func (m misses) hasReason(row table.Row, key string) bool {
	return m.explained[keyOfRow{catalog.Labels.Key(key), row.Affected()}]
}

// warn reports a miss of one key, unless it has a reason already. tag is where that key stands, if anywhere.
func (m misses) warn(row table.Row, key string, tag eval.Place, d *diag.Diagnostic) {
	label := catalog.Labels.Key(key)
	hasNoSource := tag.Attr == nil && m.explained[keyOfRow{row: row.Affected()}]
	if m.hasReason(row, key) || hasNoSource || !row.Wants(d.Rule) || row.Absent() {
		return
	}

	// A reason that stands anywhere below the row's entry module is its reason too, and comes to name it.
	isOfRow := func(reason *diag.Diagnostic) bool {
		isBelow := func(m *module.Module) bool { return reason.Module == nil || m.Dir == reason.Module.Dir }
		return catalog.Labels.Key(reason.Key) == label && slices.ContainsFunc(row.In.Entry().WithCalled(), isBelow)
	}
	if reason, found := ordered.Find(m.general, isOfRow); found {
		reason.Affects = diag.Sorted(append(reason.Affects, row.Affected()))
		return
	}
	cause := missCause{d.Module, diag.PositionAt(tag), d.Message}
	if first := m.warnings[cause]; first != nil {
		first.Credit([]diag.Affected{row.Affected()})
	} else {
		m.warnings[cause] = m.review.Findings.Propose(m.review.original(row, d.OnKey(key)), edit.Fix{})
	}
}

// ofValues looks for the keys of --tag.
func (m misses) ofValues(row table.Row, set table.TagSet) {
	r := m.review
	entry := row.In.Entry()
	isServed := !r.Settings.OperationsOnly || row.DefaultsFrom != ""
	wantsSource := row.IsTarget() && !row.Skipped && r.Settings.Enabled(diag.MissingTags)
	isToBeTagged := isServed && wantsSource && len(entry.Callers) == 0
	if len(r.Settings.At) > 0 {
		isToBeTagged = row.Wants(diag.MissingKey) && (row.IsTarget() || r.After.Picks.HasPlace(row.Target))
	}
	if !isToBeTagged || entry.Broken() {
		return
	}
	for _, asked := range reach.Wanted(r.Settings, entry) {
		key := row.Family.Key(asked.Key)
		hasKey := set.Final.Has(key) || set.Final.Has(catalog.Labels.Key(key)) || r.getsUnseen(row)
		if key == "" || hasKey || row.Tagless() {
			continue
		}
		verb := "does not get"
		if set.Final.MayHave(key) {
			verb = "is not sure to get"
		}
		way := "add it where its tags come from, which --explain shows"
		if !entry.Selected {
			way = "its values are set in another module: run " + r.Settings.Command([]string{entry.Path, row.Blame().Module.Path})
		}
		m.warn(row, key, eval.Place{}, row.Blame().Says(NotApplied, "it %s the key %q; %s", verb, key, way))
	}
}

// getsUnseen reports whether a row of After gets the asked values by way of a remote module.
func (r *Review) getsUnseen(row table.Row) bool {
	source := table.ModuleFamily{Module: r.Before.Module(row.In.Entry().Dir), Family: row.Family}
	return r.Pass.Plan.Values(source).Unseen[r.Before.SameTarget(row.Target)]
}

// ofOperations looks for the keys and values that were to change.
func (m misses) ofOperations(row table.Row, set table.TagSet) {
	r := m.review
	o := r.Settings.OperationsIn(row.In.Entry().Name, row.Family)
	isResourceOrFollower := row.Resource != nil && row.Module.Selected && !row.Skipped
	mayBeOutdated := func(e eval.Entry) bool { return o.Revalues(e.Key) && e.Value.Kind == eval.Unknown }
	isUnseen := set.Final.Open || slices.ContainsFunc(set.Final.Entries, mayBeOutdated)
	if o.Any() && isUnseen && isResourceOrFollower && !row.Absent() {
		r.Pass.Unseen[row.File().Path] = true
	}
	for _, e := range set.Final.Entries {
		rule := o.Outdates(e.Key, e.Value)
		if rule == nil && lacksExpression(row, e, o.Set[e.Key]) {
			rule = diag.OutdatedValue
		}
		isExempt := func(p eval.Place) bool { return p.Attr != nil && r.exempt(p, rule) }
		if rule == nil || !row.Wants(rule) || isExempt(e.At) || isExempt(e.Value.At) {
			continue
		}
		if m.hasReason(row, e.Key) {
			continue // finding out how the key is written is dear
		}
		d := row.Blame(e.At).Says(NotApplied, "%q is to change, but no edit reaches it here; change it by hand", e.Key)
		if e.At.Attr != nil && !e.At.Module.Selected && !e.At.Module.Installed {
			command := r.Settings.Command([]string{e.At.Module.Path})
			d.Says(NotApplied, "%q is to change, and is written in another module: run %s", e.Key, command)
		} else if !table.WritesKey(e) {
			d.Says(diag.NotRewritten, "%q is to change, but is not written out as a key; change it by hand", e.Key)
		}
		d.Secret = e.Value.Sensitive
		m.warn(row, e.Key, cmp.Or(e.At, eval.Place{Attr: row.Site.Attr}), d)
	}
}

// lacksExpression reports whether a tag's value is known, and is not what an expression gives in any module on the way to its row.
func lacksExpression(row table.Row, e eval.Entry, set settings.Value) bool {
	differsByTurn := reach.Unrepeated(nil, set) != ""
	if !set.Expression || differsByTurn || !e.Value.Known() {
		return false
	}
	for in := row.In; in != nil; in = in.Parent {
		if in.Eval(set.Attr).Same(e.Value) {
			return false
		}
	}
	return true
}

// exempt reports whether a comment covers something that is written in After.
func (r *Review) exempt(p eval.Place, rule *diag.Rule) bool {
	at := r.positionBefore(p)
	return at.File != nil && r.Before.Exempt(at, rule)
}
