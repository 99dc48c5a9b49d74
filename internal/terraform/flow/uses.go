package flow

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An End is a place where a map ends up, after locals, module inputs and outputs have been followed.
type End struct {
	Module  *module.Module
	Attr    *syntax.Attr // nil if it is planned, or the search was cut short
	Planned bool
	Via     Origin // the name by which the argument refers to the map
	At      Path   // where the map stands in the argument's value
	Traits  Traits
	// Key is set if only this key is read. Soft says that the read has a fallback.
	Key  string
	Soft bool
	// Beats is what the map wins over in a merge: "" for nothing, else the one
	// reference, or Several.
	Beats string
	// These two leave out what happens below Call.
	BeatsOutside  string
	TraitsOutside Traits
	// Call and Input say through which argument it left the module that was asked about, if it did.
	Call  *module.Call
	Input string
}

// Whole reports whether the argument's value is the map, or a merge of it.
func (u End) Whole() bool {
	return u.Attr != nil && u.At == "" && u.Key == "" && u.Traits&Derived == 0
}

// Ends returns where the value that flows into a site ends up. path leads to the map within that value.
// The caller must not change the list.
func (g *Graph) Ends(site Site, path Path) []End {
	return g.ends.Of(sitePart{site, path}, func() []End { return slices.Clip(g.findEnds(site, path)) })
}

func (g *Graph) findEnds(site Site, path Path) []End {
	m := site.Module
	var uses []End
	switch {
	case site.Name == "":
		uses = g.partUses(part{m, site.Owner, path})
	case site.Attr != nil:
		uses = g.arrive(End{Module: m, Attr: site.Attr, At: path})
	case site.Owner.Root == "module":
		uses = g.passed(m.Call(site.Owner.Name), site.Name, End{Module: m, At: path})
	case m.Resource(site.Owner) != nil:
		uses = g.readBack(m.Resource(site.Owner), site.Name, End{})
	}
	switch {
	case slices.ContainsFunc(uses, func(u End) bool { return isOutput(u, m) }):
		return g.returned(m, uses, map[End]bool{})
	case site.Name == "":
		return uses // the graph's own list, which has no repeats
	}
	return ordered.Distinct(uses)
}

// returned follows the uses that are outputs of m into all its callers.
func (g *Graph) returned(m *module.Module, uses []End, seen map[End]bool) []End {
	var all []End
	for _, u := range uses {
		if seen[u] {
			continue
		}
		seen[u] = true
		if !isOutput(u, m) || len(m.Callers) == 0 {
			all = append(all, u)
			continue
		}
		for _, c := range m.Callers {
			all = append(all, g.returned(c.Module, g.outputUses(c, syntax.Top(u.Attr).Labels[0], u), seen)...)
		}
	}
	return all
}

func isOutput(u End, m *module.Module) bool {
	isCopied := u.Attr != nil && u.Key == "" && u.Traits&Derived == 0
	if u.Module != m || !isCopied {
		return false
	}
	return u.Attr.Name == "value" && u.Attr.Parent.Type == "output" && len(u.Attr.Parent.Labels) == 1
}

func (g *Graph) outputUses(c *module.Call, name string, so End) []End {
	return then(so, g.partUses(part{c.Module, c.Ref, InstancePath(c.Decl) + PathOf(name) + so.At}))
}

// InstancePath leads from a resource or call to any one of its instances.
func InstancePath(d *module.Decl) Path {
	if d.Repeated() {
		return PathOf(anyStep)
	}
	return ""
}

// then returns later uses as they are for a map that got there by way of so.
func then(so End, later []End) []End {
	return ordered.Map(later, func(u End) End {
		u.Traits |= so.Traits
		u.TraitsOutside |= so.Traits
		u.Beats = bothBeaten(so.Beats, u.Beats)
		u.BeatsOutside = bothBeaten(so.Beats, u.BeatsOutside)
		return u
	})
}

func (g *Graph) partUses(p part) []End {
	if uses, done := g.uses[p]; done {
		return uses
	}
	defer g.leave()
	if !g.enter(p.path) {
		return []End{{Module: p.module, Traits: Derived}}
	}
	g.uses[p] = nil // ends cycles
	var uses []End
	if g.sources[p] {
		uses = append(uses, End{Module: p.module, Planned: true})
	}
	name := p.name()
	for _, a := range g.readers.Of(name, name.Readers) {
		uses = g.appendUses(uses, a, p)
	}
	uses = slices.Clip(slices.Clone(ordered.Distinct(uses))) // lets go of the room that the repeats took
	g.uses[p] = uses
	return uses
}

// name returns the name by which code refers to the part, or to the value that holds it.
func (p part) name() refs.Name {
	name := refs.Name{Module: p.module, Ref: p.ref}
	if d := p.module.Declared(p.ref); d != nil && p.ref.Root != "var" {
		selected, _ := attribute(d, p.path)
		name.Attribute = strings.TrimPrefix(strings.TrimPrefix(selected, namedMark), anyStep)
	}
	return name
}

// appendUses adds what becomes of a part in an argument that may refer to it.
func (g *Graph) appendUses(uses []End, a *syntax.Attr, p part) []End {
	for _, l := range g.linksOf(a) {
		if l.Ref != p.ref {
			continue
		}
		if first, _ := l.At.split(); first == everyStep {
			continue
		}
		l = l.in(p.module)
		via := Origin{Ref: p.ref, Path: p.path}
		u := End{Module: p.module, Attr: a, Via: via, Traits: l.Traits & (Derived | Filtered | Yields | Listlike | Mapped | Switched)}

		// Either the argument takes the whole map, alone or inside a larger value, or it picks something out of the map.
		if deeper, holds := p.path.after(l.From); holds {
			switch {
			case deeper == "":
				u.Beats = l.Beats
				u.BeatsOutside = l.Beats
			case l.Traits&Mapped != 0:
				continue
			default:
				u.Traits &= Derived | Switched
			}
			u.At = l.At + deeper
			if u.Traits&Derived != 0 {
				uses = append(uses, u)
			} else {
				uses = append(uses, g.arrive(u)...)
			}
		} else if inside, picks := l.From.after(p.path); picks {
			key, _ := inside.split()
			switch {
			case key != anyStep:
				uses = append(uses, End{Module: p.module, Attr: a, Via: via, Key: key, Soft: l.Traits&soft != 0})
			case l.Traits&copied == 0:
				uses = append(uses, End{Module: p.module, Attr: a, Via: via, Traits: Derived | l.Traits&OnlyEmptiness})
			}
		}
	}
	return uses
}

// arrive continues from an argument whose value holds the map.
func (g *Graph) arrive(u End) []End {
	m := u.Module
	a := u.Attr
	owner := m.Owner(a)
	direct := a.Parent.Parent == nil
	switch {
	case direct && a.Parent.Type == "locals":
		return then(u, g.partUses(part{m, syntax.Local(a.Name), u.At}))
	case a.Name == "for_each" && u.At != "":
		return then(u, g.elementUses(u))
	case owner == nil || !direct:
	case owner.Call != nil && !module.IsMetaArgument(a.Name):
		return g.passed(owner.Call, a.Name, u)
	case setsResourceArgument(u) && m.Resource(u.Via.Ref) == nil: // from one resource to the next, readBack goes on by itself
		return append([]End{u}, g.readBack(owner.Resource, a.Name, u)...)
	}
	return []End{u}
}

// elementUses follows a map inside the elements of a for_each into the block that it repeats.
func (g *Graph) elementUses(u End) (uses []End) {
	_, inside := u.At.split()
	element := refs.Elements(u.Module, u.Attr)
	for _, a := range g.readers.Of(element, element.Readers) {
		uses = g.appendUses(uses, a, part{u.Module, element.Ref, inside})
	}
	return uses
}

func setsResourceArgument(u End) bool {
	if !u.Whole() || u.Attr.Parent.Parent != nil {
		return false
	}
	owner := u.Module.Owner(u.Attr)
	return owner != nil && owner.Resource != nil && !owner.Resource.Data
}

// readBack follows a resource's argument to the expressions that read it, and on through the resources that copy it.
// Those are gathered in one list: with a list for each, a chain of them would cost its square.
func (g *Graph) readBack(r *module.Resource, name string, so End) (uses []End) {
	var seen map[End]bool
	var follow func(r *module.Resource, name string, so End)
	follow = func(r *module.Resource, name string, so End) {
		for _, u := range then(so, g.attributeUses(r, name)) {
			if seen[u] {
				continue
			}
			uses = append(uses, u)
			if u.Module == r.Module && u.Via.Ref == r.Ref && setsResourceArgument(u) {
				if seen == nil {
					seen = map[End]bool{}
				}
				seen[u] = true
				follow(u.Module.Owner(u.Attr).Resource, u.Attr.Name, u)
			}
		}
	}
	follow(r, name, so)
	return uses
}

func (g *Graph) attributeUses(r *module.Resource, name string) []End {
	if name != "tags_all" && !catalog.HoldsTags(name) {
		return nil
	}
	uses := g.partUses(part{r.Module, r.Ref, InstancePath(r.Decl) + PathOf(namedMark+name)})
	if name == "tags" {
		uses = slices.Concat(uses, g.partUses(part{r.Module, r.Ref, InstancePath(r.Decl) + PathOf(namedMark+"tags_all")}))
	}
	return uses
}

// passed follows a module argument into the module, and back out through its outputs.
func (g *Graph) passed(c *module.Call, input string, so End) []End {
	// A module that is not at hand is an end, though one that builds tags also hands them back.
	if c.Child == nil {
		var uses []End
		if so.Attr != nil {
			uses = append(uses, so)
		}
		if handsBack(c, input, so.At) {
			so.At = ""
			uses = append(uses, g.outputUses(c, "tags", so)...)
			so.At = contextTags
			uses = append(uses, g.outputUses(c, "context", so)...)
		}
		return uses
	}
	var uses []End

	// A default that stands in for null is lost once a value arrives, so it counts as a use.
	if v := c.Child.Variable(input); v != nil && so.At == "" && v.RefusesNull() && v.Attr("default") != nil {
		uses = append(uses, End{Module: c.Child, Attr: v.Attr("default"), Call: c, Input: input})
	}

	inside := g.partUses(part{c.Child, syntax.Var(input), so.At})
	uses = slices.Grow(uses, len(inside))
	for _, u := range inside {
		if u.Beats != "" {
			u.Beats = Several // its name means something else out here
		}
		u.Traits |= so.Traits
		u.TraitsOutside = so.Traits
		u.Beats = bothBeaten(so.Beats, u.Beats)
		u.BeatsOutside = so.Beats
		if isOutput(u, c.Child) {
			uses = append(uses, g.outputUses(c, syntax.Top(u.Attr).Labels[0], u)...)
			continue
		}
		u.Call = c
		u.Input = input
		uses = append(uses, u)
	}
	return uses
}

// A Literal is an object written in an expression, and where it stands in the expression's value.
type Literal struct {
	Object *hclsyntax.ObjectConsExpr
	At     Path
	Beats  string
	Traits Traits
}

// Literals returns the objects that are copied into the value of e.
func Literals(e hclsyntax.Expression) []Literal {
	var literals []Literal
	for _, l := range (&tracer{objects: true}).trace(e) {
		if l.Object != nil {
			literals = append(literals, Literal{l.Object, l.At, l.Beats, l.Traits})
		}
	}
	return ordered.Distinct(literals)
}
