package verify

import (
	"fmt"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A turn is the scope of one argument before and after, in one turn of each for_each around it.
type turn struct{ before, after eval.Scope }

// checkArgument judges an affected argument in one module instance.
func (c *comparison) checkArgument(p pair, a argument) {
	if b := a.either().Parent; b == nil || b.Type == "variable" || a.inTerragrunt(p) {
		return // a variable's value, from its block or from a file, is judged where it is used
	}
	if b := a.either().Parent; a.before == nil && c.mayBeAdded(b) {
		return
	}
	switch role := c.roleOf(p, a); {
	case role == table.SetsOther && a.before != nil && a.edited() && c.plan.GoesBeyondTags(p.before.Module.Owner(a.before)):
	case role == table.SetsOther && a.edited() && !c.plan.Adjusts(p.before.Module, a.before): // which must then keep its value
		c.failArgument(p, a, "the edit would change %s, which is not about tags; this is a fault in tagfix: please report it")
	case a.after == nil:
	case role == table.SetsCondition:
		for _, t := range turns(p, a) {
			c.checkCondition(p, a, t)
		}
	default:
		replaces := role == table.SetsTrigger && !c.after.Allowed(p.after.Module.Owner(a.after), p.after)
		mustStay := role == table.SetsOther || role == table.SetsRemoteInput || replaces
		refused := func(s eval.Scope) bool { return refusal(s.Instance, a.after, s.Once(a.after)) != "" }
		if mustStay || slices.ContainsFunc(p.after.ScopesOf(a.after), refused) {
			for _, t := range turns(p, a) {
				c.checkValue(p, a, t, mustStay)
			}
		}
	}
}

func (a argument) inTerragrunt(p pair) bool {
	return p.before.Module.ConfigOf(a.either().File) != nil || p.after.Module.ConfigOf(a.either().File) != nil
}

func (c *comparison) roleOf(p pair, a argument) table.Role {
	key := moduleArgument{p.before.Module, a}
	role, done := c.roles[key]
	switch {
	case done:
	case a.before == nil:
		role = c.after.RoleOf(p.after.Module, a.after)
	default:
		role = c.before.RoleOf(p.before.Module, a.before)
	}
	c.roles[key] = role
	return role
}

// turns pairs the scopes of an argument. Where a for_each changes, they go by key; a new turn has no pair.
func turns(p pair, a argument) []turn {
	var all []turn
	before, after := p.before.ScopesOf(a.before), p.after.ScopesOf(a.after)
	for n, now := range after {
		if a.before == nil {
			all = append(all, turn{before[0], now})
		} else if n < len(before) && before[n].Index() == now.Index() {
			all = append(all, turn{before[n], now})
		}
	}
	return all
}

func (c *comparison) checkValue(p pair, a argument, t turn, mustStay bool) {
	before, after := t.before.Once(a.before), t.after.Once(a.after)
	refused := refusal(p.after, a.after, after)
	switch {
	case a.before != nil && (before.Fails || (refused != "" && refused == refusal(p.before, a.before, before))):
		// This is no way to run the module.
	case after.Fails && usedUndeclared(p.before.Module, p.after.Module):
		// Nor could the module be run before.
	case refused != "":
		c.failArgument(p, a, "%s %s", refused)
	case mustStay && differs(a, c.roleOf(p, a), t, before, after):
		c.failArgument(p, a, "%s would change too; keep it apart from the tags")
	}
}

// usedUndeclared reports whether a module referred to a variable that only the edits declare.
func usedUndeclared(before, after *module.Module) bool {
	return slices.ContainsFunc(after.Variables, func(v *module.Decl) bool {
		return before.Variable(v.Ref.Name) == nil && len(before.Mentions(v.Ref)) > 0
	})
}

func differs(a argument, role table.Role, t turn, before, after *eval.Value) bool {
	if a.after.Name == "for_each" { // its values are judged where they are read
		keys := func(s eval.Scope, forEach *syntax.Attr) (keys []string) {
			for _, each := range s.Repeat(forEach, "each") {
				keys = append(keys, fmt.Sprint(each.Index(), each.Maybe))
			}
			return keys
		}
		return !slices.Equal(keys(t.before, a.before), keys(t.after, a.after))
	}
	var how eval.Comparison
	if role == table.SetsRemoteInput {
		how.Ignore = func(key string) bool {
			return table.SoundsLike(catalog.Tags, key) || table.SoundsLike(catalog.Labels, key)
		}
	}
	return how.Differ(before, after)
}
