package splice

import (
	"bytes"
	"regexp"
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
	// Without a line end, hclwrite would align a last comment as it does not once more text follows.
	if bytes.HasSuffix(lines, []byte("*/")) {
		return bytes.TrimSuffix(format(append(slices.Clip(lines), '\n'), nested), []byte("\n"))
	}
	if !nested {
		return hclwrite.Format(lines)
	}
	return hclwrite.Format(slices.Concat([]byte(header), lines))[len(header):]
}

// keepsLayout recognises the commonest edits, where they disturb no alignment. Formatting costs more than all else in Apply.
func (p region) keepsLayout(src []byte) bool {
	return p.addsPlainArgument(src) || (p.onlyInsertsAwayFromComments(src) && (p.wrapsInMerge(src) || p.startsMerge(src)))
}

func (p region) onlyInsertsAwayFromComments(src []byte) bool {
	return !slices.ContainsFunc(p.edits, func(e Patch) bool {
		return e.Start != e.End || bytes.ContainsAny(src[lineStart(src, e.Start):nextLine(src, e.Start)], "#/<")
	})
}

var (
	mergeOpener   = regexp.MustCompile(`^merge\([\w.]+, $`)
	firstArgument = regexp.MustCompile(`^([\w.]+, |\n +[\w.]+,)$`)
)

// wrapsInMerge holds for "merge(x, " and ")" around a value on one line, or around an object whose braces end their lines.
func (p region) wrapsInMerge(src []byte) bool {
	if len(p.edits) != 2 || !mergeOpener.MatchString(p.edits[0].Text) || p.edits[1].Text != ")" {
		return false
	}
	value := src[p.edits[0].Start:p.edits[1].Start]
	lastLine := value[bytes.LastIndexByte(value, '\n')+1:]
	isObject := bytes.HasPrefix(value, []byte("{\n")) && string(bytes.TrimSpace(lastLine)) == "}"
	return isObject || len(lastLine) == len(value)
}

// startsMerge holds for a name that becomes the first argument of a merge, beside the others or on a line like theirs.
func (p region) startsMerge(src []byte) bool {
	e := p.edits[0]
	endsLine := bytes.HasPrefix(src[e.Start:], []byte("\n"))
	if len(p.edits) != 1 || !firstArgument.MatchString(e.Text) || !bytes.HasSuffix(src[:e.Start], []byte(" = merge(")) {
		return false
	}
	indent := len(e.Text) - len(strings.TrimLeft(e.Text, "\n "))
	return endsLine == (indent > 0) && bytes.HasPrefix(src[e.Start:], []byte(e.Text[:indent]))
}

// addsPlainArgument holds for a last argument whose value is a plain reference.
func (p region) addsPlainArgument(src []byte) bool {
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
