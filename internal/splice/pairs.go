package splice

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/project"
)

// A Pair is a tag, as plain text.
type Pair struct{ Key, Value string }

func (t text) addPairs(object *hclsyntax.ObjectConsExpr, pairs []Pair) []Edit {
	quoted := len(object.Items) > 0 && !slices.ContainsFunc(object.Items, func(item hclsyntax.ObjectConsItem) bool {
		key, _ := project.String(item.KeyExpr)
		return t.Src[spanOf(item.KeyExpr).Start] != '"' || quoteKey(key) != key && len(object.Items) == 1
	})
	return objectList(t.File, object).append(items(pairs, quoted))
}

func (t text) prependPairs(object *hclsyntax.ObjectConsExpr, pairs []Pair) Edit {
	l := objectList(t.File, object)
	if l.sameLine(l.open, l.items[0].Start) {
		return t.insert(l.open+1, " "+strings.Join(items(pairs, false), ", ")+",")
	}
	return t.insert(t.lineEnd(l.open), t.indented(t.indent(l.items[0].Start), strings.Join(items(pairs, false), "\n")))
}

func items(pairs []Pair, quoted bool) []string {
	list := make([]string, len(pairs))
	for i, p := range pairs {
		key := quoteKey(p.Key)
		if quoted {
			key = Quote(p.Key)
		}
		list[i] = key + " = " + Quote(p.Value)
	}
	return list
}

// InlineObject returns pairs as an object literal on one line.
func InlineObject(pairs []Pair) string { return "{ " + strings.Join(items(pairs, false), ", ") + " }" }

// Object returns pairs as an object literal, one to a line.
func Object(pairs []Pair) string {
	if len(pairs) == 0 {
		return "{}"
	}
	width := 0
	for _, p := range pairs {
		width = max(width, utf8.RuneCountInString(quoteKey(p.Key)))
	}
	lines := "{\n"
	for _, p := range pairs {
		lines += fmt.Sprintf("  %-*s = %s\n", width, quoteKey(p.Key), Quote(p.Value))
	}
	return lines + "}"
}
