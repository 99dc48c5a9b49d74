package report

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/analyze"
)

// Formats lists the names that Write accepts.
func Formats() []string {
	return []string{"text", "json", "sarif", "junit", "github", "markdown", "html"}
}

// Write prints r. The text format holds the findings alone: no summary, and no r.Errors (see WriteErrors).
func Write(w io.Writer, format string, r *Report, o Options) error {
	p := newPrinter(w, o)
	var err error
	switch format {
	case "text":
		p.text(r)
	case "json":
		err = p.json(newJSONReport(r))
	case "sarif":
		err = p.json(newSARIF(r, o))
	case "junit":
		err = p.junit(r)
	case "github":
		p.github(r)
	case "markdown":
		p.put(markdown(r, o))
	case "html":
		p.html(r)
	default:
		err = fmt.Errorf("unknown format %q; use one of %s", format, strings.Join(Formats(), ", "))
	}
	if err != nil {
		return err
	}
	return p.out.Flush()
}

// A printer keeps the first error of its writes, and returns it from out.Flush.
type printer struct {
	out *bufio.Writer
	Options
}

func newPrinter(w io.Writer, o Options) printer { return printer{bufio.NewWriter(w), o} }

func (p printer) put(parts ...string) {
	for _, part := range parts {
		_, _ = p.out.WriteString(part)
	}
}

func (p printer) printf(format string, args ...any) { fmt.Fprintf(p.out, format, args...) }

// Fails reports whether f makes the run fail.
func (o Options) Fails(f analyze.Finding) bool {
	return f.Severity == analyze.Error || (f.Severity == analyze.Warning && o.Strict)
}

// Hides reports whether -q, or the lack of -v, keeps f from being printed. One that fails the run is never hidden.
func (o Options) Hides(f analyze.Finding) bool {
	unwantedNote := f.Severity == analyze.Note && !o.Verbose
	return !o.Fails(f) && (o.Quiet || unwantedNote)
}

func (o Options) visible(findings []analyze.Finding) []*analyze.Finding {
	var kept []*analyze.Finding
	for i, f := range findings {
		if !o.Hides(f) {
			kept = append(kept, &findings[i])
		}
	}
	return kept
}

// sentence is the message, led by the address unless it starts with that already.
func sentence(f *analyze.Finding) string {
	if namesItself(f) {
		return f.Message
	}
	return f.Address + ": " + f.Message
}

func namesItself(f *analyze.Finding) bool {
	return f.Address == "" || strings.HasPrefix(f.Message, f.Address+" ") || strings.HasPrefix(f.Message, f.Address+":")
}

// affectedList lists what f affects: a few names and a count, or all. It is empty if that is only f's own address,
// which unless all is set may be led by the calls of its module.
func affectedList(f *analyze.Finding, all bool) string {
	const few = 3
	n := len(f.Affects)
	isOwnAddress := func(address string) bool {
		return address == f.Address || (!all && strings.HasSuffix(address, "."+f.Address))
	}
	switch {
	case n == 1 && isOwnAddress(f.Affects[0]):
		return ""
	case all || n <= few+1:
		return strings.Join(f.Affects, ", ")
	default:
		return fmt.Sprintf("%s and %d more", strings.Join(f.Affects[:few], ", "), n-few)
	}
}

// paragraph is the sentence and what it affects, escaped, for formats that have one field for both.
func paragraph(f *analyze.Finding, all bool) string {
	if affected := affectedList(f, all); affected != "" {
		return Escape(sentence(f)) + "\nAffects " + Escape(affected)
	}
	return Escape(sentence(f))
}

func position(file string, line, column int) string {
	if line > 0 {
		file += ":" + strconv.Itoa(line)
		if column > 0 {
			file += ":" + strconv.Itoa(column)
		}
	}
	return file
}

// Plural counts a noun: "1 file", "2 files".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// percent rounds down, so that 100 means all.
func percent(part, whole int) int {
	if whole == 0 {
		return 100
	}
	return 100 * part / whole
}

func countSeverity(findings []analyze.Finding, severity analyze.Severity) int {
	n := 0
	for i := range findings {
		if findings[i].Severity == severity {
			n++
		}
	}
	return n
}

// withheld stands in for a diff or a fix.
const withheld = "left out, since the file holds the value of a sensitive variable"
