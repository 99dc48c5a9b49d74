package rules

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/fix/guard"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/tags/written"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// findTags lists the written tags that an operation concerns, for the checks that carry those out.
var findTags = &Check{
	Requires: []*Check{missingTags}, // a map that its edits bring to resources is tags too
	Propose: func(p *Pass) {
		if !p.Settings.HasOperations() {
			return
		}
		named := p.pickedPlaces()
		p.writtenAt = map[diag.Position]*writtenTag{}
		for _, m := range p.Table.Modules {
			isLeftOut := p.searched != nil && !p.searched[m.Dir]
			if m.Broken() || m.Installed || isLeftOut {
				continue
			}
			entries := entriesOf(p.Table, m, nil)
			concerned := func(key string) bool {
				return p.operationsOn(key, entries, catalog.Tags).Any() || p.operationsOn(key, entries, catalog.Labels).Any()
			}
			for _, found := range written.Find(p.Table, p.Plan.After().Flow, m, mayHoldObject, concerned) {
				if len(p.Settings.At) > 0 && !slices.ContainsFunc(named, func(o *ownPlace) bool { return o.holds(found) }) {
					continue
				}
				if tag := p.asTag(found); tag != nil && tag.operations.Any() && p.mayChangeAll(tag) {
					p.written = append(p.written, tag)
					p.writtenAt[diag.PositionAt(tag.Place)] = tag
				}
			}
		}
		p.findGaining()
	},
}

// mayHoldObject spares parsing the many arguments whose only braces are those of a template.
func mayHoldObject(text []byte) bool {
	return bytes.Count(text, []byte("{")) > bytes.Count(text, []byte("${"))
}

// findGaining notes the rows that get one of the written tags with the source which the same run brings them.
func (p *Pass) findGaining() {
	for _, row := range p.Table.Rows {
		if len(p.written) == 0 || p.Settings.OperationsOnly || !p.Plan.Gains(row) {
			continue
		}
		for _, e := range p.Planner.Forecast.Source(row.In, row.Family).Entries {
			if tag := p.writtenAt[diag.PositionAt(e.At)]; tag != nil {
				tag.gaining = append(tag.gaining, row)
			}
		}
	}
}

// entriesOf returns the entry modules of some rows, or if there are none, those that lead to a module.
func entriesOf(tab *table.Table, m *module.Module, rows []table.Row) []*module.Module {
	if len(rows) > 0 {
		return ordered.Distinct(ordered.Map(rows, func(row table.Row) *module.Module { return row.In.Entry() }))
	}
	return ordered.Distinct(ordered.Map(tab.Instances(m), (*eval.Instance).Entry))
}

// operationsOn returns those of the first entry module that concern a key, or none.
// If another one asks for something else, the check of the result holds the edit back.
func (p *Pass) operationsOn(key string, entries []*module.Module, f catalog.Family) settings.Operations {
	for _, entry := range entries {
		if o := p.Settings.OperationsIn(entry.Name, f); o.Concerns(key) {
			return o
		}
	}
	return settings.Operations{}
}

// mayChangeAll reports whether each row that gets a tag is in the plan's scope.
func (p *Pass) mayChangeAll(tag *writtenTag) bool {
	return ordered.All(tag.targets, func(row table.Row) bool { return p.Plan.MayChange(row, tag.Key) })
}

// A writtenTag is a tag in the code, with what becomes of it.
type writtenTag struct {
	written.Tag
	*destination
	operations settings.Operations

	renaming         *edit.Proposal
	removed, changed bool
}

// A holder is the map, list or block that some tags stand in.
type holder struct {
	site   flow.Site
	path   flow.Path
	isList bool
	block  *syntax.Block
}

// A destination is where the tags of one holder go.
type destination struct {
	uses    []table.Use
	targets []table.Row
	gaining []table.Row // that other edits of the run bring it to
	entries []*module.Module
	family  catalog.Family // labels if they are ever used as those, since their spelling is the stricter
}

// asTag returns nil for a key in a map that is not tags.
func (p *Pass) asTag(found written.Tag) *writtenTag {
	in := holder{found.Site, found.Path, found.Element != nil, found.Block}
	to := p.destinations.Of(in, func() *destination { return p.destinationOf(found) })
	if to == nil {
		return nil
	}
	return &writtenTag{Tag: found, destination: to, operations: p.operationsOn(found.Key, to.entries, to.family)}
}

// destinationOf returns nil for a map that is not tags.
func (p *Pass) destinationOf(found written.Tag) *destination {
	to := &destination{uses: written.Uses(p.Table, p.Plan.After().Flow, found)}
	isTag := false
	for _, u := range to.uses {
		if u.SetsTags() {
			isTag = true
			to.targets = append(to.targets, u.Rows()...)

			// What a for expression makes into labels need not be spelled as one.
			if madeIntoLabels := u.Traits&flow.Mapped != 0 && u.Traits&flow.Filtered == 0; !madeIntoLabels {
				to.family = max(to.family, u.Family())
			}
		}
		for f := range catalog.Families {
			if u.Kind == table.AsPlannedTags && p.Plan.Uses(table.ModuleFamily{Module: u.Module, Family: f}) {
				isTag = true
				to.family = max(to.family, f)
			}
		}
	}
	if !isTag {
		return nil
	}
	to.entries = entriesOf(p.Table, found.Place.Module, to.targets)
	return to
}

// newKey is its key once the edits so far are made.
func (tag *writtenTag) newKey() string {
	if tag.renaming != nil {
		return tag.operations.Renamed(tag.Key)
	}
	return tag.Key
}

// wants reports whether a rule applies to the place, and to something that gets the tag.
func (p *Pass) wants(tag *writtenTag, rule *diag.Rule) bool {
	wanted := func(row table.Row) bool {
		return row.Wants(rule) && (!p.Table.BelowSkipped(row.In) || p.Table.Spare(row.In.Entry()))
	}
	return !p.Table.Exempt(diag.PositionAt(tag.Place), rule) && (len(tag.targets) == 0 || slices.ContainsFunc(tag.targets, wanted))
}

// at starts a diagnostic at a place, about all that gets the tag.
func (tag *writtenTag) at(place eval.Place) *diag.Diagnostic {
	d := diag.AtPlace(place).OnKey(tag.Key)
	for _, row := range tag.targets {
		d.Affecting(row.Affected())
	}
	return d
}

// operationBlocker returns why a change to a tag at a place must not be made. judged says which uses its check has seen to.
func (p *Pass) operationBlocker(tag *writtenTag, d *diag.Diagnostic, keys guard.Keys, judged func(table.Use) bool) *diag.Blocker {
	if d.Module.Borrows(d.File) {
		return diag.NotRewritten.Blocks("this file lies outside the module, and may serve others; name it with --var-file")
	}
	if b := p.Plan.Refusal(d); b != nil {
		return b
	}
	if b := p.wrapperBlocker(tag, keys); b != nil {
		return b
	}
	if isResource := tag.Block != nil && tag.Block.Parent == nil; isResource && len(keys.Removed) > 0 {
		if b := p.mustOutlive(tag.Target.Decl); b != nil {
			return b
		}
	}
	if b := p.inUse(tag, len(keys.Removed) > 0); b != nil {
		return b
	}
	if p.Plan.Released(d) {
		return nil
	}

	// Ask the guard about each use that is left.
	keys.Now = eval.Merge()
	keys.Added = cmp.Or(keys.Added, eval.Merge())
	change := guard.Change{Site: tag.Site, Family: tag.family, In: func(*eval.Instance) guard.Keys { return keys }}
	for _, u := range tag.uses {
		if judged(u) || u.CheckSees() || (len(keys.Added.Entries) == 0 && u.FiltersOut(tag.Key)) {
			continue
		}
		if b := guard.New(p.Plan).CheckUse(change, u); b != nil {
			return b
		}
	}
	return nil
}

// mustOutlive returns why a resource that is one tag must not be destroyed, as it is when its key goes or changes, or nil.
func (p *Pass) mustOutlive(d *module.Decl) *diag.Blocker {
	isImported := func(m *module.Module) bool {
		return slices.ContainsFunc(importsOf(p.Table, m), func(i importBlock) bool { return i.To == d.Ref })
	}
	switch {
	case len(d.Module.Mentions(d.Ref)) > 0:
		return diag.HeldBack.Blocks("other code refers to this resource; change both by hand")
	case syntax.IsTrue(d.Lifecycle("prevent_destroy")):
		return diag.HeldBack.Blocks("that would destroy this resource, which prevent_destroy forbids; change it by hand")
	case slices.ContainsFunc(p.Table.Modules, isImported):
		return diag.HeldBack.Blocks("an import block leads to this resource; remove that once it is applied")
	}
	return nil
}

// together groups the tags of one key that meet, on a target or in an argument. One of them alone would leave the two apart.
func together(tags []*writtenTag) (groups [][]*writtenTag) {
	type meeting struct {
		key    string
		target *table.Target
		entry  *module.Module // root modules do not hold each other back
		attr   *syntax.Attr
	}

	// Note where each tag meets others.
	meetings := map[*writtenTag][]meeting{}
	at := map[meeting][]*writtenTag{}
	for _, tag := range tags {
		key := tag.operations.Renamed(tag.Key)
		for _, row := range slices.Concat(tag.targets, tag.gaining) {
			meetings[tag] = append(meetings[tag], meeting{key: key, target: row.Target, entry: row.In.Entry()})
		}
		for _, u := range tag.uses {
			if u.Kind == table.OneKey && u.Key == tag.Key {
				meetings[tag] = append(meetings[tag], meeting{key: key, attr: u.Attr})
			}
		}
		for _, m := range meetings[tag] {
			at[m] = append(at[m], tag)
		}
	}

	// A group is all that can be reached from one tag, by way of meetings.
	grouped := map[*writtenTag]bool{}
	for _, first := range tags {
		if grouped[first] {
			continue
		}
		groups = append(groups, ordered.Closure([]*writtenTag{first}, func(tag *writtenTag) (met []*writtenTag) {
			grouped[tag] = true
			for _, m := range meetings[tag] {
				met = append(met, at[m]...)
				at[m] = nil
			}
			return met
		}))
	}
	return groups
}

// An attempt is one of several edits that are made together or not at all.
type attempt struct {
	diagnostic *diag.Diagnostic
	fix        edit.Fix
	blocker    *diag.Blocker
}

// proposeAll returns the proposals in order, or nil if one is blocked. Then each gets a warning.
func (p *Pass) proposeAll(attempts []attempt) (proposals []*edit.Proposal) {
	blocked := slices.IndexFunc(attempts, func(a attempt) bool { return a.blocker != nil })
	if blocked < 0 {
		for _, a := range attempts {
			proposals = append(proposals, p.Plan.Propose(a.diagnostic, a.fix))
		}
		edit.Join(proposals)
		return proposals
	}
	cause := attempts[blocked]
	line, _ := cause.diagnostic.File.Position(cause.diagnostic.Offset)
	waiting := diag.HeldBack.Blocks("it has to change together with %s:%d, which is held back", cause.diagnostic.File.Path, line)
	waiting.Lasting = slices.ContainsFunc(attempts, func(a attempt) bool { return a.blocker != nil && a.blocker.Lasting })
	for _, a := range attempts {
		p.Plan.Warn(a.diagnostic.NotFixed(cmp.Or(a.blocker, waiting)))
	}
	return nil
}

// operatedOn reports whether an edit renames or removes a tag, or changes its value.
func (p *Pass) operatedOn(e eval.Entry) bool {
	tag := p.writtenAt[diag.PositionAt(e.At)]
	return tag != nil && (tag.renaming != nil || tag.removed || tag.changed)
}

// afterOperations returns some tags as the renames, removals and new values leave them.
func (p *Pass) afterOperations(tags *eval.Value) *eval.Value {
	if !slices.ContainsFunc(tags.Entries, p.operatedOn) {
		return tags
	}
	var entries []eval.Entry
	for _, e := range tags.Entries {
		if tag := p.writtenAt[diag.PositionAt(e.At)]; p.operatedOn(e) && !tag.removed {
			value, known := e.Value.String()
			set, isSet := tag.operations.Set[tag.newKey()]
			e.Key = tag.newKey()
			if tag.changed && set.Expression {
				e.Value = &eval.Value{}
			} else if tag.changed && (known || isSet) {
				e.Value = eval.Text(tag.operations.NewValue(e.Key, value))
			}
			entries = append(entries, e)
		}
	}
	return eval.Merge(tags.Without(func(key string) bool { e, _ := tags.Entry(key); return p.operatedOn(e) }), eval.MapOf(entries))
}

// removing is edit.Removing, which cannot know that a listed remote module needs no tags argument.
func (p *Pass) removing(m *module.Module, a *syntax.Attr, change splice.MapChange) edit.Fix {
	fix := edit.Removing(m, a, change)
	if t := p.Table.Target(m.Owner(a)); t != nil && t.Site.Attr == a && t.Remote.Input != "" && len(t.Blocks) == 1 {
		fix.Change.Optional = true
	}
	return fix
}
