package main

import (
	"fmt"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/report"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/shell"
)

// reasonsByFile says why each file is edited. In a hook the user has seen no diff, and some of the files are not theirs.
func reasonsByFile(findings []analyze.Finding) map[string][]string {
	reasons := map[string][]string{}
	for _, f := range findings {
		for _, e := range f.Edits {
			reason := f.Address + ": " + f.Message
			if e.Prerequisite {
				reason = "declares what " + f.Address + " needs"
			} else if len(f.Affects) > 0 && f.Affects[0] != f.Address {
				reason += ", for " + f.Affects[0]
			}
			reasons[e.File.Path] = append(reasons[e.File.Path], reason)
		}
	}
	return reasons
}

func (c *command) printReasons(t *totals) {
	var names []string
	for _, change := range t.changes {
		if reasons := ordered.Distinct(t.reasons[change.File.Path]); len(reasons) > 0 {
			line := change.File.Path + ": " + reasons[0]
			if len(reasons) > 1 {
				line += fmt.Sprintf(" (and %d more)", len(reasons)-1)
			}
			c.remark(line)
			names = append(names, shell.Path(change.File.Path))
		}
	}
	if c.flags.Settings.Staged && len(names) > 0 && !c.flags.Quiet {
		// Not wrapped, so that it can be pasted.
		fmt.Fprintln(c.stderr, report.Escape("tagfix: before you commit again, run: git add "+strings.Join(names, " ")))
	}
}
