// Package syntax reads Terraform files into an outline of blocks and
// attributes, and parses an attribute's expression only when it is asked for.
//
// hclsyntax is slow on large repositories, and some inputs crash or stall it.
// So a small recogniser checks each file and enforces the limits in limits.go;
// hclsyntax sees only the attributes that are needed and the files that the
// recogniser cannot vouch for.
package syntax

import (
	"bytes"
	"sort"
	"sync"
	"unicode/utf8"
)

const byteOrderMark = "\xef\xbb\xbf"

// Span is a range of byte offsets into File.Src. A byte order mark counts.
type Span struct{ Start, End int }

// File is the outline of a valid file. It is safe for concurrent use.
type File struct {
	Path string
	Src  []byte
	JSON bool
	Body
	Comments []Span // in order, each without its line end

	linesOnce  sync.Once
	lineStarts []int
}

// Body holds the contents of a file or block, each list in source order.
type Body struct {
	Attrs  []*Attr
	Blocks []*Block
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
	for _, attr := range b.Attrs {
		if attr.Name == name {
			return attr
		}
	}
	return nil
}

// Nested returns the blocks of the given type.
func (b *Body) Nested(blockType string) []*Block {
	var blocks []*Block
	for _, block := range b.Blocks {
		if block.Type == blockType {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// Position returns the line and column of an offset, counting from 1.
// The column is in characters.
func (f *File) Position(offset int) (line, column int) {
	starts := f.lines()
	offset = max(starts[0], min(offset, len(f.Src)))
	line = sort.SearchInts(starts, offset+1)
	return line, utf8.RuneCount(f.Src[starts[line-1]:offset]) + 1
}

// Line returns the text of a line, without a byte order mark or line end.
// It is empty if there is no such line.
func (f *File) Line(line int) string {
	starts := f.lines()
	if line < 1 || line > len(starts) {
		return ""
	}
	start := starts[line-1]
	return string(f.Src[start:lineEnd(f.Src, start)])
}

func (f *File) lines() []int {
	f.linesOnce.Do(func() {
		f.lineStarts = make([]int, 0, bytes.Count(f.Src, []byte("\n"))+1)
		for start := textStart(f.Src); ; {
			f.lineStarts = append(f.lineStarts, start)
			length := bytes.IndexByte(f.Src[start:], '\n')
			if length < 0 {
				return
			}
			start += length + 1
		}
	})
	return f.lineStarts
}

// textStart returns the offset of the first byte after any byte order mark.
func textStart(src []byte) int {
	if hasPrefixAt(src, 0, byteOrderMark) {
		return len(byteOrderMark)
	}
	return 0
}

// lineEnd returns the offset of the next "\n" or "\r\n", or of the end of src.
func lineEnd(src []byte, pos int) int {
	length := bytes.IndexByte(src[pos:], '\n')
	if length < 0 {
		return len(src)
	}
	if length > 0 && src[pos+length-1] == '\r' {
		length--
	}
	return pos + length
}

func hasPrefixAt(src []byte, pos int, prefix string) bool {
	return len(src)-pos >= len(prefix) && string(src[pos:pos+len(prefix)]) == prefix
}
