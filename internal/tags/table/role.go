package table

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Role is what an argument's value is for.
type Role int

const (
	SetsOther       Role = iota // anything else, such as a name, a count or a for_each
	PassesOn                    // a local, a variable's default, an output or an input of a module that is at hand
	SetsTags                    // tags of any kind, or what is to be ignored of them
	SetsBesideTags              // what else a block for tags says, such as propagate_at_launch
	SetsCondition               // a validation, precondition, postcondition or assertion
	SetsTrigger                 // a change to it replaces a resource
	SetsRemoteInput             // an input of a module that is not at hand, which may hold tags somewhere inside
)

// RoleOf returns the role of an argument in a block.
func (tab *Table) RoleOf(m *module.Module, a *syntax.Attr) Role {
	u := Use{End: flow.End{Module: m, Attr: a}, table: tab}
	kind, _ := u.classify()
	d := m.Owner(a)
	inTagBlock := d != nil && tab.isTagBlock(d, syntax.AttrPath(a)[0])
	isInput := d != nil && d.Call != nil && a.Parent.Parent == nil && !module.IsMetaArgument(a.Name)
	switch {
	case kind == InCondition && a.Name == "condition":
		return SetsCondition
	case kind == InCondition, kind == AsOutput, kind == OverDefault, a.Parent.Type == "locals", isInput && d.Call.Child != nil:
		return PassesOn
	case kind == AsTrigger:
		return SetsTrigger
	case inTagBlock && d.Provider == nil && !slices.Contains([]string{"key", "value", "tags", "for_each"}, a.Name):
		return SetsBesideTags
	case kind != Otherwise, a.Name == "ignore_changes", inTagBlock:
		return SetsTags
	case isInput:
		return SetsRemoteInput
	}
	return SetsOther
}

// isTagBlock reports whether all that stands in a nested block of this type is about tags.
func (tab *Table) isTagBlock(d *module.Decl, blockType string) bool {
	if d.Provider != nil {
		return blockType == catalog.CloudOf(d.Module.ProviderType(d.Provider.Name)).Provider().IgnoreBlock
	}
	if t := tab.targetOf[d]; t != nil {
		return blockType == "tag_specifications" || (t.Kind.Form == catalog.TagBlocks && blockType == t.Argument())
	}
	return d.Resource != nil && tab.setsOthersTags(d.Resource) && slices.Contains([]string{"key", "value", "tag"}, blockType)
}
