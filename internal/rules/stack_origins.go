package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/formats/cfn"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// stackOrigins finds a stack's resources in the code, by import block, comment or reserved keys,
// and has a comment on each say where it came from. It reports under stack-tags.
//
//	                                           # From CloudFormation: stack shop, logical ID Jobs
//	resource "aws_sqs_queue" "jobs" {}    =>   resource "aws_sqs_queue" "jobs" {}
var stackOrigins = &Check{Propose: matchStackResources}

func matchStackResources(p *Pass) {
	resources := p.Settings.Stacks.Resources
	if len(resources) == 0 {
		return
	}
	p.origins = map[*module.Decl][]origin{}
	p.marked = map[*cfn.Resource]*module.Decl{}
	var matched []*module.Decl
	match := func(d *module.Decl, r *cfn.Resource) {
		p.origins[d] = append(p.origins[d], origin{r.Stack, r.LogicalID})
		matched = append(matched, d)
	}
	matchAny := func(d *module.Decl, origins []origin) {
		for _, r := range resources {
			if slices.ContainsFunc(origins, func(o origin) bool { return o.names(r) }) {
				p.marked[r] = d
				match(d, r)
			}
		}
	}

	// A block is a counterpart by its import, by its comment, or by its reserved keys.
	p.lacking = matchImports(p, match)
	for _, m := range p.Table.Modules {
		for _, r := range m.Resources {
			matchAny(r.Decl, commentedOrigins(r.Base()))
		}
		for _, c := range m.Calls {
			matchAny(c.Decl, commentedOrigins(c.Base()))
		}
	}
	for _, row := range p.Table.Rows {
		if row.Kind.Cloud == catalog.AWS {
			matchAny(row.Decl, taggedOrigins(row))
		}
	}

	// Each gets a comment, unless it is a resource that stands for several objects.
	for _, d := range ordered.Distinct(matched) {
		shared := d.Call == nil && len(p.Table.Instances(d.Module)) > 1
		if edits := p.originComment(d); len(edits) > 0 && !shared && !p.Table.Unwanted(d) {
			at := diag.At(d).Says(diag.StackTags, "no comment says that it came from CloudFormation (%s)", p.origins[d][0])
			p.Plan.Propose(at.Affecting(p.Table.AddressesOf(d)...), edit.Fix{Edits: edits})
		}
	}
}

// matchImports calls match for each block that a stack's resource is imported into, and returns the imports that are lacking.
func matchImports(p *Pass, match func(*module.Decl, *cfn.Resource)) (lacking []cfn.Import) {
	var imports []importBlock
	var candidates []cfn.Candidate
	for _, m := range p.Table.Modules {
		for _, i := range importsOf(p.Table, m) {
			imports = append(imports, i)
			candidates = append(candidates, cfn.Candidate{Type: i.To.Root, Name: i.To.Name, IDs: i.IDs, Values: i.Values})
		}
	}
	used := map[int]bool{}
	open := map[string]int{}
	for _, pairing := range cfn.Pair(p.Settings.Stacks.Resources, candidates) {
		for _, n := range pairing.Candidates {
			used[n] = true
			if imports[n].Block != nil {
				match(imports[n].Block, pairing.Resource)
			}
		}
		if len(pairing.Candidates) == 0 {
			lacking = append(lacking, pairing.Import)
			open[pairing.To]++
		}
	}
	// Where an ID cannot be worked out, nothing speaks against the import blocks of that type that are left, if there are enough of them.
	p.unread = map[string]syntax.Ref{}
	for n, i := range imports {
		hasOrigin := i.Block != nil && commentedOrigins(i.Block.Base()) != nil
		switch {
		case used[n]:
		case len(i.IDs) == 0:
			p.unread[i.To.Root] = i.To
		case !hasOrigin:
			open[i.To.Root]--
		}
	}
	return slices.DeleteFunc(lacking, func(i cfn.Import) bool { return i.ID == "" && open[i.To] <= 0 })
}

// An origin is where in CloudFormation a resource came from. Either part may be unknown.
type origin struct{ stack, logicalID string }

const originMark = "From CloudFormation: "

func (o origin) String() string {
	var parts []string
	if o.stack != "" {
		parts = append(parts, "stack "+o.stack)
	}
	if o.logicalID != "" {
		parts = append(parts, "logical ID "+o.logicalID)
	}
	return strings.Join(parts, ", ")
}

func (o origin) names(r *cfn.Resource) bool {
	return o.logicalID == r.LogicalID && (o.stack == "" || r.Stack == "" || o.stack == r.Stack)
}

// commentedOrigins reads back the comment that an earlier run left above a block.
func commentedOrigins(b *syntax.Block) (origins []origin) {
	_, comment, found := strings.Cut(splice.CommentsAbove(b), originMark)
	if !found {
		return nil
	}
	comment, _, _ = strings.Cut(comment, "\n")
	for one := range strings.SplitSeq(strings.TrimSpace(comment), "; ") {
		stack, logicalID, _ := strings.Cut(one, "logical ID ")
		origins = append(origins, origin{strings.TrimSuffix(strings.TrimPrefix(stack, "stack "), ", "), logicalID})
	}
	return origins
}

// taggedOrigins reads a target's origins from its reserved keys.
func taggedOrigins(row table.Row) (origins []origin) {
	for _, set := range row.TagSets() {
		var o origin
		for _, e := range set.Final.Entries {
			value := e.Value.Text()
			key := strings.ToLower(e.Key)
			arn := strings.Split(value, "/")
			switch {
			case e.Value.Withheld():
			case key == "aws:cloudformation:logical-id":
				o.logicalID = value
			case key == "aws:cloudformation:stack-name":
				o.stack = value
			case key == "aws:cloudformation:stack-id" && len(arn) == 3:
				o.stack = cmp.Or(o.stack, arn[1])
			}
		}
		if o != (origin{}) {
			origins = append(origins, o)
		}
	}
	return origins
}

// originComments returns the comments that keep what removing a key from a place would lose.
// Each goes on the resource, or on the call if the resource is in another module, where others share it.
func (p *Pass) originComments(targets []table.Row, from eval.Place) (edits []splice.Patch) {
	m := from.Module
	for _, row := range targets {
		d := row.Decl
		for in := row.In; in.Module != m && in.Parent != nil; in = in.Parent {
			d = in.Call.Decl
		}
		if d.Module != m {
			d = m.Owner(from.Attr)
		}
		if d != nil {
			edits = append(edits, p.originComment(d)...)
		}
	}
	return ordered.Distinct(edits)
}

// originComment returns the one comment for a block, from all that is known of the resources that it makes.
func (p *Pass) originComment(d *module.Decl) []splice.Patch {
	if commentedOrigins(d.Base()) != nil || p.Plan.Unwritable(diag.ReservedKey, diag.StartOf(d.Base())) != nil {
		return nil
	}
	var made []table.Row
	if t := p.Table.Target(d); t != nil && len(p.origins[d]) == 0 {
		made = t.Rows()
	} else if d.Call != nil {
		made = slices.Collect(p.Table.RowsIn(p.Table.Below(d.Call)))
	}
	origins := slices.Clone(p.origins[d])
	for _, row := range made {
		origins = append(origins, taggedOrigins(row)...)
	}
	var texts []string
	for _, o := range origins {
		if stacks := p.Settings.Stacks.Stacks; len(stacks) == 1 {
			o.stack = cmp.Or(o.stack, stacks[0].Name)
		}
		texts = append(texts, o.String())
	}
	if len(texts) == 0 {
		return nil
	}
	return []splice.Patch{splice.AddComment(d.Base(), originMark+strings.Join(ordered.Distinct(texts), "; "))}
}
