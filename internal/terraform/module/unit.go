package module

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Unit is what a terragrunt.hcl makes of a module. Terragrunt copies the module's code beside what it generates,
// and runs that as a root module. So each unit is a Module of its own here, whose files are shared with others.
// Package terragrunt reads it.
type Unit struct {
	Origin Origin
	Dir    string // where Terragrunt runs it, which need not exist if a stack makes it
	Home   string // where its own files lie: Dir, or the directory that a stack copies there

	Config  *Config
	Configs []*Config // that one, the stack files that make it, and all that those include or read
	Errors  []*syntax.Error
	Remark  string // follows the name of its file in a sentence, if a part of it could not be read

	Code     string       // the directory of its module's code; empty if that is not at hand
	Source   string       // the source of a module that is not at hand
	SourceAt *syntax.Attr // where the source is written
	Input    string       // the tags input of such a module, if that is known
	Unread   bool         // it is not even known which module that is
	CodeEnd  string       // and it may be in any directory whose name ends like this

	Generated     []Generated
	Opaque        bool              // something is generated which could not be read
	Unsure        []string          // the names of the files that may or may not be generated; "" stands for any
	VarFiles      []*File           // that extra_arguments pass, in order
	VarsElsewhere bool              // variables may be set in a way that is not followed
	Dependencies  map[string]string // the directory of each, by name; "" if it is not known
}

// An Origin is the file from which a unit is read. In a stack file, the indexes of some blocks lead on to the unit.
type Origin struct {
	File   string
	Blocks []int
}

// Generated is a file that Terragrunt writes into its copy of the module.
type Generated struct {
	Name     string
	File     *File // nil if it holds nothing that can be read
	Replaces bool  // a file of that name in the module
}

// A Config is one Terragrunt file, as one unit sees it. A file that is both included and read has two.
type Config struct {
	*File
	Functions
	At       string // its name for Terragrunt, which is that of a copy if a stack makes one
	Locals   map[string]*syntax.Attr
	Includes []Include
	Includer *Config       // the file whose include block brings it in, or nil
	Stack    *Config       // the stack file that copies it, or nil
	Block    *syntax.Block // in a stack file, the one that leads to the unit
}

// Functions are Terragrunt's own, as they work in one file of one unit.
type Functions interface {
	// Call returns the result of a function of paths or of the environment.
	Call(name string, args []string) (result string, known bool)
	// Read returns the file that ReadFunction gives for a path, or nil, and whether there is such a file.
	Read(name string) (c *Config, exists bool)
	// Beside returns the name of what the function file reads for a path.
	Beside(name string) string
}

// ValuesFile holds the values of a unit or stack in the same directory.
const ValuesFile = "terragrunt.values.hcl"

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

// Top returns the file in whose directory c is evaluated.
func (c *Config) Top() *Config { return cmp.Or(c.Includer, c) }

// Relevant returns the file's contents, less the blocks of a stack's other units.
func (c *Config) Relevant() *syntax.Body {
	if c.Block == nil {
		return &c.Body
	}
	return &syntax.Body{Attrs: c.Attrs, Blocks: append(c.Nested("locals"), c.Block)}
}

// EachAttr visits the arguments in that.
func (c *Config) EachAttr(visit func(*syntax.Attr)) {
	for _, a := range c.Attrs {
		visit(a)
	}
	for _, b := range c.Relevant().Blocks {
		syntax.EachAttr(b, visit)
	}
}

// Attrs returns the arguments of all its Terragrunt files.
func (u *Unit) Attrs() (all []*syntax.Attr) {
	for _, c := range u.Configs {
		c.EachAttr(func(a *syntax.Attr) { all = append(all, a) })
	}
	return all
}

// Place returns the directory by which users and git know a module. For a stack's unit it is that of the stack file.
func (m *Module) Place() string {
	if m.Unit == nil {
		return m.Dir
	}
	return filepath.Dir(m.Unit.Origin.File)
}

// LoadsFirst reports whether a variable file is a terraform.tfvars that loses to all others, since no argument names it.
func (m *Module) LoadsFirst(v *VarFile) bool {
	isPassed := m.Unit != nil && slices.Contains(m.Unit.VarFiles, v.File)
	return strings.HasPrefix(v.ID.Name, "terraform.tfvars") && !isPassed
}

// MayReplace reports whether what runs the module may put another block in the place of a provider's, which may be nil.
func (m *Module) MayReplace(p *Provider) bool {
	if m.Unit == nil {
		return m.Wrapper != nil
	}
	if p == nil {
		return m.Unit.Opaque
	}
	return slices.Contains(m.Unit.Unsure, "") || m.MayLack(p.File())
}

// MayLack reports whether a file of the module may or may not be generated.
func (m *Module) MayLack(file *syntax.File) bool {
	isUnsure := func(f *File) bool { return f.File == file && slices.Contains(m.Unit.Unsure, m.Names[f]) }
	return m.Unit != nil && slices.ContainsFunc(m.Files, isUnsure)
}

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
	// Variables is the second argument of templatefile, in Attr, if Expr stands in the template.
	Variables hclsyntax.Expression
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
