package analyze

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// A risk is a resource that a value unknown until apply may replace, and the way that the value gets there.
type risk struct {
	chain    []string
	resource *project.Resource
	argument string
}

// knockOns warns where a tag change makes some value unknown in the plan, and that may replace another resource.
func (g *group) knockOns() {
	if !g.enabled(KnockOnReplacement) {
		return
	}
	gaining := map[*project.Decl]bool{}
	g.eachPlaced(func(p placed) {
		if list := p.Lifecycle("ignore_changes"); g.gains(p) && (list == nil || p.Call != nil || !readIgnoreList(p.target).coversAll()) {
			gaining[p.Decl] = true
			for in := p.in; in.Parent != nil; in = in.Parent {
				gaining[in.Call.Decl] = true
			}
		}
	})
	for _, m := range g.modules {
		for _, r := range m.Resources {
			if gaining[r.Decl] {
				g.warnKnockOn(r.Decl, slices.Concat(g.deferredBy(r.Decl), g.volatileRisks(r)))
			}
		}
		for _, c := range m.Calls {
			if t := g.targetOf[c.Decl]; gaining[c.Decl] && t != nil && t.remote.KnockOn != "" {
				g.addHold(at(c.Decl).says(KnockOnReplacement, "%s; check the plan with --verify-plan", t.remote.KnockOn).affecting(g.addresses(m, c.Address())...))
			}
			if gaining[c.Decl] {
				g.warnKnockOn(c.Decl, g.deferredBy(c.Decl))
			}
		}
	}
}

func (g *group) warnKnockOn(d *project.Decl, risks []risk) {
	if len(risks) == 0 {
		return
	}
	first := risks[0]
	chain := slices.Concat([]string{d.Address()}, first.chain, []string{first.argument + " of " + first.resource.Address()})
	r := at(d).says(KnockOnReplacement, "a tag change here leaves a value unknown until apply, which may replace %s (%s); check the plan with --verify-plan",
		first.resource.Address(), strings.Join(chain, " -> "))
	for _, at := range risks {
		r.affecting(g.addresses(at.resource.Module, at.resource.Address())...)
	}
	g.addHold(r)
}

// deferredBy returns the risks from data sources that are read only at apply once d has a pending change:
// those that refer to it directly, and all in a module that depends on it.
func (g *group) deferredBy(d *project.Decl) []risk {
	var risks []risk
	for _, a := range d.Module.Mentions(d.Ref) {
		switch owner := d.Module.Owner(a); {
		case owner == nil:
		case owner.Resource != nil && owner.Resource.Data && (d.Resource != nil || a.Name == "depends_on"):
			risks = append(risks, g.risksFrom(owner.Module, owner.Ref)...)
		case owner.Call != nil && owner.Call.Child != nil && a.Name == "depends_on":
			risks = append(risks, via(owner.Address(), g.dataRisksBelow(owner.Call))...)
		}
	}
	return risks
}

func (g *group) dataRisksBelow(c *project.Call) []risk {
	var risks []risk
	seen := map[*project.Decl]bool{}
	for _, in := range g.instancesBelow(c).all {
		for _, r := range in.Module.Resources {
			if r.Data && !seen[r.Decl] && !switchedOff(r.Decl, in) {
				seen[r.Decl] = true
				risks = append(risks, g.risksFrom(in.Module, r.Ref)...)
			}
		}
	}
	return risks
}

func (g *group) volatileRisks(r *project.Resource) []risk {
	var risks []risk
	for _, name := range g.targetOf[r.Decl].kind.Volatile {
		for _, a := range r.Module.Mentions(r.Ref) {
			if bytes.Contains(a.Text(), []byte(name)) && slices.Contains(attributesRead(r, a), name) {
				risks = append(risks, via(name, g.risksAt(r.Module, a))...)
			}
		}
	}
	return risks
}

// attributesRead returns the attributes of r that an argument names.
func attributesRead(r *project.Resource, a *syntax.Attr) []string {
	var names []string
	_ = hclsyntax.VisitAll(a.Expr(), func(n hclsyntax.Node) hcl.Diagnostics {
		if e, ok := n.(hclsyntax.Expression); ok {
			if named, attribute := namedAttribute(r.Module, e); named == r && attribute != "" {
				names = append(names, attribute)
			}
		}
		return nil
	})
	return names
}

func via(step string, risks []risk) []risk {
	longer := make([]risk, len(risks))
	for i, r := range risks {
		r.chain = append([]string{step}, r.chain...)
		longer[i] = r
	}
	return longer
}

// risksFrom returns the risks of a named value turning unknown, each resource once.
func (g *group) risksFrom(m *project.Module, ref syntax.Ref) []risk {
	key := moduleRef{m, ref}
	if risks, done := g.risks[key]; done || g.riskDepth > eval.MaxDepth/10 {
		return risks
	}
	g.risks[key] = nil // ends cycles
	g.riskDepth++
	defer func() { g.riskDepth-- }()
	var risks []risk
	data := m.Resource(ref)
	for _, a := range m.Mentions(ref) {
		// What a deferred data source was asked for stays known.
		if found := g.risksAt(m, a); len(found) > 0 && (data == nil || !onlyConfigured(data, a)) {
			risks = append(risks, found...)
		}
	}
	seen := map[*project.Resource]bool{}
	g.risks[key] = via(ref.Root+"."+ref.Name, slices.DeleteFunc(risks, func(r risk) bool {
		repeated := seen[r.resource]
		seen[r.resource] = true
		return repeated
	}))
	return g.risks[key]
}

type moduleRef struct {
	module *project.Module
	ref    syntax.Ref
}

func onlyConfigured(data *project.Resource, a *syntax.Attr) bool {
	names := attributesRead(data, a)
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return data.Attr(name) == nil })
}

// risksAt returns the risks of an argument's value turning unknown.
func (g *group) risksAt(m *project.Module, a *syntax.Attr) []risk {
	d, argument := m.Owner(a), project.AttrPath(a)[0]
	switch {
	case a.Parent.Type == "locals":
		return g.risksFrom(m, syntax.Ref{Root: "local", Name: a.Name})
	case d == nil || a.Name == "depends_on" || argument == "lifecycle":
	case d.Resource != nil && d.Resource.Data:
		return g.risksFrom(m, d.Ref)
	case d.Resource != nil && !catalog.UpdatesInPlace(d.Resource.Type, argument):
		if ignored := d.Lifecycle("ignore_changes"); ignored == nil || !ignores(ignored, argument) {
			return []risk{{resource: d.Resource, argument: argument}}
		}
	case d.Call != nil && d.Call.Child != nil && !project.IsMetaArgument(a.Name):
		return via(d.Address(), g.risksFrom(d.Call.Child, syntax.Ref{Root: "var", Name: a.Name}))
	case d.Ref.Root == "output" && a.Name == "value":
		var risks []risk
		for _, c := range m.Callers {
			for _, reader := range c.Module.Mentions(c.Ref) {
				if bytes.Contains(reader.Text(), []byte("."+d.Ref.Name)) && !g.following[reader] {
					g.following[reader] = true
					risks = append(risks, via(c.Address()+"."+d.Ref.Name, g.risksAt(c.Module, reader))...)
					delete(g.following, reader)
				}
			}
		}
		return risks
	}
	return nil
}

func ignores(list *syntax.Attr, argument string) bool {
	items, _ := hcl.ExprList(list.Expr())
	return hcl.ExprAsKeyword(list.Expr()) == "all" || slices.ContainsFunc(items, func(e hcl.Expression) bool { return hcl.ExprAsKeyword(e) == argument })
}
