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

// ownTags writes tags in the blocks that --at names, or that are new where a shared edit would change old ones.
// There it overrides what comes from a shared map. It reports under missing-key and the rules of the operations.
// With --at aws_sqs_queue.jobs --set-value Owner=web:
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
			d.Says(diag.HeldBack, "it already gives %q another value, which is kept; %s with the same --at if that is wrong", v.Key, v.HowToSet())
			o.pass.Plan.Warn(d)
		}
	case ordered.All(o.finalTags(), isGiven) && !o.mapsMayChange(v.Key), o.getsFromSource(v.Key):
	case !byAll:
		d.Says(diag.HeldBack, "not given %q: the root modules that use it ask for different values; name the call instead", v.Key)
		o.pass.Plan.Warn(d)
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
	byKey := o.pass.tagsOf.Of(o.Module, func() map[string][]written.Tag {
		all := written.Find(o.pass.Table, nil, o.Module, mayHoldObject, func(string) bool { return true })
		_, byKey := ordered.Group(all, func(tag written.Tag) string { return tag.Key })
		return byKey
	})
	for _, tag := range byKey[key] {
		if o.holds(tag) && tag.Value != nil {
			return &tag
		}
	}

	// A template may give the key.
	for _, tag := range o.pass.written {
		if tag.Key == key && o.holds(tag.Tag) && tag.Value != nil {
			return &tag.Tag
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

const staticTag = `tag {
  key                 = %s
  value               = %s
  propagate_at_launch = true
}`

// writeElement adds a tag block, or an element to a list of keys and values. Neither may repeat a key.
func (o *ownPlace) writeElement(d *diag.Diagnostic, pair splice.Pair, b *diag.Blocker) {
	mayRepeat := func(tags *eval.Value) bool { return tags.MayHave(pair.Key) }
	if slices.ContainsFunc(o.finalTags(), mayRepeat) {
		b = cmp.Or(b, diag.HeldBack.Blocks("a shared map may bring that key too, and it must not be set twice; make the change by hand"))
	}
	key := splice.Quote(pair.Key)
	if o.form == catalog.TagBlocks {
		lines := fmt.Sprintf(staticTag, key, pair.Written())
		o.proposeFix(d, edit.Fix{Edits: splice.AddBlock(o.missing.Holder, lines)}, b)
		return
	}
	element := fmt.Sprintf("{ key = %s, value = %s }", key, pair.Written())
	o.proposeFix(d, edit.Changing(o.site.Attr, o.missing, splice.MapChange{Elements: []string{element}}), b)
}
