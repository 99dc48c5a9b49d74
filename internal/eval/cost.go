package eval

import (
	"math"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

const unaffordable = SpareSteps + 1

// extraSteps prices the library calls whose result or running time can dwarf
// their arguments. sizes are those of the arguments when printed.
func extraSteps(name string, args []*Value, sizes []int) int {
	var steps float64
	switch name {
	case "join":
		for _, list := range args[1:] {
			steps += float64(len(list.Items)) * float64(sizes[0]) / bytesPerStep
		}
	case "split":
		steps = float64(strings.Count(args[1].text, args[0].text))
	case "replace":
		steps = float64(strings.Count(args[0].text, args[1].text)) * float64(sizes[2]) / bytesPerStep
	case "trim":
		steps = float64(sizes[0]) * float64(sizes[1]) / 1024
	case "regex", "regexall":
		steps = searchSteps(args[0].text, sizes[1])
	case "regexreplace":
		steps = searchSteps(args[1].text, sizes[0]) + float64(sizes[0])*float64(sizes[2])/bytesPerStep
	case "distinct":
		steps = float64(len(args[0].Items)) * float64(sizes[0]) / 4
	case "format":
		steps = formatSteps(args, slices.Max(sizes))
	case "jsondecode":
		steps = jsonSteps(args[0].text)
	case "yamldecode":
		steps = yamlSteps(args[0].text)
	}
	return int(min(steps, unaffordable))
}

// searchSteps allows for a search that reads to the end of the text from each position.
func searchSteps(pattern string, size int) float64 {
	if len(pattern) > 1024 {
		return unaffordable
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return unaffordable
	}
	n := float64(size)
	return states(parsed) * (1 + n/16 + n*n/256)
}

func states(r *syntax.Regexp) float64 {
	n := 1 + float64(len(r.Rune))/4
	for _, sub := range r.Sub {
		n += states(sub) * float64(max(1, r.Min, r.Max))
	}
	return n
}

func formatSteps(args []*Value, largest int) float64 {
	verbs, inVerb, digits := 0, false, 0
	for _, c := range []byte(args[0].text) {
		switch {
		case c == '%':
			verbs, inVerb, digits = verbs+1, true, 0
		case inVerb && '0' <= c && c <= '9':
			if digits++; digits > 2 {
				return unaffordable
			}
		default:
			inVerb, digits = inVerb && c < 'A' || inVerb && (c == '[' || c == ']'), 0
		}
	}
	if slices.ContainsFunc(args[1:], func(v *Value) bool { return hugeNumber(v.text) }) {
		return unaffordable
	}
	return float64(verbs) * (4 + float64(largest)/bytesPerStep)
}

// jsonSteps allows for the decoder reading a text once for each level of its nesting.
func jsonSteps(text string) float64 {
	depth, deepest, quoted := 0, 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			depth++
			deepest = max(deepest, depth)
		case c == ']' || c == '}':
			depth--
		}
	}
	if deepest > maxNesting || holdsHugeNumber(text) {
		return unaffordable
	}
	return float64(len(text)) * float64(4+deepest) / 64
}

// yamlSteps overestimates nesting and aliases, which only a full parser could tell from text.
func yamlSteps(text string) float64 {
	nesting := strings.Count(text, "[") + strings.Count(text, "{")
	indent := 0
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n\r\u0085\u2028\u2029", r) }) {
		indent = max(indent, len(line)-len(strings.TrimLeft(line, " \t-?:")))
	}
	if nesting+indent > 1000 || holdsHugeNumber(text) {
		return unaffordable
	}
	// Aliases multiply most when they are spread evenly over a chain of anchors.
	anchors, aliases := countNames(text, "&"), countNames(text, "*")
	anchors = max(1, min(anchors, aliases))
	return float64(len(text)) / 8 * math.Pow(1+aliases/anchors, anchors)
}

func countNames(text, sigil string) (n float64) {
	for _, rest := range strings.Split(text, sigil)[1:] {
		if rest != "" && (inWord(rune(rest[0])) && rest[0] != '.') {
			n++
		}
	}
	return n
}

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_.+-", r)
}

func holdsHugeNumber(text string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !inWord(r) }) {
		if hugeNumber(word) {
			return true
		}
	}
	return false
}
