package analyze

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// A risk is a resource that a value unknown until apply may replace, and the way that the value gets there.
type risk struct {
	chain    []string
	resource *project.Resource
	argument string
}

// A riskFinder follows a value that turns unknown to the resources that it may replace.
type riskFinder struct {
	*group
	risks     map[moduleRef][]risk
	following map[*syntax.Attr]bool
	depth     int
}

const maxRiskChain = 200

// deferredBy returns the risks from data sources that are read only at apply once d has a pending change:
// those that refer to it directly, and all in a module that depends on it.
func (f *riskFinder) deferredBy(d *project.Decl) []risk {
	var risks []risk
	for _, a := range d.Module.Mentions(d.Ref) {
		switch owner := d.Module.Owner(a); {
		case owner == nil:
		case owner.Resource != nil && owner.Resource.Data && (d.Resource != nil || a.Name == "depends_on"):
			risks = append(risks, f.risksFrom(owner.Module, owner.Ref)...)
		case owner.Call != nil && owner.Call.Child != nil && a.Name == "depends_on":
			risks = append(risks, via(owner.Address(), f.dataRisksBelow(owner.Call))...)
		}
	}
	return risks
}

func (f *riskFinder) dataRisksBelow(c *project.Call) []risk {
	var risks []risk
	seen := map[*project.Decl]bool{}
	for _, in := range f.instancesBelow(c).all {
		for _, r := range in.Module.Resources {
			if r.Data && !seen[r.Decl] && !switchedOff(r.Decl, in) {
				seen[r.Decl] = true
				risks = append(risks, f.risksFrom(in.Module, r.Ref)...)
			}
		}
	}
	return risks
}

func (f *riskFinder) volatileRisks(r *project.Resource) []risk {
	var risks []risk
	for _, name := range f.targetOf[r.Decl].kind.Volatile {
		for _, a := range r.Module.Mentions(r.Ref) {
			if bytes.Contains(a.Text(), []byte(name)) && slices.Contains(attributesRead(r, a), name) {
				risks = append(risks, via(name, f.risksAt(r.Module, a))...)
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
func (f *riskFinder) risksFrom(m *project.Module, ref syntax.Ref) []risk {
	key := moduleRef{m, ref}
	if risks, done := f.risks[key]; done || f.depth > maxRiskChain {
		return risks
	}
	f.risks[key] = nil // ends cycles
	f.depth++
	defer func() { f.depth-- }()
	var risks []risk
	data := m.Resource(ref)
	for _, a := range m.Mentions(ref) {
		// What a deferred data source was asked for stays known.
		if found := f.risksAt(m, a); len(found) > 0 && (data == nil || !onlyConfigured(data, a)) {
			risks = append(risks, found...)
		}
	}
	seen := map[*project.Resource]bool{}
	f.risks[key] = via(ref.Root+"."+ref.Name, slices.DeleteFunc(risks, func(r risk) bool {
		repeated := seen[r.resource]
		seen[r.resource] = true
		return repeated
	}))
	return f.risks[key]
}

func onlyConfigured(data *project.Resource, a *syntax.Attr) bool {
	names := attributesRead(data, a)
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return data.Attr(name) == nil })
}

// risksAt returns the risks of an argument's value turning unknown.
func (f *riskFinder) risksAt(m *project.Module, a *syntax.Attr) []risk {
	d, argument := m.Owner(a), project.AttrPath(a)[0]
	switch {
	case a.Parent.Type == "locals":
		return f.risksFrom(m, syntax.Ref{Root: "local", Name: a.Name})
	case d == nil || a.Name == "depends_on" || argument == "lifecycle":
	case d.Resource != nil && d.Resource.Data:
		return f.risksFrom(m, d.Ref)
	case d.Resource != nil && !catalog.UpdatesInPlace(d.Resource.Type, argument):
		if ignored := d.Lifecycle("ignore_changes"); ignored == nil || !ignores(ignored, argument) {
			return []risk{{resource: d.Resource, argument: argument}}
		}
	case d.Call != nil && d.Call.Child != nil && !project.IsMetaArgument(a.Name):
		return via(d.Address(), f.risksFrom(d.Call.Child, syntax.Ref{Root: "var", Name: a.Name}))
	case d.Ref.Root == "output" && a.Name == "value":
		var risks []risk
		for _, c := range m.Callers {
			for _, reader := range c.Module.Mentions(c.Ref) {
				if bytes.Contains(reader.Text(), []byte("."+d.Ref.Name)) && !f.following[reader] {
					f.following[reader] = true
					risks = append(risks, via(c.Address()+"."+d.Ref.Name, f.risksAt(c.Module, reader))...)
					delete(f.following, reader)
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
