package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	bomUTF8    = "\xef\xbb\xbf"
	bomUTF16LE = "\xff\xfe"
	bomUTF16BE = "\xfe\xff"
	bomUTF32LE = "\xff\xfe\x00\x00"
	bomUTF32BE = "\x00\x00\xfe\xff"
)

// Decode returns data as UTF-8 without a byte order mark. It takes UTF-8 and
// UTF-16 of either byte order, with or without the mark. Anything else is an
// error, since a guess at a legacy encoding would corrupt tag values.
// The result may share memory with data.
func Decode(data []byte) ([]byte, error) {
	switch {
	case hasPrefix(data, "PK\x03\x04"):
		return nil, errors.New("is a zip archive, not text; if it is a saved plan, convert it with `terraform show -json PLAN > plan.json` (or `tofu show -json`)")
	case hasPrefix(data, "\x1f\x8b"):
		return nil, errors.New("is compressed with gzip; unpack it first")
	case hasPrefix(data, bomUTF32LE), hasPrefix(data, bomUTF32BE):
		return nil, errors.New("is UTF-32; save it as UTF-8")
	}
	if order := utf16Order(data); order != nil {
		var err error
		if data, err = fromUTF16(data, order); err != nil {
			return nil, err
		}
	}
	// A file that was converted twice has two marks.
	for hasPrefix(data, bomUTF8) {
		data = data[len(bomUTF8):]
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("holds binary data, not text; check that it is the right file")
	}
	if !utf8.Valid(data) {
		line, _ := position(data, firstInvalid(data))
		return nil, fmt.Errorf("line %d is neither UTF-8 nor UTF-16; save the file as UTF-8", line)
	}
	return data, nil
}

// utf16Order returns nil unless data is UTF-16. Without a mark, the zero half
// of the first character shows the order: every format read here begins in ASCII.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2:
		return nil
	case hasPrefix(data, bomUTF16LE), data[0] != 0 && data[1] == 0:
		return binary.LittleEndian
	case hasPrefix(data, bomUTF16BE), data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	}
	return nil
}

// fromUTF16 reports damage, which x/text's decoder would replace in silence.
func fromUTF16(data []byte, order binary.ByteOrder) ([]byte, error) {
	if len(data)%2 != 0 {
		return nil, errors.New("is UTF-16 that ends in the middle of a character; save it again")
	}
	text := make([]byte, 0, len(data)/2)
	for i := 0; i < len(data); i += 2 {
		r := rune(order.Uint16(data[i:]))
		if utf16.IsSurrogate(r) {
			var low rune
			if i += 2; i < len(data) {
				low = rune(order.Uint16(data[i:]))
			}
			if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
				line, _ := position(text, len(text))
				return nil, fmt.Errorf("line %d is damaged UTF-16; save the file again", line)
			}
		}
		text = utf8.AppendRune(text, r)
	}
	return text, nil
}

func firstInvalid(data []byte) int {
	offset := 0
	for offset < len(data) {
		r, size := utf8.DecodeRune(data[offset:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		offset += size
	}
	return offset
}

// position returns the line and the column, in characters, of a byte offset.
func position(data []byte, offset int) (line, column int) {
	before := data[:max(0, min(offset, len(data)))]
	lineStart := bytes.LastIndexByte(before, '\n') + 1
	return bytes.Count(before, []byte("\n")) + 1, utf8.RuneCount(before[lineStart:]) + 1
}

func hasPrefix(data []byte, prefix string) bool {
	return bytes.HasPrefix(data, []byte(prefix))
}
