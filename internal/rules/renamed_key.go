package rules

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/fix/guard"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/tags/written"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// renamedKey gives a key its new name wherever it is written as a tag, and wherever the code reads it from such a map.
// With --rename-key env=Stage:
//
//	tags = { env = "prod" }               =>    tags = { Stage = "prod" }
//	name = "jobs-${local.tags["env"]}"    =>    name = "jobs-${local.tags["Stage"]}"
var renamedKey = &Check{
	Requires: []*Check{findTags},
	Propose: func(p *Pass) {
		stays := func(tag *writtenTag) bool {
			return tag.operations.Renamed(tag.Key) == tag.Key || tag.operations.Removes(tag.Key) || !p.wants(tag, diag.RenamedKey)
		}
		for _, group := range together(ordered.Without(p.written, stays)) {
			r := renaming{pass: p, followed: map[readAt]bool{}}
			r.tags = ordered.Map(group, r.rename)
			if proposals := p.proposeAll(append(r.tags, r.reads...)); proposals != nil {
				for n, tag := range group {
					tag.renaming = proposals[n]
				}
			}
		}
	},
}

// A renaming is the edits for tags that must be renamed together.
type renaming struct {
	pass        *Pass
	tags, reads []attempt
	followed    map[readAt]bool
}

type readAt struct {
	module *module.Module
	attr   *syntax.Attr
	key    syntax.Span
}

func (r *renaming) rename(tag *writtenTag) attempt {
	to := tag.operations.Renamed(tag.Key)
	a := attempt{
		diagnostic: tag.at(tag.Place).Says(diag.RenamedKey, "the key %q is to become %q", tag.Key, to),
		fix:        edit.Fix{Attr: tag.Place.Attr, Change: splice.RenameKey(tag.Place.Attr.File, tag.KeyExpr, to)},
	}

	// The guard sees a rename as the loss of one key, and the gain of another with the value that it will have.
	value := &eval.Value{}
	if tag.Value != nil {
		value = r.pass.Table.Instances(tag.Place.Module)[0].Scope().EvalPart(tag.ValueAttr, tag.Value)
	}
	if set, isSet := tag.operations.Set[to]; isSet {
		value = r.pass.Table.ValueOf(tag.Place.Module, set)
	} else if len(tag.operations.Replace[to]) > 0 {
		value = eval.Text(tag.operations.NewValue(to, value.Text()))
	}
	keys := guard.Keys{Added: eval.MapOf([]eval.Entry{{Key: to, Value: value, At: tag.Place}}), Removed: []string{tag.Key}}
	a.blocker = r.pass.operationBlocker(tag, a.diagnostic, keys, func(u table.Use) bool { return r.follow(tag, u) })

	// If the map has the new key already, the old one can only go, and only if both have one value.
	twin := twinOf(tag)
	switch {
	case tag.InType() && !hclsyntax.ValidIdentifier(to):
		a.blocker = diag.HeldBack.Blocks("an object type cannot have an attribute of that name; make the variable a map(string)")
	case r.hasTwinBlock(tag, to):
		a.blocker = diag.HeldBack.Blocks("another block sets that key on the same object; remove one")
	case twin == nil:
	case tag.Value != nil && sameText(tag.ValueAttr.File, twin, tag.Value):
		a.fix = edit.Remove(*tag.Item)
	default:
		a.blocker = diag.HeldBack.Blocks("the map has that key too, with another value; remove one")
	}
	return a
}

// twinOf returns the value of another key in a tag's literal that has, or is first to get, its new name.
func twinOf(tag *writtenTag) hclsyntax.Expression {
	if tag.Item == nil {
		return nil
	}
	to := tag.operations.Renamed(tag.Key)
	for n, item := range tag.Item.Object.Items {
		if key, _ := syntax.String(item.KeyExpr); key == to || (n < tag.Item.Index && tag.operations.Renamed(key) == to) {
			return item.ValueExpr
		}
	}
	return nil
}

// hasTwinBlock reports whether a tag is a resource of its own, as an aws_ec2_tag is, and another gives the same object a key.
func (r *renaming) hasTwinBlock(tag *writtenTag, key string) bool {
	if tag.Block == nil || tag.Block.Parent != nil {
		return false
	}
	tab := r.pass.Table
	own, _ := tab.TagSetter(tag.Target.Resource)
	return slices.ContainsFunc(own.Module.Resources, func(resource *module.Resource) bool {
		other, isOneTag := tab.TagSetter(resource)
		if !isOneTag || own.Object() == nil || other.Object() == nil || !bytes.Equal(own.Object().Text(), other.Object().Text()) {
			return false
		}
		return slices.ContainsFunc(tab.Instances(own.Module), func(in *eval.Instance) bool { return other.Tags(in).Get(key) != nil })
	})
}

func sameText(f *syntax.File, a, b hclsyntax.Expression) bool {
	return bytes.Equal(a.Range().SliceBytes(f.Src), b.Range().SliceBytes(f.Src))
}

// follow renames the key where a use reads it, and reports whether that sees to the use.
func (r *renaming) follow(tag *writtenTag, u table.Use) bool {
	if u.Kind != table.OneKey || u.Key != tag.Key {
		return false
	}
	reads := written.Reads(u)
	to := tag.operations.Renamed(tag.Key)
	for _, read := range reads {
		if at := (readAt{u.Module, u.Attr, read.Key}); !r.followed[at] {
			r.followed[at] = true
			d := diag.AtPlace(eval.Place{Module: u.Module, Attr: u.Attr, Offset: read.Key.Start}).OnKey(tag.Key).
				Says(diag.RenamedKey, "the key %q, which is read here, is to become %q", tag.Key, to)
			fix := edit.Fix{Attr: u.Attr, Change: splice.RenameRead(u.Attr.File, read.Key, read.Step, to)}
			r.reads = append(r.reads, attempt{d, fix, cmp.Or(r.pass.Plan.Refusal(d), r.readBlocker(u, read))})
		}
	}
	return len(reads) > 0
}

// readBlocker holds back a read that may find the key in a map which this run does not see.
func (r *renaming) readBlocker(u table.Use, read written.Read) *diag.Blocker {
	unseen := func(m *eval.Value) bool {
		_, has := m.Entry(u.Key)
		return !has && m.Tags().Open
	}
	fromCallers := slices.ContainsFunc(r.pass.Table.Instances(u.Module), table.Published) && holdsVariable(r.pass.Table.Flow.Expand(u.Module, u.Via))
	if fromCallers || slices.ContainsFunc(r.pass.Table.Evaluations(u.Module, u.Attr, read.Map), unseen) {
		return diag.HeldBack.Blocks("the map may come from outside this code, with the old key; rename it there and here by hand")
	}
	return nil
}
