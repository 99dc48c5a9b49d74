package module

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Module is the configuration in one directory, with override files applied.
type Module struct {
	Dir  string // absolute, with links resolved
	Name string // relative to the project's root
	Path string // relative to the working directory
	FS   FS     // what it was loaded from, and what its expressions read

	Files    []*File // override files last
	VarFiles []*VarFile
	Errors   []*syntax.Error

	Variables []*Decl
	Locals    map[string]*syntax.Attr
	Outputs   map[string]*Decl
	Resources []*Resource // managed resources and data sources
	Calls     []*Call
	Providers []*Provider
	Imports   []*syntax.Block
	Callers   []*Call

	Root      bool      // it has a provider, backend or cloud block
	Selected  bool      // a path names it, or one of its files
	Partial   bool      // some chains of calls to it were not loaded, since they do not bear on the selected modules
	Installed bool      // a remote module under .terraform
	Unit      *Unit     // nil unless it is a Terragrunt unit
	ReadOnly  *ReadOnly // its directory is ignored by git, or lies in another repository
	Legacy    *ReadOnly // only Terraform 0.11 or earlier runs it

	requirements       map[string]requirement
	variables          map[string]*Decl
	resources          map[syntax.Ref]*Resource
	calls              map[string]*Call
	mentions           map[syntax.Ref][]*syntax.Attr
	decls              map[*syntax.Block]*Decl
	declared           map[syntax.Ref]*Decl
	names              map[*File]string // the name under which each file is found here
	taken              []string         // configuration file names in the directory
	calledElsewhere    bool             // by a module that was not loaded, and is no example
	calledBySubproject bool
	code               Directory // of a unit's code, if that is not its own
	runBy              []*Module // the units whose code it is
	whole              bool      // selected as a directory
	lockError          *syntax.Error
	locked             map[string]string
	installations      []installation            // sorted by key
	unparsed           *Module                   // as it was before its files were parsed, for Edited to start from
	computed           map[callArgument]computed // the sources and versions that are not literals, but constant
	reachable          map[string]*Module        // by the local sources in its files
}

func byDir(a, b *Module) int { return strings.Compare(a.Dir, b.Dir) }

// Variable returns the named input variable, or nil.
func (m *Module) Variable(name string) *Decl { return m.variables[name] }

// Resource returns the resource or data source that ref names, or nil.
func (m *Module) Resource(ref syntax.Ref) *Resource { return m.resources[ref] }

// Call returns the named module call, or nil.
func (m *Module) Call(name string) *Call { return m.calls[name] }

// Broken reports whether the module cannot be judged: some file could not be read, or it is in the language of Terraform 0.11.
func (m *Module) Broken() bool { return len(m.Errors) > 0 || m.Legacy != nil }

// Library reports whether the module is there to be called, even if nothing in the project calls it.
func (m *Module) Library() bool {
	return !m.Root && (m.calledBySubproject || slices.Contains(strings.Split(m.Name, "/"), "modules"))
}

// SharesFiles reports whether one of the module's files is also part of another module.
func (m *Module) SharesFiles() bool {
	return m.Unit != nil || slices.ContainsFunc(m.Files, func(f *File) bool { return len(f.Modules) > 1 }) ||
		slices.ContainsFunc(m.VarFiles, func(v *VarFile) bool { return len(v.Modules) > 1 })
}

// NameOf returns the name that f has in the module's directory.
func (m *Module) NameOf(f *File) string { return m.names[f] }

// Has reports whether the directory holds a configuration file of this name, in use or hidden.
func (m *Module) Has(name string) bool { return slices.Contains(m.taken, name) }

// Entry reports whether the module must carry tags on its own: nothing but
// examples and tests calls it.
func (m *Module) Entry() bool {
	return !m.Installed && !m.calledElsewhere && !slices.ContainsFunc(m.Callers, func(c *Call) bool { return !c.Module.demonstrates(m) })
}

// demonstrates reports whether m lies in an examples or tests directory that does not also hold callee.
func (m *Module) demonstrates(callee *Module) bool {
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

// Mentions returns the arguments that may refer to ref. Overridden ones are left out,
// and so are the addresses in moved, removed and import blocks, which look like references but read nothing.
func (m *Module) Mentions(ref syntax.Ref) []*syntax.Attr {
	if m.mentions == nil {
		m.mentions = map[syntax.Ref][]*syntax.Attr{}
		for _, f := range m.Files {
			for _, mention := range f.mentions() {
				m.indexMention(mention.attr, mention.refs)
			}
		}
	}
	return m.mentions[ref]
}

type mention struct {
	attr *syntax.Attr
	refs []syntax.Ref
}

func findMentions(f *syntax.File) (found []mention) {
	for _, b := range f.Blocks {
		if b.Type == "moved" || b.Type == "removed" {
			continue
		}
		syntax.EachAttr(b, func(a *syntax.Attr) {
			if refs, isAddress := a.Refs(), a.Name == "to" && a.Parent.Type == "import"; len(refs) > 0 && !isAddress {
				found = append(found, mention{a, refs})
			}
		})
	}
	return found
}

func (m *Module) indexMention(a *syntax.Attr, refs []syntax.Ref) {
	if m.overridden(a) {
		return
	}
	for _, ref := range refs {
		if list := m.mentions[ref]; len(list) == 0 || list[len(list)-1] != a {
			m.mentions[ref] = append(list, a)
		}
	}
}

func (m *Module) overridden(a *syntax.Attr) bool {
	if a.Parent.Parent != nil {
		return false
	}
	if a.Parent.Type == "locals" {
		return m.Locals[a.Name] != a
	}
	d := m.decls[a.Parent]
	return d != nil && len(d.Blocks) > 1 && d.Attr(a.Name) != a
}

// Owner returns the declaration that holds a, or nil if a is a local value or stands in another kind of block.
func (m *Module) Owner(a *syntax.Attr) *Decl { return m.decls[syntax.Top(a)] }
