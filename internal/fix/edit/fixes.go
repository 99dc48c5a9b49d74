package edit

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/tags/written"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Remove returns the fix that takes a key out of its literal.
func Remove(k table.LiteralKey) Fix {
	return Removing(k.Place.Module, k.Place.Attr, splice.MapChange{Remove: []splice.Item{k.Item()}})
}

// RemoveTag is Remove for a tag in any form.
func RemoveTag(tag written.Tag) (Fix, *diag.Blocker) {
	switch {
	case tag.Item != nil:
		return Remove(*tag.Item), nil
	case tag.Block != nil && tag.Block.Parent != nil:
		return Fix{Edits: splice.RemoveBlock(tag.Block)}, nil
	case tag.Block != nil:
		return Fix{Edits: splice.RemoveBlock(tag.Block), BeyondTags: tag.Target.Decl}, nil
	case splice.InList(tag.Place.Attr, tag.Element):
		return Removing(tag.Place.Module, tag.Place.Attr, splice.MapChange{Drop: []hclsyntax.Expression{tag.Element}}), nil
	}
	return Fix{}, diag.NotRewritten.Blocks("it is not an element of a plain list; remove it by hand")
}

// Removing returns the fix for a change that takes something out of an argument, and the argument too if that is left empty.
func Removing(m *module.Module, a *syntax.Attr, change splice.MapChange) Fix {
	d := m.Owner(a)
	switch {
	case d == nil || len(d.Blocks) > 1 || a.Name == "for_each": // its removal would uncover one that it overrides
	case table.NeedsArgument(d, a.Name):
	case d.Provider != nil:
		change.Optional = a.Parent.Parent == nil
		change.WithBlock = a.Parent.Type == d.Provider.Cloud().Defaults.Block
	case d.Resource != nil:
		change.Optional = a.Parent.Parent == nil || strings.HasSuffix(a.Parent.Type, "_block_device")
	case d.Call != nil:
		change.Optional = OptionalInput(d.Call, a.Name)
	}
	return Fix{Attr: a, Change: change}
}

// OptionalInput reports whether leaving an argument out of a call is the same as passing an empty map.
func OptionalInput(c *module.Call, name string) bool {
	if c.Child == nil || c.Child.Variable(name) == nil {
		return false
	}
	fallback := c.Child.Variable(name).Attr("default")
	return fallback != nil && syntax.IsEmpty(fallback.Expr()) && !syntax.IsNull(fallback.Expr())
}

// IgnoreEntry returns the ignore_changes entry for one of a target's keys, or for all if key is empty.
func IgnoreEntry(t *table.Target, key string) string {
	entry := strings.Join(t.Kind.PathOf(key), "[0].")
	if key != "" {
		entry += "[" + splice.Quote(key) + "]"
	}
	return entry
}

// ChangeIgnoreList words a change to ignore_changes. It makes the argument and its block, or removes them, as needed.
func ChangeIgnoreList(t *table.Target, l table.IgnoreList, change splice.ListChange, oneLine bool) []splice.Patch {
	if l.Tuple == nil {
		return addIgnoreList(t.Base(), change.Add, oneLine)
	}
	emptied := len(change.Remove) == len(l.Tuple.Exprs) && len(change.Add) == 0
	lifecycle := l.Attr.Parent
	overridden := len(t.Blocks) > 1
	switch {
	case !emptied || overridden:
		return splice.ChangeList(l.Attr.File, l.Tuple, change)
	case len(lifecycle.Attrs)+len(lifecycle.Blocks) == 1:
		return splice.Remove(lifecycle.Parent, lifecycle.Span)
	}
	return splice.Remove(l.Attr.Parent, l.Attr.Span)
}

func addIgnoreList(b *syntax.Block, entries []string, oneLine bool) []splice.Patch {
	const longestInline = 80
	list := "[" + strings.Join(entries, ", ") + "]"
	if len(list) > longestInline {
		list = "[\n  " + strings.Join(entries, ",\n  ") + ",\n]"
		oneLine = false
	}
	lifecycles := b.Nested("lifecycle")
	switch {
	case len(lifecycles) > 0:
		return splice.AddArgument(lifecycles[0], "ignore_changes", list)
	case oneLine:
		return splice.AddLastBlock(b, "lifecycle { ignore_changes = "+list+" }")
	}
	return splice.AddLastBlock(b, "lifecycle {\n  ignore_changes = "+strings.ReplaceAll(list, "\n", "\n  ")+"\n}")
}

// OneLineLifecycles reports for each module whether a new lifecycle block should stand on one line:
// as most of its own do, or else most in the group.
func OneLineLifecycles(modules []*module.Module) func(*module.Module) bool {
	lead := map[*module.Module]int{}
	total := 0
	for _, m := range modules {
		for _, r := range m.Resources {
			for _, b := range r.Base().Nested("lifecycle") {
				switch {
				case b.File.JSON:
				case bytes.Contains(b.File.Src[b.Start:b.End], []byte("\n")):
					lead[m]--
				default:
					lead[m]++
				}
			}
		}
		total += lead[m]
	}
	return func(m *module.Module) bool { return cmp.Or(lead[m], total) > 0 }
}

// Changing returns the fix that makes a change to an argument. If that is nil, it is written as missing says.
func Changing(a *syntax.Attr, missing splice.NewArgument, change splice.MapChange) Fix {
	if a == nil {
		return Fix{New: missing, Change: change}
	}
	return Fix{Attr: a, Change: change}
}

// NewDefaults says where a provider's default tags go if they are not written yet.
func NewDefaults(provider *module.Provider) splice.NewArgument {
	defaults := provider.Cloud().Defaults
	missing := splice.NewArgument{Holder: provider.Base(), Name: defaults.Argument}
	if defaults.Block != "" {
		missing.Block = defaults.Block + " {\n  " + defaults.Argument + " = %s\n}"
	}
	return missing
}
