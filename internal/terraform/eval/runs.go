package eval

import (
	"slices"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// Runs returns more trees, for the entry modules whose variables t leaves unknown since they may be run in several ways.
// The nth has each module that has an nth environment.
func (t *Tree) Runs() []*Tree {
	if t.runs != nil {
		return t.runs
	}
	t.runs = []*Tree{}
	for n := 0; ; n++ {
		run := t.empty()
		run.assumed = map[*module.Module]*module.Environment{}
		for _, m := range t.modules {
			if n < len(m.Environments) {
				run.assumed[m] = m.Environments[n]
			}
		}
		if len(run.assumed) == 0 {
			return t.runs
		}
		if t.original != nil {
			run.original = t.original.Runs()[n]
			run.untouched = t.untouched
		}
		run.expand(func(m *module.Module) bool { return run.assumed[m] != nil })
		t.runs = append(t.runs, run)
	}
}

// Environment returns that of the instance, if it lies in one of the trees of Runs, or nil.
func (in *Instance) Environment() *module.Environment { return in.entry.environment }

// leavesOut reports whether a call of a local module has no instance at all, not even one that stands in for its code.
func (in *Instance) leavesOut(c *module.Call) bool {
	e := in.Environment()
	return e != nil && e.Sparse && c.Child != nil && in.switchedOffBy(c.Decl) != nil
}

// inEnvironment returns the value of an entry module's variable, given what it is without the environment's files.
func (in *Instance) inEnvironment(name string, v *Value) *Value {
	e := in.Environment()
	if e.MayBeCalled && v.Kind == Map {
		return merge([]*Value{unknown(), v}, 0)
	} else if e.MayBeCalled {
		return unknown()
	}
	sets := func(f *module.VarFile) bool { return f.Unreadable() || f.Attr(name) != nil }
	valueIn := func(f *module.VarFile) *Value {
		if f.Unreadable() {
			return unknown()
		}
		return in.shared(f.Attr(name))
	}
	if own := ordered.Filter(in.entry.files, sets); len(own) > 0 {
		return valueIn(own[len(own)-1])
	}

	// Otherwise it is one of the values in the files that may apply too.
	possible := in.entry.possibleFiles
	setters := ordered.Filter(possible, sets)
	if len(setters) > maxChoices {
		return unknown()
	}
	mayLeaveUnset := func(f *module.VarFile) bool { return !sets(f) && f.SharesVariable(setters[0]) }
	if len(setters) > 1 && !slices.ContainsFunc(possible, mayLeaveUnset) {
		v = failure()
	}
	for _, f := range setters {
		v = in.Scope().frame(nil).either(v, valueIn(f))
	}
	return v
}

// workspace returns the name of the instance's workspace.
func (in *Instance) workspace() *Value {
	if e := in.Environment(); e != nil && e.Workspace != "" {
		return Text(e.Workspace)
	}
	return unknown()
}
