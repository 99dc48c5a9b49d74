// Package flow follows whole maps through expressions and modules, without
// evaluating anything: backward to where a value comes from, and forward to
// where it is used.
//
// Each expression is reduced once to its links. Both directions are memoised
// by module rather than by chain of calls, so diamonds cost nothing extra.
package flow

import (
	"maps"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/memo"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Limits on one question. Past them a value has no more origins, and a use that cannot be judged.
const (
	maxDepth = 400
	maxWork  = 50_000
)

// A Site is a place that takes a value: a local, or an argument that may not be written yet.
type Site struct {
	Module *module.Module
	Owner  syntax.Ref   // the local, resource, call or provider
	Name   string       // the argument; empty for a local
	Attr   *syntax.Attr // nil if it is not written
}

// LocalSite returns the site of a local value.
func LocalSite(m *module.Module, name string) Site {
	return Site{Module: m, Owner: syntax.Local(name), Attr: m.Local(name)}
}

// NamedSite returns the site of whatever gives a variable or local its value.
func NamedSite(m *module.Module, ref syntax.Ref) Site { return Site{Module: m, Owner: ref} }

// ArgumentSite returns the site of a top-level argument.
func ArgumentSite(d *module.Decl, name string) Site {
	return Site{Module: d.Module, Owner: d.Ref, Name: name, Attr: d.Attr(name)}
}

// DefaultsSite returns the site of a provider's default tags or labels.
func DefaultsSite(p *module.Provider) Site {
	return Site{Module: p.Module, Owner: p.Ref, Name: "defaults", Attr: p.Defaults()}
}

// A Graph answers questions about one group of modules. It is not safe for concurrent use.
type Graph struct {
	links     map[*syntax.Attr][]link
	types     memo.Map[*module.Decl, cty.Type]
	planned   map[Site]Origin
	consulted map[Site]bool
	origins   map[part][]Origin
	inputs    map[input][]Origin
	readers   memo.Map[refs.Name, []*syntax.Attr]
	forward

	sources map[part]bool // of the planned merges

	takers      Takers // see MayArrive
	depth, work int
}

// forward holds what is known of where values go. A planned merge puts it out of date.
type forward struct {
	uses      map[part][]End
	ends      memo.Map[sitePart, []End]
	arriving  map[refs.Name][]Path
	mayArrive memo.Map[sitePart, bool]
}

func newForward() forward {
	return forward{map[part][]End{}, map[sitePart][]End{}, map[refs.Name][]Path{}, map[sitePart]bool{}}
}

// A part is a piece of a named value in a module.
type part struct {
	module *module.Module
	ref    syntax.Ref
	path   Path
}

// A sitePart is a piece of the value that flows into a site.
type sitePart struct {
	site Site
	path Path
}

// New returns the graph of the code as it stands.
func New() *Graph {
	empty := &Graph{
		links: map[*syntax.Attr][]link{}, types: map[*module.Decl]cty.Type{}, readers: map[refs.Name][]*syntax.Attr{},
		forward: newForward(),
	}
	return empty.Draft()
}

// Edited returns the graph of an edited copy of the code. It starts with what g knows of single expressions.
func (g *Graph) Edited() *Graph {
	edited := New()
	edited.links = maps.Clone(g.links)
	return edited
}

// Draft returns a graph of the same code, in which merges can be planned without disturbing g.
// Until the first one is, both share what they learn of where values go. So g itself must have none planned.
func (g *Graph) Draft() *Graph {
	return &Graph{
		links: g.links, types: g.types, readers: g.readers, forward: g.forward,
		planned: map[Site]Origin{}, sources: map[part]bool{},
		consulted: map[Site]bool{}, origins: map[part][]Origin{}, inputs: map[input][]Origin{},
	}
}

// Merge plans to merge source in at site. It reports whether an earlier answer of Expand or Lift may now be wrong.
func (g *Graph) Merge(site Site, source Origin) (outdated bool) {
	g.planned[site] = source
	g.sources[part{site.Module, source.Ref, source.Path}] = true
	g.forward = newForward()
	outdated = g.consulted[site]
	if outdated {
		g.origins = map[part][]Origin{}
		g.inputs = map[input][]Origin{}
		g.consulted = map[Site]bool{}
	}
	return outdated
}

func (g *Graph) linksOf(a *syntax.Attr) []link {
	links, done := g.links[a]
	if !done {
		if len(a.Refs()) > 0 {
			links = ordered.Distinct((&tracer{}).trace(a.Expr()))
		}
		g.links[a] = links
	}
	return links
}

// enter counts one step of a question, and reports whether it is within the limits.
func (g *Graph) enter(path Path) bool {
	if g.depth == 0 {
		g.work = 0
	}
	g.depth++
	g.work++
	return g.depth <= maxDepth && g.work <= maxWork && !path.tooDeep()
}

func (g *Graph) leave() { g.depth-- }

const contextTags = Path(separator + "tags")

// TagModule reports whether a remote module exists to build tags, as cloudposse/label does.
func TagModule(c *module.Call) bool {
	return strings.Contains(c.Source, "label") || strings.Contains(c.Source, "tags")
}

// handsBack reports whether a remote module builds tags, and has them at a path in its input and output of some name.
func handsBack(c *module.Call, name string, path Path) bool {
	holdsTags := (name == "tags" && path == "") || (name == "context" && path == contextTags)
	return holdsTags && TagModule(c)
}
