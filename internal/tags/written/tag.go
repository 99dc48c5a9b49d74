// Package written finds the tags that stand in the code, with the literals that give them their values.
// Operations edit those.
package written

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Tag is a key that stands in the code, with its value, in one of the forms that tags take:
//
//	{ Stage = "prod" }
//	[{ key = "Stage", value = "prod" }]
//	tag { key = "Stage", value = "prod" }
//	object({ Stage = optional(string, "prod") })
//
// Only its uses say whether it is a tag.
type Tag struct {
	Key     string
	Place   eval.Place // of the key
	KeyExpr hclsyntax.Expression
	// Value is nil for the attribute of a type that has no default.
	Value     hclsyntax.Expression
	ValueAttr *syntax.Attr

	// One of these is what holds the two.
	Item    *table.LiteralKey
	Element hclsyntax.Expression
	Block   *syntax.Block

	// Site and Path lead to the map or list that it is in.
	Site   flow.Site
	Path   flow.Path
	Target *table.Target // of a block
}

// InType reports whether it is an attribute of a variable's type.
func (tag Tag) InType() bool { return refs.IsType(tag.Place.Attr) }

// Find returns those of a module whose key is wanted. mayHold passes over the text that cannot hold such a key.
// So may a map that g shows to be no tags, unless g is nil.
func Find(tab *table.Table, g *flow.Graph, m *module.Module, mayHold func(text []byte) bool, wanted func(key string) bool) (all []Tag) {
	isCandidate := func(site flow.Site, k table.LiteralKey) bool {
		mayBeWanted := k.Key == "" || strings.Contains(k.Key, computedPart) || wanted(k.Key)
		return mayBeWanted && (g == nil || tab.MayEndAsTags(g, site, k.At))
	}
	inArgument := func(a *syntax.Attr) {
		// Policy documents are full of keys, and are not worth parsing.
		if isDocument := bytes.HasPrefix(a.Text(), []byte("jsonencode(")); !isDocument && mayHold(a.Text()) {
			all = append(all, inArgumentOf(m, a, isCandidate)...)
		}
	}
	m.EachAttr(inArgument)
	for _, f := range m.VarFiles {
		for _, a := range f.Attrs {
			inArgument(a)
		}
	}
	if m.Unit != nil {
		all = append(all, inputTags(tab, m)...)
	}
	for _, t := range tab.Targets(m) {
		all = append(all, inBlocks(t)...)
	}
	for _, r := range m.Resources {
		if setter, isOneTag := tab.TagSetter(r); isOneTag && len(r.Blocks) == 1 {
			key, value := setter.Arguments(tab.Instances(m)[0])
			all = append(all, inBlock(tab.OtherPlaces(r.Decl)[0], r.Base(), key, value)...)
		}
	}

	for n, tag := range all {
		if strings.Contains(tag.Key, computedPart) && !wanted(tag.Key) {
			all[n].Key = workedOutKey(tab, tag)
		}
	}
	return slices.DeleteFunc(all, func(tag Tag) bool { return tag.Key == "" || !wanted(tag.Key) })
}

// inBlocks returns its static tag blocks whose key is written out.
func inBlocks(t *table.Target) (all []Tag) {
	if t.Kind.Form != catalog.TagBlocks {
		return nil
	}
	for _, b := range t.Nested(t.Argument()) {
		all = append(all, inBlock(t, b, b.Attr("key"), b.Attr("value"))...)
	}
	return all
}

// inBlock returns the tag that a block stands for, if its key is written out.
func inBlock(t *table.Target, b *syntax.Block, key, value *syntax.Attr) []Tag {
	if key == nil || value == nil {
		return nil
	}
	return []Tag{{
		Key: writtenKey(key.Expr()), Place: eval.Place{Module: t.Module, Attr: key, Offset: key.Value.Start}, KeyExpr: key.Expr(),
		Value: value.Expr(), ValueAttr: value, Block: b, Site: t.Site, Target: t,
	}}
}

func inArgumentOf(m *module.Module, a *syntax.Attr, isCandidate func(flow.Site, table.LiteralKey) bool) (all []Tag) {
	site, hasSite := table.SiteOf(m, a)
	if tag := (Tag{Place: eval.Place{Module: m, Attr: a}, ValueAttr: a, Site: site}); tag.InType() {
		return tag.attributesOf(a.Expr(), "")
	}
	if d := m.Owner(a); !hasSite || (d != nil && d.Attr(a.Name) != a && a.Parent.Parent == nil) {
		return nil // an override takes its place
	}
	for _, k := range table.LiteralKeys(m, a) {
		if holdsCollection(k.Object) {
			continue
		}
		tag := Tag{Place: k.Place, ValueAttr: a, Site: site}
		if isCandidate(site, k) {
			all = append(all, tag.inMap(k))
		}
		if strings.EqualFold(k.Key, "key") && k.At != "" {
			all = append(all, tag.inList(k))
		}
	}
	return slices.DeleteFunc(all, func(tag Tag) bool { return tag.Key == "" || tag.Value == nil })
}

// inMap completes a tag that is one item of a map.
func (tag Tag) inMap(k table.LiteralKey) Tag {
	tag.KeyExpr = k.Object.Items[k.Index].KeyExpr
	tag.Key = cmp.Or(k.Key, writtenKey(tag.KeyExpr))
	tag.Value = k.Value()
	tag.Item = &k
	tag.Path = k.At
	return tag
}

// inList completes a tag that is one element of a list, given its item "key": { key = "a", value = "b" }.
func (tag Tag) inList(k table.LiteralKey) Tag {
	tag.KeyExpr = k.Value()
	tag.Key = writtenKey(tag.KeyExpr)
	tag.Value = syntax.Item(k.Object, "value")
	tag.Element = k.Object
	tag.Path = k.At.Parent()
	tag.Place.Offset = tag.KeyExpr.Range().Start.Byte
	return tag
}

// holdsCollection reports whether a literal has a list or a map for a value. Then it is not tags, whatever its name says:
//
//	statements = { tag_objects = { effect = "Allow", actions = ["s3:PutObjectTagging"] } }
func holdsCollection(object *hclsyntax.ObjectConsExpr) bool {
	return slices.ContainsFunc(object.Items, func(item hclsyntax.ObjectConsItem) bool {
		switch value := syntax.Bare(item.ValueExpr).(type) {
		case *hclsyntax.ObjectConsExpr, *hclsyntax.TupleConsExpr, *hclsyntax.ForExpr:
			return true
		case *hclsyntax.FunctionCallExpr: // in a type
			return isCollectionType(value)
		}
		return false
	})
}

func isCollectionType(call *hclsyntax.FunctionCallExpr) bool {
	if call.Name == "optional" && len(call.Args) > 0 {
		inner, isCall := call.Args[0].(*hclsyntax.FunctionCallExpr)
		return isCall && isCollectionType(inner)
	}
	return slices.Contains([]string{"map", "list", "set", "object", "tuple"}, call.Name)
}

// computedPart stands in a key for what a template fills in. A glob that matches such a key matches whatever that turns out to be.
const computedPart = "${...}"

// writtenKey returns a key that is text, or a template such as "cluster/${var.name}", and otherwise "".
func writtenKey(e hclsyntax.Expression) (key string) {
	if text, constant := syntax.String(e); constant {
		return text
	}
	if wrapper, ok := e.(*hclsyntax.ObjectConsKeyExpr); ok {
		e = wrapper.Wrapped
	}
	template, _ := syntax.Bare(e).(*hclsyntax.TemplateExpr)
	for _, part := range cmp.Or(template, &hclsyntax.TemplateExpr{}).Parts {
		text, _ := syntax.String(part)
		key += cmp.Or(text, computedPart)
	}
	return key
}

// workedOutKey returns what a template gives for a key, if that is the same however the code is run, and otherwise "".
func workedOutKey(tab *table.Table, tag Tag) string {
	e := tag.KeyExpr
	if wrapper, ok := e.(*hclsyntax.ObjectConsKeyExpr); ok {
		e = wrapper.Wrapped
	}
	keys := ordered.Distinct(ordered.Map(tab.Evaluations(tag.Place.Module, tag.Place.Attr, e), (*eval.Value).Text))
	if len(keys) != 1 || slices.ContainsFunc(tab.Instances(tag.Place.Module), table.Published) {
		return ""
	}
	return keys[0]
}

// attributesOf returns those of the object types within a type, each like tag but for its own key.
func (tag Tag) attributesOf(constraint hclsyntax.Expression, path flow.Path) (all []Tag) {
	call, ok := syntax.Bare(constraint).(*hclsyntax.FunctionCallExpr)
	if !ok || len(call.Args) == 0 {
		return nil
	}
	object, isObject := call.Args[0].(*hclsyntax.ObjectConsExpr)
	switch {
	case call.Name == "optional":
		return append(tag.attributesOf(call.Args[0], path), tag.defaultsOf(call, path)...)
	case !isObject:
		return tag.attributesOf(call.Args[0], path+flow.AnyElement())
	}
	mayBeTags := !holdsCollection(object)
	for i, item := range object.Items {
		attribute := tag.item(object, i, path)
		if optional, ok := item.ValueExpr.(*hclsyntax.FunctionCallExpr); ok && optional.Name == "optional" && len(optional.Args) == 2 {
			attribute.Value = optional.Args[1]
		}
		if mayBeTags {
			all = append(all, attribute)
		}
		all = append(all, tag.attributesOf(item.ValueExpr, path+flow.PathOf(attribute.Key))...)
	}
	return all
}

// defaultsOf returns the keys of the map that optional(TYPE, { ... }) falls back on.
func (tag Tag) defaultsOf(optional *hclsyntax.FunctionCallExpr, path flow.Path) (all []Tag) {
	if object, ok := optional.Args[len(optional.Args)-1].(*hclsyntax.ObjectConsExpr); ok {
		for i, item := range object.Items {
			tag := tag.item(object, i, path)
			tag.Value = item.ValueExpr
			all = append(all, tag)
		}
	}
	return all
}

func (tag Tag) item(object *hclsyntax.ObjectConsExpr, i int, path flow.Path) Tag {
	tag.KeyExpr = object.Items[i].KeyExpr
	tag.Path = path
	tag.Key, _ = syntax.String(tag.KeyExpr)
	tag.Place.Offset = tag.KeyExpr.Range().Start.Byte
	tag.Item = &table.LiteralKey{Literal: flow.Literal{Object: object, At: path}, Index: i, Key: tag.Key, Place: tag.Place}
	return tag
}

// Uses returns where the map or list of a written tag ends up, in the code as a graph has it.
func Uses(tab *table.Table, g *flow.Graph, tag Tag) []table.Use {
	if tag.Block != nil {
		return []table.Use{tag.Target.BlockUse(tag.Place.Attr)}
	}
	ends := g.Ends(tag.Site, tag.Path)
	uses := slices.AppendSeq(make([]table.Use, 0, len(ends)), tab.Classify(ends))
	takesList := func(u table.Use) bool {
		return u.Target == nil || u.Target.Call != nil || u.Target.Kind.Form != catalog.Map
	}
	if tag.Element != nil && !slices.ContainsFunc(uses, takesList) {
		return nil
	}
	return uses
}
