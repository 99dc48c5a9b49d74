package module

import "cmp"

// ReadOnly says why a file, or all of a directory, is read but never written.
// It is comparable, and equal for all files that one cause covers.
type ReadOnly struct {
	Path   string // of that file or directory
	Cause  string // follows the path in a sentence
	Remedy string
	Nested bool // it is another repository
}

// Reason words the cause, then the way forward.
func (r *ReadOnly) Reason() string { return r.Path + " " + r.Cause + "; " + r.Remedy }

// ReadOnly returns why the file is someone else's to change, or nil.
func (f *File) ReadOnly() *ReadOnly {
	why := cmp.Or(f.Uncommitted, f.Generated)
	if len(f.Modules) == 1 {
		return cmp.Or(why, f.Modules[0].servesLegacy)
	}
	return why
}

// Local reports whether the file may be on this machine only: git ignores it, and no generator makes it again.
func (f *File) Local() bool {
	return f.Uncommitted != nil && !f.Uncommitted.Nested && f.Generated == nil
}
