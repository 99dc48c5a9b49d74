package report

import (
	"errors"
	"io"
)

// Formats lists the names that Write accepts.
func Formats() []string {
	return []string{"text", "json", "sarif", "junit", "github", "markdown", "html"}
}

// Write prints r. The text format holds the findings alone: no summary, and no r.Errors (see WriteErrors).
func Write(w io.Writer, format string, r *Report, o Options) error { return errors.New("pending") }

// WriteErrors prints errors as text, with the source line and a caret.
func WriteErrors(w io.Writer, errs []FileError, o Options) error { return errors.New("pending") }

// WriteDiff prints a unified diff: byte for byte unless o.Color or o.Terminal is set.
func WriteDiff(w io.Writer, diff []byte, o Options) error { return errors.New("pending") }

// WriteExplanations prints the tables of --explain.
func WriteExplanations(w io.Writer, es []Explanation, o Options) error { return errors.New("pending") }

// Escape makes one line of text safe for a terminal.
func Escape(s string) string { return s }

// A Baseline is the findings of an earlier run.
type Baseline struct{}

// ReadBaseline reads saved json output. Errors start with name.
func ReadBaseline(name string, utf8Data []byte) (*Baseline, error) { return nil, errors.New("pending") }

// Match reports, for each finding, whether the baseline holds it. Each entry matches one finding at most.
func (b *Baseline) Match(findings []Finding) []bool { return make([]bool, len(findings)) }

// Progress is a line on a terminal that shows that a slow run is alive. A nil *Progress does nothing.
type Progress struct{}

// StartProgress draws on the terminal w, from one second on.
func StartProgress(w io.Writer) *Progress { return &Progress{} }

// Set says what the run is doing, such as "reading files". Counts of 0 are not shown. Any goroutine may call it.
func (p *Progress) Set(stage string, done, total int) {}

// Stop erases the line. Call it before printing anything; calling it again does nothing.
func (p *Progress) Stop() {}
