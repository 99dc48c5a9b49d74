package modulegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// effects is what passing one input does.
type effects struct {
	word    string   // "tags" or "labels"
	tagged  []string // the types whose tags the input reaches whole
	hazards []string // cautions about the input
}

func effectsOf(types *catalog.Catalog, input *module.Decl, word string) *effects {
	e := &effects{word: word}
	for a, uses := range usesOf(input) {
		if a == nil {
			e.hazard("its %s could not be followed to the end", word)
			continue
		}
		top := syntax.Top(a)
		owner := uses[0].Module.Owner(a)
		switch {
		case top.Type == "locals" || top.Type == "output" || top.Type == "variable": // these change nothing by themselves
		case owner != nil && owner.Call != nil:
			e.addCall(owner.Call, a)
		case owner != nil && top.Type == "resource":
			t, _ := resourceType(types, owner.Resource)
			e.addArgument(t, a, uses)
		default:
			name := strings.Join(append([]string{top.Type}, top.Labels[:min(1, len(top.Labels))]...), ".")
			e.addArgument(catalog.Type{Name: name}, a, uses)
		}
	}
	return e
}

func (e *effects) hazard(format string, args ...any) {
	e.hazards = append(e.hazards, fmt.Sprintf(format, args...))
}

func (e *effects) addCall(c *module.Call, a *syntax.Attr) {
	if a.Name == "count" || a.Name == "for_each" {
		e.hazard("its tags also decide the instances of %s", c.Address())
	} else if c.Child == nil {
		e.hazard("passes its tags to %s, which was not checked", sourceName(c))
	}
}

func (e *effects) addArgument(owner catalog.Type, a *syntax.Attr, uses []flow.End) {
	// The for_each of a dynamic block goes by the block's name.
	at := strings.TrimSuffix(strings.Join(syntax.AttrPath(a), "."), ".for_each")
	outsideTags := func(u flow.End) bool { return isComputed(u) || u.At.Last() != "tags" }
	inARMTags := owner.ByARMType && at == "body" && !slices.ContainsFunc(uses, outsideTags)
	switch {
	case !holdsTags(owner, at) && !inARMTags:
		e.hazard("its %s also feed %s.%s", e.word, owner.Name, at)
		return
	case owner.Replaced:
		e.hazard("its %s replace %s", e.word, owner.Name)
	case mayFallBack(uses):
		e.hazard("passing it drops the %s that %s falls back to", e.word, owner.Name)
	}
	if slices.ContainsFunc(uses, flow.End.Whole) {
		e.tagged = append(e.tagged, owner.Name)
	}
}

// usesOf returns, by argument, where a variable ends up and where all that is computed from it does.
// The uses under nil are those that flow gave up on.
//
// Flow stops where something is computed from a map or one key is read. From there on,
// the whole of that argument's value counts as computed in the same way.
func usesOf(variable *module.Decl) map[*syntax.Attr][]flow.End {
	graph := flow.New()
	byArgument := map[*syntax.Attr][]flow.End{}
	queue := graph.Ends(flow.NamedSite(variable.Module, variable.Ref), "")
	for ; len(queue) > 0; queue = queue[1:] {
		u := queue[0]
		if slices.Contains(byArgument[u.Attr], u) {
			continue
		}
		byArgument[u.Attr] = append(byArgument[u.Attr], u)
		if u.Attr == nil || !isComputed(u) {
			continue
		}
		for _, next := range graph.Ends(flow.Site{Module: u.Module, Name: u.Attr.Name, Attr: u.Attr}, "") {
			queue = append(queue, flow.End{Module: next.Module, Attr: next.Attr, Key: u.Key, Traits: u.Traits & flow.Derived})
		}
	}
	return byArgument
}

func isComputed(u flow.End) bool { return u.Key != "" || u.Traits&flow.Derived != 0 }

// mayFallBack reports whether an argument both takes the map and tests it, as in
//
//	tags = length(var.tags) > 0 ? var.tags : local.others
func mayFallBack(uses []flow.End) bool {
	tested := slices.ContainsFunc(uses, func(u flow.End) bool { return isComputed(u) && u.Key == "" })
	return slices.ContainsFunc(uses, func(u flow.End) bool {
		// A key that is read is mostly just copied, as a Name is. It takes a branch to make that a test.
		mayTestKey := u.Traits&flow.Switched != 0 && slices.ContainsFunc(uses, isComputed)
		return u.Whole() && (tested || mayTestKey)
	})
}

// holdsTags reports whether the argument at a dotted path is for tags, of the
// resource itself or of something that it creates.
func holdsTags(owner catalog.Type, at string) bool {
	own := strings.Join(owner.Path, ".")
	inTagBlock := owner.Form == catalog.TagBlocks && (at == "tags" || strings.HasPrefix(at, own+"."))
	follows := slices.ContainsFunc(owner.Followers, func(f catalog.Follower) bool { return strings.Join(f.Path, ".") == at })
	return at == own || inTagBlock || follows || slices.Contains([]string{
		"aws_ec2_tag.for_each", "aws_ec2_tag.key", "aws_ec2_tag.value",
		"aws_instance.root_block_device.tags", "aws_instance.ebs_block_device.tags", "aws_spot_instance_request.volume_tags",
	}, owner.Name+"."+at)
}
