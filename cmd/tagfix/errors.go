package main

import (
	"errors"
	"path/filepath"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/syntax"
)

// fileErrors lists each error that err joins, once. File is empty for one that names no file.
func fileErrors(err error) []analyze.FileError {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []analyze.FileError
		for _, part := range joined.Unwrap() {
			all = append(all, fileErrors(part)...)
		}
		return ordered.Distinct(all)
	}
	if e, ok := errors.AsType[analyze.FileError](err); ok {
		return []analyze.FileError{e}
	}
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		return []analyze.FileError{{
			File: filepath.ToSlash(e.Path), Line: e.Line, Column: e.Column, SourceLine: e.SourceLine, Message: e.Message,
		}}
	}
	return []analyze.FileError{{Message: err.Error()}}
}
