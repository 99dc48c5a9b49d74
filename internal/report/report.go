// Package report prints the result of a run, for people and for programs.
// Text that comes from users' files stays text in every format.
package report

// A Report is everything that a run has to say.
type Report struct {
	Version  string    // of tagfix
	Findings []Finding // by file and position, notes included
	Errors   []FileError
	Summary  Summary
	Modules  []ModuleCoverage
	Keys     []KeyCoverage
	Changes  []Change // only html and markdown read them
}

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// A Finding is one cause, placed where its fix belongs.
type Finding struct {
	Rule         string
	Severity     Severity
	File         string // slash-separated
	Line, Column int    // from 1; 0 if there is no position
	SourceLine   string
	Module       string
	Address      string
	Key          string
	Message      string
	Affects      []string
	Fixable      bool
	Fixes        []Fix // to be applied together; only sarif reads them
}

// A Fix replaces Content[Start:End] of a file by Text, in which lines end with "\n".
type Fix struct {
	File       string
	Content    []byte // the whole file as it was read; empty if it does not exist yet
	Start, End int
	Text       string
	CRLF       bool // new lines in the file should end with "\r\n"
	Sensitive  bool // the file holds the value of a sensitive variable
}

// A FileError is a file that could not be read, parsed or written.
type FileError struct {
	File         string
	Line, Column int // 0 if the error has no position
	SourceLine   string
	Message      string
}

// A Summary counts what a run looked at and what it would change.
type Summary struct {
	Files        int `json:"files"`
	Resources    int `json:"resources"`
	Reached      int `json:"reached"`
	ChangedFiles int `json:"changed_files"`
}

// ModuleCoverage counts a module's taggable resources, and those that the source reaches.
type ModuleCoverage struct {
	Module             string
	Resources, Reached int
}

// KeyCoverage counts resources by what is known of one required key.
type KeyCoverage struct {
	Key                       string
	Present, Missing, Unknown int
}

// A Change is the unified diff of one file.
type Change struct {
	File      string
	Diff      []byte
	Sensitive bool // the file holds the value of a sensitive variable
}

// An Explanation shows how tags reach one resource, as one chain of calls sees it.
type Explanation struct {
	Address string
	Entry   string // the entry module's directory
	File    string
	Line    int
	Route   []string // from the source on; empty if the source does not reach the resource
	Tags    []Tag
	Open    bool // there may be more keys
}

// A Tag is one of a resource's final tags, and where it came from.
type Tag struct {
	Key       string
	Value     string
	Known     bool
	Sensitive bool
	Maybe     bool // the key is set only under a condition that cannot be known
	File      string
	Line      int
}

// Options say how much to print, and how.
type Options struct {
	Color    bool // text, errors, diffs and explanations are coloured
	Terminal bool // the output is a terminal, so a diff need not be byte-exact
	Width    int  // of the terminal, in cells; with 0, no line is wrapped
	// Verbose adds notes and collapses nothing; Quiet keeps errors only.
	// The json and html formats ignore both, and hold every finding.
	Verbose, Quiet bool
	Strict         bool // warnings fail the run: Quiet keeps them, and junit counts them
}
