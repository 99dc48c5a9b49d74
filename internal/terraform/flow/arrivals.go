package flow

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A large local holds thousands of maps, and following each to its ends is dear. So these go the other way, once for each name.
// They list the paths in its value that may be tags: here, /ANY/config in local.servers.
//
//	resource "aws_instance" "all" {
//	  for_each = local.servers
//	  tags     = each.value.config
//	}

// anyDepth ends a path of which it is not known how it goes on.
const anyDepth = Path(separator + "\x1a")

// maxPaths bounds the list of one name.
const maxPaths = 4096

// Takers says what takes tags.
type Takers struct {
	Argument func(End) bool    // the whole of it
	Name     func(string) bool // whatever stands under it, at any depth of an argument
}

// MayArrive rules maps out before [Graph.Ends] is asked. If it is false, the map at a path in a site's value
// gets to no taker, and is no planned source. The takers must be the same each time, since the answers are kept.
func (g *Graph) MayArrive(site Site, path Path, takers Takers) bool {
	g.takers = takers
	return g.mayArrive.Of(sitePart{site, path}, func() bool {
		return (path != "" && takers.Name(path.Last())) || g.isArriving(site, path)
	})
}

func (g *Graph) isArriving(site Site, path Path) bool {
	var arriving []Path
	if site.Name == "" {
		arriving = g.arrivingOf(refs.Name{Module: site.Module, Ref: site.Owner})
	} else {
		arriving = g.arrivingIn(site.Module, site.Attr)
	}
	return slices.ContainsFunc(arriving, func(p Path) bool {
		rest, fits := p.beyond(path)
		return fits && (rest == "" || rest == anyDepth)
	})
}

// beyond is after for a path that may end in anyDepth.
func (p Path) beyond(prefix Path) (rest Path, ok bool) {
	start, isOpen := strings.CutSuffix(string(p), string(anyDepth))
	if !isOpen {
		return p.after(prefix)
	}
	if _, endsEarlier := prefix.after(Path(start)); endsEarlier {
		return anyDepth, true
	}
	return p.after(prefix)
}

// arrivingOf returns those paths for a name.
func (g *Graph) arrivingOf(name refs.Name) []Path {
	if paths, done := g.arriving[name]; done {
		return paths
	}
	g.arriving[name] = []Path{anyDepth} // ends cycles, and rules nothing out

	var paths []Path
	for source := range g.sources {
		if source.module == name.Module && source.ref == name.Ref {
			paths = append(paths, source.path)
		}
	}
	for _, a := range g.readers.Of(name, name.Readers) {
		paths = append(paths, g.arrivingThrough(a, name)...)
	}
	paths = slices.Clone(ordered.Distinct(paths)) // lets go of the room that the repeats took
	if len(paths) <= maxPaths {
		g.arriving[name] = paths
	}
	return g.arriving[name]
}

// arrivingThrough returns those that one reader of the name adds.
func (g *Graph) arrivingThrough(a *syntax.Attr, name refs.Name) (paths []Path) {
	links := ordered.Filter(g.linksOf(a), func(l link) bool { return l.Ref == name.Ref && l.Traits&Derived == 0 })
	if len(links) == 0 {
		return nil
	}
	inArgument := g.arrivingIn(name.Module, a)
	for _, l := range links {
		from := l.in(name.Module).From
		if l.At != "" && g.takers.Name(l.At.Last()) {
			paths = append(paths, from)
		}
		for _, p := range inArgument {
			if rest, fits := p.beyond(l.At); fits {
				paths = append(paths, from+rest)
			}
		}
	}
	return paths
}

// arrivingIn returns them for an argument. It takes the ways that arrive does.
func (g *Graph) arrivingIn(m *module.Module, a *syntax.Attr) []Path {
	owner := m.Owner(a)
	direct := a.Parent.Parent == nil
	inLocalCall := owner != nil && owner.Call != nil && owner.Call.Child != nil
	switch {
	case direct && a.Parent.Type == "locals":
		return g.arrivingOf(refs.Name{Module: m, Ref: syntax.Local(a.Name)})
	case a.Name == "for_each":
		inElements := ordered.Map(g.arrivingOf(refs.Elements(m, a)), func(p Path) Path { return AnyElement() + p })
		return append(inElements, g.whole(m, a)...)
	case isOutput(End{Module: m, Attr: a}, m):
		return g.arrivingInCallers(m, a.Parent.Labels[0])
	case direct && inLocalCall && !module.IsMetaArgument(a.Name):
		return g.arrivingOf(refs.Name{Module: owner.Call.Child, Ref: syntax.Var(a.Name)})
	}
	return g.whole(m, a)
}

// whole returns the path of an argument's whole value, if that may be tags there or where it is read back.
func (g *Graph) whole(m *module.Module, a *syntax.Attr) []Path {
	if g.takers.Name(a.Name) || catalog.HoldsTags(a.Name) || g.takers.Argument(End{Module: m, Attr: a}) {
		return []Path{""}
	}
	return nil
}

func (g *Graph) arrivingInCallers(m *module.Module, output string) (paths []Path) {
	if g.takers.Name(output) {
		paths = []Path{""} // a caller may hand all the outputs on as one object
	}
	for _, c := range m.Callers {
		for _, p := range g.arrivingOf(refs.Name{Module: c.Module, Ref: c.Ref, Attribute: output}) {
			if rest, fits := p.beyond(InstancePath(c.Decl) + PathOf(output)); fits {
				paths = append(paths, rest)
			}
		}
	}
	return ordered.Distinct(paths)
}
