package syntax

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tagfix/tagfix/internal/ordered"
)

// Nested returns the blocks of a type in b, static and dynamic.
func Nested(b *Block, blockType string) []*Block {
	return ordered.Filter(b.Blocks, func(nested *Block) bool { return BlockType(nested) == blockType })
}

// BlockType returns a nested block's type, or the type that it generates if it is dynamic.
func BlockType(b *Block) string {
	if b.Type == "dynamic" && len(b.Labels) == 1 {
		return b.Labels[0]
	}
	return b.Type
}

// Content returns the block that holds b's arguments: b itself, or a dynamic block's content.
func Content(b *Block) *Block {
	if b.Type == "dynamic" {
		if content := b.Nested("content"); len(content) > 0 {
			return content[0]
		}
	}
	return b
}

// Iterator returns the name by which a dynamic block's content refers to its element.
func Iterator(dynamic *Block) string {
	if a := dynamic.Attr("iterator"); a != nil {
		return hcl.ExprAsKeyword(a.Expr())
	}
	return strings.Join(dynamic.Labels, "")
}

// Top returns the top-level block that holds a, or nil.
func Top(a *Attr) *Block {
	b := a.Parent
	for b != nil && b.Parent != nil {
		b = b.Parent
	}
	return b
}

// EachAttr visits the arguments of b and of the blocks nested in it.
func EachAttr(b *Block, visit func(*Attr)) {
	for _, a := range b.Attrs {
		visit(a)
	}
	for _, nested := range b.Blocks {
		EachAttr(nested, visit)
	}
}

// AttrPath names a by the nested blocks around it, as "settings", "user_labels".
// A dynamic block counts as the block that it generates.
func AttrPath(a *Attr) []string {
	path := []string{a.Name}
	for b := a.Parent; b != nil && b.Parent != nil; b = b.Parent {
		if b.Type != "content" || b.Parent.Type != "dynamic" {
			path = append(path, BlockType(b))
		}
	}
	slices.Reverse(path)
	return path
}
