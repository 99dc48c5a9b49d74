package eval

import (
	"slices"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Absent reports whether count, for_each or enabled is known to leave a block, or a call above it, with no instance.
func (in *Instance) Absent(d *module.Decl) bool {
	return in.switchedOffBy(d) != nil || (in.Parent != nil && !in.Merged && in.Parent.Absent(in.Call.Decl))
}

// NeverCreated reports whether the code leaves a block with no instance, whatever variables a run is given.
func (in *Instance) NeverCreated(d *module.Decl) bool {
	a := in.switchedOffBy(d)
	return a != nil && !in.dependsOnRun(a)
}

// switchedOffBy returns the argument that is known to leave a block with no instance, or nil.
func (in *Instance) switchedOffBy(d *module.Decl) *syntax.Attr {
	if a := d.Attr("count"); a != nil {
		if n, known := in.shared(a).whole(); known && n == 0 {
			return a
		}
	}
	if a := d.Attr("for_each"); a != nil {
		if turns, open := elements(in.shared(a), 1); !open && len(turns) == 0 {
			return a
		}
	}
	if a := d.Lifecycle("enabled"); a != nil {
		if enabled, known := in.shared(a).Bool(); known && !enabled {
			return a
		}
	}
	return nil
}

// dependsOnRun reports whether something that an argument depends on is set from outside the code.
func (in *Instance) dependsOnRun(a *syntax.Attr) bool {
	if depends, done := in.byRun.get(a); done {
		return depends
	}
	in.byRun.set(a, true) // ends cycles

	names := a.Refs()
	variablesAreGiven := in.Parent == nil || in.Merged
	isGiven := func(ref syntax.Ref) bool {
		isOfRun := ref.Root == "path" || ref.Name == "workspace" || ref == module.HoleRef()
		return isOfRun || (ref.Root == "var" && variablesAreGiven)
	}
	leadsToGiven := func(ref syntax.Ref) bool {
		definitions := in.Defining(refs.Definitions(in.Module, a, ref))
		return slices.ContainsFunc(definitions, func(d Argument) bool { return d.In.dependsOnRun(d.Attr) })
	}
	depends := slices.ContainsFunc(names, isGiven) || slices.ContainsFunc(ordered.Distinct(names), leadsToGiven)
	in.byRun.set(a, depends)
	return depends
}

// mayBeDisabled reports whether enabled may leave null in the place of a resource or call.
func (in *Instance) mayBeDisabled(d *module.Decl) bool {
	a := d.Lifecycle("enabled")
	if a == nil {
		return false
	}
	enabled, known := in.shared(a).Bool()
	return !known || !enabled
}
