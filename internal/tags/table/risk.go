package table

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Risk is a resource that a value unknown until apply may replace, or a provider that it leaves unable to plan,
// and the way that the value gets there.
type Risk struct {
	Chain    []string
	Block    *module.Decl
	Argument string
}

// A RiskFinder follows a value that turns unknown to the resources that it may replace.
type RiskFinder struct {
	code      *Code
	risks     map[namedValue][]Risk
	following map[*syntax.Attr]bool
	depth     int
}

type namedValue struct {
	module *module.Module
	ref    syntax.Ref
}

const maxRiskChain = 200

// NewRiskFinder returns a finder, which remembers what it has followed.
func (c *Code) NewRiskFinder() *RiskFinder {
	return &RiskFinder{code: c, risks: map[namedValue][]Risk{}, following: map[*syntax.Attr]bool{}}
}

// Risks returns those of a change to the tags of a resource, or of something below a call.
// Data sources that refer to it directly are then read only at apply, and so are all in a module that depends on it.
func (f *RiskFinder) Risks(d *module.Decl) (risks []Risk) {
	for _, a := range d.Module.Mentions(d.Ref) {
		switch owner := d.Module.Owner(a); {
		case owner == nil:
		case owner.Resource != nil && owner.Resource.Data && (d.Resource != nil || a.Name == "depends_on"):
			risks = append(risks, f.from(owner.Module, owner.Ref)...)
		case owner.Call != nil && owner.Call.Child != nil && a.Name == "depends_on":
			risks = append(risks, via(owner.Address(), f.fromDataBelow(owner.Call))...)
		}
	}
	if d.Resource != nil {
		risks = append(risks, f.fromVolatile(d.Resource)...)
	}
	return risks
}

func (f *RiskFinder) fromDataBelow(c *module.Call) (risks []Risk) {
	seen := map[*module.Decl]bool{}
	for _, in := range f.code.Below(c) {
		for _, r := range in.Module.Resources {
			if r.Data && !seen[r.Decl] && !NeverCreated(r.Decl, in) {
				seen[r.Decl] = true
				risks = append(risks, f.from(in.Module, r.Ref)...)
			}
		}
	}
	return risks
}

// fromVolatile follows the attributes that a tag change makes unknown.
func (f *RiskFinder) fromVolatile(r *module.Resource) (risks []Risk) {
	for _, name := range f.code.Target(r.Decl).Kind.Volatile {
		for _, a := range r.Module.Mentions(r.Ref) {
			if bytes.Contains(a.Text(), []byte(name)) && slices.Contains(attributesRead(r, a), name) {
				risks = append(risks, via(name, f.at(r.Module, a))...)
			}
		}
	}
	return risks
}

// attributesRead returns the attributes of r that an argument names.
func attributesRead(r *module.Resource, a *syntax.Attr) (names []string) {
	_ = hclsyntax.VisitAll(a.Expr(), func(n hclsyntax.Node) hcl.Diagnostics {
		if e, ok := n.(hclsyntax.Expression); ok {
			if named, attribute := refs.Attribute(r.Module, e); named == r && attribute != "" {
				names = append(names, attribute)
			}
		}
		return nil
	})
	return names
}

func via(step string, risks []Risk) []Risk {
	longer := slices.Clone(risks)
	for i, r := range risks {
		longer[i].Chain = append([]string{step}, r.Chain...)
	}
	return longer
}

// from returns the risks of a named value turning unknown, each resource once.
func (f *RiskFinder) from(m *module.Module, ref syntax.Ref) []Risk {
	key := namedValue{m, ref}
	if risks, done := f.risks[key]; done || f.depth > maxRiskChain {
		return risks
	}
	f.risks[key] = nil // ends cycles
	f.depth++
	defer func() { f.depth-- }()
	var risks []Risk
	seen := map[*module.Decl]bool{}
	for _, a := range m.Mentions(ref) {
		found := f.at(m, a)
		if data := m.Resource(ref); len(found) > 0 && data != nil && readsOnlyArguments(data, a) {
			continue // what a deferred data source was asked for stays known
		}
		for _, r := range found {
			if !seen[r.Block] {
				seen[r.Block], risks = true, append(risks, r)
			}
		}
	}
	f.risks[key] = via(ref.Root+"."+ref.Name, risks)
	return f.risks[key]
}

func readsOnlyArguments(data *module.Resource, a *syntax.Attr) bool {
	names := attributesRead(data, a)
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return data.Attr(name) == nil })
}

// at returns the risks of an argument's value turning unknown.
func (f *RiskFinder) at(m *module.Module, a *syntax.Attr) []Risk {
	d, argument := m.Owner(a), syntax.AttrPath(a)[0]
	switch {
	case a.Parent.Type == "locals":
		return f.from(m, syntax.Ref{Root: "local", Name: a.Name})
	case d == nil || a.Name == "depends_on" || argument == "lifecycle":
	case d.Provider != nil && a != d.Provider.Defaults():
		return []Risk{{Block: d, Argument: argument}}
	case d.Resource != nil && d.Resource.Data:
		return f.from(m, d.Ref)
	case d.Resource != nil && !catalog.UpdatesInPlace(d.Resource.Type, argument) && !ignores(d, argument):
		return []Risk{{Block: d, Argument: argument}}
	case d.Call != nil && d.Call.Child != nil && !module.IsMetaArgument(a.Name):
		return via(d.Address(), f.from(d.Call.Child, syntax.Ref{Root: "var", Name: a.Name}))
	case d.Ref.Root == "output" && a.Name == "value":
		return f.fromOutput(d)
	}
	return nil
}

func (f *RiskFinder) fromOutput(output *module.Decl) (risks []Risk) {
	for _, c := range output.Module.Callers {
		for _, reader := range c.Module.Mentions(c.Ref) {
			if bytes.Contains(reader.Text(), []byte("."+output.Ref.Name)) && !f.following[reader] {
				f.following[reader] = true
				risks = append(risks, via(c.Address()+"."+output.Ref.Name, f.at(c.Module, reader))...)
				delete(f.following, reader)
			}
		}
	}
	return risks
}

func ignores(d *module.Decl, argument string) bool {
	list := d.Lifecycle("ignore_changes")
	return list != nil && (hcl.ExprAsKeyword(list.Expr()) == "all" || names(list, argument))
}
