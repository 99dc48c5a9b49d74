package table

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// ListedTags returns the tags of a resource that takes a map, if they are written as CloudFormation lists them:
// [{ Key = "a", Value = "b" }]. The values are expressions.
func (t *Target) ListedTags() (tags []splice.Pair) {
	a := t.Site.Attr
	takesMap := t.IsResource() && t.Kind.Form == catalog.Map
	isList := a != nil && !a.File.JSON && bytes.HasPrefix(a.Text(), []byte("["))
	if !takesMap || !isList {
		return nil
	}
	list, _ := a.Expr().(*hclsyntax.TupleConsExpr)
	for _, e := range cmp.Or(list, &hclsyntax.TupleConsExpr{}).Exprs {
		key, value := keyAndValue(e)
		if value == nil || slices.ContainsFunc(tags, func(tag splice.Pair) bool { return tag.Key == key }) {
			return nil
		}
		text := string(value.Range().SliceBytes(a.File.Src))
		if strings.Contains(text, "\n") {
			return nil // it would not mean the same at another indentation
		}
		tags = append(tags, splice.Pair{Key: key, Value: text, Expression: true})
	}
	return tags
}

// keyAndValue returns a nil value unless e is an object of just those two, and the key is constant.
func keyAndValue(e hclsyntax.Expression) (key string, value hclsyntax.Expression) {
	object, _ := e.(*hclsyntax.ObjectConsExpr)
	if object == nil || len(object.Items) != 2 {
		return "", nil
	}
	key, _ = syntax.String(syntax.Item(object, "key"))
	if key == "" {
		return "", nil
	}
	return key, syntax.Item(object, "value")
}
