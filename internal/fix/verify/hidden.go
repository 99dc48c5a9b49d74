package verify

import (
	"slices"

	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Evaluation does not see into tags_all, nor into a resource or call that is repeated. A condition that reads tags
// from there is unknown before and after, so these follow the map to it instead.
//
//	condition = length(aws_vpc.main[0].tags) == 1

// checkHiddenTags judges the conditions that read a resource's tags, of which some keys change.
func (c *comparison) checkHiddenTags(p pair, now table.Instance, t *table.Target, keys []string) {
	if t.Resource == nil || t.Follower != "" || len(t.Module.Mentions(t.Ref)) == 0 {
		return
	}
	names := t.Family.Merged()
	if eval.Hides(t.Decl) && !c.onlyDefaultsChange(p, t) {
		names = append(slices.Clone(names), t.Argument())
	}
	for _, name := range names {
		c.checkHiddenReaders(p, flow.ArgumentSite(t.Decl, name), keys, func() []block { return c.tagCauses(now) })
	}
}

func (c *comparison) onlyDefaultsChange(p pair, t *table.Target) bool {
	return !c.valueChanges(definition{p.after, p.after.Module.Counterpart(t.Decl).Attr(t.Argument())})
}

// checkHiddenOutput judges the conditions that read an affected output of a repeated call.
func (c *comparison) checkHiddenOutput(p pair, output *module.Decl, a argument) {
	if p.before.Call == nil || !eval.Hides(p.before.Call.Decl) {
		return
	}
	before, after := p.before.Scope().Once(a.before), p.after.Scope().Once(a.after)
	keys := slices.DeleteFunc(append(before.Keys(), after.Keys()...), func(key string) bool {
		return eval.Identical(valueOf(before, key), valueOf(after, key))
	})
	if len(keys) > 0 {
		c.checkHiddenReaders(p, flow.ArgumentSite(output, a.after.Name), keys, func() []block { return c.causes(p.after, a.after) })
	}
}

func (c *comparison) checkHiddenReaders(p pair, site flow.Site, keys []string, causes func() []block) {
	for u := range c.before.Uses(site, "") {
		readsOtherKey := u.Key != "" && !slices.Contains(keys, u.Key)
		readsKeys := u.Kind == table.InCondition && u.Attr.Name == "condition" && u.At == "" && !readsOtherKey
		if !readsKeys || c.isKnown(p, u) || c.survives(p, u, site.Owner) {
			continue
		}
		condition := table.Describe(u.Module, u.Attr)
		c.fail(p, condition+" "+site.Owner.Root+"."+site.Owner.Name, diag.HeldBack.Blocks(cannotTell, condition), causes)
	}
}

// isKnown reports whether a condition can be evaluated wherever it applies below an entry module.
// If so, checkCondition judges it.
func (c *comparison) isKnown(p pair, u table.Use) bool {
	for _, in := range u.Instances() {
		if d := u.Owner(); in.Entry() != p.before.Entry() || (d != nil && table.NeverCreated(d, in)) {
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
	was, now := p.before.Module.Resource(resource), p.after.Module.Resource(resource)
	if was == nil || u.Module != p.before.Module {
		return false
	}
	a := c.withCounterpart(u.Attr)
	return !slices.ContainsFunc(turns(p, a), func(t turn) bool {
		t = turn{t.before.Supposing(was), t.after.Supposing(now)}
		holds, known := t.after.Eval(a.after).Bool()
		held, knownBefore := t.before.Eval(a.before).Bool()
		neverHeld := knownBefore && !held
		return !known || (!holds && !neverHeld)
	})
}
