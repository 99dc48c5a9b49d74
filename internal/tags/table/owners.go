package table

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A CoOwner is another resource that sets tags on a target's object.
type CoOwner struct {
	*module.Resource
	fact *catalog.Fact
}

// findCoOwners records such resources under the ones that they name.
func (tab *Table) findCoOwners(m *module.Module) {
	for _, r := range m.Resources {
		for _, f := range tab.Settings.Catalog.Facts(r.Type, "") {
			if r.Data || (f.Effect != catalog.TagsOther && f.Effect != catalog.Shares) {
				continue
			}
			if owner := linked(m, CoOwner{r, f}.Object()); owner != nil && tab.targetOf[owner.Decl] != nil {
				t := tab.targetOf[owner.Decl]
				t.CoOwners = append(t.CoOwners, CoOwner{r, f})
			}
		}
	}
}

// TagSetter returns a resource as a co-owner, if it is one tag of another object, as an aws_ec2_tag is.
func (tab *Table) TagSetter(r *module.Resource) (CoOwner, bool) {
	for _, f := range tab.Settings.Catalog.Facts(r.Type, "") {
		if f.Effect == catalog.TagsOther && !r.Data {
			return CoOwner{r, f}, true
		}
	}
	return CoOwner{}, false
}

// Object returns the argument that names what it tags, or nil.
func (o CoOwner) Object() *syntax.Attr { return o.Attr(strings.Fields(o.fact.Details[0])[0]) }

// linked returns the resource of a module whose own ID an argument is. One of its other attributes names another object.
func linked(m *module.Module, a *syntax.Attr) *module.Resource {
	if a == nil {
		return nil
	}
	leaves := refs.Follow(m, a, a.Expr())
	if len(leaves) != 1 || leaves[0].Module != m {
		return nil
	}
	r, attribute := leaves[0].Attribute()
	if r == nil || r.Data || !slices.Contains([]string{"id", "arn", "name"}, attribute) {
		return nil
	}
	return r
}

// SameObject reports whether the co-owner is a resource with tags of its own that stands for the same object,
// as the two sides of a peering connection do within one account and region.
func (o CoOwner) SameObject(row Row) bool {
	own, _ := row.In.Provider(row.Resource.ProviderName())
	elsewhere := slices.ContainsFunc([]string{"peer_owner_id", "peer_region", "region"}, func(name string) bool {
		return row.Attr(name) != nil || o.Attr(name) != nil
	})
	sameProvider := o.ProviderName() == row.Resource.ProviderName() || (own != nil && UsesProvider(row.In, o.ProviderName(), own))
	return o.fact.Effect == catalog.Shares && sameProvider && !elsewhere
}

// Tags returns the single tags that a co-owner such as an aws_ec2_tag sets.
func (o CoOwner) Tags(in *eval.Instance) *eval.Value {
	if o.fact.Effect != catalog.TagsOther || in.Absent(o.Decl) {
		return eval.Merge()
	}
	paths := strings.Fields(o.fact.Details[0])
	keys := written(o.Decl, in, paths[1])
	values := written(o.Decl, in, paths[2])
	var entries []eval.Entry
	open := len(keys) == 0 || len(values) == 0
	for _, turn := range in.Each(o.Attr("for_each")) {
		for n := range min(len(keys), len(values)) {
			key := turn.Eval(keys[n])
			if name, known := key.String(); known && !key.Withheld() {
				entries = append(entries, eval.Entry{Key: name, Value: turn.Eval(values[n]), At: key.At})
			} else {
				open = true
			}
		}
	}
	tags := eval.MapOf(entries)
	tags.Open = open
	return tags
}

// Arguments returns those that give such a tag its key and its value, or nils.
func (o CoOwner) Arguments(in *eval.Instance) (key, value *syntax.Attr) {
	paths := strings.Fields(o.fact.Details[0])
	keys := written(o.Decl, in, paths[1])
	values := written(o.Decl, in, paths[2])
	if len(keys) != 1 || len(values) != 1 {
		return nil, nil
	}
	return keys[0], values[0]
}

// OthersTags returns the single tags that all its co-owners set.
func (row Row) OthersTags() *eval.Value {
	var all []*eval.Value
	for _, o := range row.CoOwners {
		all = append(all, o.Tags(row.In))
	}
	return eval.Merge(all...)
}

func (tab *Table) setsOthersTags(r *module.Resource) bool {
	_, sets := tab.TagSetter(r)
	return sets
}
