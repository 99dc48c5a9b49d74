package diff

import (
	"bytes"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// go-diff compares runes, so each distinct line gets one. These lie above the
// surrogates, which would not survive its conversions to string.
const firstSymbol rune = 0x10000

// commonLines returns a longest run of lines that old and new both hold, in order.
func commonLines(old, new [][]byte) []pair {
	var common []pair
	head := 0
	for ; head < min(len(old), len(new)) && bytes.Equal(old[head], new[head]); head++ {
		common = append(common, pair{head, head})
	}
	if head == len(old) || head == len(new) {
		return common
	}

	symbols := sharedSymbols(old[head:], new[head:])
	oldSymbols, oldIndexes := encode(old, head, symbols)
	newSymbols, newIndexes := encode(new, head, symbols)
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // A timeout would make the output depend on the machine's load.
	var at pair
	for _, part := range differ.DiffMainRunes(oldSymbols, newSymbols, false) {
		n := utf8.RuneCountInString(part.Text)
		switch part.Type {
		case diffmatchpatch.DiffDelete:
			at.old += n
		case diffmatchpatch.DiffInsert:
			at.new += n
		case diffmatchpatch.DiffEqual:
			for range n {
				common = append(common, pair{oldIndexes[at.old], newIndexes[at.new]})
				at = pair{at.old + 1, at.new + 1}
			}
		}
	}
	return common
}

// sharedSymbols gives a symbol to each line that is on both sides, and 0 to
// others. Leaving those out keeps a long, realigned map from taking quadratic time.
func sharedSymbols(old, new [][]byte) map[string]rune {
	symbols := make(map[string]rune, len(old))
	for _, line := range old {
		symbols[string(line)] = 0
	}
	next := firstSymbol
	for _, line := range new {
		if symbol, shared := symbols[string(line)]; shared && symbol == 0 && next <= utf8.MaxRune {
			symbols[string(line)] = next
			next++
		}
	}
	return symbols
}

func encode(lines [][]byte, from int, symbols map[string]rune) (encoded []rune, indexes []int) {
	for i := from; i < len(lines); i++ {
		if symbol := symbols[string(lines[i])]; symbol != 0 {
			encoded = append(encoded, symbol)
			indexes = append(indexes, i)
		}
	}
	return encoded, indexes
}
