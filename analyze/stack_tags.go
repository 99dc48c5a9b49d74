package analyze

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/cfn"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
	"github.com/tagfix/tagfix/internal/syntax"
)

func described(s cfn.Stack) bool { return s.Described }

// sharedStackTags returns the tags that can move to the source: none unless every stack's are known.
func (s *settings) sharedStackTags() map[string]string {
	if !s.enabled(StackTags) || slices.ContainsFunc(s.stacks.Stacks, func(stack cfn.Stack) bool { return !stack.Described }) {
		return nil
	}
	return s.stacks.SharedTags()
}

// stackTags takes out of each resource what now comes from the source.
func (g *group) stackTags() {
	g.matchStackResources()
	if !g.enabled(StackTags) || !slices.ContainsFunc(g.stacks.Stacks, described) {
		return
	}
	for _, stack := range g.stacks.Stacks {
		if !stack.Described {
			g.notices = append(g.notices, fmt.Sprintf("no tags are moved, since those of stack %s are not known; also pass the output of: aws cloudformation describe-stacks --stack-name %s", stack.Name, shellWord(stack.Name)))
		}
	}
	shared := g.sharedStackTags()
	for _, m := range g.modules {
		for _, t := range g.targets[m] {
			if t.Resource != nil && t.follower == "" && t.kind.Cloud == catalog.AWS && !t.skipped && !m.Broken() && g.wants(t, StackTags) {
				g.dropTagsAll(t)
				g.dropStackLiterals(t, shared)
				g.dropStackBlocks(t, shared)
			}
		}
	}
}

func (g *group) dropTagsAll(t *target) {
	a := t.Attr("tags_all")
	if a == nil || len(a.Refs()) > 0 {
		return
	}
	if _, literal := a.Expr().(*hclsyntax.ObjectConsExpr); !literal && !project.IsNull(a.Expr()) {
		return
	}
	r := atAttr(t.Module, a).says(StackTags, "tags_all is for the provider to work out, and this literal goes stale at the next tag change")
	if h := g.unwritable(StackTags, a.File, a.Start); h != nil {
		r.unfixed(h)
	} else {
		r.fix.edits = splice.Remove(a.Parent, a.Span)
		g.dropped[moduleAttr{t.Module, a}] = true
	}
	g.addHold(r.affecting(g.addresses(t.Module, t.Address())...))
}

func (g *group) dropStackLiterals(t *target, shared map[string]string) {
	a := t.site.Attr
	if a == nil || t.kind.Form != catalog.Map || len(shared) == 0 {
		return
	}
	for _, literal := range flow.Literals(a.Expr()) {
		for i, item := range literal.Object.Items {
			key, _ := project.String(item.KeyExpr)
			value, constant := project.String(item.ValueExpr)
			if wanted, isShared := shared[key]; !constant || !isShared || value != wanted || literal.At != "" || literal.Traits&^flow.Yields != 0 {
				continue
			}
			r := g.repeatsStackTag(t, eval.Place{Module: t.Module, Attr: a, Offset: item.KeyExpr.Range().Start.Byte}, key, value, literal.Beats)
			if r != nil {
				edit := g.mapEdit(t.Module, a)
				edit.Remove = append(edit.Remove, splice.Item{Object: literal.Object, Index: i})
				edit.Optional = g.optional(t.Module, a)
				r.fix.maps = append(r.fix.maps, edit)
				g.add(r)
			}
		}
	}
}

// dropStackBlocks does the same for an autoscaling group's static blocks, but only those that
// the new dynamic block replaces exactly. It must then no longer leave their keys out.
func (g *group) dropStackBlocks(t *target, shared map[string]string) {
	planned := g.planned[moduleRef{t.Module, t.Ref}]
	if t.kind.Form != catalog.TagBlocks || planned == nil {
		return
	}
	var dropped []*syntax.Block
	for _, b := range t.Nested(t.argument()) {
		key, value := project.Literal(b.Attr("key")), project.Literal(b.Attr("value"))
		if wanted, isShared := shared[key]; !isShared || value != wanted || !project.IsTrue(b.Attr("propagate_at_launch")) {
			continue
		}
		if r := g.repeatsStackTag(t, eval.Place{Module: t.Module, Attr: b.Attr("key"), Offset: b.Attr("key").Start}, key, value, ""); r != nil {
			dropped = append(dropped, b)
			planned.fix.after = ordered.Distinct(append(planned.fix.after, slices.DeleteFunc(r.fix.after, func(r *report) bool { return r == planned })...))
			planned.fix.sources = ordered.Distinct(append(planned.fix.sources, r.fix.sources...))
		}
	}
	again, _ := g.tagBlocksFix(t, g.source(t.Module, t.family), dropped)
	planned.fix.edits = again.edits
}

// repeatsStackTag returns the report for a literal that can go, or nil: the same value must be sure to arrive in its place.
func (g *group) repeatsStackTag(t *target, where eval.Place, key, value, beats string) *report {
	r := atPlace(where).on(key).says(StackTags, "%s repeats the stack's tag, which now comes from %s", quoted(key), g.source(t.Module, t.family).text)
	if g.unwritable(StackTags, r.file, r.offset) != nil || beats == "?" {
		return nil
	}
	agrees := func(m *eval.Value, closed bool) bool {
		e, found := m.Entry(key)
		if !found {
			return !closed || !m.Open
		}
		text, known := e.Value.String()
		return known && text == value || e.Value.Open && len(e.Value.Choices) == 1 && sameValue(e.Value.Choices[0], eval.Text(value)) && !closed
	}
	for _, in := range g.tree.Instances(t.Module) {
		p := placed{t, in}
		s := g.source(in.Entry(), t.family)
		seed := g.seeds[s.moduleFamily]
		if seed == nil || !hasValue(seed.certain, key, value) || !g.reachedIn(p) || !g.reachedFirst[p] && !g.enabled(MissingTags) ||
			!agrees(g.future(in, t.family), false) ||
			!g.sureToArrive(p, s, agrees) ||
			beats != "" && beats != g.source(t.Module, t.family).text && !agrees(in.Lookup(beats).Tags(), true) {
			return nil
		}
		r.fix.after, r.fix.sources = ordered.Distinct(slices.Concat(r.fix.after, seed.reports[key], g.plannedOnWay(p))), ordered.Distinct(append(r.fix.sources, s))
		r.affecting(p.address())
	}
	return r
}

// sureToArrive reports whether the source reaches a target under no condition, and past no other value for the key.
func (g *group) sureToArrive(p placed, s *source, agrees func(m *eval.Value, closed bool) bool) bool {
	if slices.Contains(g.atEntry(p.withoutDefaults()), s.Origin) {
		return true
	}
	// By the provider's defaults alone, the key is no longer in the resource's own tags for others to read.
	return slices.Contains(g.atEntry(p), s.Origin) && agrees(p.in.Defaults(p.provider), !g.reachedFirst[p]) &&
		!slices.ContainsFunc(g.flow.Uses(p.site, ""), func(u flow.Use) bool {
			kind, _ := g.classify(u)
			return u.Attr != p.site.Attr && kind != passingUse
		})
}

func hasValue(values map[string]string, key, value string) bool {
	have, found := values[key]
	return found && have == value
}

// plannedOnWay returns the reports whose edits bring the source to a target.
func (g *group) plannedOnWay(p placed) []*report {
	var reports []*report
	origins, user := g.origins(p.target), p.Decl
	for in := p.in; in != nil; in = in.Parent {
		reports = append(reports, g.planned[moduleRef{in.Module, user.Ref}])
		for _, o := range origins {
			reports = append(reports, g.planned[moduleRef{in.Module, o.Ref}])
		}
		if in.Parent != nil {
			origins, user = g.flow.Lift(in.Call, origins), in.Call.Decl
		}
	}
	return slices.DeleteFunc(reports, func(r *report) bool { return r == nil })
}
