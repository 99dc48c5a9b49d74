package main

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/diff"
	"github.com/tagfix/tagfix/internal/cli/save"
	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
	"github.com/tagfix/tagfix/rewrite"
)

// write saves the outcome's changes, and leaves it describing the files as they now are.
func (c *command) write(ctx context.Context, o *outcome) (err error) {
	if !c.flags.readsStdin() {
		c.progress.Set("writing files", 0, 0)

		// A killed run may have left temporary files where there is nothing more to write.
		save.Sweep(append(moduleDirs(o.root, o.result), o.root))

		wanted := len(o.changes)
		o.changes, err = c.saveChanges(ctx, o.root, o.changes)
		o.unwritten = wanted - len(o.changes)
	}
	o.restate(c.flags.Verbose)
	return err
}

// restate takes the findings that the written changes fix out of those that remain, and moves the others to where they now stand.
func (o *outcome) restate(keepFixed bool) {
	written := pathsOf(o.changes)
	complete := o.unwritten == 0
	moves := map[string]*move{}
	var remaining []analyze.Finding
	var inNewText []*analyze.Finding
	for _, f := range o.remaining {
		fixed := fixedBy(f, written, complete)
		if fixed && !keepFixed {
			continue
		}
		if complete && f.OnceEdited != nil {
			inNewText = append(inNewText, f.OnceEdited...)
			continue
		}

		if change, ok := written[f.File]; ok && f.Line > 0 {
			if moves[f.File] == nil {
				moves[f.File] = newMove(change)
			}
			moves[f.File].apply(&f)
		}
		f.Edits = nil // their offsets are those of the old content
		if fixed {
			f.Severity = analyze.Note
			f.Message = "fixed: " + f.Message
			o.fixed = append(o.fixed, f)
		} else {
			remaining = append(remaining, f)
		}
	}

	for _, f := range ordered.Distinct(inNewText) {
		remaining = append(remaining, *f)
	}
	analyze.Sort(remaining)
	o.remaining = remaining
}

func (c *command) saveChanges(ctx context.Context, root string, changes []rewrite.Change) ([]rewrite.Change, error) {
	absolute := func(path string) string { return filename.From(c.dir, path) }
	byPath := map[string]rewrite.Change{}
	var files []save.File
	for _, change := range changes {
		path := absolute(change.File.Path)
		byPath[path] = change
		files = append(files, save.File{
			Path: path, Old: change.File.Content, New: change.Content,
			Create: change.File.New, Joined: change.Joined, Needs: ordered.Map(change.Needs, absolute),
		})
	}
	done, failures := save.Write(ctx, root, files)
	return ordered.Map(done, func(path string) rewrite.Change { return byPath[path] }), c.writeErrors(failures)
}

func (c *command) writeErrors(failures []save.Failure) error {
	return errors.Join(ordered.Map(failures, func(f save.Failure) error {
		return analyze.FileError{File: c.relative(f.Path), Message: f.Message}
	})...)
}

// A move carries positions from a file's old content to its new content.
type move struct {
	diff     *diff.Diff
	old, new *syntax.File // only for their lines
}

func newMove(change rewrite.Change) *move {
	return &move{diff: diffOf(change), old: &syntax.File{Src: change.File.Content}, new: &syntax.File{Src: change.Content}}
}

func (m *move) apply(f *analyze.Finding) {
	before := m.old.Line(f.Line)
	f.Line = m.diff.NewLine(f.Line)
	after := m.new.Line(f.Line)
	if before == after {
		return
	}

	// The line has changed, so look for the rest of it from the finding's column on.
	runes := []rune(before)
	column := min(max(f.Column, 1), len(runes)+1)
	head := string(runes[:column-1])
	tail := string(runes[column-1:])
	at := strings.Index(after, tail)
	if at < 0 && strings.TrimSpace(head) == "" {
		// The line grew or was split, but what it starts with may still be there.
		if name, _, _ := strings.Cut(tail, " "); strings.HasPrefix(after, head+name) {
			at = len(head)
		}
	}
	if at < 0 {
		// This may be another line altogether, and so hold a sensitive value.
		f.Column = 1 + len(after) - len(strings.TrimLeft(after, " \t"))
		f.SourceLine = ""
		return
	}
	f.Column = 1 + utf8.RuneCountInString(after[:at])
	if f.SourceLine != "" {
		f.SourceLine = after
	}
}

func diffOf(change rewrite.Change) *diff.Diff {
	return diff.New(change.File.Content, change.Content, change.Regions)
}
