// Package eval works out as much of an expression's value as can be known
// without providers or state, and where each piece of it is written. What it
// cannot know, cannot afford or cannot evaluate is unknown, never an error.
package eval

import (
	"fmt"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Tree holds the instances of one group of modules. It is not safe for concurrent use.
type Tree struct {
	root        string
	environment map[string]string
	instances   map[*module.Module][]*Instance
	types       map[*module.Decl]*constraint
	versions    map[providerOf]catalog.Version
	texts       *texts
	spare       int
	possible    marks // that some value may have

	// Values that would otherwise be made once for every resource.
	pending, null, noTags *Value

	modules    []*module.Module
	runs       []*Tree
	assumed    map[*module.Module]*module.Environment // in a tree of Runs
	byDir      map[string]*module.Module
	original   *Tree                                    // in a tree of Edited
	untouched  Untouched                                // in a tree of Edited
	unsettled  func(syntax.Ref) bool                    // in a tree of Early
	late       func(*Instance, *module.Resource) *Value // in a tree of Deferring
	overridden bool                                     // in a tree of Overridden
}

// An Instance is a module as one chain of calls sees it.
type Instance struct {
	Module  *module.Module
	Parent  *Instance    // nil for an entry module
	Call    *module.Call // in the parent
	Address string       // such as "module.a.module.b."; empty for an entry module
	Merged  bool         // it stands for many chains, of which Parent is one

	entry     *entry
	original  *Instance // in a tree of Edited
	caller    Scope
	keyed     string // see KeyedAddress
	children  memo[*module.Call, []*Instance]
	values    memo[*syntax.Attr, *Value]
	variables memo[*module.Decl, *Value]
	turns     memo[*syntax.Attr, []Scope]    // of each for_each
	byRun     memo[*syntax.Attr, bool]       // see dependsOnRun
	supposed  memo[*module.Resource, *Value] // see Supposing
	inputs    *Value
	top       *module.Config          // see Reading
	shadows   map[*module.Decl]*Value // of resources and calls
}

// An entry is what the instances below one entry module share.
type entry struct {
	tree                    *Tree
	module                  *module.Module
	environment             *module.Environment          // in a tree of Runs
	files, possibleFiles    []*module.VarFile            // of that
	made                    map[*module.Call][]*Instance // those that are evaluated apart
	merged                  map[string]*Instance
	readers                 memo[*module.Config, *Instance]
	anyOf                   memo[entryList, *Value]
	depth, allowance, spare int
	cuts                    int // how often a limit has kept something from being known
}

// NewTree expands the calls of a group's entry modules. root bounds the files
// that expressions may read, and environ holds the TF_VAR_ values.
func NewTree(group []*module.Module, root string, environ []string) *Tree {
	t := newTree(group, root)
	for _, setting := range environ {
		if setting, ok := strings.CutPrefix(setting, "TF_VAR_"); ok {
			name, value, _ := strings.Cut(setting, "=")
			t.environment[name] = value
		}
	}
	t.expand((*module.Module).Entry)
	return t
}

// newTree returns a tree that has no instances yet.
func newTree(group []*module.Module, root string) *Tree {
	t := &Tree{
		root: root, modules: group, environment: map[string]string{}, possible: possibleMarks(group),
		types: map[*module.Decl]*constraint{}, versions: map[providerOf]catalog.Version{}, byDir: map[string]*module.Module{},
		texts: &texts{},
	}
	for _, m := range group {
		t.byDir[m.Dir] = m
	}
	return t.empty()
}

// empty returns a tree of the same modules that has no instances yet.
func (t *Tree) empty() *Tree {
	return &Tree{
		root: t.root, modules: t.modules, byDir: t.byDir, environment: t.environment, types: t.types, versions: t.versions, possible: t.possible,
		texts: t.texts, spare: sparePerTree, instances: map[*module.Module][]*Instance{},
		pending: unknown(), null: &Value{Kind: Null}, noTags: &Value{Kind: Map},
	}
}

func (t *Tree) expand(isEntry func(*module.Module) bool) {
	for _, m := range t.modules {
		if isEntry(m) {
			t.addEntry(m)
		}
		// Callers come first, so all of m's instances exist by now.
		for _, in := range t.instances[m] {
			for _, c := range m.Calls {
				in.Children(c)
			}
		}
	}
}

func (t *Tree) addEntry(m *module.Module) {
	e := &entry{
		tree: t, module: m, environment: t.assumed[m], spare: SpareSteps,
		made: map[*module.Call][]*Instance{}, merged: map[string]*Instance{},
	}
	if e.environment != nil {
		e.files = m.VarFilesNamed(e.environment.Files)
		e.possibleFiles = m.VarFilesNamed(e.environment.Possible)
	}
	t.spare += sparePerEntry
	top := e.add(&Instance{Module: m})
	if t.original != nil {
		top.original = t.original.Same(top)
	}
}

// Top returns the instance in which a module is the entry module, or nil.
func (t *Tree) Top(m *module.Module) *Instance {
	// Those that examples make come first.
	if all := t.instances[m]; len(all) > 0 && all[len(all)-1].Parent == nil {
		return all[len(all)-1]
	}
	return nil
}

// Instances returns a module's instances.
func (t *Tree) Instances(m *module.Module) []*Instance { return t.instances[m] }

func (e *entry) add(in *Instance) *Instance {
	in.entry = e
	e.tree.instances[in.Module] = append(e.tree.instances[in.Module], in)
	return in
}

// Entry returns the module at the top of the instance's chain of calls.
func (in *Instance) Entry() *module.Module { return in.entry.module }

// KeyedAddress is Address with the known keys of for_each.
func (in *Instance) KeyedAddress() string {
	if in.Parent == nil || in.Merged {
		return in.Address
	}
	if in.keyed == "" {
		in.keyed = in.Parent.KeyedAddress() + in.Call.Address() + in.caller.Index() + "."
	}
	return in.keyed
}

// Children returns the instances that a call makes: one for each known element of its for_each, and at least one.
// Only a sparse environment has none for a call that it switches off.
func (in *Instance) Children(c *module.Call) []*Instance {
	if children, done := in.children.get(c); done || c.Child == nil {
		return children
	}
	in.children.set(c, nil) // ends cycles through for_each
	if in.leavesOut(c) {
		return nil
	}

	// A call with an empty for_each gets an instance too, so that its code is still looked at.
	scopes := in.Each(c.Attr("for_each"))
	if len(scopes) == 0 {
		scopes = []Scope{in.Scope()}
	}
	var children []*Instance
	for _, scope := range scopes {
		child := &Instance{Module: c.Child, Parent: in, Call: c, Address: in.Address + c.Address() + ".", caller: scope}
		child.original = sameChild(in.original, child, len(children))
		children = append(children, in.entry.admit(child))
		if children[len(children)-1].Merged {
			break
		}
	}
	in.children.set(c, children)
	return children
}

// admit returns the instance that stands for a new one. Within the limits that is itself.
func (e *entry) admit(child *Instance) *Instance {
	c := child.Call
	earlier := e.made[c]
	withinLimits := len(earlier) < MaxInstances && strings.Count(child.Address, ".") <= 2*MaxInstanceDepth
	if len(earlier) == 0 || (withinLimits && e.draw(stepsPerTurn*(len(c.Child.Resources)+len(c.Child.Calls)))) {
		e.made[c] = append(earlier, child)
		return e.add(child)
	}

	for _, other := range earlier {
		if e.draw(len(c.Base().Attrs)) && child.isLike(other) {
			return other
		}
	}
	return e.merge(child)
}

// isLike reports whether two instances of one call have the same inputs and providers, so that they can be judged once.
func (in *Instance) isLike(other *Instance) bool {
	sameInput := func(v *module.Decl) bool { return Identical(in.given(v), other.given(v)) }
	return ordered.All(in.Module.Variables, sameInput) && in.providers() == other.providers() &&
		in.Parent.Absent(in.Call.Decl) == other.Parent.Absent(in.Call.Decl)
}

// providers names the provider configurations that a called instance may use.
func (in *Instance) providers() (names string) {
	for _, name := range append(catalog.TypesWithDefaults(), in.Call.PassedProviders()...) {
		p, _ := in.Provider(name)
		names += fmt.Sprintf(" %p", p)
	}
	return names
}

// merge keeps instances apart only if their providers differ, since providers decide what is safe.
func (e *entry) merge(child *Instance) *Instance {
	key := fmt.Sprintf("%p %s", child.Call, child.providers())
	if e.merged[key] == nil {
		child.Merged = true
		e.merged[key] = e.add(child)
	}
	return e.merged[key]
}

// Below returns the instances that the given ones call, at any depth, together with themselves.
func Below(instances []*Instance) []*Instance {
	return ordered.Closure(instances, func(in *Instance) (children []*Instance) {
		for _, c := range in.Module.Calls {
			children = append(children, in.Children(c)...)
		}
		return children
	})
}

// Above returns the instance of a module that this one is, or lies below, or nil.
func (in *Instance) Above(m *module.Module) *Instance {
	for in != nil && in.Module != m {
		in = in.Parent
	}
	return in
}
