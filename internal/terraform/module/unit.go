package module

import (
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Unit is what a terragrunt.hcl makes of a module. Terragrunt copies the module's code beside what it generates,
// and runs that as a root module. So each unit is a Module of its own here, whose files are shared with others.
// Package terragrunt reads it.
type Unit struct {
	Config  *Config
	Configs []*Config // that one, and all that it includes or reads
	Errors  []*syntax.Error

	Code     string       // the directory of its module's code; empty if that is remote or not known
	Source   string       // the terraform block's source, if it is remote
	SourceAt *syntax.Attr // where the source is written
	Input    string       // the tags input of a remote source, if that is known

	Generated     []Generated
	VarFiles      []*File // that extra_arguments name
	Opaque        bool    // something is generated which could not be read
	VarsElsewhere bool    // variables may be set in a way that is not followed
}

// Generated is a file that Terragrunt writes into its copy of the module.
type Generated struct {
	Name     string
	File     *File
	Replaces bool // a file of that name in the module
}

// A Config is one Terragrunt file, as one unit sees it.
type Config struct {
	*File
	Functions
	Locals   map[string]*syntax.Attr
	Includes []Include
	Included bool // it comes in by an include block
}

// Functions are Terragrunt's own, as they work in one file of one unit.
type Functions interface {
	// Call returns the result of a function of paths or of the environment.
	Call(name string, args []string) (result string, known bool)
	// Read returns the file that ReadFunction gives for a path, or nil.
	Read(name string) *Config
}

// ReadFunction is the function by which one Terragrunt file reads another.
const ReadFunction = "read_terragrunt_config"

// An Include is a file that another takes its settings from.
type Include struct {
	Name         string
	Config       *Config
	Merged, Deep bool
}

// Merged returns the files whose settings c has, the one that loses to all others first and c itself last.
func (c *Config) Merged() (all []*Config) {
	for _, include := range c.Includes {
		if include.Merged {
			all = append(all, include.Config)
		}
	}
	return append(all, c)
}

// EachAttr visits all of its arguments.
func (c *Config) EachAttr(visit func(*syntax.Attr)) {
	for _, a := range c.Attrs {
		visit(a)
	}
	for _, b := range c.Blocks {
		syntax.EachAttr(b, visit)
	}
}

// Beside returns the name of a file that c's file function reads.
func (c *Config) Beside(name string) string { return filename.From(filepath.Dir(c.ID.Real), name) }

// ConfigOf returns the Terragrunt file of the module's unit that f is, or nil.
func (m *Module) ConfigOf(f *syntax.File) *Config {
	if m.Unit == nil {
		return nil
	}
	for _, c := range m.Unit.Configs {
		if c.File.File == f {
			return c
		}
	}
	return nil
}

// Generates reports whether a file of the module is one that Terragrunt writes into it.
func (m *Module) Generates(f *File) bool {
	isCopied := m.Unit != nil && slices.ContainsFunc(m.Unit.Generated, func(g Generated) bool { return g.File == f })
	return f.From != nil || isCopied
}

// GeneratedFromEnvironment reports whether any text in a file of the module may come from the environment.
func (m *Module) GeneratedFromEnvironment(f *syntax.File) bool {
	return m.Unit != nil && slices.ContainsFunc(m.Files, func(own *File) bool { return own.Withheld && own.File == f })
}

// A Hole is an interpolation in generated code, whose value comes from the Terragrunt file.
// In the code it reads as a reference to [HoleRef].
type Hole struct {
	Attr *syntax.Attr
	Expr hclsyntax.Expression
}

// HoleRef is what each hole refers to. Its place in the file says which it is.
func HoleRef() syntax.Ref { return syntax.Ref{Root: "_", Name: "h"} }

// Hole returns the one at an offset in one of the module's files.
func (m *Module) Hole(f *syntax.File, offset int) (Hole, bool) {
	for _, own := range m.Files {
		if own.File == f {
			hole, found := own.Holes[offset]
			return hole, found
		}
	}
	return Hole{}, false
}
