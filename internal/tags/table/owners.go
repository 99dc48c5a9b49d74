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
func (c *Code) findCoOwners(m *module.Module) {
	for _, r := range m.Resources {
		for _, f := range c.Settings.Catalog.Facts(r.Type, "") {
			if r.Data || (f.Effect != catalog.TagsOther && f.Effect != catalog.Shares) {
				continue
			}
			if owner := linked(m, r.Attr(strings.Fields(f.Details[0])[0])); owner != nil && c.targetOf[owner.Decl] != nil {
				t := c.targetOf[owner.Decl]
				t.CoOwners = append(t.CoOwners, CoOwner{r, f})
			}
		}
	}
}

// TagSetter returns a resource as a co-owner, if it is one tag of another object, as an aws_ec2_tag is.
func (c *Code) TagSetter(r *module.Resource) (CoOwner, bool) {
	for _, f := range c.Settings.Catalog.Facts(r.Type, "") {
		if f.Effect == catalog.TagsOther && !r.Data {
			return CoOwner{r, f}, true
		}
	}
	return CoOwner{}, false
}

// linked returns the resource whose own ID an argument is. One of its other attributes names another object.
func linked(m *module.Module, a *syntax.Attr) *module.Resource {
	if a == nil {
		return nil
	}
	r, attribute := refs.Attribute(m, a.Expr())
	if selected, each := strings.CutPrefix(string(a.Text()), "each.value."); each && refs.Iterated(m, a, "each") != nil {
		if r, attribute = refs.Attribute(m, refs.Iterated(m, a, "each").Expr()); attribute == "" {
			attribute = selected
		}
	}
	if r == nil || r.Data || !slices.Contains([]string{"id", "arn", "name"}, attribute) {
		return nil
	}
	return r
}

// SameObject reports whether the co-owner is a resource with tags of its own that stands for the same object,
// as the two sides of a peering connection do within one account and region.
func (o CoOwner) SameObject(i Instance) bool {
	own, _ := i.In.Provider(i.Resource.ProviderName())
	elsewhere := slices.ContainsFunc([]string{"peer_owner_id", "peer_region", "region"}, func(name string) bool {
		return i.Attr(name) != nil || o.Attr(name) != nil
	})
	sameProvider := o.ProviderName() == i.Resource.ProviderName() || (own != nil && UsesProvider(i.In, o.ProviderName(), own))
	return o.fact.Effect == catalog.Shares && sameProvider && !elsewhere
}

// Tags returns the single tags that a co-owner such as an aws_ec2_tag sets.
func (o CoOwner) Tags(in *eval.Instance) *eval.Value {
	if o.fact.Effect != catalog.TagsOther || in.Absent(o.Decl) {
		return eval.Merge()
	}
	paths := strings.Fields(o.fact.Details[0])
	keys, values := written(o.Resource, in, paths[1]), written(o.Resource, in, paths[2])
	var entries []eval.Entry
	open := len(keys) == 0 || len(values) == 0
	for _, turn := range in.Scope().Repeat(o.Attr("for_each"), "each") {
		for n := range min(len(keys), len(values)) {
			key := turn.Eval(keys[n])
			if name, known := key.String(); known && !key.Sensitive {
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

// OthersTags returns the single tags that all its co-owners set.
func (i Instance) OthersTags() *eval.Value {
	var all []*eval.Value
	for _, o := range i.CoOwners {
		all = append(all, o.Tags(i.In))
	}
	return eval.Merge(all...)
}

func (c *Code) setsOthersTags(r *module.Resource) bool {
	_, sets := c.TagSetter(r)
	return sets
}
