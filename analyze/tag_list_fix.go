package analyze

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
	"github.com/tagfix/tagfix/internal/syntax"
)

// nullability reports whether a source may be null, and whether it may hold null values,
// in any of the ways that it is known to be set.
func (g *group) nullability(s *source) (nullable, nullValues bool) {
	if s.nulls == nil {
		s.nulls = &nulls{}
		for _, in := range g.tree.Instances(s.module) {
			for above := in; above != nil; above = above.Parent {
				outer := g.source(above.Module, s.family)
				values := []*eval.Value{above.Lookup(outer.text)}
				if outer.isVariable() {
					for _, a := range settingsOf(outer.module, outer.Ref.Name) {
						values = append(values, above.Scope().Eval(a))
					}
				}
				for _, v := range values {
					s.nulls.whole = s.nulls.whole || above == in && isNullable(v)
					s.nulls.values = s.nulls.values || slices.ContainsFunc(v.Entries, func(e eval.Entry) bool { return isNullable(e.Value) })
				}
			}
		}
	}
	return s.nulls.whole, s.nulls.values
}

type nulls struct{ whole, values bool }

func isNullable(v *eval.Value) bool { return v.Kind == eval.Null || v.MaybeNull }

// tagBlocksFix adds a dynamic tag block over the source, less the keys that other blocks set:
// one key with two values is a diff that never settles.
// It takes the place of the blocks in dropped.
func (g *group) tagBlocksFix(t *target, s *source, dropped []*syntax.Block) (fix, *hold) {
	each := g.neverNull(s, flow.Site{})
	_, nullValues := g.nullability(s)
	blocks := slices.DeleteFunc(t.Nested(t.argument()), func(b *syntax.Block) bool { return slices.Contains(dropped, b) })
	var static, tests []string
	for _, b := range blocks {
		if g.reservedKeyOf(t, b) != "" {
			continue // the source cannot hold that key
		}
		keys, ok := keysSetBy(b, g.tree.Instances(t.Module)[0].Scope().Eval(b.Attr("for_each")).Kind == eval.Map)
		switch {
		case !ok:
			return fix{}, &hold{HeldBack, "tagfix cannot tell which keys its tag blocks set, and a key set twice never settles; add the shared tags to them by hand"}
		case b.Type == "dynamic":
			tests = append(tests, "!contains("+keys+", k)")
		default:
			static = append(static, keys)
		}
	}
	if len(static) == 1 {
		tests = append([]string{"k != " + static[0]}, tests...)
	} else if len(static) > 1 {
		tests = append([]string{"!contains([" + strings.Join(static, ", ") + "], k)"}, tests...)
	}
	if nullValues {
		tests = append(tests, "v != null")
	}
	if len(tests) > 0 {
		each = "{ for k, v in " + each + " : k => v if " + strings.Join(tests, " && ") + " }"
	}
	lines := "dynamic \"tag\" {\n  for_each = " + each + "\n\n  content {\n" +
		"    key                 = tag.key\n    value               = tag.value\n    propagate_at_launch = true\n  }\n}"
	if len(dropped) > 0 {
		return fix{edits: splice.ReplaceBlocks(dropped, lines)}, nil
	}
	if len(blocks) > 0 {
		return fix{edits: splice.AddBlockAfter(blocks[len(blocks)-1], lines)}, nil
	}
	return fix{edits: splice.AddBlock(t.holder, lines)}, nil
}

// keysSetBy returns an expression for the key of a static tag block, or for the list of keys of a dynamic one.
func keysSetBy(b *syntax.Block, isMap bool) (string, bool) {
	key := project.Content(b).Attr("key")
	if key == nil {
		return "", false
	}
	keyText, ok := oneLine(key)
	if b.Type != "dynamic" {
		if _, conditional := key.Expr().(*hclsyntax.ConditionalExpr); conditional {
			keyText = "(" + keyText + ")"
		}
		return keyText, ok
	}
	if _, constant := key.Literal(); constant {
		return "[" + keyText + "]", ok
	}
	if b.Attr("for_each") == nil {
		return "", false
	}
	each, ok := oneLine(b.Attr("for_each"))
	iterator := project.Iterator(b)
	if _, conditional := b.Attr("for_each").Expr().(*hclsyntax.ConditionalExpr); conditional {
		each = "(" + each + ")"
	}
	if keyText == iterator+".key" && isMap {
		return "keys(" + each + ")", ok
	} else if keyText == iterator+".key" {
		return "[for key, _ in " + each + " : key]", ok
	}
	if rest, found := strings.CutPrefix(keyText, iterator+".value"); found && !strings.Contains(rest, iterator+".") && !strings.ContainsAny(rest, " ?") {
		return "[for tag in " + each + " : tag" + rest + "]", ok
	}
	return "", false
}

func oneLine(a *syntax.Attr) (string, bool) {
	text := string(a.Text())
	return text, !strings.Contains(text, "\n") && !strings.Contains(text, "/*")
}

// keyValueFix writes the source as a list of keys and values, less the keys that a literal list has.
func (g *group) keyValueFix(t *target, s *source) (fix, *hold) {
	list := "[for k, v in " + g.neverNull(s, flow.Site{}) + " : { key = k, value = v }"
	a := t.site.Attr
	switch {
	case a == nil:
		return fix{edits: splice.AddArgument(t.holder, t.argument(), list+"]")}, nil
	case project.IsEmpty(a.Expr()) && len(a.Text()) <= len("null"):
		return fix{edits: splice.SetValue(a, list+"]")}, nil
	}
	own := keyValues(g.tree.Instances(t.Module)[0].Scope().Eval(a))
	_, literal := a.Expr().(*hclsyntax.TupleConsExpr)
	if !literal || own.Open || slices.ContainsFunc(own.Entries, func(e eval.Entry) bool { return e.At.Attr != a }) {
		return fix{}, &hold{HeldBack, "tagfix cannot tell which keys its list of tags has, and a key may be there only once; add the shared tags by hand"}
	}
	var keys []string
	for _, key := range own.Keys() {
		keys = append(keys, splice.Quote(key))
	}
	return fix{edits: splice.Surround(a, "concat("+list+" if !contains(["+strings.Join(keys, ", ")+"], k)], ", ")")}, nil
}
