package main

import (
	"errors"
	"path/filepath"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/diff"
	"github.com/tagfix/tagfix/internal/report"
	"github.com/tagfix/tagfix/internal/syntax"
	"github.com/tagfix/tagfix/rewrite"
)

// Internal packages do not import the public ones, so values are copied between their types here.

func convertAll[From, To any](list []From, convert func(From) To) []To {
	if len(list) == 0 {
		return nil
	}
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

func reportFinding(f analyze.Finding) report.Finding {
	return report.Finding{
		Rule: string(f.Rule), Severity: report.Severity(f.Severity),
		File: f.File, Line: f.Line, Column: f.Column, SourceLine: f.SourceLine,
		Module: f.Module, Address: f.Address, Key: f.Key,
		Message: f.Message, Affects: f.Affects, Fixable: f.Fixable,
	}
}

func reportFix(e analyze.Edit) report.Fix {
	return report.Fix{
		File: e.File.Path, Content: e.File.Content, Start: e.Start, End: e.End, Text: e.Text,
		CRLF: e.File.CRLF, Sensitive: e.File.Sensitive,
	}
}

func reportError(e analyze.FileError) report.FileError { return report.FileError(e) }

func reportExplanation(e analyze.Explanation) report.Explanation {
	return report.Explanation{
		Address: e.Address, Entry: e.Entry, File: e.File, Line: e.Line, Route: e.Route, Open: e.Open,
		Tags: convertAll(e.Tags, func(t analyze.Tag) report.Tag { return report.Tag(t) }),
	}
}

func diffOf(change rewrite.Change) *diff.Diff {
	regions := convertAll(change.Regions, func(r rewrite.Region) diff.Region { return diff.Region(r) })
	return diff.New(change.File.Content, change.Content, regions)
}

// fileErrors lists each error that err joins, once. File is empty for one that names no file.
func fileErrors(err error) []report.FileError {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []report.FileError
		for _, part := range joined.Unwrap() {
			all = append(all, fileErrors(part)...)
		}
		return distinct(all)
	}
	if e, ok := errors.AsType[analyze.FileError](err); ok {
		return []report.FileError{reportError(e)}
	}
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		return []report.FileError{{File: filepath.ToSlash(e.Path), Line: e.Line, Column: e.Column, SourceLine: e.SourceLine, Message: e.Message}}
	}
	return []report.FileError{{Message: err.Error()}}
}
