package gen

import (
	"slices"

	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// usesOf returns, by argument, where a variable ends up and where all that is computed from it does.
// The uses under nil are those that flow gave up on.
//
// Flow stops where something is computed from a map or one key is read. From there on,
// the whole of that argument's value counts as computed in the same way.
func usesOf(variable *project.Decl) map[*syntax.Attr][]flow.Use {
	graph := flow.New()
	byArgument := map[*syntax.Attr][]flow.Use{}
	queue := graph.Uses(flow.NamedSite(variable.Module, variable.Ref), "")
	for ; len(queue) > 0; queue = queue[1:] {
		u := queue[0]
		if slices.Contains(byArgument[u.Attr], u) {
			continue
		}
		byArgument[u.Attr] = append(byArgument[u.Attr], u)
		if u.Attr == nil || !isComputed(u) {
			continue
		}
		for _, next := range graph.Uses(flow.Site{Module: u.Module, Name: u.Attr.Name, Attr: u.Attr}, "") {
			queue = append(queue, flow.Use{Module: next.Module, Attr: next.Attr, Key: u.Key, Traits: u.Traits & flow.Derived})
		}
	}
	return byArgument
}

func isComputed(u flow.Use) bool { return u.Key != "" || u.Traits&flow.Derived != 0 }

// mayFallBack reports whether an argument both takes the map and tests it, as in
//
//	tags = length(var.tags) > 0 ? var.tags : local.others
func mayFallBack(uses []flow.Use) bool {
	tested := slices.ContainsFunc(uses, func(u flow.Use) bool { return isComputed(u) && u.Key == "" })
	return slices.ContainsFunc(uses, func(u flow.Use) bool {
		// A key that is read is mostly just copied, as a Name is. It takes a branch to make that a test.
		mayTestKey := u.Traits&flow.Switched != 0 && slices.ContainsFunc(uses, isComputed)
		return u.Whole() && (tested || mayTestKey)
	})
}
