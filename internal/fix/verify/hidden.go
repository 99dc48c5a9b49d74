package verify

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Evaluation does not see into tags_all, nor into a resource or call that is repeated. A condition that reads tags
// from there is unknown before and after, so these follow the map to it instead.
//
//	condition = length(aws_vpc.main[0].tags) == 1

// checkHiddenTags judges the conditions that read a resource's tags, of which some keys change.
// ownChange says that its own tags do. They may do so with no such key, where the provider's defaults make up for it.
func (c *comparison) checkHiddenTags(p pair, t *table.Target, keys []string, ownChange bool) {
	if !t.IsResource() || len(t.Module.Mentions(t.Ref)) == 0 {
		return
	}
	var names []string
	if len(keys) > 0 {
		names = t.Family.Merged()
	}
	if ownChange {
		names = append(names, t.Argument())
	}
	for _, name := range names {
		c.checkHiddenReaders(p, flow.ArgumentSite(t.Decl, name), keys, func() []block { return c.tagCauses(p, t) })
	}
}

// checkHiddenOutput judges the conditions that read an affected output of a repeated call.
func (c *comparison) checkHiddenOutput(p pair, a *argument) {
	if p.before.Call == nil || !eval.Hides(p.before.Call.Decl) {
		return
	}
	before := p.before.Scope().Once(a.before)
	after := p.after.Scope().Once(a.after)
	keys := slices.DeleteFunc(append(before.Keys(), after.Keys()...), func(key string) bool {
		return eval.Identical(before.Get(key), after.Get(key))
	})
	if len(keys) > 0 {
		c.checkHiddenReaders(p, flow.ArgumentSite(a.block, "value"), keys, func() []block { return c.causes(p.arguments(a)) })
	}
}

func (c *comparison) checkHiddenReaders(p pair, site flow.Site, keys []string, causes func() []block) {
	for u := range c.before.Uses(site, "") {
		if u.Kind == table.AsOutput && u.Module == p.before.Entry() {
			for _, key := range keys {
				c.checkReadersOfOutput(p, flow.PathOf(u.Owner().Ref.Name)+flow.PathOf(u.At.Steps()...)+flow.PathOf(key), causes)
			}
		}
		c.checkCopiedTags(p, u, site.Owner, causes)

		// The guard finds such a reader too, unless the keys come by a way that it cannot follow, such as a template.
		printsResource := u.Kind == table.Otherwise && u.At.InResource() && catalog.HoldsTags(site.Name)
		if printsResource && !u.CheckSees() && !u.InResourceNeverCreated() {
			b := diag.HeldBack.Blocks("the whole of %s is used %s, which would change too; give it only what it needs", site.Owner, u.Where())
			c.fail(p, u.Where()+" "+site.Owner.String(), b, causes)
		}

		readsOtherKey := u.Key != "" && !slices.Contains(keys, u.Key)
		readsKeys := u.Kind == table.InCondition && u.Attr.Name == "condition" && u.At == "" && !readsOtherKey
		if !readsKeys || isKnown(p, u) || c.survives(p, u, site.Owner) {
			continue
		}
		condition := table.Describe(u.Module, u.Attr)
		c.fail(p, condition+" "+site.Owner.String(), diag.HeldBack.Blocks(cannotTell, condition), causes)
	}
}

// checkCopiedTags judges the tags that one resource takes from another. It gets those in the code when the two are created.
//
//	tags = aws_sqs_queue.jobs[0].tags
func (c *comparison) checkCopiedTags(p pair, u table.Use, resource syntax.Ref, causes func() []block) {
	was := p.before.Module.Resource(resource)
	now := p.after.Module.Resource(resource)
	if was == nil || !eval.Hides(was.Decl) || u.Module != p.before.Module {
		return
	}
	reader := c.before.Target(u.Owner())
	if reader == nil || !reader.Takes(u.Attr) || p.before.NeverCreated(reader.Decl) {
		return
	}
	a := c.changes.unedited(u.Module, u.Attr)
	for _, t := range c.turns(p, a) {
		before := t.before.Supposing(was).Eval(a.before).Tags()
		after := t.after.Supposing(now).Eval(a.after).Tags()
		change := table.Change{
			Before: table.TagSet{Written: before, Final: before, Defaults: eval.Merge()},
			After:  table.TagSet{Written: after, Final: after, Defaults: eval.Merge()},
		}
		if b := reader.At(p.before).Objection(change); b != nil {
			c.fail(p, reader.Address()+" "+resource.String(), b.About(reader.At(p.before).FullAddress()), causes)
		}
	}
}

// isKnown reports whether a condition can be evaluated wherever it applies below an entry module.
// If so, checkCondition judges it.
func isKnown(p pair, u table.Use) bool {
	for _, in := range u.Instances() {
		if d := u.Owner(); in.Entry() != p.before.Entry() || (d != nil && in.NeverCreated(d)) {
			continue
		}
		for _, s := range in.ScopesOf(u.Attr) {
			if _, known := s.Eval(u.Attr).Bool(); !known {
				return false
			}
		}
	}
	return true
}

// survives reports whether a condition beside a resource is sure not to turn false by that resource's new tags.
//
//	condition = alltrue([for q in aws_sqs_queue.all : contains(keys(q.tags), "Owner")])
func (c *comparison) survives(p pair, u table.Use, resource syntax.Ref) bool {
	was := p.before.Module.Resource(resource)
	now := p.after.Module.Resource(resource)
	if was == nil || u.Module != p.before.Module {
		return false
	}
	a := c.changes.unedited(u.Module, u.Attr)
	for _, t := range c.turns(p, a) {
		held, knownBefore := t.before.Supposing(was).Eval(a.before).Bool()
		holds, known := t.after.Supposing(now).Eval(a.after).Bool()
		neverHeld := knownBefore && !held
		if !known || (!holds && !neverHeld) {
			return false
		}
	}
	return true
}
