package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
)

// survey is what a module holds, with all that it calls, and where one of its
// inputs ends up.
type survey struct {
	lib  *library
	word string // "tags" or "labels"

	clouds    map[catalog.Cloud]int // resources of each
	taggable  bool
	explicit  bool
	rolls     bool     // a new launch template version can replace its instances
	unchecked []string // sources and types that could not be read

	tagged  []string // the types whose tags the input reaches whole
	hazards []string // cautions about the input
}

func (lib *library) survey(m *module, input string) *survey {
	sv := &survey{lib: lib, word: input[strings.LastIndexByte(input, '_')+1:], clouds: map[catalog.Cloud]int{}}
	in := instantiate(m, nil, nil)
	in.input = input
	sv.instance(in)
	return sv
}

func (sv *survey) hazard(format, subject string) {
	sv.hazards = append(sv.hazards, fmt.Sprintf(format, subject))
}

func (sv *survey) instance(in *instance) {
	for name, c := range in.calls {
		s := in.inside(c.body)
		if s.anyOf(argument(c.body, "count"), argument(c.body, "for_each")).own().part {
			sv.hazard("its tags also decide the instances of module.%s", name)
		}
		if child := in.children[name]; child != nil {
			sv.instance(child)
			continue
		}
		source, _, _ := strings.Cut(c.source, "?")
		sv.unchecked = append(sv.unchecked, source)
		for _, attr := range c.body.Attributes {
			if s.eval(attr.Expr).depends() {
				sv.hazard("passes its tags to %s, which was not checked", source)
			}
		}
	}
	for _, block := range in.blocks {
		owner := catalog.Type{Name: block.Type}
		if block.Type == "resource" && len(block.Labels) > 0 {
			owner = sv.resource(in.module, block)
		} else if len(block.Labels) > 0 {
			owner.Name += "." + block.Labels[0]
		}
		sv.body(in.inside(block.Body), owner, "", block.Body)
	}
}

// resource notes what a resource is, and returns its type.
func (sv *survey) resource(m *module, block *hclsyntax.Block) catalog.Type {
	t, known := sv.lib.resourceType(block.Labels[0])
	if t.Cloud != "" {
		sv.clouds[t.Cloud]++
	}
	takes := t.Path != nil
	if t.ByARMType {
		takes, known = catalog.AzapiTakesTags(m.armType(argument(block.Body, "type")))
	}
	if !known && t.Cloud != "" {
		sv.unchecked = append(sv.unchecked, t.Name)
	}
	sv.taggable = sv.taggable || takes && known
	sv.explicit = sv.explicit || takes && t.Form == catalog.TagBlocks
	sv.rolls = sv.rolls || t.Name == "aws_eks_node_group"
	for _, nested := range block.Body.Blocks {
		sv.rolls = sv.rolls || blockName(nested) == "instance_refresh"
	}
	t.Replaced = t.Replaced || slices.ContainsFunc(t.ReplacedUnlessSet, func(name string) bool { return argument(block.Body, name) == nil })
	return t
}

func blockName(block *hclsyntax.Block) string {
	if block.Type == "dynamic" && len(block.Labels) == 1 {
		return block.Labels[0]
	}
	return block.Type
}

func (sv *survey) body(s scope, owner catalog.Type, prefix string, body *hclsyntax.Body) {
	for name, attr := range body.Attributes {
		f := s.eval(attr.Expr)
		switch prefix + name {
		case "depends_on", "lifecycle.ignore_changes":
			continue
		case "lifecycle.replace_triggered_by":
			f = s.triggers(attr.Expr)
		case "count", "for_each":
			f = f.own()
		}
		sv.use(owner, prefix+name, f)
	}
	for _, block := range body.Blocks {
		name := blockName(block)
		if block.Type != "dynamic" {
			sv.body(s, owner, prefix+name+".", block.Body)
			continue
		}
		collection := s.eval(argument(block.Body, "for_each"))
		sv.use(owner, prefix+name, join(collection.own(), flow{whole: collection.whole}))
		iterator := name
		if names := namesOf(argument(block.Body, "iterator")); len(names) == 1 {
			iterator = names[0]
		}
		for _, content := range block.Body.Blocks {
			sv.body(s.iterating(iterator, collection), owner, prefix+name+".", content.Body)
		}
	}
}

// triggers is the flow of the tags of the resources that a replace_triggered_by
// names whole.
func (s scope) triggers(list hclsyntax.Expression) (f flow) {
	for _, ref := range list.Variables() {
		names := slices.DeleteFunc(namesOf(&hclsyntax.ScopeTraversalExpr{Traversal: ref}), func(name string) bool { return name == "" })
		if len(names) == 2 {
			f = join(f, s.resourceTags(names[0], names[1], "tags"))
			f = join(f, s.resourceTags(names[0], names[1], "labels"))
		}
	}
	return join(f, s.eval(list))
}

// use judges a value that is given to the argument at a dotted path.
func (sv *survey) use(owner catalog.Type, at string, f flow) {
	if !f.depends() {
		return
	}
	isTags := holdsTags(owner, at) || owner.ByARMType && at == "body" && f.onlyUnder("tags")
	switch {
	case !isTags:
		sv.hazard("its "+sv.word+" also feed %s", owner.Name+"."+at)
	case owner.Replaced:
		sv.hazard("its "+sv.word+" replace %s", owner.Name)
	case f.flat().drops:
		sv.hazard("passing it drops the "+sv.word+" that %s falls back to", owner.Name)
	}
	if f.whole && isTags {
		sv.tagged = append(sv.tagged, owner.Name)
	}
}
