package rules

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A risk is a resource that a value unknown until apply may replace, or a provider that it leaves unable to plan,
// and the way that the value gets there.
type risk struct {
	chain    []string
	block    *module.Decl
	argument string
}

// A riskFinder follows a value that turns unknown to the resources that it may replace. It remembers what it has followed.
type riskFinder struct {
	table *table.Table
	risks map[refs.Name][]risk
	depth int
}

const maxRiskChain = 200

// risksOf returns those of a change to the tags of a resource, or of something below a call.
func (f *riskFinder) risksOf(d *module.Decl) (risks []risk) {
	// Data sources that refer to it directly are then read only at apply, and so are all in a module that depends on it.
	for _, a := range d.Module.Mentions(d.Ref) {
		owner := d.Module.Owner(a)
		switch {
		case owner == nil:
		case owner.Resource != nil && owner.Resource.Data && (d.Resource != nil || refs.OnlyOrders(a)):
			risks = append(risks, f.from(refs.Name{Module: owner.Module, Ref: owner.Ref})...)
		case owner.Call != nil && owner.Call.Child != nil && refs.OnlyOrders(a):
			risks = append(risks, via(owner.Address(), f.fromDataBelow(owner.Call))...)
		}
	}
	if d.Resource == nil {
		return risks
	}

	// Some types also have attributes that a tag change makes unknown.
	for _, attribute := range f.table.Target(d).Kind.Volatile {
		for _, a := range (refs.Name{Module: d.Module, Ref: d.Ref, Attribute: attribute}).Readers() {
			// A resource that is handed on whole is mostly wanted for its ID.
			if names, _ := refs.Attributes(d.Module, a, d.Ref); slices.Contains(names, attribute) {
				risks = append(risks, via(attribute, f.at(d.Module, a))...)
			}
		}
	}
	return risks
}

func (f *riskFinder) fromDataBelow(c *module.Call) (risks []risk) {
	seen := map[*module.Decl]bool{}
	for _, in := range f.table.Below(c) {
		for _, r := range in.Module.Resources {
			if r.Data && !seen[r.Decl] && !in.NeverCreated(r.Decl) {
				seen[r.Decl] = true
				risks = append(risks, f.from(refs.Name{Module: in.Module, Ref: r.Ref})...)
			}
		}
	}
	return risks
}

// via returns some risks with one more step at the start of their way.
func via(step string, risks []risk) []risk {
	longer := slices.Clone(risks)
	for i, r := range risks {
		longer[i].chain = append([]string{step}, r.chain...)
	}
	return longer
}

// from returns the risks of a named value turning unknown, each resource once.
func (f *riskFinder) from(name refs.Name) []risk {
	if risks, done := f.risks[name]; done || f.depth > maxRiskChain {
		return risks
	}
	f.risks[name] = nil // ends cycles
	f.depth++
	defer func() { f.depth-- }()

	var risks []risk
	seen := map[*module.Decl]bool{}
	for _, a := range name.Readers() {
		found := f.at(name.Module, a)

		// What a deferred data source was asked for stays known.
		if data := name.Module.Resource(name.Ref); len(found) > 0 && data != nil && readsOnlyArguments(data, a) {
			continue
		}
		for _, r := range found {
			if !seen[r.block] {
				seen[r.block] = true
				risks = append(risks, r)
			}
		}
	}
	f.risks[name] = via(name.String(), risks)
	return f.risks[name]
}

func readsOnlyArguments(data *module.Resource, a *syntax.Attr) bool {
	names, whole := refs.Attributes(data.Module, a, data.Ref)
	return !whole && !slices.ContainsFunc(names, func(name string) bool { return data.Attr(name) == nil })
}

// at returns the risks of an argument's value turning unknown.
func (f *riskFinder) at(m *module.Module, a *syntax.Attr) (risks []risk) {
	d := m.Owner(a)
	argument := syntax.AttrPath(a)[0]
	switch {
	case d == nil:
	case argument == "lifecycle" || d.Ref.Root == "var":
		return nil
	case d.Provider != nil && a == d.Provider.Defaults():
		return nil
	case d.Provider != nil:
		return []risk{{block: d, argument: argument}}
	case d.Resource != nil && d.Resource.Data:
		return f.from(refs.Name{Module: m, Ref: d.Ref})
	case d.Resource != nil && (catalog.UpdatesInPlace(d.Resource.Type, argument) || table.Ignores(d, argument)):
		return nil
	case d.Resource != nil:
		return []risk{{block: d, argument: argument}}
	}

	// Any other argument only hands the value on.
	for _, name := range refs.Names(m, d, a) {
		risks = append(risks, f.from(name)...)
	}
	if d != nil && d.Call != nil {
		return via(d.Address(), risks)
	}
	return risks
}
