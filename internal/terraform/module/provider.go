package module

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Provider is a provider configuration.
type Provider struct {
	*Decl
	Name string // "aws" or "aws.west"
}

// Defaults returns the argument that holds the provider's default tags or labels, or nil.
func (p *Provider) Defaults() *syntax.Attr {
	for _, known := range catalog.Providers() {
		d := known.Defaults
		for _, b := range p.Nested(d.Block) {
			return syntax.Content(b).Attr(d.Argument)
		}
		if a := p.Attr(d.Argument); a != nil && d.Block == "" && slices.Contains(d.Types, p.Module.ProviderType(p.Name)) {
			return a
		}
	}
	return nil
}

// Cloud describes the rules of its cloud.
func (p *Provider) Cloud() *catalog.Provider {
	return catalog.CloudOf(p.Module.ProviderType(p.Name)).Provider()
}

// proxy reports whether the block only stands for a configuration that the caller passes in.
func (p *Provider) proxy() bool {
	for _, b := range p.Blocks {
		for _, a := range b.Attrs {
			if a.Name != "alias" && a.Name != "version" {
				return false
			}
		}
		if len(b.Blocks) > 0 {
			return false
		}
	}
	return len(p.Module.Callers) > 0
}

// Provider returns the module's own configuration of that name, or nil if it comes from the caller.
func (m *Module) Provider(name string) *Provider {
	for _, p := range m.Providers {
		if p.Name == name && !p.proxy() {
			return p
		}
	}
	return nil
}

func (c *Call) providerItems() []hclsyntax.ObjectConsItem {
	if a := c.Attr("providers"); a != nil {
		if passed, ok := a.Expr().(*hclsyntax.ObjectConsExpr); ok {
			return passed.Items
		}
	}
	return nil
}

// PassedProviders returns the child's names for the configurations that the call passes.
func (c *Call) PassedProviders() []string {
	var names []string
	for _, item := range c.providerItems() {
		names = append(names, providerName(item.KeyExpr))
	}
	return names
}

// Passes returns the caller's name for the configuration that the child knows as name.
func (c *Call) Passes(name string) string {
	return c.passed.Of(name, func() string { return c.findPassed(name) })
}

func (c *Call) findPassed(name string) string {
	for _, item := range c.providerItems() {
		if providerName(item.KeyExpr) == name {
			return providerName(item.ValueExpr)
		}
	}
	if strings.Contains(name, ".") {
		return name
	}
	// Default configurations are inherited by type, whatever each module calls them.
	providerType := name
	if c.Child != nil {
		providerType = c.Child.ProviderType(name)
	}
	if c.Module.ProviderType(name) != providerType || c.Module.Provider(name) == nil {
		for _, p := range c.Module.Providers {
			if !strings.Contains(p.Name, ".") && c.Module.ProviderType(p.Name) == providerType {
				return p.Name
			}
		}
	}
	return providerType
}

func providerName(e hclsyntax.Expression) string {
	switch e := syntax.Bare(e).(type) {
	case *hclsyntax.ObjectConsKeyExpr:
		return providerName(e.Wrapped)
	case *hclsyntax.IndexExpr: // one instance of a provider with for_each
		return providerName(e.Collection)
	case *hclsyntax.ScopeTraversalExpr:
		steps := syntax.Steps(e.Traversal)
		return strings.Join(steps[:min(2, len(steps))], ".")
	}
	name, _ := syntax.String(e)
	return name
}

type requirement struct {
	providerType string
	version      string
}

// ProviderType returns the type, such as "aws", behind a provider's local name or alias.
func (m *Module) ProviderType(name string) string {
	local, _, _ := strings.Cut(name, ".")
	if t := m.requirements[local].providerType; t != "" {
		return t
	}
	return local
}

// Constraints returns the version constraints that the module puts on a provider type.
func (m *Module) Constraints(providerType string) []string {
	var constraints []string
	for local, r := range m.requirements {
		if r.version != "" && m.ProviderType(local) == providerType {
			constraints = append(constraints, r.version)
		}
	}
	for _, p := range m.Providers {
		if v := syntax.Literal(p.Attr("version")); v != "" && m.ProviderType(p.Name) == providerType {
			constraints = append(constraints, v)
		}
	}
	return constraints
}

func readRequirement(a *syntax.Attr) requirement {
	object, isObject := a.Expr().(*hclsyntax.ObjectConsExpr)
	if !isObject {
		return requirement{version: syntax.Literal(a)}
	}
	source, _ := syntax.String(syntax.Item(object, "source"))
	version, _ := syntax.String(syntax.Item(object, "version"))
	_, providerType := path.Split(strings.ToLower(source))
	return requirement{providerType, version}
}
