package eval

import (
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const unaffordable = SpareSteps + 1

// steps prices one call.
func (fn libraryFunction) steps(args []*Value, sizes []int) int {
	if fn.cost == nil {
		return stepsPerCall
	}
	return stepsPerCall + int(min(fn.cost(args, sizes), unaffordable))
}

func total(sizes []int) (sum float64) {
	for _, size := range sizes {
		sum += float64(size)
	}
	return sum
}

func stepPerByte(_ []*Value, sizes []int) float64 { return total(sizes) }

// Each of these prices a function by how far its result or its work can outgrow its arguments.

// pairSteps allows for one argument being repeated, or searched, for each byte of another.
func pairSteps(_ []*Value, sizes []int) float64 {
	largest := float64(slices.Max(sizes))
	return largest * (total(sizes) - largest) / bytesPerStep
}

func distinctSteps(args []*Value, sizes []int) float64 {
	return float64(len(args[0].Items)) * float64(sizes[0]) / 4
}

// setSteps allows for each argument making a new set of all before it.
func setSteps(args []*Value, sizes []int) float64 { return float64(len(args)) * total(sizes) / 2 }

func productSteps(args []*Value, sizes []int) float64 {
	rows := 1.0
	rowSize := 0.0
	for i, arg := range args {
		count := float64(max(1, len(arg.Items)))
		rows *= count
		rowSize += 8 + float64(sizes[i])/count
	}
	return rows * rowSize
}

// rangeSteps counts the numbers, of which the library makes no more than maxRange.
func rangeSteps(args []*Value, _ []int) float64 {
	const maxRange = 1024
	numbers := []float64{0, 0, 1} // start, limit and step; one argument alone is as far from 0 as a limit would be
	for i, arg := range args[:min(len(args), len(numbers))] {
		numbers[i], _ = strconv.ParseFloat(arg.text, 64)
	}
	if count := math.Abs((numbers[1] - numbers[0]) / numbers[2]); count < maxRange {
		return stepsPerCall * count
	}
	return stepsPerCall * maxRange
}

func indentSteps(args []*Value, _ []int) float64 {
	spaces, whole := args[0].whole()
	if !whole || spaces < 0 {
		return unaffordable
	}
	return float64(spaces) * float64(1+strings.Count(args[1].text, "\n")) / bytesPerStep
}

// parseSteps allows for the time that long numbers take.
func parseSteps(_ []*Value, sizes []int) float64 { return math.Pow(float64(sizes[0])/bytesPerStep, 2) }

// csvSteps allows for each row repeating the names in the first.
func csvSteps(args []*Value, sizes []int) float64 {
	rows := float64(strings.Count(args[0].text, "\n"))
	header, _, _ := strings.Cut(strings.TrimLeft(args[0].text, "\r\n"), "\n")
	if strings.Contains(header, `"`) { // a quoted name may run over many lines
		header = args[0].text
	}
	return float64(sizes[0]) + rows*float64(len(header))/bytesPerStep
}

// regexSteps prices one search, which reads the text once.
func regexSteps(args []*Value, sizes []int) float64 {
	return patternSteps(args[0].text) * (1 + float64(sizes[1])/64)
}

func regexAllSteps(args []*Value, sizes []int) float64 { return searchSteps(args[0].text, sizes[1]) }

func regexReplaceSteps(args []*Value, sizes []int) float64 {
	return searchSteps(args[1].text, sizes[0]) + float64(sizes[0])*float64(sizes[2])/bytesPerStep
}

// searchSteps allows for a search that reads to the end of the text from each position.
func searchSteps(pattern string, size int) float64 {
	n := float64(size)
	return patternSteps(pattern) * (1 + n/16 + n*n/256)
}

func patternSteps(pattern string) float64 {
	if len(pattern) > 1024 {
		return unaffordable
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return unaffordable
	}
	return states(parsed)
}

func states(r *syntax.Regexp) float64 {
	n := 1 + float64(len(r.Rune))/4
	for _, sub := range r.Sub {
		n += states(sub) * float64(max(1, r.Min, r.Max))
	}
	return n
}

// formatListSteps prices one format for each item of the longest list.
func formatListSteps(args []*Value, sizes []int) float64 {
	rows := 1
	for _, arg := range args[1:] {
		if slices.ContainsFunc(arg.Items, (*Value).isHuge) {
			return unaffordable
		}
		rows = max(rows, len(arg.Items))
	}
	return float64(rows) * (formatSteps(args, sizes) + float64(sizes[0])/bytesPerStep)
}

func formatSteps(args []*Value, sizes []int) float64 {
	pattern := args[0].text
	if wideVerb.MatchString(pattern) || slices.ContainsFunc(args[1:], (*Value).isHuge) {
		return unaffordable
	}
	return float64(strings.Count(pattern, "%")) * (4 + float64(slices.Max(sizes))/bytesPerStep)
}

// jsonSteps goes by the length alone, since the reader has limits of its own on nesting and on numbers.
func jsonSteps(args []*Value, _ []int) float64 { return float64(len(args[0].text)) / 8 }

// yamlSteps overestimates nesting and aliases, which only a full parser could tell from text.
func yamlSteps(args []*Value, _ []int) float64 {
	text := args[0].text
	nesting := strings.Count(text, "[") + strings.Count(text, "{")
	indent := 0
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n\r\u0085\u2028\u2029", r) }) {
		indent = max(indent, len(line)-len(strings.TrimLeft(line, " \t-?:")))
	}
	if nesting+indent > 1000 || holdsHugeNumber(text) {
		return unaffordable
	}
	// Aliases multiply most when they are spread evenly over a chain of anchors.
	anchors := countNames(text, "&")
	aliases := countNames(text, "*")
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

// wideVerb matches a width of three digits or more, which could make a huge string.
var wideVerb = regexp.MustCompile(`%[^A-Za-z]*\d{3}`)

func (v *Value) isHuge() bool { return hugeNumber(v.text) }
