package golden

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// Patch returns files with a unified diff applied. It allows no offset and no fuzz.
func Patch(files map[string]string, diff string) (map[string]string, error) {
	patched := maps.Clone(files)
	var name string
	var old []string
	var done strings.Builder
	at := 0
	finish := func() {
		if name != "" {
			patched[name] = done.String() + strings.Join(old[at:], "")
		}
	}
	lines := slices.Collect(strings.Lines(diff))
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if i+1 < len(lines) && strings.HasPrefix(lines[i+1], `\`) {
			line = strings.TrimSuffix(line, "\n")
		}
		switch {
		case strings.HasPrefix(line, "--- ") && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "+++ "):
			finish()
			i++
			name = strings.TrimRight(lines[i][len("+++ "):], "\t\n")
			if unquoted, err := strconv.Unquote(name); err == nil {
				name = unquoted
			}
			name = strings.TrimPrefix(name, "b/")
			old = slices.Collect(strings.Lines(files[name]))
			at = 0
			done.Reset()
		case strings.HasPrefix(line, "@@ "):
			start := 0
			if _, err := fmt.Sscanf(line, "@@ -%d", &start); err != nil || max(start-1, 0) < at || start > len(old) {
				return nil, fmt.Errorf("%s: bad hunk %q", name, line)
			}
			done.WriteString(strings.Join(old[at:max(start-1, 0)], ""))
			at = max(start-1, 0)
		case line[0] == '+':
			done.WriteString(line[1:])
		case line[0] == ' ' || line[0] == '-':
			if at == len(old) || old[at] != line[1:] {
				return nil, fmt.Errorf("%s: line %d is not %q", name, at+1, line[1:])
			}
			at++
			if line[0] == ' ' {
				done.WriteString(line[1:])
			}
		}
	}
	finish()
	return patched, nil
}

// CheckRewrite returns an error if a rewritten file breaks a promise that holds for
// every edit. It uses HCL's own parser and formatter, not those of tagfix.
func CheckRewrite(before, after string) error {
	if _, diags := hclsyntax.ParseConfig([]byte(after), "", hcl.InitialPos); diags.HasErrors() {
		return fmt.Errorf("the result does not parse: %w", diags)
	}
	const bom = "\ufeff"
	if strings.HasPrefix(before, bom) != strings.HasPrefix(after, bom) {
		return errors.New("the BOM was not kept")
	}
	before = strings.TrimPrefix(before, bom)
	after = strings.TrimPrefix(after, bom)
	if formatted(before) && !formatted(after) {
		return fmt.Errorf("it was formatted, and now should be\n%s", hclwrite.Format([]byte(after)))
	}
	if strings.Contains(before, "\n") && !mixedLineEnds(before) && mixedLineEnds(before+after) {
		return errors.New("its line ends were not kept")
	}
	kept := map[string]int{}
	for _, comment := range comments(after) {
		kept[comment]++
	}
	for _, comment := range comments(before) {
		kept[comment]--
		if kept[comment] < 0 {
			return fmt.Errorf("the comment %q was lost", comment)
		}
	}
	return nil
}

// formatted ends the last line, since the formatter leaves blanks at the very end of a file.
func formatted(src string) bool {
	return string(hclwrite.Format([]byte(src+"\n"))) == src+"\n"
}

func mixedLineEnds(src string) bool {
	crlf := strings.Count(src, "\r\n")
	return crlf > 0 && crlf < strings.Count(src, "\n")
}

func comments(src string) []string {
	tokens, _ := hclsyntax.LexConfig([]byte(src), "", hcl.InitialPos)
	var texts []string
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenComment {
			texts = append(texts, string(bytes.TrimRight(token.Bytes, "\r\n")))
		}
	}
	return texts
}
