package usage

import (
	"fmt"
	"io"

	"github.com/tagfix/tagfix/internal/report"
)

// The prose that --help and the man page share.
const (
	Purpose     = "bring shared tags to every Terraform or OpenTofu resource"
	Synopsis    = "[flags] [path ...]"
	Description = "A path is a file, a directory (that module), dir/... (everything below) or - (standard input). " +
		"No path means ./... and nothing is written without -w. " +
		"Flags marked + may be repeated. Flags beat .tagfix.hcl, which is found by walking up from each path."
)

// An Entry is a command or an exit code, and what it means.
type Entry struct{ Term, Meaning string }

// Examples returns typical commands.
func Examples() []Entry {
	return []Entry{
		{"tagfix", "show the diff"},
		{"tagfix -w --tag Owner=platform", "apply it, and set a tag everywhere"},
		{"tagfix -w --ignore-key Creator", "leave a key to the policy that sets it"},
		{"tagfix -c --require Stage=prod,test", "check a key and its values"},
		{"tagfix --explain aws_vpc.main", "see where a resource's tags come from"},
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
	fmt.Fprintf(w, "tagfix: %s\n\nUsage: tagfix %s\n\n", Purpose, Synopsis)
	writeEntry(w, "", Description, 0)
	fmt.Fprint(w, "\nExamples:\n")
	for _, e := range Examples() {
		writeEntry(w, "  "+e.Term, e.Meaning, 39)
	}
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
	fmt.Fprintf(w, "%-*s%s\n", column, term, report.Wrap(text, width, column, column))
}
