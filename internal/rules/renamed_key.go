package rules

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/fix/guard"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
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
	Name:     "renamed key",
	Rules:    []*diag.Rule{diag.RenamedKey},
	Requires: []*Check{findTags},
	Run: func(p *Pass) {
		stays := func(w *writtenTag) bool {
			return w.operations.Renamed(w.Key) == w.Key || w.operations.Removes(w.Key) || !p.wants(w, diag.RenamedKey)
		}
		for _, group := range together(slices.DeleteFunc(slices.Clone(p.written), stays)) {
			r := renaming{Pass: p, followed: map[readAt]bool{}}
			for _, w := range group {
				r.tags = append(r.tags, r.rename(w))
			}
			if proposals := p.proposeAll(append(r.tags, r.reads...)); proposals != nil {
				for n, w := range group {
					w.renaming = proposals[n]
					p.alters(w)
				}
			}
		}
	},
}

// A renaming is the edits for tags that must be renamed together.
type renaming struct {
	*Pass
	tags, reads []attempt
	followed    map[readAt]bool
}

type readAt struct {
	module *module.Module
	attr   *syntax.Attr
	key    syntax.Span
}

func (r *renaming) rename(w *writtenTag) attempt {
	to := w.operations.Renamed(w.Key)
	a := attempt{
		diagnostic: w.at(w.Place).Says(diag.RenamedKey, "the key %q is to become %q", w.Key, to),
		fix:        edit.Fix{Attr: w.Place.Attr, Change: splice.RenameKey(w.Place.Attr.File, w.KeyExpr, to)},
	}
	value := &eval.Value{}
	if w.Value != nil {
		value = r.Code.Tree.Instances(w.Place.Module)[0].Scope().EvalPart(w.ValueAttr, w.Value)
	}
	if _, isSet := w.operations.Set[to]; isSet || len(w.operations.Replace[to]) > 0 {
		old, _ := value.String()
		value = eval.Text(w.operations.NewValue(to, old))
	}
	keys := guard.Keys{Added: eval.MapOf([]eval.Entry{{Key: to, Value: value}}), Removed: []string{w.Key}}
	a.blocker = r.operationBlocker(w, a.diagnostic, keys, func(u table.Use) bool { return r.follow(w, u) })
	switch twin := twinOf(w); {
	case w.InType() && !hclsyntax.ValidIdentifier(to):
		a.blocker = diag.HeldBack.Blocks("an object type cannot have an attribute of that name; make the variable a map(string)")
	case twin == nil:
	case w.Value != nil && sameText(w.ValueAttr.File, twin, w.Value):
		a.fix = edit.Remove(*w.Item)
	default:
		a.blocker = diag.HeldBack.Blocks("the map has that key too, with another value; remove one")
	}
	return a
}

// twinOf returns the value of another key in a tag's literal that has, or is first to get, its new name.
func twinOf(w *writtenTag) hclsyntax.Expression {
	if w.Item == nil {
		return nil
	}
	to := w.operations.Renamed(w.Key)
	for n, item := range w.Item.Object.Items {
		if key, _ := syntax.String(item.KeyExpr); key == to || (n < w.Item.Index && w.operations.Renamed(key) == to) {
			return item.ValueExpr
		}
	}
	return nil
}

func sameText(f *syntax.File, a, b hclsyntax.Expression) bool {
	return bytes.Equal(a.Range().SliceBytes(f.Src), b.Range().SliceBytes(f.Src))
}

// follow renames the key where a use reads it, and reports whether that sees to the use.
func (r *renaming) follow(w *writtenTag, u table.Use) bool {
	if u.Kind != table.OneKey || u.Key != w.Key {
		return false
	}
	reads, to := u.Reads(), w.operations.Renamed(w.Key)
	for _, read := range reads {
		if at := (readAt{u.Module, u.Attr, read.Key}); !r.followed[at] {
			r.followed[at] = true
			d := diag.AtPlace(eval.Place{Module: u.Module, Attr: u.Attr, Offset: read.Key.Start}).OnKey(w.Key).
				Says(diag.RenamedKey, "the key %q, which is read here, is to become %q", w.Key, to)
			fix := edit.Fix{Attr: u.Attr, Change: splice.RenameRead(u.Attr.File, read.Key, read.Step, to)}
			r.reads = append(r.reads, attempt{d, fix, cmp.Or(r.Refusal(d), r.readBlocker(u, read))})
		}
	}
	return len(reads) > 0
}

// readBlocker holds back a read that may find the key in a map which this run does not see.
func (r *renaming) readBlocker(u table.Use, read table.Read) *diag.Blocker {
	unseen := func(m *eval.Value) bool {
		_, has := m.Entry(u.Key)
		return !has && m.Tags().Open
	}
	fromCallers := slices.ContainsFunc(r.Code.Tree.Instances(u.Module), table.Published) && holdsVariable(r.Code.Flow.Expand(u.Module, u.Via))
	if fromCallers || slices.ContainsFunc(r.Code.Evaluations(u.Module, u.Attr, read.Map), unseen) {
		return diag.HeldBack.Blocks("the map may come from outside this code, with the old key; rename it there and here by hand")
	}
	return nil
}
