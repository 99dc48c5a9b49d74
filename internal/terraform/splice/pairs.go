package splice

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Pair is a tag. Its value is plain text, unless it is an expression.
type Pair struct {
	Key, Value string
	Expression bool
}

// Written returns its value as code.
func (p Pair) Written() string {
	if p.Expression {
		return p.Value
	}
	return Quote(p.Value)
}

// addPairs adds pairs at the end of an object. Their keys are in quotes if its author quotes all keys.
func (t text) addPairs(object *hclsyntax.ObjectConsExpr, pairs []Pair) []Patch {
	quoted := len(object.Items) > 0 && !slices.ContainsFunc(object.Items, func(item hclsyntax.ObjectConsItem) bool {
		key, _ := syntax.String(item.KeyExpr)
		return t.Src[syntax.SpanOf(item.KeyExpr).Start] != '"' || (quoteKey(key) != key && len(object.Items) == 1)
	})
	return objectList(t.File, object).append(items(pairs, quoted, t.keyWidth(object)))
}

// keyWidth returns the width that an object's last key is padded to, for code that will not be formatted.
func (t text) keyWidth(object *hclsyntax.ObjectConsExpr) int {
	if len(object.Items) == 0 {
		return 0
	}
	last := object.Items[len(object.Items)-1]
	key := syntax.SpanOf(last.KeyExpr)
	end := syntax.SpanOf(last.ValueExpr).End
	if !t.startsLine(key.Start) || !t.sameLine(key.Start, end) || t.sameLine(end, syntax.SpanOf(object).End) {
		return 0
	}
	return max(0, utf8.RuneCount(t.Src[key.Start:t.skipBlanks(key.End)])-1)
}

// hasComputedKey reports whether an item may turn out to have a new key, and so must stay after it to win.
func hasComputedKey(item hclsyntax.ObjectConsItem) bool {
	_, constant := syntax.String(item.KeyExpr)
	return !constant
}

func (t text) prependPairs(object *hclsyntax.ObjectConsExpr, pairs []Pair) Patch {
	l := objectList(t.File, object)
	if l.sameLine(l.open, l.items[0].Start) {
		return t.insert(l.open+1, " "+strings.Join(items(pairs, false, 0), ", ")+",")
	}
	return t.insert(t.lineEnd(l.open), t.indented(t.indent(l.items[0].Start), strings.Join(items(pairs, false, 0), "\n")))
}

func items(pairs []Pair, quoted bool, width int) []string {
	list := make([]string, len(pairs))
	for i, p := range pairs {
		key := quoteKey(p.Key)
		if quoted {
			key = Quote(p.Key)
		}
		list[i] = fmt.Sprintf("%-*s = %s", width, key, p.Written())
	}
	return list
}

// QuoteEach returns each text as an HCL string.
func QuoteEach(texts []string) []string { return ordered.Map(texts, Quote) }

// List returns texts as a list on one line.
func List(texts []string) string { return "[" + strings.Join(QuoteEach(texts), ", ") + "]" }

// InlineObject returns pairs as an object literal on one line.
func InlineObject(pairs []Pair) string {
	return "{ " + strings.Join(items(pairs, false, 0), ", ") + " }"
}

// Object returns pairs as an object literal, one to a line.
func Object(pairs []Pair) string {
	if len(pairs) == 0 {
		return "{}"
	}
	width := 0
	for _, p := range pairs {
		width = max(width, utf8.RuneCountInString(quoteKey(p.Key)))
	}
	return "{\n  " + strings.Join(items(pairs, false, width), "\n  ") + "\n}"
}

// nested returns the pairs of some insertions, each within the new maps that it is to be under.
func nested(all []Insertion) (pairs []Pair) {
	below := map[string][]Insertion{}
	for _, insertion := range all {
		first, rest, _ := strings.Cut(insertion.Under, ".")
		if first == "" {
			pairs = append(pairs, insertion.Pair)
			continue
		}
		if below[first] == nil {
			pairs = append(pairs, Pair{Key: first, Expression: true})
		}
		below[first] = append(below[first], Insertion{Under: rest, Pair: insertion.Pair})
	}
	for i, pair := range pairs {
		if pair.Expression && pair.Value == "" {
			pairs[i].Value = InlineObject(nested(below[pair.Key]))
		}
	}
	return pairs
}

// addTopLevel adds one new argument at the end of the file, which all the insertions are under.
func (t text) addTopLevel(all []Insertion) Patch {
	var name string
	inside := slices.Clone(all)
	for i := range inside {
		name, inside[i].Under, _ = strings.Cut(inside[i].Under, ".")
	}
	return t.between(t.lineEnd(len(bytes.TrimRight(t.Src, " \t\r\n"))), "\n"+t.indented("", name+" = "+Object(nested(inside))))
}
