package module

import (
	"bytes"
	"slices"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// AttributesRead returns the attributes or outputs of a resource or call that an argument names, without parsing it.
// whole says that it also uses the resource or call in some other way.
func AttributesRead(a *syntax.Attr, ref syntax.Ref) (names []string, whole bool) {
	text, address, found := a.Text(), []byte(ref.Root+"."+ref.Name), false
	for mentions := 0; ; mentions++ {
		if _, text, found = bytes.Cut(text, address); !found {
			return names, whole || mentions == 0
		}
		if longerName := len(leadingName(text)) > 0; longerName {
			continue
		}
		rest := text
		if index, after, closed := bytes.Cut(rest, []byte("]")); closed && bytes.LastIndexByte(index, '[') == 0 {
			rest = after
		}
		rest, selects := bytes.CutPrefix(rest, []byte("."))
		if name := leadingName(rest); selects && hclsyntax.ValidIdentifier(name) {
			names = append(names, name)
		} else {
			whole = true
		}
	}
}

func leadingName(text []byte) string {
	rest := bytes.TrimLeftFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' })
	return string(text[:len(text)-len(rest)])
}

// MayRead reports whether an argument may read one attribute or output of a resource or call.
func MayRead(a *syntax.Attr, ref syntax.Ref, name string) bool {
	names, whole := AttributesRead(a, ref)
	inBrackets := bytes.Contains(a.Text(), []byte(`["`+name+`"]`)) // which looks like an instance's key
	return whole || slices.Contains(names, name) || inBrackets
}
