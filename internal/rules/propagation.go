package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// propagation looks at the switches that hand a resource's tags on to what it creates. One that is not written
// is turned on if follow names it, under missing-tags. Otherwise a note points it out, as it does one that is off.
//
//	resource "aws_ecs_service" "web" {        resource "aws_ecs_service" "web" {
//	  name = "web"                       =>     name           = "web"
//	}                                           propagate_tags = "SERVICE"
//	                                          }
var propagation = &Check{
	Requires: []*Check{missingTags}, // both may add an argument, and tags go first
	Propose: func(p *Pass) {
		for t := range p.targets {
			if !t.IsResource() || t.Skipped {
				continue
			}
			for _, s := range t.Switches {
				checkSwitch(p, t, s)
			}
			if t.Kind.Form == catalog.TagBlocks && t.Wants(diag.Unknown) {
				noteUnpropagated(p, t)
			}
		}
	},
}

func checkSwitch(p *Pass, owner *table.Target, s *table.Target) {
	path := strings.Join(s.Kind.Path, ".")
	d := diag.At(owner.Decl).Affecting(owner.Addresses()...)
	switch {
	case s.Site.Attr != nil: // its author has chosen
	case !slices.Contains(p.Settings.Follow, s.Follower):
		p.Plan.Report(d.Says(diag.Unknown, "its tags do not reach what it creates, since %s is not set; to set it, add %q to follow in .tagfix.hcl",
			path, s.Follower))
	case p.Settings.Enabled(diag.MissingTags):
		b := p.Plan.Unwritable(diag.MissingTags, d.Position, diag.StartOf(s.Holder))
		for _, in := range p.Table.Instances(owner.Module) {
			b = cmp.Or(b, s.At(in).Hazard())
		}
		d.Says(diag.MissingTags, "its tags do not reach what it creates, since %s is not set", path)
		p.Plan.ProposeUnless(b, d, edit.Fix{Edits: splice.AddArgument(s.Holder, s.Argument(), s.Switch)})
	}
}

func noteUnpropagated(p *Pass, t *table.Target) {
	for _, b := range t.Nested(t.Argument()) {
		a := syntax.Content(b).Attr("propagate_at_launch")
		off := func(v *eval.Value) bool {
			on, known := v.Bool()
			return known && !on
		}
		if a != nil && p.Table.AnyValue(t.Module, a, off) {
			p.Plan.Report(diag.AtAttr(t.Module, a).Affecting(t.Addresses()...).
				Says(diag.Unknown, "with propagate_at_launch = false, this tag never reaches the instances, which carry the cost"))
		}
	}
}
