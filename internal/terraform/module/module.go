// Package module holds what the files of a Terraform module declare, with override files applied.
// Package load finds the modules and connects them.
package module

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An FS is the view of the files that a project is loaded from. Unlike those of an fs.FS, its names are
// absolute and in the system's form, since calls and links may lead anywhere. It must be safe for concurrent use.
type FS interface {
	ReadDir(name string) ([]fs.DirEntry, error) // sorted by name
	ReadFile(name string) ([]byte, error)
	Stat(name string) (fs.FileInfo, error)
	ReadLink(name string) (string, error)
	EvalSymlinks(name string) (string, error)
}

// A Directory has a name for each of its readers.
type Directory struct {
	Dir  string // absolute, with links resolved
	Name string // relative to the project's root
	Path string // relative to the working directory
}

// A Listing is what is known of a module before its files are parsed.
type Listing struct {
	Directory
	FS           FS               // what it was loaded from, and what its expressions read
	Files        []*File          // override files last
	Names        map[*File]string // the name under which each file is found here
	Taken        []string         // all configuration file names in the directory, in use or hidden
	VarFiles     []*VarFile
	Environments []*Environment // none if its variables are settled, or set by its callers

	Selected           bool      // a path names it, or one of its files
	Partial            bool      // some chains of calls to it were not loaded, since they do not bear on the selected modules
	Installed          bool      // a remote module under .terraform
	CalledElsewhere    bool      // by a module that was not loaded, and is no example
	CalledBySubproject bool      // by a nested project
	ReadOnly           *ReadOnly // its directory is ignored by git, or lies in another repository

	Unit    *Unit     // nil unless it is a Terragrunt unit
	CodeDir Directory // of a unit's code, if that is not its own

	Wrapper *ReadOnly // Atmos or Terraform Stacks runs it, with inputs and providers that are not read
	Unseen  *ReadOnly // that, or a unit which is not read may run it

	Locks    map[string]string       // the versions in its lock file, by provider type
	Computed map[CallArgument]string // the sources and versions that are not literals, but the same in every run
}

// A CallArgument is the source or the version of one call.
type CallArgument struct{ Call, Name string }

// A Module is the configuration in one directory.
type Module struct {
	Listing
	Errors []*syntax.Error

	Variables []*Decl
	Outputs   map[string]*Decl
	Resources []*Resource // managed resources and data sources
	Calls     []*Call
	Providers []*Provider
	Imports   []*syntax.Block
	Moves     []*syntax.Block
	Backend   *syntax.Block // nil if it has none
	Callers   []*Call

	Root   bool      // it has a provider, backend or cloud block
	Legacy *ReadOnly // only Terraform 0.11 or earlier runs it

	servesLegacy *ReadOnly // Terraform 0.11 or earlier runs it too
	locals       map[string]*syntax.Attr
	declared     map[syntax.Ref]*Decl
	repeated     []string // see DeclaresTwice
	owners       map[*syntax.Block]*Decl
	requirements map[string]requirement
	mentions     map[syntax.Ref][]*syntax.Attr
	varFiles     map[string]*VarFile
}

// Declared returns the resource, call, provider, variable or output that ref names, or nil.
func (m *Module) Declared(ref syntax.Ref) *Decl { return m.declared[ref] }

// Counterpart returns m's block that has the name of d, which may be nil or belong to another module.
func (m *Module) Counterpart(d *Decl) *Decl {
	if d == nil {
		return nil
	}
	return m.declared[d.Ref]
}

// Variable returns the named input variable, or nil.
func (m *Module) Variable(name string) *Decl { return m.declared[syntax.Var(name)] }

// Local returns the named local value, or nil.
func (m *Module) Local(name string) *syntax.Attr { return m.locals[name] }

// LocalNames returns the names of its local values, sorted.
func (m *Module) LocalNames() []string { return ordered.Keys(m.locals) }

// Resource returns the resource or data source that ref names, or nil.
func (m *Module) Resource(ref syntax.Ref) *Resource {
	if d := m.declared[ref]; d != nil {
		return d.Resource
	}
	return nil
}

// Call returns the named module call, or nil.
func (m *Module) Call(name string) *Call {
	if d := m.declared[syntax.Ref{Root: "module", Name: name}]; d != nil {
		return d.Call
	}
	return nil
}

// Blocks returns its resources and data sources, then its calls.
func (m *Module) Blocks() []*Decl {
	blocks := ordered.Map(m.Resources, func(r *Resource) *Decl { return r.Decl })
	for _, c := range m.Calls {
		blocks = append(blocks, c.Decl)
	}
	return blocks
}

// Owner returns the declaration that holds a, or nil if a is a local value or stands in another kind of block.
func (m *Module) Owner(a *syntax.Attr) *Decl { return m.owners[syntax.Top(a)] }

// ValuesOf returns the arguments that may give a variable its value: its default, then those in variable files.
func (m *Module) ValuesOf(variable string) []*syntax.Attr {
	var all []*syntax.Attr
	if v := m.Variable(variable); v != nil {
		all = append(all, v.Attr("default"))
	}
	for _, file := range m.VarFiles {
		all = append(all, file.Attr(variable))
	}
	return slices.DeleteFunc(all, func(a *syntax.Attr) bool { return a == nil })
}

// EachAttr visits every argument in the blocks of its configuration files.
func (m *Module) EachAttr(visit func(*syntax.Attr)) {
	for _, f := range m.Files {
		for _, b := range f.Blocks {
			syntax.EachAttr(b, visit)
		}
	}
}

// Broken reports whether the module cannot be judged: some file could not be read, or it is in the language of Terraform 0.11.
func (m *Module) Broken() bool { return len(m.Errors) > 0 || m.Legacy != nil }

// Library reports whether the module is there to be called, even if nothing in the project calls it.
func (m *Module) Library() bool {
	underModules := slices.Contains(strings.Split(m.Name, "/"), "modules")
	return !m.Root && (m.CalledBySubproject || underModules)
}

// Deployed reports whether the module is run by itself. It then gets the values of --tag, and is judged by them.
func (m *Module) Deployed() bool { return m.Root || (len(m.Callers) == 0 && !m.Library()) }

// Entry reports whether the module must carry tags on its own: nothing but examples and tests calls it.
func (m *Module) Entry() bool {
	deploys := func(c *Call) bool { return !c.Module.Demonstrates(m) }
	return !m.Installed && !m.CalledElsewhere && !slices.ContainsFunc(m.Callers, deploys)
}

// Demonstrates reports whether m lies in an examples or tests directory that does not also hold callee.
func (m *Module) Demonstrates(callee *Module) bool {
	parts := strings.Split(m.Name, "/")
	for i, part := range parts {
		if isDemonstration(part) && !strings.HasPrefix(callee.Name+"/", strings.Join(parts[:i+1], "/")+"/") {
			return true
		}
	}
	return false
}

// Demonstration returns the outermost examples or tests directory that holds m, or "".
func (m *Module) Demonstration() string {
	parts := strings.Split(m.Name, "/")
	return strings.Join(parts[:slices.IndexFunc(parts, isDemonstration)+1], "/")
}

func isDemonstration(dir string) bool {
	return slices.Contains([]string{"example", "examples", "test", "tests"}, dir)
}

// WithCalled returns the module, and all that it calls at any depth.
func (m *Module) WithCalled() []*Module {
	return ordered.Closure([]*Module{m}, func(caller *Module) (called []*Module) {
		for _, c := range caller.Calls {
			if c.Child != nil {
				called = append(called, c.Child)
			}
		}
		return called
	})
}
