package analyze

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
	"github.com/tagfix/tagfix/internal/syntax"
)

const reservedPrefix = "aws:"

func reserved(key string) bool {
	return len(key) >= len(reservedPrefix) && strings.EqualFold(key[:len(reservedPrefix)], reservedPrefix)
}

// mayHoldReserved reports whether text has a string that starts with the prefix. ARNs have it in the middle.
func mayHoldReserved(text []byte) bool {
	for _, start := range []string{`"a`, `"A`} {
		for rest := text; ; {
			_, after, found := bytes.Cut(rest, []byte(start))
			if !found {
				break
			}
			if rest = after; reserved("a" + string(after[:min(len(after), 3)])) {
				return true
			}
		}
	}
	return false
}

// reservedKeys removes the aws: keys that are set, and leaves those that are read.
func (g *group) reservedKeys() {
	if !g.enabled(ReservedKey) {
		return
	}
	g.flow.Settle()
	for _, m := range g.modules {
		if m.Broken() || m.Installed {
			continue
		}
		for _, f := range m.Files {
			if mayHoldReserved(f.Src) {
				for _, b := range f.Blocks {
					project.EachAttr(b, func(a *syntax.Attr) { g.reservedIn(m, a) })
				}
			}
		}
		for _, file := range m.VarFiles {
			for _, a := range file.Attrs {
				if !file.Borrowed {
					g.reservedIn(m, a)
				}
			}
		}
		for _, t := range g.targets[m] {
			if t.kind.Cloud == catalog.AWS && g.wants(t, ReservedKey) {
				g.reservedBlocks(t)
				g.copiedFromData(t)
			}
		}
	}
}

// siteOf returns the site whose value an argument gives.
func siteOf(m *project.Module, a *syntax.Attr) (flow.Site, bool) {
	switch d := m.Owner(a); {
	case a.Parent == nil:
		return flow.NamedSite(m, syntax.Ref{Root: "var", Name: a.Name}), m.Variable(a.Name) != nil
	case a.Parent.Type == "locals":
		return flow.LocalSite(m, a.Name), true
	case d == nil:
		return flow.Site{}, false
	case a.Parent.Type == "variable":
		return flow.NamedSite(m, d.Ref), a.Name == "default"
	default:
		return flow.Site{Module: m, Owner: d.Ref, Name: a.Name, Attr: a}, true
	}
}

func (g *group) reservedIn(m *project.Module, a *syntax.Attr) {
	site, ok := siteOf(m, a)
	// Policy documents are full of such keys, and are not worth parsing.
	if !ok || !mayHoldReserved(a.Text()) || bytes.HasPrefix(a.Text(), []byte("jsonencode(")) || g.dropped[moduleAttr{m, a}] {
		return
	}
	for _, literal := range flow.Literals(a.Expr()) {
		for i, item := range literal.Object.Items {
			key, _ := project.String(item.KeyExpr)
			if !reserved(key) {
				continue
			}
			r := atPlace(eval.Place{Module: m, Attr: a, Offset: item.KeyExpr.Range().Start.Byte}).on(key)
			takers, isSet, other := g.reservedUses(g.flow.Uses(site, literal.At), key)
			if !isSet {
				continue
			}
			g.removed[r.anchor] = true
			if g.keepsReserved(takers) {
				continue
			}
			r.says(ReservedKey, "AWS reserves the key %s, and refuses to set it", quoted(key))
			for _, p := range takers {
				r.affecting(p.address())
				r.via = append(r.via, p.Base().File)
			}
			if h := g.unwritable(ReservedKey, r.file, r.offset); h != nil {
				r.unfixed(h)
			} else if other != "" {
				r.says(ReservedKey, "%s; the same map is also used %s, so split it by hand", r.message, other)
			} else {
				edit := g.mapEdit(m, a)
				edit.Remove = append(edit.Remove, splice.Item{Object: literal.Object, Index: i})
				edit.Optional = edit.Optional || g.optional(m, a)
				r.fix.maps, r.fix.first = []*mapEdit{edit}, g.originComments(takers, m, a)
			}
			g.addHold(r)
		}
	}
}

// removable reports whether a reserved key will be taken out of the place where it is written.
func (g *group) removable(e eval.Entry) bool {
	a := e.At.Attr
	if a == nil || !g.enabled(ReservedKey) || !mayHoldReserved(a.Text()) || g.unwritable(ReservedKey, a.File, e.At.Offset) != nil {
		return false
	}
	site, ok := siteOf(e.At.Module, a)
	item, path, written := itemAt(e.At)
	if !ok || !written {
		return false
	}
	if key, _ := project.String(item.Object.Items[item.Index].KeyExpr); key != e.Key {
		return false
	}
	takers, _, other := g.reservedUses(g.flow.Uses(site, path), e.Key)
	return other == "" && !g.keepsReserved(takers)
}

func (g *group) keepsReserved(takers []placed) bool {
	return slices.ContainsFunc(takers, func(p placed) bool { return !g.wants(p.target, ReservedKey) || g.belowSkipped(p.in) })
}

// optional reports whether an argument may go once it is empty: a resource's own, in a block that has no override.
func (g *group) optional(m *project.Module, a *syntax.Attr) bool {
	d := m.Owner(a)
	return d != nil && d.Resource != nil && len(d.Blocks) == 1 && a.Parent.Parent == nil && a.Name != "for_each"
}

// reservedUses returns the targets on which a map sets a key, whether it is set on anything, and any other use.
func (g *group) reservedUses(uses []flow.Use, key string) (takers []placed, isSet bool, other string) {
	for _, u := range uses {
		switch kind, t := g.classify(u); {
		case kind == plannedUse:
			isSet = isSet || g.source(u.Module, tagFamily).used
		case kind == defaultsUse:
			isSet = true
			takers = append(takers, g.served(u.Module.Owner(u.Attr).Provider, g.instancesOf(u))...)
		case t != nil && (t.kind.Cloud == catalog.AWS || t.Call != nil && t.kind.Cloud == ""):
			isSet = true
			for _, in := range g.instancesOf(u) {
				takers = append(takers, placed{t, in})
			}
		case kind == keyUse && u.Key != key, kind == outputUse, kind == passingUse, kind == fallbackUse, kind == checkUse:
		case other == "":
			other = g.describeUse(u)
		}
	}
	return takers, isSet, other
}

// reservedKeyOf returns the reserved key that a static tag block sets in every instance, or "".
func (g *group) reservedKeyOf(t *target, b *syntax.Block) (key string) {
	for _, in := range g.tree.Instances(t.Module) {
		if key, _ = in.Scope().Eval(b.Attr("key")).String(); !reserved(key) {
			return ""
		}
	}
	return key
}

// reservedBlocks removes the static tag blocks that set a reserved key.
func (g *group) reservedBlocks(t *target) {
	if t.kind.Form != catalog.TagBlocks {
		return
	}
	for _, b := range t.Nested(t.argument()) {
		a := b.Attr("key")
		if key := g.reservedKeyOf(t, b); key != "" {
			for _, p := range g.placements(t) {
				g.removed[anchorOf(p.in.Scope().Eval(a).At)] = true
			}
			r := atPlace(eval.Place{Module: t.Module, Attr: a, Offset: a.Value.Start}).on(key).says(ReservedKey, "AWS reserves the key %s, and refuses to set it", quoted(key))
			if h := g.unwritable(ReservedKey, r.file, r.offset); h != nil {
				r.unfixed(h)
			} else {
				r.fix.edits, r.fix.first = splice.Remove(b.Parent, b.Span), g.originComments(g.placements(t), t.Module, a)
			}
			g.addHold(r.affecting(g.addresses(t.Module, t.Address())...))
		}
	}
}

// copiedFromData warns of tags that are copied whole from something that CloudFormation may have made.
// Whether they hold such keys cannot be known, so it is no error.
func (g *group) copiedFromData(t *target) {
	if t.site.Attr == nil {
		return
	}
	for _, o := range g.flow.Origins(t.site) {
		if data := t.Module.Resource(o.Ref); data != nil && data.Data && strings.HasPrefix(data.Type, "aws_") && o.Path.Last() == "tags" && o.Traits&flow.Filtered == 0 {
			r := atAttr(t.Module, t.site.Attr).says(ReservedKey,
				`its tags are copied whole from %s, and may bring aws: keys; filter them: { for k, v in %s.tags : k => v if !startswith(lower(k), "aws:") }`, data.Address(), data.Address())
			r.severity = Warning
			g.addHold(r.affecting(g.addresses(t.Module, t.Address())...))
		}
	}
}
