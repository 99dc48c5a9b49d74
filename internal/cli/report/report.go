// Package report prints the result of a run, for people and for programs.
// Text that comes from users' files stays text in every format.
package report

import (
	"path"
	"path/filepath"
	"time"

	"github.com/tagfix/tagfix/analyze"
)

// A Report is everything that a run has to say.
type Report struct {
	Version  string            // of tagfix
	Findings []analyze.Finding // by file and position, notes included
	Errors   []analyze.FileError
	Summary  Summary
	Modules  []analyze.ModuleCoverage
	Keys     []analyze.KeyCoverage
	AllKeys  analyze.KeyCoverage
	ByValue  analyze.Breakdown // only html and markdown read it
	Impact   *analyze.Impact   // json, html and markdown read it, if it is not nil
	Changes  []Change          // only html and markdown read them

	Otherwise Otherwise
	Inventory Inventory

	Dir             string // the working directory, from the top of its repository
	Project, Commit string
	Date            time.Time
}

// Otherwise describes the resources that lack the source of the run, but have shared tags that --source auto would follow.
type Otherwise struct {
	Resources int
	Source    string // where most of the project has them, if there is one such place
}

// TaggedAnotherWay reports whether the reach of the run's source would mislead as a headline.
func (r Report) TaggedAnotherWay() bool { return r.Otherwise.Resources > r.Summary.Reached }

// Tagged counts the resources that have shared tags in one way or another.
func (r Report) Tagged() int { return r.Summary.Reached + r.Otherwise.Resources }

// A Summary counts what a run looked at and what it would change.
type Summary struct {
	Files        int `json:"files"`
	Resources    int `json:"resources"`
	Reached      int `json:"reached"`
	ChangedFiles int `json:"changed_files"`
	Unchecked    int `json:"unchecked"`
	UnreadCalls  int `json:"unread_calls"`
	// These count findings, whether or not -w fixes them and -q hides them. A file that cannot be read is no finding.
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
}

// Count sets Errors and Warnings.
func (s *Summary) Count(findings []analyze.Finding) {
	s.Errors = CountSeverity(findings, analyze.Error).All
	s.Warnings = CountSeverity(findings, analyze.Warning).All
}

// fromTop returns a file's name from the top of the repository, which is how GitHub knows it.
func (r Report) fromTop(file string) string {
	if file == "" || filepath.IsAbs(file) {
		return file
	}
	return path.Join(r.Dir, file)
}

// A Change is the unified diff of one file.
type Change struct {
	File      string
	Diff      []byte
	Sensitive bool // the file holds the value of a sensitive variable
}

// Options say how much to print, and how.
type Options struct {
	Color    bool // text, errors, diffs and explanations are coloured
	Terminal bool // the output is a terminal, so a diff need not be byte-exact
	Width    int  // of the terminal, in cells; with 0, no line is wrapped
	// Verbose adds notes and collapses nothing; Quiet keeps errors only.
	Verbose, Quiet bool
	Strict         bool // warnings fail the run: Quiet keeps them, and junit counts them
}

// Fails reports whether f makes the run fail.
func (o Options) Fails(f analyze.Finding) bool {
	return f.Severity == analyze.Error || (f.Severity == analyze.Warning && o.Strict)
}

// hides reports whether -q, or the lack of -v, keeps f from being printed. One that fails the run is never hidden.
func (o Options) hides(f analyze.Finding) bool {
	unwantedNote := f.Severity == analyze.Note && !o.Verbose
	return !o.Fails(f) && (o.Quiet || unwantedNote)
}
