package table

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A LiteralKey is a key that is written out in an object, which is copied into its argument's value.
type LiteralKey struct {
	flow.Literal
	Index int
	Key   string // empty if it is computed
	Place eval.Place
}

// LiteralKeys returns such keys of an argument.
func LiteralKeys(m *module.Module, a *syntax.Attr) (keys []LiteralKey) {
	for _, literal := range flow.Literals(a.Expr()) {
		for i, item := range literal.Object.Items {
			key, _ := syntax.String(item.KeyExpr)
			keys = append(keys, LiteralKey{literal, i, key, eval.PlaceOf(m, a, item.KeyExpr)})
		}
	}
	return keys
}

// LiteralKeyAt returns the key that is written at a place.
func LiteralKeyAt(p eval.Place) (LiteralKey, bool) {
	if p.Attr != nil {
		for _, k := range LiteralKeys(p.Module, p.Attr) {
			if k.Place == p {
				return k, true
			}
		}
	}
	return LiteralKey{}, false
}

// WritesKey reports whether an entry's key stands in the code as it is.
func WritesKey(e eval.Entry) bool {
	k, _ := LiteralKeyAt(e.At)
	return k.Key == e.Key || syntax.Literal(e.At.Attr) == e.Key
}

// Value returns the expression that it is set to.
func (k LiteralKey) Value() hclsyntax.Expression { return k.Object.Items[k.Index].ValueExpr }

// Item names it for an edit.
func (k LiteralKey) Item() splice.Item { return splice.Item{Object: k.Object, Index: k.Index} }

// SiteOf returns the site whose value an argument gives, if it gives one.
func SiteOf(m *module.Module, a *syntax.Attr) (flow.Site, bool) {
	d := m.Owner(a)
	switch {
	case a.Parent == nil: // in a variable file
		return flow.NamedSite(m, syntax.Var(a.Name)), m.Variable(a.Name) != nil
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

// KeyUses is what becomes of a key that is written in a map.
type KeyUses struct {
	Rows      []Row            // that get it as a tag
	IsTag     bool             // it is a tag of something
	PlannedIn []*module.Module // whose source holds it, and is to be merged into tags
	Other     string           // where else the key or its map is used; "" if nowhere
}

// UsesOfKey follows a key to the targets of one cloud. A remote module of no known cloud may be for that one.
func (tab *Table) UsesOfKey(g *flow.Graph, k LiteralKey, cloud catalog.Cloud) (uses KeyUses) {
	site, ok := SiteOf(k.Place.Module, k.Place.Attr)
	if !ok {
		return KeyUses{Other: "in " + k.Place.Attr.Name}
	}
	for u := range tab.Classify(g.Ends(site, k.At)) {
		t := u.Target
		onCloud := t != nil && (t.Kind.Cloud == cloud || (t.Call != nil && t.Kind.Cloud == ""))
		switch {
		case u.Kind == AsPlannedTags:
			uses.PlannedIn = append(uses.PlannedIn, u.Module)
		case u.Kind == AsDefaults, onCloud:
			uses.IsTag = true
			uses.Rows = append(uses.Rows, u.Rows()...)
		case u.Kind == OneKey && u.Key != k.Key:
		case slices.Contains([]UseKind{AsOutput, InPassing, OverDefault, InCondition}, u.Kind):
		case uses.Other == "":
			uses.Other = u.Where()
		}
	}
	return uses
}

// AllWant reports whether a rule applies to every target that gets the key.
func (u KeyUses) AllWant(rule *diag.Rule) bool {
	return !slices.ContainsFunc(u.Rows, func(row Row) bool { return !row.Wants(rule) || row.table.BelowSkipped(row.In) })
}

// SameValue also takes two values that are not known for the same, if they are written alike in one module.
func SameValue(a, b eval.Entry) bool {
	x, xLiteral := LiteralKeyAt(a.At)
	y, yLiteral := LiteralKeyAt(b.At)
	if _, known := a.Value.String(); known || !xLiteral || !yLiteral || a.At.Module != b.At.Module {
		return known && a.Value.Same(b.Value)
	}
	named, isNamed := flow.Named(x.Value())
	other, _ := flow.Named(y.Value())
	constant := slices.Contains([]string{"var", "local", "terraform"}, named.Ref.Root) &&
		!strings.Contains(string(named.Path), string(flow.AnyElement()))
	return isNamed && constant && named == other && !b.Value.Open
}
