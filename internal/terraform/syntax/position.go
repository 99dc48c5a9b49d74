package syntax

import (
	"bytes"
	"sort"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	byteOrderMark = "\xef\xbb\xbf"

	// countStride keeps Position fast on a file that is one long line.
	countStride = 1024
)

type lineTable struct {
	starts     []int // the offset of each line
	characters []int // the number of characters before each multiple of countStride
}

// Position returns the line and column of an offset, counting from 1.
// The column is in characters.
func (f *File) Position(offset int) (line, column int) {
	starts := f.lines().starts
	offset = max(starts[0], min(offset, len(f.Src)))
	line = sort.SearchInts(starts, offset+1)
	return line, f.charactersBefore(offset) - f.charactersBefore(starts[line-1]) + 1
}

// PositionUTF16 is Position with the column in UTF-16 code units, of which a character beyond U+FFFF takes two.
func (f *File) PositionUTF16(offset int) (line, column int) {
	line, column = f.Position(offset)
	start := f.lines().starts[line-1]
	before := f.Src[start:max(start, min(offset, len(f.Src)))]
	if isASCII := len(before) < column; isASCII {
		return line, column
	}
	return line, len(utf16.Encode(bytes.Runes(before))) + 1
}

// Line returns the text of a line, without a byte order mark or line end.
// It is empty if there is no such line.
func (f *File) Line(line int) string {
	starts := f.lines().starts
	if line < 1 || line > len(starts) {
		return ""
	}
	start := starts[line-1]
	return string(f.Src[start:lineEnd(f.Src, start)])
}

func (f *File) lines() *lineTable {
	table := &f.lineTable
	f.linesOnce.Do(func() {
		table.starts = make([]int, 0, bytes.Count(f.Src, []byte("\n"))+1)
		for start, length := textStart(f.Src), 0; length >= 0; start += length + 1 {
			table.starts = append(table.starts, start)
			length = bytes.IndexByte(f.Src[start:], '\n')
		}
		for start, count := 0, 0; start <= len(f.Src); start += countStride {
			table.characters = append(table.characters, count)
			count += countCharacters(f.Src[start:min(start+countStride, len(f.Src))])
		}
	})
	return table
}

func (f *File) charactersBefore(offset int) int {
	return f.lines().characters[offset/countStride] + countCharacters(f.Src[offset-offset%countStride:offset])
}

// countCharacters counts first bytes, so text may be cut inside a character.
func countCharacters(text []byte) (count int) {
	for _, c := range text {
		if utf8.RuneStart(c) {
			count++
		}
	}
	return count
}

// lineStart returns the offset of the line that holds pos.
func lineStart(src []byte, pos int) int {
	return max(bytes.LastIndexByte(src[:pos], '\n')+1, min(pos, textStart(src)))
}

// newlineAt returns the length of the "\n" or "\r\n" at pos, or 0.
func newlineAt(src []byte, pos int) int {
	switch {
	case hasPrefixAt(src, pos, "\n"):
		return 1
	case hasPrefixAt(src, pos, "\r\n"):
		return 2
	}
	return 0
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
