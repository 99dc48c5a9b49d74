package refs

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Leaf is an expression at which [Follow] stops: a literal, a resource's attribute, or something that is computed.
type Leaf struct {
	Module *module.Module
	Attr   *syntax.Attr
	Expr   hclsyntax.Expression
	Keys   []string // that lead to it within its argument's value
	Rest   []string // the steps that could not be taken into it
	// Far says that the way led through a module's output or a for_each, so that others may well share the leaf.
	Far bool
}

// Attribute returns the resource of which the leaf is an attribute, or nil, and that attribute, or "".
func (l Leaf) Attribute() (*module.Resource, string) {
	s, _ := Select(l.Expr)
	r := l.Module.Resource(s.Ref)
	if r == nil {
		return nil, ""
	}
	s.Steps = append(s.Steps, l.Rest...)
	return r, s.attribute(r.Decl)
}

// Follow returns all that a part of an argument may stand for, once names, selections and conditionals are followed.
func Follow(m *module.Module, a *syntax.Attr, e hclsyntax.Expression) []Leaf {
	var f follower
	f.follow(Leaf{Module: m, Attr: a, Expr: e}, nil)
	return f.leaves
}

type follower struct {
	leaves []Leaf
	steps  int
}

// follow goes on from an expression. calls are those whose outputs led there, the innermost last.
func (f *follower) follow(at Leaf, calls []*module.Call) {
	const mostSteps = 2000 // ends cycles
	f.steps++
	at.Expr = syntax.Bare(at.Expr)
	if f.steps > mostSteps {
		f.leaves = append(f.leaves, at)
		return
	}

	next := at
	switch e := at.Expr.(type) {
	case *hclsyntax.ConditionalExpr:
		for _, next.Expr = range []hclsyntax.Expression{e.TrueResult, e.FalseResult} {
			f.follow(next, calls)
		}
	case *hclsyntax.ObjectConsExpr:
		if len(at.Rest) == 0 {
			f.leaves = append(f.leaves, at)
			return
		}
		for _, item := range e.Items {
			key, constant := syntax.String(item.KeyExpr)
			if constant && (at.Rest[0] == key || at.Rest[0] == anyElement) {
				next.Expr = item.ValueExpr
				next.Keys = append(slices.Clip(at.Keys), key)
				next.Rest = at.Rest[1:]
				f.follow(next, calls)
			}
		}
	default:
		if !f.followName(at, calls) {
			f.leaves = append(f.leaves, at)
		}
	}
}

// followName goes on to the definitions of the name that an expression selects from, and reports whether there are any.
func (f *follower) followName(at Leaf, calls []*module.Call) bool {
	m := at.Module
	s, isName := Select(at.Expr)
	if !isName || m.Resource(s.Ref) != nil {
		return false
	}
	steps := slices.Concat(s.Steps, at.Rest)
	referent := Resolve(m, at.Attr, s.Ref)
	if referent.ForEach != nil && s.Ref.Name != "value" {
		return false
	}

	found := len(f.leaves)
	for _, d := range Definitions(m, at.Attr, s.Ref) {
		// Which of a unit's arguments sets a variable shows only in its value.
		if d.Attr == nil || IsType(d.Attr) || (s.Ref.Root != "local" && d.Module.ConfigOf(d.Attr.File) != nil) {
			continue
		}
		next := Leaf{Module: d.Module, Attr: d.Attr, Expr: d.Attr.Expr(), Rest: steps, Far: at.Far}
		switch {
		case referent.ForEach != nil:
			next.Rest = append([]string{anyElement}, steps...)
			next.Far = true
			f.follow(next, calls)
		case d.Down != nil:
			if output := slices.Index(steps, d.Attr.Parent.Labels[0]); output >= 0 {
				next.Rest = steps[output+1:]
				next.Far = true
				f.follow(next, append(slices.Clip(calls), d.Down))
			}
		case d.Up == nil || len(calls) == 0:
			f.follow(next, calls)
		case d.Up == calls[len(calls)-1]:
			// A value that came out of one call went in by the same one.
			f.follow(next, calls[:len(calls)-1])
		}
	}

	// A variable that may be set from outside stands for itself too.
	setFromOutside := s.Ref.Root == "var" && len(m.Callers) == 0 && (m.Library() || m.Unit != nil)
	if setFromOutside {
		f.leaves = append(f.leaves, at)
	}
	return len(f.leaves) > found
}
