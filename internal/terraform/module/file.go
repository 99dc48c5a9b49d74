package module

import (
	"bytes"
	"slices"
	"sync"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A File is one file on disk, however many links lead to it.
type File struct {
	*syntax.File // nil until it is loaded
	ID           TextID
	Text         *Text
	Directives   []Directive
	Modules      []*Module // those that it is part of
	DirName      string    // its directory, named as [Directory.Name] is

	Standing
	EditGenerated bool // such a header does not count
	Forced        bool // git tracks it, though it matches an ignore pattern

	// These describe code that Terragrunt generates.
	Template  bool         // it is a file that is copied
	From      *File        // or else the Terragrunt file that it comes from
	Holes     map[int]Hole // by offset
	Synthetic bool         // it does not stand in From as it is here
	Anchor    *syntax.Attr // and its findings stand at this argument
	Withheld  bool         // its text is worked out from a value that must not be shown

	loaded sync.Once
}

// Standing says whether a run reports on a file, and whether it may write it.
type Standing struct {
	Selected bool // a path names it
	Named    bool // a path names it or a directory above it, and not only a unit that has it
	Excluded bool
	Outside  bool // it lies outside the project, and no path names it outright

	Uncommitted *ReadOnly // git ignores it, or it lies in another repository
	Generated   *ReadOnly // its header says that a program writes it
}

// Load parses the file, the first time.
func (f *File) Load() {
	f.loaded.Do(func() {
		f.Text.parse()
		f.File = f.Text.outline
		f.Directives = f.Text.directives
		if !f.EditGenerated && !f.Outside && isGenerated(f.File) {
			f.Generated = generatedFile(f.ID.Path)
		}
	})
}

// Copy returns a file like f, with the same text, that belongs to no module yet. If text is not nil, it has that instead.
func (f *File) Copy(text *Text) *File {
	copied := &File{
		ID: f.ID, Text: text, DirName: f.DirName,
		Standing: f.Standing, EditGenerated: f.EditGenerated, Forced: f.Forced,
		Template: f.Template, From: f.From,
	}
	if text == nil {
		copied.Text = f.Text
		copied.File = f.File
		copied.Directives = f.Directives
		copied.loaded.Do(func() {})
	}
	return copied
}

// Leave takes a module off the file's list.
func (f *File) Leave(m *Module) {
	f.Modules = slices.DeleteFunc(f.Modules, func(other *Module) bool { return other == m })
}

// Frozen returns why tagfix cannot rewrite the file, or "".
func (f *File) Frozen() string {
	switch {
	case f.ReadOnly() != nil:
		return f.ReadOnly().Reason()
	case f.Synthetic:
		return "Terragrunt works the code out, or fetches it"
	case f.JSON:
		return "tagfix does not rewrite JSON"
	case f.Outside:
		return "the file lies outside the project"
	case f.Excluded:
		return "the file is excluded"
	}
	return ""
}

// CRLF reports whether most of the file's lines end with "\r\n".
func (f *File) CRLF() bool {
	return 2*bytes.Count(f.Src, []byte("\r\n")) > bytes.Count(f.Src, []byte("\n"))
}

// Shown returns the file and offset at which users find what is at an offset of f.
func (f *File) Shown(offset int) (*syntax.File, int) {
	switch {
	case f.From == nil:
		return f.File, offset
	case f.Anchor != nil:
		return f.From.File, f.Anchor.Start
	case f.Synthetic:
		return f.From.File, 0
	}
	return f.From.File, offset
}

// A VarFile is a file that may set a module's variables.
type VarFile struct {
	*File
	Auto     bool // Terraform always loads it
	Given    bool // the user says that it is loaded
	Borrowed bool // it lies outside the module, and may serve others too
}

// Unreadable reports whether the file's content is not known.
func (v *VarFile) Unreadable() bool { return v.Text.Err != nil }

// Opaque reports whether it is unreadable by design: encrypted, or a link to a file that is kept out of version control.
func (v *VarFile) Opaque() bool { return v.Text.Opaque }
