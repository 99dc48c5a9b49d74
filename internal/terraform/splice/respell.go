package splice

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Replacement is new text for a key or a value within an argument.
type Replacement struct {
	syntax.Span
	Text string
}

// RenameKey returns the change that gives a key another name, in quotes if it had them.
func RenameKey(f *syntax.File, key hclsyntax.Expression, name string) MapChange {
	text := quoteKey(name)
	if first := f.Src[syntax.SpanOf(key).Start]; first == '"' || first == '(' {
		text = Quote(name)
	}
	return MapChange{Replace: []Replacement{{syntax.SpanOf(key), text}}}
}

// RenameRead is RenameKey for a string that names a key, or for a step such as .key or ["key"].
func RenameRead(f *syntax.File, key syntax.Span, step bool, name string) MapChange {
	text := Quote(name)
	if step && f.Src[key.Start] == '.' && hclsyntax.ValidIdentifier(name) {
		text = "." + name
	} else if step {
		text = "[" + text + "]"
	}
	return MapChange{Replace: []Replacement{{key, text}}, Reads: true}
}

// NewValue returns the change that puts text in the place of an expression.
func NewValue(e hclsyntax.Expression, value string) MapChange { return NewExpression(e, Quote(value)) }

// NewExpression returns the change that puts one expression in the place of another.
func NewExpression(e hclsyntax.Expression, with string) MapChange {
	return MapChange{Replace: []Replacement{{syntax.SpanOf(e), with}}}
}

// replacements leaves out those within something that goes, or that is replaced itself.
func (m mapEdit) replacements() (edits []Patch) {
	var gone []syntax.Span
	for _, item := range m.Remove {
		gone = append(gone, objectList(m.File, item.Object).items[item.Index])
	}
	gone = append(gone, ordered.Map(m.Drop, syntax.SpanOf)...)
	for _, r := range m.Replace {
		covers := func(s syntax.Span) bool { return s.Start <= r.Start && r.End <= s.End }
		inLarger := slices.ContainsFunc(m.Replace, func(other Replacement) bool { return other.Span != r.Span && covers(other.Span) })
		if !inLarger && !slices.ContainsFunc(gone, covers) {
			edits = append(edits, m.setValue(r.Span, r.Text))
		}
	}
	return edits
}

// InList reports whether an expression is an element of a list that is written out in an argument.
func InList(a *syntax.Attr, element hclsyntax.Expression) (found bool) {
	syntax.Visit(a.Expr(), func(node hclsyntax.Expression) {
		list, isList := node.(*hclsyntax.TupleConsExpr)
		found = found || (isList && slices.Contains(list.Exprs, element))
	})
	return found
}

// NewMap returns the change that puts a map in the place of an argument's value.
func NewMap(a *syntax.Attr, pairs []Pair) MapChange {
	t := text{a.File}
	value := InlineObject(pairs)
	if indent := t.indent(a.Start); !t.sameLine(a.Value.Start, a.Value.End) {
		value = strings.TrimPrefix(t.indented(indent, Object(pairs)), "\n"+indent)
	}
	return NewExpression(a.Expr(), value)
}
