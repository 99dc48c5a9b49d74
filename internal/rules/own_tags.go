package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/tags/written"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// ownTags writes tags in the blocks that --at names, or that are new where a shared edit would change old ones. There it overrides what comes from a shared map.
// It reports under missing-key and the rules of the operations. With --at aws_sqs_queue.jobs --set-value Owner=web:
//
//	tags = local.tags  =>  tags = merge(local.tags, { Owner = "web" })
var ownTags = &Check{
	Requires: []*Check{missingTags, tagValues, outdatedValue, forbiddenKey, outdatedMap}, // they see to the keys that a block writes itself
	Propose: func(p *Pass) {
		places := p.pickedPlaces()
		if p.Plan.Scope() != nil && len(p.Settings.At) == 0 {
			places = ordered.Collect(p.placesOfNewRows(), p.ownPlaces)
		}
		for _, o := range places {
			o.addValues()
			o.overrideShared()
		}
	},
}

// addValues gives the place each value that is asked for, unless it has it.
func (o *ownPlace) addValues() {
	s := o.pass.Settings
	var asked []settings.Value
	for _, entry := range o.entries() {
		if s.OperationsOnly {
			asked = append(asked, s.ValuesIn(entry.Name)...)
		} else {
			asked = append(asked, reach.Wanted(s, entry)...)
		}
	}
	keys, byKey := ordered.Group(asked, func(v settings.Value) string { return o.family.Key(v.Key) })
	for _, key := range keys {
		first := byKey[key][0]
		agreeing := ordered.Filter(byKey[key], func(v settings.Value) bool { return v.Text == first.Text })
		if key != "" && o.wants(diag.MissingKey) {
			o.addValue(first.As(o.family), len(agreeing) >= len(o.entries()))
		}
	}
}

// addValue is told whether all the entry modules that lead to the place ask for this value.
func (o *ownPlace) addValue(v settings.Value, byAll bool) {
	wanted := o.pass.Table.ValueOf(o.Module, v)

	// What the config asks of all resources leaves another value as it is. A tag for this very block takes its place.
	overrides := o.pass.Settings.OperationsOnly
	isGiven := func(tags *eval.Value) bool {
		return tags.Has(v.Key) && (!overrides || tags.Get(v.Key).Same(wanted))
	}
	d := o.at().OnKey(v.Key)
	own := o.ownTag(v.Key)
	switch {
	case own != nil:
		isToChange := o.pass.operationsOn(v.Key, o.entries(), o.family).Any()
		if overrides && !isToChange && !v.Is(own.ValueAttr.File, own.Value) && !ordered.All(o.finalTags(), isGiven) {
			o.pass.Plan.Warn(d.Says(diag.HeldBack, "it already gives %q another value, which is kept; %s with the same --at if that is wrong", v.Key, v.HowToSet()))
		}
	case ordered.All(o.finalTags(), isGiven) && !o.mapsMayChange(v.Key), o.getsFromSource(v.Key):
	case !byAll:
		o.pass.Plan.Warn(d.Says(diag.HeldBack, "not given %q: the root modules that use it ask for different values; name the call instead", v.Key))
	default:
		o.write(d.Says(diag.MissingKey, "it lacks the tag %q", v.Key), v, splice.MapChange{}, nil)
	}
}

// getsFromSource reports whether the other edits bring it a key: with the shared tags, or by a rename.
func (o *ownPlace) getsFromSource(key string) bool {
	return len(o.rows) > 0 && ordered.All(o.rows, func(row table.Row) bool {
		return ordered.All(row.TagSets(), func(set table.TagSet) bool {
			return o.pass.afterOperations(o.pass.Planner.Forecast.Tags(row, set)).Has(key) && (o.pass.Plan.Gains(row) || !set.Final.Has(key))
		})
	})
}

// ownTag returns the tag of a key that the place writes itself, or nil.
func (o *ownPlace) ownTag(key string) *written.Tag {
	for _, tag := range written.Find(o.pass.Table, o.Module, mayHoldObject, func(found string) bool { return found == key }) {
		if o.holds(tag) && tag.Value != nil {
			return &tag
		}
	}
	return nil
}

// holds reports whether a tag is written in the place.
func (o *ownPlace) holds(tag written.Tag) bool {
	return tag.Place.Module == o.Module && (tag.Place.Attr == o.site.Attr || (tag.Target != nil && tag.Target == o.Target))
}

// write gives the place a tag that wins over its shared maps, together with another change to it.
func (o *ownPlace) write(d *diag.Diagnostic, v settings.Value, with splice.MapChange, b *diag.Blocker) {
	if why := reach.UnusableIn(o.pass.Table, o.Module, o.Decl, v); why != "" {
		b = diag.NotRewritten.Blocks("%s", why)
	}
	pair := v.Pair()
	if o.form != catalog.Map {
		o.writeElement(d, pair, b)
		return
	}

	// It joins the last literal, unless a later map may have the key.
	with.Over = []splice.Pair{pair}
	for _, part := range slices.Backward(o.parts()) {
		if object, isLiteral := syntax.Bare(part).(*hclsyntax.ObjectConsExpr); isLiteral && len(object.Items) > 0 {
			with.Over = nil
			with.Insert = []splice.Insertion{{Object: object, Pair: pair}}
			break
		}
		if slices.ContainsFunc(o.values(part), func(m *eval.Value) bool { return m.Tags().Open || m.Get(v.Key) != nil }) {
			break
		}
	}
	o.propose(d, with, b)
}

// writeElement adds a tag block, or an element to a list of keys and values. Neither may repeat a key.
func (o *ownPlace) writeElement(d *diag.Diagnostic, pair splice.Pair, b *diag.Blocker) {
	mayRepeat := func(tags *eval.Value) bool { return tags.Open || tags.Get(pair.Key) != nil }
	if slices.ContainsFunc(o.finalTags(), mayRepeat) {
		b = cmp.Or(b, diag.HeldBack.Blocks("a shared map may bring that key too, and it must not be set twice; make the change by hand"))
	}
	key := splice.Quote(pair.Key)
	if o.form == catalog.TagBlocks {
		lines := fmt.Sprintf("tag {\n  key                 = %s\n  value               = %s\n  propagate_at_launch = true\n}", key, pair.Written())
		o.proposeFix(d, edit.Fix{Edits: splice.AddBlock(o.missing.Holder, lines)}, b)
		return
	}
	element := fmt.Sprintf("{ key = %s, value = %s }", key, pair.Written())
	o.proposeFix(d, edit.Changing(o.site.Attr, o.missing, splice.MapChange{Elements: []string{element}}), b)
}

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
	// One value in the block can stand only for a change that is the same wherever it has the key.
	v, isSet := operations.Set[key]
	all = ordered.Without(all, func(tags *eval.Value) bool {
		e, _ := tags.Entry(key)
		k, isLiteral := table.LiteralKeyAt(e.At)
		return o.pass.operatedOn(e) || (isLiteral && v.Is(e.At.Attr.File, k.Value()))
	})
	if len(all) == 0 {
		return // it has the value, or gets it where that is written
	}
	var outcomes []string
	isOutdated := v.Expression
	for _, tags := range all {
		old, known := cmp.Or(tags.Get(key), &eval.Value{}).String()
		outcomes = append(outcomes, operations.NewValue(key, old))
		isOutdated = isOutdated || (operations.NewValue(key, old) != old && (known || isSet) && tags.Get(key) != nil)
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
	var change splice.MapChange
	var value settings.Value
	for _, part := range o.keptParts() {
		if isWrittenOut(part) || !slices.ContainsFunc(o.values(part), func(m *eval.Value) bool { return o.pass.afterOperations(m).Get(key) != nil }) {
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
	return o.pass.inUse(&writtenTag{Tag: written.Tag{Key: key}, targets: o.rows, operations: operations}, whole)
}
