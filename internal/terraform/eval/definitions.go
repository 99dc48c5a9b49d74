package eval

import (
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An Argument is one that is written in a module, in one instance of it.
type Argument struct {
	In   *Instance
	Attr *syntax.Attr
}

// Defining returns the arguments that some definitions in the instance's module stand for, in its chain of calls.
func (in *Instance) Defining(definitions []refs.Definition) (all []Argument) {
	for _, d := range definitions {
		switch {
		case d.Provider != "":
			if provider, holder := in.Provider(d.Provider); provider != nil && provider.Defaults() != nil {
				all = append(all, Argument{holder, provider.Defaults()})
			}
		case d.Down != nil:
			for _, child := range in.Children(d.Down) {
				all = append(all, Argument{child, d.Attr})
			}
		case d.Up == nil:
			all = append(all, Argument{in, d.Attr})
		case d.Up == in.Call:
			all = append(all, Argument{in.Parent, d.Attr})
		}
	}
	return all
}

// Upstream returns some arguments, and all on which their values depend at any distance.
// It leaves out those that fail a test, and does not look behind them.
func Upstream(start []Argument, test func(Argument) bool) []Argument {
	passes := func(a Argument) bool { return a.Attr != nil && test(a) }
	return ordered.Closure(ordered.Filter(start, passes), func(a Argument) (behind []Argument) {
		for _, ref := range ordered.Distinct(a.Attr.Refs()) {
			behind = append(behind, a.In.Defining(refs.Definitions(a.In.Module, a.Attr, ref))...)
		}
		return ordered.Filter(behind, passes)
	})
}

// Downstream returns the arguments that may read a name of the instance, through any values that only pass it on.
func (in *Instance) Downstream(start refs.Name) (readers []Argument) {
	type nameIn struct {
		refs.Name
		in *Instance
	}
	ordered.Closure([]nameIn{{start, in}}, func(n nameIn) (next []nameIn) {
		for _, a := range n.Readers() {
			readers = append(readers, Argument{n.in, a})
			block := n.Module.Owner(a)
			if block != nil && (block.Resource != nil || block.Provider != nil) && a.Name != "for_each" {
				continue
			}

			for _, name := range refs.Names(n.Module, block, a) {
				switch {
				case name.Module == n.Module:
					next = append(next, nameIn{name, n.in})
				case block.Call != nil:
					for _, child := range n.in.Children(block.Call) {
						next = append(next, nameIn{name, child})
					}
				case n.in.Parent != nil && name.Module.Declared(name.Ref) == n.in.Call.Decl:
					next = append(next, nameIn{name, n.in.Parent})
				}
			}
		}
		return next
	})
	return ordered.Distinct(readers)
}
