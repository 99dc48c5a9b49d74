// Package eval works out as much of an expression's value as can be known
// without providers or state, and where each piece of it is written. What it
// cannot know, cannot afford or cannot evaluate is unknown, never an error.
package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// MaxInstances bounds how often one module call is evaluated apart, below one
// entry module. Further instances are merged into one whose inputs are unknown.
const MaxInstances = 64

// A Tree holds the instances of one group of modules. It is not safe for concurrent use.
type Tree struct {
	root        string
	environment map[string]string
	instances   map[*project.Module][]*Instance
}

// An Instance is a module as one chain of calls sees it.
type Instance struct {
	Module  *project.Module
	Parent  *Instance     // nil for an entry module
	Call    *project.Call // in the parent
	Address string        // such as "module.a.module.b."; empty for an entry module
	Merged  bool          // it stands for many chains, of which Parent is one

	entry     *entry
	caller    Scope
	children  map[*project.Call][]*Instance
	values    map[*syntax.Attr]*Value
	variables map[*project.Decl]*Value
}

// An entry is what the instances below one entry module share.
type entry struct {
	tree                    *Tree
	module                  *project.Module
	counts                  map[*project.Call]int
	merged                  map[string]*Instance
	versions                map[string]catalog.Version
	depth, allowance, spare int
}

// NewTree expands the calls of a group's entry modules. root bounds the files
// that expressions may read, and environ holds the TF_VAR_ values.
func NewTree(group []*project.Module, root string, environ []string) *Tree {
	t := &Tree{root: root, environment: map[string]string{}, instances: map[*project.Module][]*Instance{}}
	for _, setting := range environ {
		if setting, ok := strings.CutPrefix(setting, "TF_VAR_"); ok {
			name, value, _ := strings.Cut(setting, "=")
			t.environment[name] = value
		}
	}
	for _, m := range group {
		if m.Entry() {
			e := &entry{
				tree: t, module: m, spare: SpareSteps,
				counts: map[*project.Call]int{}, merged: map[string]*Instance{}, versions: map[string]catalog.Version{},
			}
			e.add(&Instance{Module: m})
		}
		// Callers come first, so all of m's instances exist by now.
		for _, in := range t.instances[m] {
			for _, c := range m.Calls {
				in.Children(c)
			}
		}
	}
	return t
}

// Instances returns a module's instances.
func (t *Tree) Instances(m *project.Module) []*Instance { return t.instances[m] }

func (e *entry) add(in *Instance) *Instance {
	in.entry = e
	in.children, in.values, in.variables = map[*project.Call][]*Instance{}, map[*syntax.Attr]*Value{}, map[*project.Decl]*Value{}
	e.tree.instances[in.Module] = append(e.tree.instances[in.Module], in)
	return in
}

// Entry returns the module at the top of the instance's chain of calls.
func (in *Instance) Entry() *project.Module { return in.entry.module }

// Top returns the instance of the entry module.
func (in *Instance) Top() *Instance {
	for in.Parent != nil {
		in = in.Parent
	}
	return in
}

// KeyedAddress is Address with the known keys of for_each.
func (in *Instance) KeyedAddress() string {
	if in.Parent == nil || in.Merged {
		return in.Address
	}
	return in.Parent.KeyedAddress() + in.Call.Address() + in.caller.Index() + "."
}

// Children returns the instances that a call makes: one for each known element of its for_each, and at least one.
func (in *Instance) Children(c *project.Call) []*Instance {
	if children, done := in.children[c]; done || c.Child == nil {
		return children
	}
	in.children[c] = nil // ends cycles through for_each
	scopes := in.Scope().Repeat(c.Attr("for_each"), "each")
	if len(scopes) == 0 {
		scopes = []Scope{in.Scope()}
	}
	var children []*Instance
	for _, scope := range scopes {
		child := &Instance{Module: c.Child, Parent: in, Call: c, Address: in.Address + c.Address() + ".", caller: scope}
		if in.entry.counts[c]++; in.entry.counts[c] > MaxInstances {
			children = append(children, in.entry.merge(child))
			break
		}
		children = append(children, in.entry.add(child))
	}
	in.children[c] = children
	return children
}

// merge keeps instances apart only if their providers differ, since providers decide what is safe.
func (e *entry) merge(child *Instance) *Instance {
	key := fmt.Sprintf("%p", child.Call)
	for _, name := range append([]string{"aws", "google", "google-beta"}, child.Call.PassedProviders()...) {
		p, _ := child.Provider(name)
		key += fmt.Sprintf(" %p", p)
	}
	if e.merged[key] == nil {
		child.Merged = true
		e.merged[key] = e.add(child)
	}
	return e.merged[key]
}

// Below returns the instances that the given ones call, at any depth, together with themselves.
func Below(instances []*Instance) []*Instance {
	all, seen := slices.Clone(instances), map[*Instance]bool{}
	for i := 0; i < len(all); i++ {
		for _, c := range all[i].Module.Calls {
			for _, child := range all[i].Children(c) {
				if !seen[child] {
					seen[child] = true
					all = append(all, child)
				}
			}
		}
	}
	return all
}

// Provider returns the configuration behind a provider name, and the instance that holds it, or nils.
func (in *Instance) Provider(name string) (*project.Provider, *Instance) {
	for ; in != nil; in = in.Parent {
		if p := in.Module.Provider(name); p != nil {
			return p, in
		}
		if in.Call != nil {
			name = in.Call.Passes(name)
		}
	}
	return nil, nil
}

// Defaults returns the default tags or labels of a provider. One that is not
// configured has none, unless Terragrunt or an unreadable file may configure it.
func (in *Instance) Defaults(name string) *Value {
	p, holder := in.Provider(name)
	switch {
	case p == nil && in.entry.module.Terragrunt == nil && !in.entry.module.Broken():
		return &Value{Kind: Map}
	case p == nil:
		return &Value{Kind: Map, Open: true}
	case p.Defaults() == nil:
		return &Value{Kind: Map}
	case p.Defaults().Parent.Type == "content":
		return join(holder.shared(p.Defaults()), &Value{Kind: Null}, joinDepth).Tags()
	}
	return holder.shared(p.Defaults()).Tags()
}

// Version returns the version of a provider type that is in force: the locked
// one, else the newest that every module below the entry module allows.
func (in *Instance) Version(providerType string) (catalog.Version, error) {
	e := in.entry
	if v, done := e.versions[providerType]; done {
		return v, nil
	}
	v, err := catalog.Pinned(e.module.Locked(providerType))
	if err != nil {
		var constraints []string
		modules, seen := []*project.Module{e.module}, map[*project.Module]bool{}
		for i := 0; i < len(modules); i++ {
			constraints = append(constraints, modules[i].Constraints(providerType)...)
			for _, c := range modules[i].Calls {
				if c.Child != nil && !seen[c.Child] {
					seen[c.Child] = true
					modules = append(modules, c.Child)
				}
			}
		}
		slices.Sort(constraints)
		v, err = catalog.Newest(providerType, slices.Compact(constraints))
	}
	e.versions[providerType] = v
	return v, err
}
