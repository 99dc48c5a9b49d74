package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/tags/written"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// overrideShared carries out the operations on the keys that the place gets from elsewhere.
func (o *ownPlace) overrideShared() {
	// What the config asks of all resources belongs in the shared map, unless that has to stay as it is.
	belongsHere := o.pass.Settings.OperationsOnly || o.pass.Plan.Scope() != nil
	if !o.pass.Settings.HasOperations() || !belongsHere {
		return
	}
	all := o.overridable()
	for _, key := range ordered.Set(ordered.Collect(all, (*eval.Value).Keys)) {
		operations := o.pass.operationsOn(key, o.entries(), o.family)
		if operations.Removes(key) || operations.Renamed(key) != key {
			o.filterOut(key, operations)
		} else if operations.Revalues(key) && o.ownTag(key) == nil {
			o.override(key, operations, all)
		}
	}
}

// overridable returns the tags that a key written in the place wins over, in each way to run the code.
// Those that a called module or a resource below a provider writes itself are not among them, nor those of a map that goes.
func (o *ownPlace) overridable() (all []*eval.Value) {
	if o.newSource() != nil || (o.Target != nil && len(o.dropped(o.pass.Settings.Maps)) == 0) {
		return o.finalTags()
	}
	own := []*eval.Value{eval.Merge()}
	if kept := o.keptParts(); len(kept) > 0 {
		own = o.values(&hclsyntax.FunctionCallExpr{Name: "merge", Args: kept})
	}
	if o.Provider != nil || len(o.rows) == 0 {
		return own
	}
	sets := ordered.Collect(ordered.Collect(o.rows, table.Row.InEnvironments), table.Row.TagSets)
	for _, defaults := range ordered.Distinct(ordered.Map(sets, func(set table.TagSet) *eval.Value { return set.Defaults })) {
		for _, tags := range own {
			all = append(all, eval.Merge(defaults, tags.Tags()))
		}
	}
	return all
}

// override writes a new value over the one that the place gets. all are the tags that come of it.
func (o *ownPlace) override(key string, operations settings.Operations, all []*eval.Value) {
	v, isSet := operations.Set[key]
	all = ordered.Without(all, func(tags *eval.Value) bool {
		e, _ := tags.Entry(key)
		k, isLiteral := table.LiteralKeyAt(e.At)
		return o.pass.operatedOn(e) || (isLiteral && v.Is(e.At.Attr.File, k.Value()))
	})
	if len(all) == 0 {
		return // it has the value, or gets it where that is written
	}

	// One value in the block can stand only for a change that is the same wherever it has the key.
	var outcomes []string
	isOutdated := v.Expression
	for _, tags := range all {
		old, known := cmp.Or(tags.Get(key), &eval.Value{}).String()
		outcomes = append(outcomes, operations.NewValue(key, old))
		isReplaced := (known || isSet) && operations.NewValue(key, old) != old
		if isReplaced && tags.Get(key) != nil {
			isOutdated = true
		}
	}
	var b *diag.Blocker
	if !isSet {
		v = settings.Value{Key: key, Text: outcomes[0]}
	}
	if !allHave(all, key) {
		b = diag.HeldBack.Blocks("it is not sure to have that key; change it in the shared map, or use --tag")
	} else if len(ordered.Distinct(outcomes)) > 1 && !isSet {
		b = diag.HeldBack.Blocks("its value comes from a shared map, and differs from one run to another; change it there")
	}
	if isOutdated && o.wants(diag.OutdatedValue) {
		d := o.at().OnKey(key).Says(diag.OutdatedValue, "%q has an outdated value", key)
		o.write(d, v, splice.MapChange{}, cmp.Or(b, o.inUse(key, operations, false)))
	}
}

// filterOut keeps a key out of the shared maps that the place merges. A key that is renamed is read from there under its old name.
func (o *ownPlace) filterOut(key string, operations settings.Operations) {
	keepsKey := func(m *eval.Value) bool { return o.pass.afterOperations(m).Get(key) != nil }
	var change splice.MapChange
	var value settings.Value
	for _, part := range o.keptParts() {
		if isWrittenOut(part) || !slices.ContainsFunc(o.values(part), keepsKey) {
			continue
		}
		shared := part
		if loop, isLoop := part.(*hclsyntax.ForExpr); isLoop && splice.FilterOf(o.site.Attr, loop.CollExpr, key).Loop == loop {
			shared = loop.CollExpr
		}
		filter := splice.FilterOf(o.site.Attr, shared, key)
		filter.MayBeNull = slices.ContainsFunc(o.values(shared), (*eval.Value).Nullable)
		change.Filter = append(change.Filter, filter)
		value = o.read(shared, key)
	}

	// A shared map that comes in the same run has its filter already. Any other key is the provider's, or a called module's.
	to := operations.Renamed(key)
	isSure := allHave(o.overridable(), key)
	if len(change.Filter) == 0 {
		if o.newSource() == nil || operations.Removes(key) || o.ownTag(key) != nil || o.getsFromSource(to) {
			return
		}
		value, isSure = o.readNewSource(key, to)
	}

	d := o.at().OnKey(key)
	b := o.inUse(key, operations, true)
	switch {
	case operations.Removes(key):
		if o.wants(diag.ForbiddenKey) {
			o.propose(d.Says(diag.ForbiddenKey, "the key %q is no longer wanted", key), change, b)
		}
	case !o.wants(diag.RenamedKey):
	case o.ownTag(key) != nil:
		o.propose(d.Says(diag.RenamedKey, "the key %q is to become %q", key, to), change, b)
	default:
		if set, isSet := operations.Set[to]; isSet {
			value = set
		}
		if value.Text == "" || !isSure {
			b = diag.HeldBack.Blocks("it is not sure to have that key; rename it in the shared map")
		}
		value.Key = to
		o.write(d.Says(diag.RenamedKey, "the key %q is to become %q", key, to), value, change, b)
	}
}

// read returns the expression for a key of a map in the place's argument. It is empty unless that is sure to work.
func (o *ownPlace) read(m hclsyntax.Expression, key string) (v settings.Value) {
	text := string(m.Range().SliceBytes(o.site.Attr.File.Src))
	if _, isConditional := m.(*hclsyntax.ConditionalExpr); isConditional {
		text = "(" + text + ")"
	}
	if allHave(o.values(m), key) {
		v, _ = settings.ParseOwnValue(text + "[" + splice.Quote(key) + "]")
	}
	return v
}

// readNewSource is read for the shared map that the same run merges in. Some callers may pass that the key's new name already.
func (o *ownPlace) readNewSource(key, to string) (v settings.Value, isSure bool) {
	s := o.newSource()
	maps := ordered.Map(o.pass.Table.RunInstances(o.Module), s.Value)
	text := s.Text + "[" + splice.Quote(key) + "]"
	if !allHave(maps, key) {
		text = fmt.Sprintf("try(%s[%s], %s)", s.Text, splice.Quote(to), text)
	}
	v, _ = settings.ParseOwnValue(text)
	return v, ordered.All(maps, func(m *eval.Value) bool { return m.Has(key) || m.Has(to) })
}

func allHave(maps []*eval.Value, key string) bool {
	return ordered.All(maps, func(m *eval.Value) bool { return m.Tags().Has(key) })
}

// isWrittenOut reports whether all the keys of a map stand in its expression, where the operations reach them.
func isWrittenOut(m hclsyntax.Expression) bool {
	switch m := syntax.Bare(m).(type) {
	case *hclsyntax.ObjectConsExpr, *hclsyntax.LiteralValueExpr:
		return true
	case *hclsyntax.ConditionalExpr:
		return isWrittenOut(m.TrueResult) && isWrittenOut(m.FalseResult)
	case *hclsyntax.FunctionCallExpr:
		return (m.Name == "merge" || m.Name == "tomap") && ordered.All(m.Args, isWrittenOut)
	}
	return false
}

// inUse holds back a change to a key of the place that something selects by.
func (o *ownPlace) inUse(key string, operations settings.Operations, whole bool) *diag.Blocker {
	return o.pass.inUse(&writtenTag{Tag: written.Tag{Key: key}, destination: &destination{targets: o.rows}, operations: operations}, whole)
}
