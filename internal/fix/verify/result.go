package verify

import (
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Result is the table before and after some edits, and the difference between the two.
type Result struct {
	Before, After *table.Table
	Impact        Impact

	retagged map[diag.Affected]bool
	edited   map[string]*editedFile // by path
}

// An editedFile is a file with its edits made.
type editedFile struct {
	original *syntax.File
	patches  []splice.Patch
	content  []byte
	origins  splice.Origins // nil until it is needed
}

// Unedited returns the result of making none of a plan's edits.
func Unedited(plan *edit.Plan) *Result {
	before := plan.Before().Table
	return &Result{Before: before, After: before}
}

// Retagged reports whether the edits change the tags of a resource or call, or move one between its own and its provider's.
func (r *Result) Retagged(row table.Row) bool {
	return len(r.retagged) > 0 && r.retagged[row.Affected()]
}

// Original restates a diagnostic on After in terms of Before, since findings stand in the files as they are.
// found is false if it stands in text that the edits insert. It then has no position.
func (r *Result) Original(d *diag.Diagnostic) (original *diag.Diagnostic, found bool) {
	if r.After == r.Before || d.File == nil {
		return d, true
	}
	original = new(*d)
	original.Module = r.Before.Module(d.Module.Dir)
	original.Via = nil
	for _, f := range d.Via {
		if was := r.originalFile(d.Module, f); was != nil {
			original.Through(was)
		}
	}

	original.File = r.originalFile(d.Module, d.File)
	found = original.File != nil
	if f := r.edited[d.File.Path]; found && f != nil && original.File != d.File && !r.After.File(d.File).Synthetic {
		if f.origins == nil {
			f.origins = splice.OriginsOf(f.original.Src, f.content, f.patches)
		}
		original.Offset, found = f.origins.Of(d.Offset)
	}
	if !found {
		original.Position = diag.Position{}
	}
	return original, found
}

// originalFile returns what a file of After was before, or nil if it is new. m is a module that is likely to have it.
func (r *Result) originalFile(m *module.Module, f *syntax.File) *syntax.File {
	if r.Before.File(f) != nil {
		return f
	}
	file := r.After.File(f)
	for _, owner := range append([]*module.Module{m}, file.Modules...) {
		was := r.Before.Module(owner.Dir)
		if was == nil {
			continue // it belongs to another group too
		}
		if old := sameFile(was, owner, file); old != nil {
			return old
		}
	}
	return nil
}

// sameFile returns the file of a module that stands for one of its edited copy, or nil.
func sameFile(before, after *module.Module, f *module.File) *syntax.File {
	// Generated code has the path of the file that it comes from, and a name of its own.
	for _, old := range before.AllFiles() {
		if old.ID.Path == f.ID.Path && before.Names[old] == after.Names[f] {
			return old.File
		}
	}
	return nil
}
