package usage

import (
	"fmt"
	"io"

	"github.com/tagfix/tagfix/internal/cli/report"
)

// The prose that --help and the man page share.
const (
	Purpose     = "bring shared tags to every Terraform or OpenTofu resource"
	Synopsis    = "[flags] [path ...]"
	Description = "A path is a file, a directory (that module), dir/... (everything below) or - (standard input). " +
		"No path means ./... and nothing is written without -w. " +
		"Flags marked + may be repeated. Flags beat the nearest .tagfix.hcl."
)

// An Entry is a command or an exit code, and what it means.
type Entry struct{ Term, Meaning string }

// Examples returns typical commands, in the order of a first roll-out.
func Examples() []Entry {
	return []Entry{
		{"tagfix --init", "follow the tags that you already have"},
		{"tagfix --impact --tag Owner=web", "see which resources would get which tags"},
		{"tagfix --tag Owner=web", "see the diff"},
		{"tagfix -w --tag Owner=web", "make the edits"},
		{"tagfix --verify-plan plan.json", "check that a plan changes only tags"},
		{"tagfix -c --require Owner", "list the resources that lack a key"},
		{"tagfix -w --staged", "tag only what this commit brings"},
	}
}

// ExitCodes returns the exit codes.
func ExitCodes() []Entry {
	return []Entry{
		{"0", "nothing to change, or -w made every change; warnings may remain"},
		{"1", "changes are pending, or an error finding remains"},
		{"2", "bad usage or config, or a file could not be read, parsed or written"},
	}
}

// WriteHelp prints the text of --help.
func WriteHelp(w io.Writer) {
	fmt.Fprintf(w, "tagfix: %s\n\nUsage: tagfix %s\n\nExamples:\n", Purpose, Synopsis)
	for _, e := range Examples() {
		writeEntry(w, "  "+e.Term, e.Meaning, 36)
	}
	fmt.Fprintln(w)
	writeEntry(w, "", Description, 0)
	plain := func(text string) string { return text }
	for _, g := range Groups(&Values{}) {
		fmt.Fprintf(w, "\n%s:\n", g.Title)
		for _, f := range g.Flags {
			indent := "  "
			if f.Short == "" {
				indent = "      "
			}
			writeEntry(w, indent+f.Term(plain, plain), f.Help, 31)
		}
	}
	fmt.Fprint(w, "\nExit codes:\n")
	for _, e := range ExitCodes() {
		writeEntry(w, "  "+e.Term, e.Meaning, 5)
	}
}

// writeEntry prints term, then text wrapped between column and the width of a terminal.
func writeEntry(w io.Writer, term, text string, column int) {
	const width = 80
	if term != "" && len(term) >= column {
		fmt.Fprintln(w, term)
		term = ""
	}
	fmt.Fprintf(w, "%-*s%s\n", column, term, report.Wrap(text, width, column, column))
}
