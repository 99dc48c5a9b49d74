package analyze

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/cfn"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// matchStackResources finds the stack's resources in the group, and asks for the comment on each.
func (g *group) matchStackResources() {
	if len(g.stacks.Resources) == 0 {
		return
	}
	var matched []*project.Decl
	match := func(d *project.Decl, is func(cfn.Resource) bool) {
		for i, r := range g.stacks.Resources {
			if is(r) {
				g.imported, matched = append(g.imported, i), append(matched, d)
				g.origin[d] = append(g.origin[d], stackOrigin{r.Stack, r.LogicalID})
			}
		}
	}
	for _, m := range g.modules {
		for _, b := range m.Imports {
			g.eachImport(m, b, func(d *project.Decl, resourceType, id string) {
				match(d, func(r cfn.Resource) bool { return r.Matches(resourceType, id) })
			})
		}
		for _, r := range m.Resources {
			for _, o := range commentedOrigins(r.Base()) {
				match(r.Decl, o.names)
			}
		}
		for _, c := range m.Calls {
			for _, o := range commentedOrigins(c.Base()) {
				match(c.Decl, o.names)
			}
		}
	}
	g.eachPlaced(func(p placed) {
		if p.kind.Cloud == catalog.AWS {
			for _, o := range g.taggedOrigins(p) {
				match(p.Decl, o.names)
			}
		}
	})
	for _, d := range ordered.Distinct(matched) {
		shared := d.Call == nil && len(g.tree.Instances(d.Module)) > 1
		if edits := g.originComment(d); len(edits) > 0 && !shared && !g.unwanted(d) {
			r := at(d).says(StackTags, "no comment says that it came from CloudFormation (%s)", g.origin[d][0].String())
			r.fix.edits = edits
			g.addHold(r.affecting(g.addresses(d.Module, d.Address())...))
		}
	}
}

// eachImport visits what an import block imports: the resource's block, or the call if its module is not its own.
func (g *group) eachImport(m *project.Module, b *syntax.Block, visit func(d *project.Decl, resourceType, id string)) {
	if b.Attr("to") == nil {
		return
	}
	names := attributeNames(b.Attr("to").Expr())
	var d *project.Decl
	for in := m; len(names) > 2 && names[0] == "module"; names = names[2:] {
		if in != nil && in.Call(names[1]) != nil {
			d, in = in.Call(names[1]).Decl, in.Call(names[1]).Child
		}
		if len(names) == 4 && in != nil && !in.Installed && len(g.tree.Instances(in)) == 1 {
			m, d = in, nil
		}
	}
	if len(names) != 2 {
		return
	}
	if r := m.Resource(syntax.Ref{Root: names[0], Name: names[1]}); d == nil && r != nil {
		d = r.Decl
	}
	if d == nil {
		return
	}
	for _, in := range g.tree.Instances(g.file(b.File).Modules[0]) {
		for _, scope := range in.Scope().Repeat(b.Attr("for_each"), "each") {
			for _, v := range append([]*eval.Value{scope.Eval(b.Attr("id"))}, identityValues(scope.Eval(b.Attr("identity")))...) {
				if id, known := v.String(); known {
					visit(d, names[0], id)
				}
			}
		}
	}
}

func identityValues(identity *eval.Value) []*eval.Value {
	var values []*eval.Value
	for _, e := range identity.Entries {
		values = append(values, e.Value)
	}
	return values
}

// attributeNames returns the names in an address, without its indexes.
func attributeNames(e hclsyntax.Expression) []string {
	var names []string
	var traversal hcl.Traversal
	switch e := project.Bare(e).(type) {
	case *hclsyntax.IndexExpr:
		return attributeNames(e.Collection)
	case *hclsyntax.RelativeTraversalExpr:
		names, traversal = attributeNames(e.Source), e.Traversal
	case *hclsyntax.ScopeTraversalExpr:
		traversal = e.Traversal
	}
	for _, step := range traversal {
		if _, isIndex := step.(hcl.TraverseIndex); !isIndex {
			name, _ := project.StepName(step)
			names = append(names, name)
		}
	}
	return names
}

// notImported lists the stack's resources that no group has found.
func (r *run) notImported(imported map[int]bool) []Finding {
	var findings []Finding
	for i, resource := range r.stacks.Resources {
		if !imported[i] && r.enabled(NotImported) {
			findings = append(findings, Finding{
				Rule: NotImported, Severity: NotImported.Severity(), File: resource.File, Line: resource.Line, Column: 1, Module: ".", Address: resource.LogicalID,
				Message: fmt.Sprintf("%s %s has no Terraform counterpart yet; add an import block for it, with its resource", resource.Type, quoted(resource.PhysicalID)),
			})
		}
	}
	return findings
}
