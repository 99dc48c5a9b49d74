package syntax

import (
	"bytes"
	"fmt"
	"strconv"
)

// These limits keep hclsyntax, hclwrite and recursive walks of an accepted file
// within a few seconds and a gigabyte. Parse refuses a file that is past one.
const (
	// MaxFileSize is the size of the largest file, in bytes.
	MaxFileSize = 16 << 20

	// MaxFileTokens is the most names, numbers, symbols, line ends and pieces
	// of text in one file. Real code has about 160,000 per megabyte.
	MaxFileTokens = 2_000_000

	// MaxValueTokens is the most tokens in one attribute of native syntax, or
	// in one JSON string.
	MaxValueTokens = 400_000

	// MaxDepth is the deepest nesting of blocks, brackets, templates and
	// template directives, taken together.
	MaxDepth = 200

	// MaxChain is the most operators, conditionals, indexes and splats that
	// may be applied on top of one another.
	MaxChain = 1000

	// MaxNumberDigits is the most digits of a number when it is written out
	// without an exponent.
	MaxNumberDigits = 1000

	// MaxTemplateWork is the most bytes that hclsyntax may have to copy for all
	// the strings and heredocs of one file. It cuts text at every line end, "$"
	// and "%", and joins the pieces in quadratic time. The limit allows one
	// heredoc of about 7,000 lines of 60 characters, or forty of 1,000 lines.
	MaxTemplateWork = 1_500_000_000
)

// What is said of a file that is past each limit.
var (
	fileTooLarge = fmt.Sprintf("the file is larger than the limit of %d MiB; split it or exclude it", MaxFileSize>>20)
	fileTooLong  = fmt.Sprintf("the file has more than the limit of %d tokens; split it or exclude it", MaxFileTokens)
	valueTooLong = fmt.Sprintf("this value has more than the limit of %d tokens; "+
		"split it, or move it to a file that jsondecode(file(...)) reads", MaxValueTokens)
	tooDeep      = fmt.Sprintf("nesting is deeper than the limit of %d levels; move the inner parts to locals", MaxDepth)
	chainTooLong = fmt.Sprintf("this expression chains more than the limit of %d operators, conditionals, indexes or splats; "+
		"split it into locals", MaxChain)
	numberTooLong = fmt.Sprintf("this number has more than the limit of %d digits; write it as a string", MaxNumberDigits)
	tooMuchWork   = "the strings and heredocs of this file are past the limit on template work (about 7,000 lines in one heredoc); " +
		"move the longest to a file that file() or templatefile() reads"
)

func numberFits(number []byte) bool {
	digits := len(number)
	if e := bytes.IndexAny(number, "eE"); e >= 0 {
		exponent, err := strconv.ParseInt(string(number[e+1:]), 10, 16)
		if err != nil {
			return false
		}
		digits = e + int(max(exponent, -exponent))
	}
	return digits <= MaxNumberDigits
}
