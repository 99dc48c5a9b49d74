package propagate

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// targetFix returns the edit that gives a target its module's source, or why there must be none.
func (p *Planner) targetFix(t *table.Target, s *reach.Source) (edit.Fix, *diag.Blocker) {
	if b := p.targetBlocker(t, s); b != nil {
		return edit.Fix{}, b
	}
	for _, in := range p.table.Instances(t.Module) {
		if b := t.At(in).LosesDefaults(); b != nil {
			return edit.Fix{}, b
		}
	}
	value := s.Text
	if takesNull := t.Call == nil || catalog.CloudOf(t.Remote.Provider).Provider().ModulesTakeNull; !takesNull {
		value = p.neverNull(s, t.Site.Attr)
	}
	switch t.Kind.Form {
	case catalog.TagBlocks:
		return p.tagBlocksFix(t, s, nil)
	case catalog.KeyValueList:
		return p.keyValueFix(t, s)
	}
	return p.mergeInto(t.Site.Attr, t.NewArgument(), s, p.spreadable(s, value, t.Site.Attr)), nil
}

func (p *Planner) targetBlocker(t *table.Target, s *reach.Source) *diag.Blocker {
	// Even an instance below a skipped call shares the code, and may be passed tags already.
	instances := p.table.Instances(t.Module)
	for _, in := range instances {
		if b := t.At(in).Hazard(); b != nil {
			return b
		}
	}
	if t.Uneditable != nil {
		return t.Uneditable
	}
	released := p.plan.Released(ownEdit(t.Decl, t.Site.Attr))
	ownKeys := p.ownKeys(s)
	for _, in := range instances {
		added := p.Forecast.valueOf(s, in).Without(func(key string) bool { return slices.Contains(ownKeys, key) })
		if b := p.guard.CheckTarget(t.At(in), added); b != nil && !released {
			return b
		}
	}
	return p.siteBlocker(t.Decl, t.Site, t.Holder, s)
}

const dynamicTag = `dynamic "tag" {
  for_each = %s

  content {
    key                 = tag.key
    value               = tag.value
    propagate_at_launch = true
  }
}`

// TagBlocksFix adds a dynamic tag block over the source, which takes the place of the blocks in replaced.
// It leaves out the keys that other blocks set: one key with two values is a diff that never settles.
func (p *Planner) TagBlocksFix(t *table.Target, replaced []*syntax.Block) (edit.Fix, *diag.Blocker) {
	return p.tagBlocksFix(t, p.sourceFor(t.Decl, t).source, replaced)
}

func (p *Planner) tagBlocksFix(t *table.Target, s *reach.Source, replaced []*syntax.Block) (edit.Fix, *diag.Blocker) {
	blocks := slices.DeleteFunc(t.Nested(t.Argument()), func(b *syntax.Block) bool { return slices.Contains(replaced, b) })
	tests, ok := p.notSetBy(t, blocks)
	if !ok {
		return edit.Fix{}, diag.HeldBack.Blocks("tagfix cannot tell which keys its tag blocks set, and a key set twice never settles; " +
			"add the shared tags to them by hand")
	}

	for _, key := range p.ownKeys(s) {
		if !strings.Contains(strings.Join(tests, ""), splice.Quote(key)) {
			tests = append(tests, "k != "+splice.Quote(key))
		}
	}

	// A tag block refuses the null value that a map would only drop.
	if p.nullsOf(s).values {
		tests = append(tests, "v != null")
	}
	each := p.neverNull(s, nil)
	if len(tests) > 0 {
		each = "{ for k, v in " + each + " : k => v if " + strings.Join(tests, " && ") + " }"
	}

	lines := fmt.Sprintf(dynamicTag, each)
	switch {
	case len(replaced) > 0:
		return edit.Fix{Edits: splice.ReplaceBlocks(replaced, lines)}, nil
	case len(blocks) > 0:
		return edit.Fix{Edits: splice.AddBlockAfter(blocks[len(blocks)-1], lines)}, nil
	}
	return edit.Fix{Edits: splice.AddBlock(t.Holder, lines)}, nil
}

// notSetBy returns the tests that k is none of the keys of some tag blocks.
func (p *Planner) notSetBy(t *table.Target, blocks []*syntax.Block) (tests []string, ok bool) {
	var static []string
	for _, b := range blocks {
		if t.ReservedKeyIn(b) != "" {
			continue // the source cannot hold that key
		}
		keys := operand(b.Attr("key"))
		if b.Type == "dynamic" {
			keys = dynamicKeys(b, p.table.Sample(t.Module, b.Attr("for_each")).Kind == eval.Map)
			tests = append(tests, "!contains("+keys+", k)")
		} else {
			static = append(static, keys)
		}
		if keys == "" {
			return nil, false
		}
	}
	if len(static) > 0 {
		tests = slices.Insert(tests, 0, splice.NoneOf("k", static))
	}
	return tests, true
}

// dynamicKeys returns an expression for the list of keys that a dynamic tag block sets, or "".
func dynamicKeys(b *syntax.Block, overMap bool) string {
	key := operand(syntax.Content(b).Attr("key"))
	each := operand(b.Attr("for_each"))
	iterator := syntax.Iterator(b)
	if key == "" {
		return ""
	}
	_, constant := syntax.Content(b).Attr("key").Literal()
	selection, fromValue := strings.CutPrefix(key, iterator+".value")
	onlySelects := !strings.Contains(selection, iterator+".") && !strings.ContainsAny(selection, " ?")
	switch {
	case constant:
		return "[" + key + "]"
	case each == "":
	case key == iterator+".key" && overMap:
		return "keys(" + each + ")"
	case key == iterator+".key":
		return "[for key, _ in " + each + " : key]"
	case fromValue && onlySelects:
		return "[for tag in " + each + " : tag" + selection + "]"
	}
	return ""
}

// operand returns an argument's value as text that can stand in a larger expression on one line, or "".
func operand(a *syntax.Attr) string {
	if a == nil || bytes.Contains(a.Text(), []byte("\n")) || bytes.Contains(a.Text(), []byte("/*")) {
		return ""
	}
	if _, conditional := a.Expr().(*hclsyntax.ConditionalExpr); conditional {
		return "(" + string(a.Text()) + ")"
	}
	return string(a.Text())
}

// keyValueFix writes the source as a list of keys and values, less the keys that a literal list has.
func (p *Planner) keyValueFix(t *table.Target, s *reach.Source) (edit.Fix, *diag.Blocker) {
	a := t.Site.Attr
	list := "[for k, v in " + p.neverNull(s, nil) + " : { key = k, value = v }"
	switch {
	case a == nil:
		return edit.Fix{Edits: splice.AddArgument(t.Holder, t.Argument(), list+"]")}, nil
	case syntax.IsEmpty(a.Expr()) && len(a.Text()) <= len("null"):
		return edit.Fix{Edits: splice.SetValue(a, list+"]")}, nil
	}

	// A key may be in the list only once, so all of its own have to be known.
	own := table.KeyValues(p.table.Sample(t.Module, a))
	_, literal := a.Expr().(*hclsyntax.TupleConsExpr)
	if !literal || own.Open || slices.ContainsFunc(own.Entries, func(e eval.Entry) bool { return e.At.Attr != a }) {
		return edit.Fix{}, diag.HeldBack.Blocks("tagfix cannot tell which keys its list of tags has, and a key may be there only once; " +
			"add the shared tags by hand")
	}
	return edit.Fix{Edits: splice.Surround(a, "concat("+list+" if !contains("+splice.List(own.Keys())+", k)], ", ")")}, nil
}
