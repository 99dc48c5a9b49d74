package flow

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An Origin is a variable, local, resource, module call or provider's defaults of which a part flows whole into a value.
type Origin struct {
	Ref    syntax.Ref
	Path   Path
	Traits Traits // Filtered, Mapped and Switched
}

// Provider returns the origin that stands for the default tags of a provider configuration.
func Provider(name string) Origin { return Origin{Ref: syntax.Ref{Root: "provider", Name: name}} }

// Defaults returns the origin that stands for any provider's default tags, wherever they are written.
func Defaults() Origin { return Origin{Ref: syntax.Ref{Root: "defaults"}} }

// Named returns what an expression names, if it only selects from one value, as var.settings[var.env].tags does.
func Named(e hclsyntax.Expression) (o Origin, ok bool) {
	switch syntax.Bare(e).(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr:
		links := slices.DeleteFunc((&tracer{}).trace(e), func(l link) bool { return l.Traits&Derived != 0 })
		if len(links) == 1 && links[0].At == "" && links[0].Traits == 0 {
			return Origin{Ref: links[0].Ref, Path: links[0].From}, true
		}
	}
	return o, false
}

// Holds reports whether source is among the origins, filtered or not.
func Holds(origins []Origin, source Origin) bool {
	return slices.ContainsFunc(origins, func(o Origin) bool { return o.Ref == source.Ref && o.Path == source.Path })
}

// Origins returns what flows whole into a site, in terms of the site's module.
func (g *Graph) Origins(site Site) []Origin { return g.siteOrigins(site, "") }

// ContextOrigins returns what flows whole into the tags of a call's context, as Cloud Posse's modules take it.
func (g *Graph) ContextOrigins(c *module.Call) []Origin {
	return g.siteOrigins(ArgumentSite(c.Decl, "context"), contextTags)
}

// Expand returns an origin together with all that flows whole into it.
func (g *Graph) Expand(m *module.Module, o Origin) []Origin {
	return g.partOrigins(part{m, o.Ref, o.Path})
}

// Lift restates origins in the called module in terms of the caller.
func (g *Graph) Lift(c *module.Call, origins []Origin) []Origin {
	lifted := make([]Origin, 0, len(origins))
	for _, o := range origins {
		switch {
		case o.Ref == Defaults().Ref:
			lifted = append(lifted, o)
		case o.Ref.Root == "var" && !g.DropsKeys(c.Child.Variable(o.Ref.Name), o.Path):
			lifted = append(lifted, qualify(g.inputOrigins(input{c, o.Ref.Name, o.Path}), o.Traits)...)
		case o.Ref.Root == "provider" && (c.Child == nil || c.Child.Provider(o.Ref.Name) == nil):
			lifted = append(lifted, g.Expand(c.Module, Provider(c.Passes(o.Ref.Name)))...)
		}
	}
	return ordered.Distinct(lifted)
}

// An input is a piece of what a call passes.
type input struct {
	call *module.Call
	name string
	path Path
}

func (g *Graph) inputOrigins(i input) []Origin {
	origins, done := g.inputs[i]
	if !done {
		site := ArgumentSite(i.call.Decl, i.name)
		outermost := g.depth == 0
		g.consulted[site] = true
		origins = g.siteOrigins(site, i.path)
		if outermost { // further in, a cycle may have cut the answer short
			g.inputs[i] = origins
		}
	}
	return origins
}

// DropsKeys reports whether a variable's type has an object at path, which silently drops the keys that it does not name.
func (g *Graph) DropsKeys(v *module.Decl, path Path) bool {
	if v == nil || v.Attr("type") == nil || !bytes.Contains(v.Attr("type").Text(), []byte("object")) {
		return false
	}
	t := g.types.Of(v, func() cty.Type {
		t, _ := eval.VariableType(v)
		return t
	})

	// Go down the type as the path goes down the value.
	for t != cty.NilType && path != "" {
		var step string
		step, path = path.split()
		switch {
		case t.IsCollectionType():
			t = t.ElementType()
		case t.IsObjectType() && t.HasAttribute(step):
			t = t.AttributeType(step)
		default:
			return false
		}
	}
	return t != cty.NilType && t.IsObjectType()
}

// qualify adds, to some origins, the traits of the way by which they come.
func qualify(origins []Origin, traits Traits) []Origin {
	traits &= Filtered | Mapped | Switched
	if traits != 0 {
		origins = slices.Clone(origins)
		for i := range origins {
			origins[i].Traits |= traits
		}
	}
	return origins
}

func (g *Graph) siteOrigins(site Site, path Path) []Origin {
	if g.depth > 0 {
		g.consulted[site] = true
	}
	var origins []Origin
	if source, ok := g.planned[site]; ok && path == "" {
		origins = append(origins, g.Expand(site.Module, source)...)
	}
	if site.Attr != nil {
		origins = g.appendOrigins(origins, site.Module, site.Attr, path)
	}
	return ordered.Distinct(origins)
}

func (g *Graph) appendOrigins(origins []Origin, m *module.Module, a *syntax.Attr, path Path) []Origin {
	for _, l := range g.linksOf(a) {
		l := l.in(m)
		ok := true

		// Go down the path, and keep the links that are whole there.
		for rest := path; ok && rest != ""; {
			var step string
			step, rest = rest.split()
			l, ok = l.pick(step)
		}
		if !ok || l.At != "" || l.Traits&(Derived|partial) != 0 {
			continue
		}
		var found []Origin
		if forEach := refs.Iterated(m, a, l.Ref.Root); forEach == nil {
			found = g.partOrigins(part{m, l.Ref, l.From})
		} else if l.Ref.Name == "value" {
			found = g.appendOrigins(nil, m, forEach, PathOf(anyStep)+l.From)
		}
		origins = append(origins, qualify(found, l.Traits)...)
	}
	return origins
}

func (g *Graph) partOrigins(p part) []Origin {
	if origins, done := g.origins[p]; done {
		return origins
	}
	defer g.leave()
	if !g.enter(p.path) {
		return nil
	}
	g.origins[p] = nil // ends cycles
	origins := slices.Clip(ordered.Distinct(g.resolve(p)))
	g.origins[p] = origins
	return origins
}

// resolve returns a part itself, if it can be a source, and all that flows whole into it.
func (g *Graph) resolve(p part) []Origin {
	m := p.module
	self := []Origin{{Ref: p.ref, Path: p.path}}
	switch p.ref.Root {
	case "var", Defaults().Ref.Root:
		return self
	case "local":
		return append(self, g.siteOrigins(LocalSite(m, p.ref.Name), p.path)...)
	case "provider":
		provider := m.Provider(p.ref.Name)
		if provider == nil {
			return self
		}
		if provider.Defaults() != nil {
			self = append(self, Defaults())
		}
		return append(self, g.siteOrigins(DefaultsSite(provider), p.path)...)
	case "module":
		if c := m.Call(p.ref.Name); c != nil {
			name, rest := attribute(c.Decl, p.path)
			if p.path == PathOf("context")+contextTags && TagModule(c) { // these are the same map
				self = append(self, Origin{Ref: p.ref, Path: contextTags})
			}
			return append(self, g.outputOrigins(c, name, rest)...)
		}
		return nil
	}

	// Of a resource, only the tags are followed.
	r := m.Resource(p.ref)
	if r == nil {
		return nil
	}
	name, rest := attribute(r.Decl, p.path)
	switch {
	case name == "tags" && rest == "" && catalog.ReadsDefaults(r.Type):
		return slices.Clone(g.Expand(m, Provider(r.ProviderName())))
	case r.Data:
		return []Origin{{Ref: p.ref, Path: PathOf(name) + rest}}
	case name == "tags_all" && rest == "":
		return slices.Concat(g.siteOrigins(ArgumentSite(r.Decl, "tags"), ""), g.Expand(m, Provider(r.ProviderName())))
	case catalog.HoldsTags(name):
		return append(self, g.shortened(m, g.siteOrigins(ArgumentSite(r.Decl, name), rest))...)
	}
	return nil
}

// shortened takes out of a long chain of resources that copy each other's tags those that no edit is planned for.
// Otherwise each would list all that came before it.
func (g *Graph) shortened(m *module.Module, origins []Origin) []Origin {
	const long = 32
	if len(origins) < long {
		return origins
	}
	return slices.DeleteFunc(origins, func(o Origin) bool {
		r := m.Resource(o.Ref)
		if r == nil || r.Data {
			return false
		}
		name, _ := attribute(r.Decl, o.Path)
		_, planned := g.planned[ArgumentSite(r.Decl, name)]
		return !planned && !g.sources[part{m, o.Ref, o.Path}]
	})
}

// attribute returns the attribute or output that a path into a resource or call selects.
func attribute(d *module.Decl, path Path) (name string, rest Path) {
	if d.Repeated() {
		_, path = path.split()
	}
	return path.split()
}

func (g *Graph) outputOrigins(c *module.Call, name string, path Path) []Origin {
	if c.Child == nil {
		if handsBack(c, name, path) {
			return slices.Concat(g.siteOrigins(ArgumentSite(c.Decl, "tags"), ""), g.siteOrigins(ArgumentSite(c.Decl, "context"), contextTags))
		}
		return nil
	}
	output := c.Child.Outputs[name]
	if output == nil {
		return nil
	}
	return g.Lift(c, g.siteOrigins(ArgumentSite(output, "value"), path))
}

// Becomes reports whether an input of a call flows whole into one of its outputs.
func (g *Graph) Becomes(c *module.Call, input string, output Origin) bool {
	name, path := attribute(c.Decl, output.Path)
	if c.Child == nil {
		return TagModule(c) && input == "tags" && name == "tags" && path == ""
	}
	declared := c.Child.Outputs[name]
	return declared != nil && Holds(g.siteOrigins(ArgumentSite(declared, "value"), path), Origin{Ref: syntax.Var(input)})
}

// Carries reports whether a map is copied whole into the value of an expression.
func Carries(e hclsyntax.Expression, o Origin) bool {
	return slices.ContainsFunc((&tracer{}).trace(e), func(l link) bool {
		rest, leadsThere := o.Path.after(l.From)
		isWhole := l.At == "" && l.Traits&Derived == 0
		return l.Ref == o.Ref && isWhole && leadsThere && rest == ""
	})
}
