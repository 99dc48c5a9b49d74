package rules

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
)

// missingIgnore keeps each resource's ignore_changes in step with the keys that policy manages.
// With --ignore-key Creator:
//
//	lifecycle {                         lifecycle {
//	  ignore_changes = [zones]    =>      ignore_changes = [zones, tags["Creator"]]
//	}                                   }
//
// One edit serves all that is wrong with a list, so this also narrows it, and drops entries for reserved keys.
var missingIgnore = &Check{
	Requires: []*Check{providerIgnore, renamedKey, forbiddenKey}, // what a provider ignores needs no entry, nor may what the code sets
	Propose: func(p *Pass) {
		oneLine := edit.OneLineLifecycles(p.Table.Modules)
		refusals := map[moduleCloud]*edit.Proposal{}
		for t := range p.targets {
			if t.Follower != "" || t.Unwanted || len(t.Rows()) == 0 {
				continue
			}
			l := listEdit{pass: p, target: t, list: t.IgnoreList(), change: splice.ListChange{Replace: map[int][]string{}}}
			l.findUncovered()
			if t.Call != nil || t.Module.Installed || t.Kind.Form != catalog.Map {
				l.cannotIgnore()
			} else {
				l.plan(refusals)
				l.propose(oneLine(t.Module))
			}
		}
	},
}

// A listEdit works out the one edit to a target's ignore_changes.
type listEdit struct {
	pass           *Pass
	target         *table.Target
	list           table.IgnoreList
	keys, prefixes []string // that policy manages, and its provider does not ignore

	adding  []string
	change  splice.ListChange
	reasons []*diag.Diagnostic
}

// findUncovered lists the policy's keys that some row of the target needs an entry for.
func (l *listEdit) findUncovered() {
	t := l.target
	for _, k := range l.pass.Settings.IgnoreKeys {
		key := t.Family.Key(k.Key)
		uncovered := func(row table.Row) bool { return !l.pass.providerCovers(row, k) && !l.setByCode(row, k) }
		switch {
		case key == "" || !t.Manages(k) || t.Cloud().Reserves(key) || !slices.ContainsFunc(t.Rows(), uncovered):
		case k.Prefix:
			l.prefixes = ordered.Distinct(append(l.prefixes, key))
		default:
			l.keys = ordered.Distinct(append(l.keys, key))
		}
	}
}

// setByCode reports whether policy is sure to leave a key alone, since it only fills in what the code does not set.
func (l *listEdit) setByCode(row table.Row, k settings.IgnoreKey) bool {
	return k.UnlessSet && !slices.ContainsFunc(row.TagSets(), func(set table.TagSet) bool {
		q := requirement{row, set, require.Rule{Key: k.Key}}
		state, e := q.in(l.pass.afterOperations(l.pass.Planner.Forecast.Tags(row, set)))
		if state != Present {
			return true
		}
		value, known := e.Value.String()
		return known && value == "" // many policies take that for missing
	})
}

func (l *listEdit) because(rule *diag.Rule, format string, args ...any) {
	l.reasons = append(l.reasons, diag.AtBlockOf(l.target.Decl, l.list.Attr).Says(rule, format, args...))
}

// plan works out the change to the list, and the reasons for it.
func (l *listEdit) plan(refusals map[moduleCloud]*edit.Proposal) {
	t := l.target
	if len(l.list.Reserved) > 0 && t.Wants(diag.ReservedKey) {
		l.change.Remove = slices.Clone(l.list.Reserved)
		l.because(diag.ReservedKey, "it ignores changes to aws: keys, which the provider never sees")
	}
	if l.mayNarrow() {
		l.narrow()
		return
	}
	if !t.Wants(diag.MissingIgnore) {
		return
	}

	// A blanket entry covers its keys already.
	l.keys = slices.DeleteFunc(l.keys, l.list.Blankets)
	l.prefixes = slices.DeleteFunc(l.prefixes, l.list.Blankets)
	if !l.pass.Settings.IgnoreAllTags {
		l.refusePrefixes(refusals)
	}
	tagless := func(in *eval.Instance) bool { return t.At(in).Tagless() }
	switch {
	case slices.ContainsFunc(l.pass.Table.Instances(t.Module), tagless):
	case l.pass.Settings.IgnoreAllTags:
		l.ignoreAll()
	default:
		l.ignoreKeys()
	}
}

func (l *listEdit) ignoreKeys() {
	l.adding = l.list.Lacking(l.keys)
	if len(l.adding) == 0 {
		return
	}
	remark := ""
	for _, key := range l.adding {
		entry := edit.IgnoreEntry(l.target, key)
		if n, dotted := l.list.Dotted[key]; dotted {
			l.change.Replace[n] = []string{entry}
			remark = " (an entry with a dot before the key ignores nothing)"
		} else {
			l.change.Add = append(l.change.Add, entry)
		}
	}
	l.because(diag.MissingIgnore, "plans undo what policy does to %s, for lack of an ignore_changes entry%s", diag.QuoteAll(l.adding), remark)
}

func (l *listEdit) ignoreAll() {
	if ordered.All(l.target.Rows(), table.Row.LeavesOthersKeys) {
		return
	}
	if !l.list.CoversAll() {
		l.change.Add = []string{edit.IgnoreEntry(l.target, "")}
	}
	if !l.list.CoversNamespaced() {
		l.change.Add = append(l.change.Add, l.target.Kind.NamespacedPath...)
	}
	if len(l.change.Add) == 0 {
		return
	}

	// The entries for single keys are then spare.
	l.change.Remove = slices.AppendSeq(slices.AppendSeq(l.change.Remove, maps.Values(l.list.Keys)), maps.Values(l.list.Dotted))
	l.list.Keys = nil
	l.because(diag.MissingIgnore, "changes to its %s are not ignored", l.target.Family)
}

// propose gives each reason the edit that serves them all.
func (l *listEdit) propose(oneLine bool) {
	t := l.target
	a := l.list.Attr
	for _, d := range l.reasons {
		b := l.pass.Plan.Unwritable(d.Rule, d.Position)
		switch {
		case a != nil && l.list.Tuple == nil:
			b = diag.NotRewritten.Blocks("its ignore_changes is not a list; put that right")
		case t.Uneditable != nil && t.Uneditable.Rule == diag.NotRewritten:
			b = t.Uneditable
		case b == nil && a != nil:
			b = l.pass.Plan.Unwritable(d.Rule, diag.PositionOf(a))
		}
		var fix edit.Fix
		if b == nil {
			fix.Edits = edit.ChangeIgnoreList(t, l.list, l.change, oneLine)
		}
		l.pass.Plan.ProposeUnless(b, d.Affecting(t.Addresses()...), fix)
	}
}

type moduleCloud struct {
	module *module.Module
	cloud  catalog.Cloud
}

// refusePrefixes says, once for each module, that a prefix has no entry in ignore_changes.
func (l *listEdit) refusePrefixes(refusals map[moduleCloud]*edit.Proposal) {
	t := l.target
	key := moduleCloud{l.target.Module, l.target.Kind.Cloud}
	switch {
	case len(l.prefixes) == 0 || t.Excluded():
	case refusals[key] != nil:
		refusals[key].Credit(t.Addresses())
	default:
		reason := cmp.Or(t.Cloud().NoPrefixes, "ignore_changes takes whole keys only; list each key")
		d := diag.At(t.Decl).Says(diag.NotRewritten, "keys that start with %s are not ignored: %s", diag.QuoteAll(l.prefixes), reason)
		refusals[key] = l.pass.Plan.Propose(d.Affecting(t.Addresses()...), edit.Fix{})
	}
}

// cannotIgnore says what does work for a target on which ignore_changes cannot name a key.
func (l *listEdit) cannotIgnore() {
	t := l.target
	keys := slices.Concat(l.keys, l.prefixes)
	ignoredAlready := l.list.CoversAll() || (t.Module.Installed && len(l.list.Lacking(keys)) == 0)
	if len(keys) == 0 || ignoredAlready || !t.Wants(diag.MissingIgnore) {
		return
	}
	way := "the module must ignore it itself, or be passed the tag with the value that policy gives it"
	if t.ProviderCanIgnore() {
		way = "the provider's ignore_tags can: set ignore_in_provider in .tagfix.hcl, or add it by hand"
	} else if t.Resource != nil && !t.Module.Installed {
		way = "set the tag to the value that policy gives it"
	}
	for _, row := range t.Rows() {
		l.pass.Plan.Warn(row.Blame().Says(diag.NotRewritten, "ignore_changes cannot cover %s here; %s", diag.QuoteAll(keys), way).Affecting(row.Affected()))
	}
}
