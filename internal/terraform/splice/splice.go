// Package splice words changes to HCL as byte-range edits, in the layout of the
// code around them. It never prints an existing expression again.
//
// Changes to one block are worded apart, and Apply puts them together.
// So equal edits count once, new lines are inserted at the end of the line
// before them, and a removal leaves the blank lines around it for Apply to tidy.
package splice

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Patch replaces a span of a file by Text.
type Patch struct {
	File *syntax.File
	syntax.Span
	Text      string
	Paragraph bool        // it wants a blank line after other text inserted at the same place
	Layout    syntax.Span // the whole lines to format afterwards
	Nested    bool        // Layout starts inside a top-level block
}

// Quote returns s as an HCL string in which nothing is interpolated.
func Quote(s string) string { return string(hclwrite.TokensForValue(cty.StringVal(s)).Bytes()) }

func quoteKey(key string) string {
	if hclsyntax.ValidIdentifier(key) && !slices.Contains([]string{"for", "if", "in", "null", "true", "false"}, key) {
		return key
	}
	return Quote(key)
}
