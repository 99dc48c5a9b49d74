// Package syntax reads Terraform files into an outline of blocks and
// attributes, and parses an attribute's expression only when it is asked for.
//
// hclsyntax is slow on large repositories, and some inputs crash or stall it.
// So a small recogniser checks each file and enforces the limits in limits.go,
// and a builder makes the trees of common expressions. hclsyntax sees only rarer
// operands, and the lines that the recogniser cannot vouch for.
package syntax

import (
	"sync"

	"github.com/tagfix/tagfix/internal/ordered"
)

// indexedAttrs is the number of attributes from which a map beats a search.
const indexedAttrs = 32

// Span is a range of byte offsets into File.Src. A byte order mark counts.
type Span struct{ Start, End int }

// File is the outline of a valid file. It is safe for concurrent use.
type File struct {
	Path string
	Src  []byte
	JSON bool
	Body
	Comments []Span // in order, each without its line end
	// Host is the file in whose heredoc this code stands, at the same offsets, or nil.
	Host *File

	linesOnce sync.Once
	lineTable lineTable
}

// Body holds the contents of a file or block, each list in source order.
type Body struct {
	Attrs  []*Attr
	Blocks []*Block

	index map[string]*Attr // only in large bodies
}

// Block is a block with its contents.
type Block struct {
	File   *File
	Parent *Block // nil at the top level
	Type   string
	Labels []string
	Span       // from the type name to just after "}"; in JSON, from the innermost key
	Open   int // the offset of "{"
	Body
}

// Attr returns the attribute with the given name, or nil.
func (b *Body) Attr(name string) *Attr {
	if len(b.index) == len(b.Attrs) {
		return b.index[name]
	}
	for _, attr := range b.Attrs {
		if attr.Name == name {
			return attr
		}
	}
	return nil
}

// Nested returns the blocks of the given type.
func (b *Body) Nested(blockType string) []*Block {
	return ordered.Filter(b.Blocks, func(block *Block) bool { return block.Type == blockType })
}

// add appends attr, unless the body has one of that name, which it returns.
func (b *Body) add(attr *Attr) (existing *Attr) {
	if existing := b.Attr(attr.Name); existing != nil {
		return existing
	}
	if b.Attrs == nil {
		b.Attrs = make([]*Attr, 0, 4)
	}
	b.Attrs = append(b.Attrs, attr)
	if len(b.Attrs) >= indexedAttrs {
		if b.index == nil {
			b.index = make(map[string]*Attr)
		}
		for _, added := range b.Attrs[len(b.index):] {
			b.index[added.Name] = added
		}
	}
	return nil
}
