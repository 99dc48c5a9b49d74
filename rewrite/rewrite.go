// Package rewrite turns findings into new file contents. It touches no disk.
//
// Edits are spliced into the bytes that were read, so all else stays as it was.
// The lines around an edit are then formatted if they were formatted before,
// and the result is parsed again. Comments, line ends and a byte order mark are kept.
//
// Call [analyze.Run], and hand its findings to [Apply]. To save the changes, write
// them in order, and skip one if its file no longer holds File.Content or one of
// its Needs was not written.
package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/parallel"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Change is one file with its edits applied.
type Change struct {
	// File is the file as it was read.
	File *analyze.File
	// Content is what it should hold now.
	Content []byte
	// Regions are the places where File.Content and Content may differ, in order.
	Regions []Region
	// Needs lists the paths of the changes that must be written before this one.
	Needs []string
	// Joined marks the changes that are valid only all together, as when a key is renamed in one file and read in another.
	Joined bool
}

// A Region pairs whole lines of the old content with the lines that replace them, as byte offsets.
type Region struct {
	OldStart, OldEnd int
	NewStart, NewEnd int
}

// Apply returns the files that the findings' edits change, in an order that is
// safe to write: the code is valid after each one that is not Joined. The findings must come from
// one run of [analyze.Run], but may be any subset of it.
//
// Files whose result is not valid are left out, with those that need them, and
// reported in the error.
func Apply(findings []analyze.Finding) ([]Change, error) {
	edits, needs := byFile(findings)
	paths := ordered.Keys(edits)
	changes := make([]Change, len(paths))
	failures := make([]error, len(paths))
	parallel.Each(len(paths), func(i int) {
		changes[i], failures[i] = change(edits[paths[i]])
		changes[i].Needs = ordered.Set(needs[paths[i]])
	})

	failTogether(changes, failures)
	var ordered []Change
	seen := make([]bool, len(paths))
	placed := map[string]bool{}
	var visit func(i int)
	visit = func(i int) {
		if seen[i] {
			return
		}
		seen[i] = true
		for _, path := range changes[i].Needs {
			needed, _ := slices.BinarySearch(paths, path)
			visit(needed)
			if failures[needed] != nil && failures[i] == nil {
				failures[i] = fmt.Errorf("%s: left alone, since it needs the change to %s", paths[i], path)
			}
		}
		// Of two files that need each other, one has to go first.
		changes[i].Needs = slices.DeleteFunc(changes[i].Needs, func(path string) bool { return !placed[path] })
		if failures[i] == nil && !bytes.Equal(changes[i].Content, changes[i].File.Content) {
			ordered = append(ordered, changes[i])
			placed[paths[i]] = true
		}
	}
	for i := range paths {
		visit(i)
	}
	return ordered, errors.Join(failures...)
}

func failTogether(changes []Change, failures []error) {
	cause := ""
	for i, c := range changes {
		if c.Joined && failures[i] != nil {
			cause = c.File.Path
		}
	}
	for i, c := range changes {
		if c.Joined && cause != "" && failures[i] == nil {
			failures[i] = fmt.Errorf("%s: left alone, since it needs the change to %s", c.File.Path, cause)
		}
	}
}

// byFile returns each file's edits, and the paths of the files that must be written before it.
func byFile(findings []analyze.Finding) (edits map[string][]analyze.Edit, needs map[string][]string) {
	edits = map[string][]analyze.Edit{}
	needs = map[string][]string{}
	seen := map[analyze.Edit]bool{}
	for _, finding := range findings {
		var firsts []string
		for _, e := range finding.Edits {
			if e.Prerequisite && !slices.Contains(firsts, e.File.Path) {
				firsts = append(firsts, e.File.Path)
			}
		}
		for _, e := range finding.Edits {
			path := e.File.Path
			for _, first := range firsts {
				if !e.Prerequisite && first != path {
					needs[path] = append(needs[path], first)
				}
			}
			// Findings on one map all carry its edits.
			if !seen[e] {
				seen[e] = true
				edits[path] = append(edits[path], e)
			}
		}
	}
	return edits, needs
}

func change(edits []analyze.Edit) (Change, error) {
	file := edits[0].File
	splices := make([]splice.Patch, len(edits))
	for i, e := range edits {
		splices[i] = splice.Patch{
			Span: syntax.Span{Start: e.Start, End: e.End}, Text: e.Text, Paragraph: e.Paragraph,
			Layout: syntax.Span{Start: e.Layout.Start, End: e.Layout.End}, Nested: e.Layout.Nested,
		}
	}
	content, regions, err := splice.Apply(file.Content, file.CRLF, splices)
	c := Change{File: file, Content: content, Joined: slices.ContainsFunc(edits, func(e analyze.Edit) bool { return e.Joined })}
	for _, r := range regions {
		c.Regions = append(c.Regions, Region(r))
	}
	if err == nil {
		if _, invalid := syntax.Parse(file.Path, c.Content); invalid != nil {
			err = fmt.Errorf("the result would not parse (line %d: %s)", invalid.Line, invalid.Message)
		}
	}
	if err != nil {
		return c, fmt.Errorf("%s: left alone, since %w; this is a fault in tagfix: please report it, and use --exclude meanwhile", file.Path, err)
	}
	return c, nil
}
