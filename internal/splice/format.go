package splice

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// format formats whole lines as they would be in their file.
func format(lines []byte, nested bool) []byte {
	const header = "b {\n"
	if rest, found := bytes.CutPrefix(lines, []byte(bom)); found {
		return append([]byte(bom), format(rest, nested)...) // hclwrite would drop it
	}
	if !nested {
		return hclwrite.Format(lines)
	}
	return hclwrite.Format(slices.Concat([]byte(header), lines))[len(header):]
}

// keepsLayout recognises the two commonest edits, where they disturb no alignment. Formatting costs more than all else in Apply.
func (p patch) keepsLayout(src []byte) bool { return p.addsPlainArgument(src) || p.wrapsInMerge(src) }

// wrapsInMerge holds for "merge(x, " and ")" around a name or an object, with no comment nearby that would have to move.
func (p patch) wrapsInMerge(src []byte) bool {
	if len(p.edits) != 2 || bytes.ContainsAny(src[p.Start:p.End], "#/<") {
		return false
	}
	opener, closer := p.edits[0], p.edits[1]
	source, isMerge := strings.CutPrefix(strings.TrimSuffix(opener.Text, ", "), "merge(")
	if !isMerge || strings.ContainsAny(source, " \n") || closer.Text != ")" || opener.Start != opener.End || closer.Start != closer.End {
		return false
	}
	value := src[opener.Start:closer.Start]
	isObject := bytes.HasPrefix(value, []byte("{\n")) && bytes.Count(value, []byte("}")) == 1 && bytes.HasSuffix(value, []byte(" }"))
	return isObject || !bytes.ContainsAny(value, " \n-!")
}

// addsPlainArgument holds for a last argument whose value is a plain reference.
func (p patch) addsPlainArgument(src []byte) bool {
	e := p.edits[0]
	line := strings.TrimLeft(e.Text, "\n")
	equals := strings.Index(line, " = ")
	addsOneArgument := len(p.edits) == 1 && e.Start == e.End && line != e.Text && equals >= 0
	if !addsOneArgument || strings.ContainsAny(line[equals+len(" = "):], " \n") {
		return false
	}
	if shiftsIndent(src[p.Start:p.End]) {
		return false
	}
	next := nextLine(src, e.Start)
	if following := bytes.TrimSpace(src[next:nextLine(src, next)]); len(following) > 0 && string(following) != "}" {
		return false
	}
	above := src[lineStart(src, e.Start):e.Start]
	name, _, _ := bytes.Cut(above, []byte(" = "))
	plain := !bytes.ContainsFunc(name, func(r rune) bool { return r == '/' || r > unicode.MaxASCII })
	return strings.HasPrefix(e.Text, "\n\n") || (plain && len(name) == equals)
}
