package rules

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/fix/guard"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// findTags lists the written tags that an operation concerns, for the checks that carry those out.
// It warns of the ones that are not written out, such as a key that comes from a file.
var findTags = &Check{
	Name:     "find tags",
	Requires: []*Check{missingTags}, // a map that its edits bring to resources is tags too
	Run: func(p *Pass) {
		operations := p.Settings.Operations
		if !operations[catalog.Tags].Any() {
			return
		}
		concerned := func(key string) bool {
			return operations[catalog.Tags].Concerns(key) || operations[catalog.Labels].Concerns(key)
		}
		p.writtenAt = map[diag.Position]*writtenTag{}
		for _, m := range p.Code.Modules {
			if m.Broken() || m.Installed {
				continue
			}
			for _, w := range p.Code.WrittenTags(m, mayHoldObject, concerned) {
				if tag := p.asTag(w); tag != nil && tag.operations.Concerns(w.Key) {
					p.written, p.writtenAt[diag.PositionAt(w.Place)] = append(p.written, tag), tag
				}
			}
		}
		warnOfUnwritten(p)
	},
}

func mayHoldObject(text []byte) bool { return bytes.ContainsRune(text, '{') }

// A writtenTag is a tag in the code, with what becomes of it.
type writtenTag struct {
	table.WrittenTag
	uses       []table.Use
	targets    []table.Instance
	family     catalog.Family // labels if it is ever used as those, since their spelling is the stricter
	operations settings.Operations

	renaming         *edit.Proposal
	removed, changed bool
}

// asTag returns nil for a key in a map that is not tags.
func (p *Pass) asTag(w table.WrittenTag) *writtenTag {
	tag, isTag := &writtenTag{WrittenTag: w, uses: p.Code.UsesOf(p.After().Flow, w)}, false
	for _, u := range tag.uses {
		switch {
		case u.SetsTags():
			isTag, tag.targets = true, append(tag.targets, u.Targets()...)
			if madeIntoLabels := u.Traits&flow.Mapped != 0 && u.Traits&flow.Filtered == 0; !madeIntoLabels {
				tag.family = max(tag.family, u.Family())
			}
		case u.Kind == table.AsPlannedTags:
			for f := range catalog.Families {
				if p.Uses(table.ModuleFamily{Module: u.Module, Family: f}) {
					isTag, tag.family = true, max(tag.family, f)
				}
			}
		}
	}
	if tag.operations = p.Settings.Operations[tag.family]; !isTag {
		return nil
	}
	return tag
}

// newKey is its key once the edits so far are made.
func (w *writtenTag) newKey() string {
	if w.renaming != nil {
		return w.operations.Renamed(w.Key)
	}
	return w.Key
}

// wants reports whether a rule applies to the place, and to something that gets the tag.
func (p *Pass) wants(w *writtenTag, rule *diag.Rule) bool {
	wanted := func(i table.Instance) bool { return i.Wants(rule) && !p.Code.BelowSkipped(i.In) }
	return !p.Code.Exempt(diag.PositionAt(w.Place), rule) && (len(w.targets) == 0 || slices.ContainsFunc(w.targets, wanted))
}

// at starts a diagnostic at a place, about all that gets the tag.
func (w *writtenTag) at(place eval.Place) *diag.Diagnostic {
	d := diag.AtPlace(place).OnKey(w.Key)
	for _, i := range w.targets {
		d.Affecting(i.Affected())
	}
	return d
}

// operationBlocker returns why a change to a tag at a place must not be made. judged says which uses its check has seen to.
func (p *Pass) operationBlocker(w *writtenTag, d *diag.Diagnostic, keys guard.Keys, judged func(table.Use) bool) *diag.Blocker {
	borrowed := func(f *module.VarFile) bool { return f.Borrowed && f.File.File == d.File }
	if slices.ContainsFunc(d.Module.VarFiles, borrowed) {
		return diag.NotRewritten.Blocks("this file lies outside the module, and may serve others; name it with --var-file")
	}
	if b := p.Refusal(d); b != nil {
		return b
	}
	if a := table.TerragruntRead(w.Place.Module, w.Key); a != nil && w.Place.Module.ConfigOf(w.Place.Attr.File) != nil {
		line, _ := a.File.Position(a.Start)
		return diag.HeldBack.Blocks("%q may be read in %s:%d; change both by hand", w.Key, a.File.Path, line)
	}
	keys.Now, keys.Added = eval.Merge(), cmp.Or(keys.Added, eval.Merge())
	change := guard.Change{Site: w.Site, Family: w.family, In: func(*eval.Instance) guard.Keys { return keys }}
	for _, u := range w.uses {
		if judged(u) {
			continue
		}
		if b := guard.New(p.Plan).CheckUse(change, u); b != nil {
			return b
		}
	}
	return p.inUse(w, len(keys.Removed) > 0)
}

// alters records that an edit changes the tags of all that gets one.
func (p *Pass) alters(w *writtenTag) {
	for _, i := range w.targets {
		p.Alter(i)
	}
}

// together groups the tags of one key that meet, on a target or in an argument. One of them alone would leave the two apart.
func together(tags []*writtenTag) (groups [][]*writtenTag) {
	type meeting struct {
		key    string
		target *table.Target
		attr   *syntax.Attr
	}
	meetings, at := map[*writtenTag][]meeting{}, map[meeting][]*writtenTag{}
	for _, w := range tags {
		key := w.operations.Renamed(w.Key)
		for _, i := range w.targets {
			meetings[w] = append(meetings[w], meeting{key: key, target: i.Target})
		}
		for _, u := range w.uses {
			if u.Kind == table.OneKey && u.Key == w.Key {
				meetings[w] = append(meetings[w], meeting{key: key, attr: u.Attr})
			}
		}
		for _, m := range meetings[w] {
			at[m] = append(at[m], w)
		}
	}
	grouped := map[*writtenTag]bool{}
	for _, first := range tags {
		var group []*writtenTag
		for queue := []*writtenTag{first}; len(queue) > 0; queue = queue[1:] {
			if w := queue[0]; !grouped[w] {
				grouped[w], group = true, append(group, w)
				for _, m := range meetings[w] {
					queue, at[m] = append(queue, at[m]...), nil
				}
			}
		}
		if group != nil {
			groups = append(groups, group)
		}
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
			proposals = append(proposals, p.Propose(a.diagnostic, a.fix))
		}
		p.Join(proposals)
		return proposals
	}
	cause := attempts[blocked]
	line, _ := cause.diagnostic.File.Position(cause.diagnostic.Offset)
	waiting := diag.HeldBack.Blocks("it has to change together with %s:%d, which is held back", cause.diagnostic.File.Path, line)
	for _, a := range attempts {
		p.Warn(a.diagnostic.NotFixed(cmp.Or(a.blocker, waiting)))
	}
	return nil
}

func warnOfUnwritten(p *Pass) {
	type keyOn struct {
		target *table.Target
		label  string // a key in any spelling
	}
	written := map[keyOn]bool{}
	for _, w := range p.written {
		for _, i := range w.targets {
			written[keyOn{i.Target, catalog.Labels.Key(w.Key)}] = true
		}
	}
	for i, tags := range p.finalTags(diag.NotRewritten) {
		o := p.Settings.Operations[i.Family]
		for _, e := range tags.Entries {
			value, known := e.Value.String()
			outdated := o.Renamed(e.Key) != e.Key || o.Removes(e.Key) || (known && o.NewValue(e.Key, value) != value)
			if outdated && p.writtenAt[diag.PositionAt(e.At)] == nil && !written[keyOn{i.Target, catalog.Labels.Key(e.Key)}] {
				p.refuse(i, e, i.Cause(e.At).Says(diag.NotRewritten, "%q is to change, but is not written out as a key; change it by hand", e.Key))
			}
		}
	}
}

// operatedOn reports whether an edit renames or removes a tag, or changes its value.
func (p *Pass) operatedOn(e eval.Entry) bool {
	w := p.writtenAt[diag.PositionAt(e.At)]
	return w != nil && (w.renaming != nil || w.removed || w.changed)
}

// afterOperations returns some tags as the renames, removals and new values leave them.
func (p *Pass) afterOperations(tags *eval.Value) *eval.Value {
	if !slices.ContainsFunc(tags.Entries, p.operatedOn) {
		return tags
	}
	var entries []eval.Entry
	for _, e := range tags.Entries {
		if w := p.writtenAt[diag.PositionAt(e.At)]; p.operatedOn(e) && !w.removed {
			value, known := e.Value.String()
			_, isSet := w.operations.Set[w.newKey()]
			if e.Key = w.newKey(); w.changed && (known || isSet) {
				e.Value = eval.Text(w.operations.NewValue(e.Key, value))
			}
			entries = append(entries, e)
		}
	}
	return eval.Merge(tags.Without(func(key string) bool { e, _ := tags.Entry(key); return p.operatedOn(e) }), eval.MapOf(entries))
}

// removing is edit.Removing, which cannot know that a listed remote module needs no tags argument.
func (p *Pass) removing(m *module.Module, a *syntax.Attr, change splice.MapChange) edit.Fix {
	fix := edit.Removing(m, a, change)
	if t := p.Code.Target(m.Owner(a)); t != nil && t.Site.Attr == a && t.Remote.Input != "" && len(t.Blocks) == 1 {
		fix.Change.Optional = true
	}
	return fix
}
