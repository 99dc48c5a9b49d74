package verify

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A turn is the scope of one argument before and after, in one turn of each for_each around it.
type turn struct{ before, after eval.Scope }

// checkArgument judges an affected argument in one module instance.
func (c *comparison) checkArgument(p pair, a *argument) {
	// A variable's value, from its block or from a file, is judged where it is used.
	parent := a.either().Parent
	inTerragrunt := p.before.Module.ConfigOf(a.either().File) != nil || p.after.Module.ConfigOf(a.either().File) != nil
	if a.edited && a.before != nil && refs.IsType(a.before) {
		c.checkType(p, a)
	}
	if parent == nil || parent.Type == "variable" || inTerragrunt {
		return
	}
	if a.before == nil && c.mayBeAdded(parent) {
		return
	}

	role := c.roleOf(p, a)
	editsOther := role == table.SetsOther && a.edited
	switch {
	case editsOther && a.before != nil && c.plan.GoesBeyondTags(a.block):
		return
	case editsOther && !c.plan.Adjusts(p.before.Module, a.before):
		c.failArgument(p, a, "the edit would change %s, which is not about tags; "+isOurFault)
		return
	case a.after == nil && parent.Parent == nil && table.NeedsArgument(a.block, a.before.Name):
		c.failArgument(p, a, "%s has to stay, even if it is empty; make it {} by hand")
		return
	case a.after == nil:
		return
	case role == table.SetsTags && a.after.Name == "for_each" && parent.Parent == nil:
		c.checkKeysKnown(p, a)
	case role == table.SetsCondition:
		for _, t := range c.turns(p, a) {
			c.checkCondition(p, a, t)
		}
		return
	}

	// Tags, and values that are only passed on, may change. They must still be of a kind that Terraform takes there.
	replaces := role == table.SetsTrigger && !c.before.Allowed(a.block, p.before)
	besideTags := role == table.SetsBesideTags && !a.edited
	mustStay := role == table.SetsOther || role == table.SetsRemoteInput || replaces || besideTags
	refused := func(s eval.Scope) bool { return refusal(s.Instance, a.after, s.Once(a.after)) != "" }
	if mustStay || slices.ContainsFunc(p.after.ScopesOf(a.after), refused) {
		for _, t := range c.turns(p, a) {
			c.checkValue(p, a, t, mustStay)
		}
	}
}

func (c *comparison) roleOf(p pair, a *argument) table.Role {
	return c.roles.Of(a, func() table.Role {
		if a.before == nil {
			return c.after.RoleOf(p.after.Module, a.after)
		}
		return c.before.RoleOf(p.before.Module, a.before)
	})
}

// turns pairs the scopes of an argument by the keys of each for_each around it. A new turn has no pair.
func (c *comparison) turns(p pair, a *argument) (all []turn) {
	before := p.before.ScopesOf(a.before)
	_, unpaired := ordered.Group(before, func(s eval.Scope) string { return c.nameOfTurn(s, a.before) })
	for _, now := range p.after.ScopesOf(a.after) {
		name := c.nameOfTurn(now, a.after)
		if a.before == nil {
			all = append(all, turn{before[0], now})
		} else if same := unpaired[name]; len(same) > 0 {
			all = append(all, turn{same[0], now})
			unpaired[name] = same[1:]
		}
	}
	return all
}

// nameOfTurn is the same before and after. A tag block goes by its key.
func (c *comparison) nameOfTurn(s eval.Scope, a *syntax.Attr) string {
	name := s.Turn()
	if a != nil && syntax.AttrPath(a)[0] == "tag" {
		name = s.Index() + strconv.Quote(s.Eval(a.Parent.Attr("key")).Text())
	}

	// Whatever is repeated for each tag goes by the name that its key is to have.
	renames := c.operations(s.Instance, catalog.Tags).Rename
	for _, old := range ordered.Keys(renames) {
		name = strings.ReplaceAll(name, strconv.Quote(old), strconv.Quote(renames[old]))
	}
	return name
}

func (c *comparison) checkValue(p pair, a *argument, t turn, mustStay bool) {
	before := t.before.Once(a.before)
	after := t.after.Once(a.after)
	refused := refusal(p.after, a.after, after)

	// If Terraform would have stopped here before the edits too, nobody runs the module this way.
	failedBefore := a.before != nil && (before.Fails || (refused != "" && refused == refusal(p.before, a.before, before)))
	if failedBefore || (after.Fails && usedUndeclared(p.before.Module, p.after.Module)) {
		return
	}

	role := c.roleOf(p, a)
	switch {
	case refused != "":
		c.failArgument(p, a, "%s %s", refused)
	case !mustStay || !differs(a, role, t, before, after):
	case role == table.SetsTrigger:
		c.failArgumentAs(diag.ForcesReplacement, p, a, "%s would change too, which replaces that resource; %s", table.AllowAdvice(a.block.Resource))
	default:
		c.failArgument(p, a, "%s would change too; keep it apart from the tags")
	}
}

// usedUndeclared reports whether a module referred to a variable that only the edits declare.
func usedUndeclared(before, after *module.Module) bool {
	return slices.ContainsFunc(after.Variables, func(v *module.Decl) bool {
		return !refs.Declares(before, v.Ref) && len(before.Mentions(v.Ref)) > 0
	})
}

func differs(a *argument, role table.Role, t turn, before, after *eval.Value) bool {
	// Only the keys of a for_each count here. Its values are judged where they are read.
	if a.after.Name == "for_each" {
		return !slices.Equal(instanceKeys(t.before, a.before), instanceKeys(t.after, a.after))
	}

	// The input of a remote module may hold tags anywhere inside it.
	var how eval.Comparison
	if role == table.SetsRemoteInput {
		how.Ignore = catalog.NamesTags
	}
	return how.Differ(before, after)
}

func instanceKeys(s eval.Scope, forEach *syntax.Attr) (keys []string) {
	for _, each := range s.Repeat(forEach, "each") {
		keys = append(keys, fmt.Sprint(each.Index(), each.Maybe))
	}
	return keys
}
