package table

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A WrittenTag is a key that stands in the code, with its value, in one of the forms that tags take:
//
//	{ Stage = "prod" }
//	[{ key = "Stage", value = "prod" }]
//	tag { key = "Stage", value = "prod" }
//	object({ Stage = optional(string, "prod") })
//
// Only its uses say whether it is a tag.
type WrittenTag struct {
	Key     string
	Place   eval.Place // of the key
	KeyExpr hclsyntax.Expression
	// Value is nil for the attribute of a type that has no default.
	Value     hclsyntax.Expression
	ValueAttr *syntax.Attr

	// One of these is what holds the two.
	Item    *LiteralKey
	Element hclsyntax.Expression
	Block   *syntax.Block

	// Site and Path lead to the map or list that it is in.
	Site   flow.Site
	Path   flow.Path
	target *Target // of a block
}

// InType reports whether it is an attribute of a variable's type.
func (w WrittenTag) InType() bool {
	a := w.Place.Attr
	return a.Name == "type" && a.Parent != nil && a.Parent.Type == "variable"
}

// WrittenTags returns those of a module whose key is wanted. mayHold passes over the text that cannot hold such a key.
func (c *Code) WrittenTags(m *module.Module, mayHold func(text []byte) bool, wanted func(key string) bool) (all []WrittenTag) {
	inArgument := func(a *syntax.Attr) {
		// Policy documents are full of keys, and are not worth parsing.
		if isDocument := bytes.HasPrefix(a.Text(), []byte("jsonencode(")); !isDocument && mayHold(a.Text()) {
			all = append(all, slices.DeleteFunc(writtenIn(m, a), func(w WrittenTag) bool { return !wanted(w.Key) })...)
		}
	}
	for _, f := range m.Files {
		for _, b := range f.Blocks {
			syntax.EachAttr(b, inArgument)
		}
	}
	for _, f := range m.VarFiles {
		for _, a := range f.Attrs {
			inArgument(a)
		}
	}
	if m.Unit != nil {
		all = append(all, slices.DeleteFunc(c.inputTags(m), func(w WrittenTag) bool { return w.Key == "" || !wanted(w.Key) })...)
	}
	for _, t := range c.Targets(m) {
		for _, w := range t.TagBlocks() {
			if wanted(w.Key) {
				all = append(all, w)
			}
		}
	}
	return all
}

// TagBlocks returns its static tag blocks whose key is written out.
func (t *Target) TagBlocks() (all []WrittenTag) {
	if t.Kind.Form != catalog.TagBlocks {
		return nil
	}
	for _, b := range t.Nested(t.Argument()) {
		if key, value := b.Attr("key"), b.Attr("value"); syntax.Literal(key) != "" && value != nil {
			all = append(all, WrittenTag{
				Key: syntax.Literal(key), Place: eval.Place{Module: t.Module, Attr: key, Offset: key.Value.Start}, KeyExpr: key.Expr(),
				Value: value.Expr(), ValueAttr: value, Block: b, Site: t.Site, target: t,
			})
		}
	}
	return all
}

func writtenIn(m *module.Module, a *syntax.Attr) (all []WrittenTag) {
	site, hasSite := SiteOf(m, a)
	if w := (WrittenTag{Place: eval.Place{Module: m, Attr: a}, ValueAttr: a, Site: site}); w.InType() {
		return w.attributesOf(a.Expr(), "")
	}
	if d := m.Owner(a); !hasSite || (d != nil && d.Attr(a.Name) != a && a.Parent.Parent == nil) {
		return nil // an override takes its place
	}
	for k := range LiteralKeys(m, a) {
		w := WrittenTag{
			Key: k.Key, Place: k.Place, KeyExpr: k.Object.Items[k.Index].KeyExpr, Value: k.Value(), ValueAttr: a, Item: &k, Site: site, Path: k.At,
		}
		if k.Key != "" {
			all = append(all, w)
		}
		if key, constant := syntax.String(k.Value()); constant && strings.EqualFold(k.Key, "key") && k.At != "" {
			w.Key, w.KeyExpr, w.Value, w.Item, w.Element, w.Path = key, k.Value(), itemOf(k.Object, "value"), nil, k.Object, k.At.Parent()
			if w.Place.Offset = k.Value().Range().Start.Byte; w.Value != nil {
				all = append(all, w)
			}
		}
	}
	return all
}

func itemOf(object *hclsyntax.ObjectConsExpr, name string) hclsyntax.Expression {
	for _, item := range object.Items {
		if key, _ := syntax.String(item.KeyExpr); strings.EqualFold(key, name) {
			return item.ValueExpr
		}
	}
	return nil
}

// attributesOf returns those of the object types within a type, each as w is but for its own key.
func (w WrittenTag) attributesOf(constraint hclsyntax.Expression, path flow.Path) (all []WrittenTag) {
	call, ok := syntax.Bare(constraint).(*hclsyntax.FunctionCallExpr)
	if !ok || len(call.Args) == 0 {
		return nil
	}
	object, isObject := call.Args[0].(*hclsyntax.ObjectConsExpr)
	switch {
	case call.Name == "optional":
		return append(w.attributesOf(call.Args[0], path), w.defaultsOf(call, path)...)
	case !isObject:
		return w.attributesOf(call.Args[0], path+flow.AnyElement())
	}
	for i, item := range object.Items {
		attribute := w.item(object, i, path)
		if optional, ok := item.ValueExpr.(*hclsyntax.FunctionCallExpr); ok && optional.Name == "optional" && len(optional.Args) == 2 {
			attribute.Value = optional.Args[1]
		}
		all = append(append(all, attribute), w.attributesOf(item.ValueExpr, path+flow.PathOf(attribute.Key))...)
	}
	return all
}

// defaultsOf returns the keys of the map that optional(TYPE, { ... }) falls back on.
func (w WrittenTag) defaultsOf(optional *hclsyntax.FunctionCallExpr, path flow.Path) (all []WrittenTag) {
	if object, ok := optional.Args[len(optional.Args)-1].(*hclsyntax.ObjectConsExpr); ok {
		for i, item := range object.Items {
			tag := w.item(object, i, path)
			tag.Value = item.ValueExpr
			all = append(all, tag)
		}
	}
	return all
}

func (w WrittenTag) item(object *hclsyntax.ObjectConsExpr, i int, path flow.Path) WrittenTag {
	w.KeyExpr, w.Path = object.Items[i].KeyExpr, path
	w.Key, _ = syntax.String(w.KeyExpr)
	w.Place.Offset = w.KeyExpr.Range().Start.Byte
	w.Item = &LiteralKey{flow.Literal{Object: object, At: path}, i, w.Key, w.Place}
	return w
}

// UsesOf returns where the map or list of a written tag ends up, in the code as a graph has it.
func (c *Code) UsesOf(g *flow.Graph, w WrittenTag) []Use {
	if w.Block != nil {
		// Its own block sets it, so no dynamic one repeats it.
		return []Use{{Use: flow.Use{Module: w.Place.Module, Attr: w.Place.Attr, Traits: flow.Filtered}, Kind: AsTags, Target: w.target, code: c}}
	}
	uses := slices.Collect(c.Classify(g.Uses(w.Site, w.Path)))
	takesList := func(u Use) bool { return u.Target == nil || u.Target.Call != nil || u.Target.Kind.Form != catalog.Map }
	if w.Element != nil && !slices.ContainsFunc(uses, takesList) {
		return nil
	}
	return uses
}

// SetsTags reports whether the map is tags there, of whatever kind.
func (u Use) SetsTags() bool {
	onlyAsksForAny := u.Kind == AsForeignTags && u.Attr.Name == "for_each" && u.Attr.Parent.Type == "dynamic"
	return !onlyAsksForAny && slices.Contains([]UseKind{AsTags, AsOtherTags, AsDefaults, AsForeignTags}, u.Kind)
}

// Targets returns those that get the map as tags by this use.
func (u Use) Targets() (all []Instance) {
	switch {
	case u.Kind == AsDefaults:
		return u.code.Served(u.Owner().Provider, u.Instances())
	case u.Target != nil:
		for _, in := range u.Instances() {
			all = append(all, u.Target.At(in))
		}
	}
	return all
}

// Family returns whether the map is tags or labels there.
func (u Use) Family() catalog.Family {
	switch {
	case u.Kind == AsDefaults:
		return u.Owner().Provider.Cloud().Family
	case u.Target != nil:
		return u.Target.Family
	}
	return catalog.Tags
}
