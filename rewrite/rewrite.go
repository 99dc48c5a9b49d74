// Package rewrite turns findings into new file contents. It touches no disk.
package rewrite

import "github.com/tagfix/tagfix/analyze"

// A Change is one file with its edits applied.
type Change struct {
	File    *analyze.File
	Content []byte
	// Regions are the places where File.Content and Content differ, in order.
	Regions []Region
	// Needs lists the paths of the changes that must be written before this one.
	Needs []string
}

// A Region pairs whole lines of the old content with the lines that replace them.
type Region struct {
	OldStart, OldEnd int
	NewStart, NewEnd int
}

// Apply returns the files that the findings' edits change, in an order that is
// safe to write. Files whose result is not valid are left out, with those that
// need them, and reported in the error.
func Apply(findings []analyze.Finding) ([]Change, error) { return nil, nil }
