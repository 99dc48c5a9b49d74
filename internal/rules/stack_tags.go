package rules

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/formats/cfn"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// stackTags takes out of each resource what its stack gave it, now that the source brings that.
//
//	resource "aws_sqs_queue" "jobs" {                  resource "aws_sqs_queue" "jobs" {
//	  tags     = { Role = "a", Stage = "prod" }   =>     tags = merge(var.tags, { Role = "a" })
//	  tags_all = { Role = "a", Stage = "prod" }        }
//	}
//
// A literal goes only if the same value is sure to arrive in its place, by every chain of calls.
var stackTags = &Check{
	Requires: []*Check{missingTags, tagValues},
	Propose:  checkStackTags,
}

func checkStackTags(p *Pass) {
	stacks := p.Settings.Stacks.Stacks
	if !p.Settings.Enabled(diag.StackTags) || !slices.ContainsFunc(stacks, func(s cfn.Stack) bool { return s.Described }) {
		return
	}
	for _, stack := range stacks {
		if !stack.Described {
			p.Plan.Notice("no tags are moved, since those of stack %s are not known; "+
				"also pass the output of: aws cloudformation describe-stacks --stack-name %s", stack.Name, shell.Word(stack.Name))
		}
	}
	shared := p.Settings.SharedStackTags()
	for t := range p.targets {
		if !t.IsResource() || t.Kind.Cloud != catalog.AWS || t.Skipped || !t.Wants(diag.StackTags) {
			continue
		}
		dropTagsAll(p, t, diag.StackTags)
		if t.Kind.Form == catalog.TagBlocks {
			dropStackBlocks(p, t, shared)
		} else if t.Kind.Form == catalog.Map && t.Site.Attr != nil {
			dropStackLiterals(p, t, shared)
		}
	}
}

// dropTagsAll removes a tags_all that is a literal.
func dropTagsAll(p *Pass, t *table.Target, rule *diag.Rule) {
	a := t.Attr("tags_all")
	if a == nil || len(a.Refs()) > 0 || p.dropped[a] {
		return
	}
	if _, literal := a.Expr().(*hclsyntax.ObjectConsExpr); !literal && !syntax.IsNull(a.Expr()) {
		return
	}
	d := diag.AtAttr(t.Module, a).Affecting(t.Addresses()...).
		Says(rule, "tags_all is for the provider to work out, and this literal goes stale at the next tag change")
	p.dropped[a] = p.Plan.Propose(d, edit.Fix{Edits: splice.Remove(a.Parent, a.Span)}) != nil
}

func dropStackLiterals(p *Pass, t *table.Target, shared map[string]string) {
	for _, k := range table.LiteralKeys(t.Module, t.Site.Attr) {
		value, constant := syntax.String(k.Value())
		unconditional := k.At == "" && k.Traits&^flow.Yields == 0
		if wanted, isShared := shared[k.Key]; !isShared || !constant || value != wanted || !unconditional {
			continue
		}
		d := diag.AtPlace(k.Place)
		fix := edit.Remove(k)
		if (stackTag{p, t, k.Key, value, k.Beats}).arrives(d, &fix) {
			p.Plan.Propose(d.OnKey(k.Key).Says(diag.StackTags, "%q repeats the stack's tag, which now comes from %s",
				k.Key, p.Plan.After().Source(t.Module, t.Family).Text), fix)
		}
	}
}

// dropStackBlocks does the same for an autoscaling group's static blocks, but only for those that
// the new dynamic block replaces exactly. That block must then no longer leave their keys out.
func dropStackBlocks(p *Pass, t *table.Target, shared map[string]string) {
	merge := p.Plan.MergeAt(t.Module, t.Ref)
	if merge == nil {
		return
	}
	var replaced []*syntax.Block
	var needs edit.Fix
	for _, b := range t.Nested(t.Argument()) {
		key := syntax.Literal(b.Attr("key"))
		value := syntax.Literal(b.Attr("value"))
		if wanted, isShared := shared[key]; !isShared || value != wanted || !syntax.IsTrue(b.Attr("propagate_at_launch")) {
			continue
		}
		if (stackTag{p, t, key, value, ""}).arrives(diag.AtAttr(t.Module, b.Attr("key")), &needs) {
			replaced = append(replaced, b)
		}
	}
	fix, _ := p.Planner.TagBlocksFix(t, replaced)
	needs.Edits = fix.Edits
	merge.Amend(needs)
}

// A stackTag is a stack's tag as one resource repeats it.
type stackTag struct {
	pass       *Pass
	target     *table.Target
	key, value string
	beats      string // what it wins over in a merge: see flow.End
}

// arrives reports whether the tag can go from the place of d. If so, it adds to d and fix what that affects and needs.
func (s stackTag) arrives(d *diag.Diagnostic, fix *edit.Fix) bool {
	instances := s.pass.Table.Instances(s.target.Module)
	doubtful := func(in *eval.Instance) bool { return !s.arrivesAt(s.target.At(in)) }
	if s.pass.Plan.Unwritable(diag.StackTags, d.Position) != nil || s.beats == flow.Several || slices.ContainsFunc(instances, doubtful) {
		return false
	}
	for _, in := range instances {
		row := s.target.At(in)
		d.Affecting(row.Affected())
		fix.After = ordered.Distinct(slices.Concat(fix.After, s.pass.Plan.Values(row.Entry()).Proposals[s.key], s.pass.mergesOnTheWay(row)))
		fix.Sources = ordered.Distinct(append(fix.Sources, s.pass.Plan.After().Source(in.Entry(), row.Family)))
	}
	return true
}

// arrivesAt reports whether the source is sure to bring the tag to one row.
func (s stackTag) arrivesAt(row table.Row) bool {
	value, inSource := s.pass.Plan.Values(row.Entry()).Certain[s.key]
	if !inSource || value != s.value || !s.pass.Planner.Forecast.Reaches(row) {
		return false
	}
	changedOnTheWay := !s.mayAgree(s.pass.Planner.Forecast.Source(row.In, row.Family))
	hidesAnotherMap := s.beats != "" && s.beats != s.pass.Plan.After().Source(row.Module, row.Family).Text
	if changedOnTheWay || (hidesAnotherMap && !s.agrees(row.In.Lookup(s.beats).Tags())) {
		return false
	}
	// Here the origin must be the source itself, under no condition or filter.
	r := s.pass.Plan.After()
	source := s.pass.Plan.After().Source(row.In.Entry(), row.Family).Origin
	if slices.Contains(r.AtEntry(row.In, row.OwnOrigins(r.Flow)), source) {
		return true
	}
	return slices.Contains(r.AtEntry(row.In, row.DefaultOrigins(r.Flow)), source) && s.defaultsAgree(row) && !s.tagsAreRead()
}

func (s stackTag) defaultsAgree(row table.Row) bool {
	if holdSource := s.pass.Plan.Before().Reaches(row); holdSource {
		return s.mayAgree(row.In.Defaults(row.DefaultsFrom))
	}
	return s.agrees(row.In.Defaults(row.DefaultsFrom))
}

// tagsAreRead reports whether something reads the resource's own tags, which lack what comes by default.
func (s stackTag) tagsAreRead() bool {
	for u := range s.pass.Table.Uses(s.target.Site, "") {
		if u.Attr != s.target.Site.Attr && u.Kind != table.InPassing {
			return true
		}
	}
	return false
}

// agrees reports whether a map is sure not to give the key another value.
func (s stackTag) agrees(m *eval.Value) bool {
	if e, found := m.Entry(s.key); found {
		return e.Value.Same(eval.Text(s.value))
	}
	return !m.Open
}

// mayAgree is agrees for a map that holds the source, whose unknown part is then known to agree.
func (s stackTag) mayAgree(m *eval.Value) bool {
	e, found := m.Entry(s.key)
	if found && e.Value.Open && len(e.Value.Choices) == 1 {
		return e.Value.Choices[0].Same(eval.Text(s.value))
	}
	return !found || s.agrees(m)
}

// mergesOnTheWay returns the proposals whose edits bring the source to a target.
func (p *Pass) mergesOnTheWay(row table.Row) []*edit.Proposal {
	var merges []*edit.Proposal
	origins := row.Origins(p.Plan.After().Flow)
	user := row.Decl
	for in := row.In; in != nil; in = in.Parent {
		merges = append(merges, p.Plan.MergeAt(in.Module, user.Ref))
		for _, o := range origins {
			merges = append(merges, p.Plan.MergeAt(in.Module, o.Ref))
		}
		if in.Parent != nil {
			origins = p.Plan.After().Flow.Lift(in.Call, origins)
			user = in.Call.Decl
		}
	}
	return slices.DeleteFunc(merges, func(merge *edit.Proposal) bool { return merge == nil })
}
