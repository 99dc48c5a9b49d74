package propagate

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// call passes the source to a called module, if something in it is waiting for that.
//
//	module "web" {                 module "web" {
//	  source = "./web"      =>       source = "./web"
//	}                                tags   = var.tags
//	                               }
func (p *modulePlanner) call(c *module.Call) {
	s := p.source
	below := p.waitingIn[table.ModuleFamily{Module: c.Child, Family: s.Family}]
	if len(below) == 0 {
		if b := p.cannotUseInput(c); b != nil {
			p.withhold(c.Decl, s, b, p.table.AddressesOf(c.Decl))
		}
		return
	}

	// Find what is still without the source, for all that the call passes now.
	site := p.reach.InputSite(c, s.Family)
	p.copiedBlocks(p.reach.Flow.Origins(site))
	var left []diag.Affected
	var first *table.Target
	for _, w := range p.lift(c, below) {
		if !s.Among(w.origins) || s.Problem != nil {
			left = append(left, p.table.Addresses(s.Module, w.address)...)
			first = cmp.Or(first, w.target)
		}
	}
	if len(left) > 0 && s.Problem != nil {
		p.blameSource(c.Decl, left)
		return
	}
	if len(left) > 0 {
		p.pass(c, site, p.planner.sourceFor(c.Decl, first), left)
	}
	for _, w := range p.lift(c, below) { // again, since the call may pass the source by now
		if s.Among(w.origins) {
			p.keepWaiting(w)
		}
	}
}

// pass plans the edit at a call, or warns why there is none. left is what lacks the source without it.
func (p *modulePlanner) pass(c *module.Call, site flow.Site, with standIn, left []diag.Affected) {
	s := with.source
	input := p.reach.Source(c.Child, p.source.Family)
	value := ""
	b := cmp.Or(with.blocker, p.planner.siteBlocker(c.Decl, site, c.Base(), s))
	if b == nil {
		value, b = p.planner.argument(site, s, input)
		value = strings.Replace(value, s.Text, p.planner.spreadable(s, s.Text, site.Attr), 1)
	}
	b = cmp.Or(p.readOnly(c.Decl, s, b), p.planner.undeclarable(input))
	if b != nil {
		p.withhold(c.Decl, s, b, left)
		return
	}

	fix := p.planner.mergeInto(site.Attr, splice.NewArgument{Holder: c.Base(), Name: site.Name}, s, value)
	fix.First = with.declaration
	fix.Sources = []*reach.Source{input}
	if c.Child.Partial && !p.planner.usedAsTags(site) {
		fix.Awaits = c.Child // whether it can be made to use the input depends on callers that were not loaded
	}
	d := diag.AtBlockOf(c.Decl, site.Attr).Says(diag.MissingTags, "%s is not passed to the module", s.Name())
	p.plan.Merge(d.Affecting(left...), fix, site, s)
}

// usedAsTags reports whether a module argument, as the code stands, would reach a target that lacks the source.
func (p *Planner) usedAsTags(site flow.Site) bool {
	for u := range p.table.Uses(site, "") {
		lacksSource := func(in *eval.Instance) bool { return !p.plan.Before().Reaches(u.Target.At(in)) }
		if u.Kind == table.AsDefaults || (u.Kind == table.AsTags && !u.Target.Skipped && slices.ContainsFunc(u.Instances(), lacksSource)) {
			return true
		}
	}
	return false
}

// lift restates what waits in a called module in terms of the caller, less what is reached.
func (p *modulePlanner) lift(c *module.Call, below []waiting) []waiting {
	var lifted []waiting
	for _, w := range below {
		w.origins = p.reach.Flow.Lift(c, w.origins)
		w.address = c.Address() + "." + w.address
		w.depth++
		if !p.reach.Everywhere(c.Module, p.source.Family, w.origins) {
			lifted = append(lifted, w)
		}
	}
	return lifted
}

// A chain stands for the chains of calls that bring a target the same origins.
type chain struct {
	target  *table.Target
	origins string
}

// keepWaiting hands a target on to the callers. It may come by countless chains of calls, of which a few are kept.
func (p *modulePlanner) keepWaiting(w waiting) {
	const most, deepest = 8, 16
	key := chain{w.target, reach.Fingerprint(w.origins)}
	if w.depth > deepest {
		key.target = nil // a few stand for all that need the same, or each call would name everything below it
	}
	p.chains[key]++
	if p.chains[key] <= most {
		p.waiting = append(p.waiting, w)
	}
}

// cannotUseInput speaks for a module that is not reported on by itself, and that passing the source would not help.
func (p *modulePlanner) cannotUseInput(c *module.Call) *diag.Blocker {
	child := c.Child
	f := p.source.Family
	unreported := !child.Selected && !child.Files[0].Excluded
	switch {
	case child.Legacy != nil, child.ReadOnly != nil: // these are reported once, for all their callers
	case child.Broken() && unreported && f == catalog.Tags: // once is enough
		return diag.HeldBack.Blocks("%s cannot be read; run tagfix on it to see why", child.Errors[0].Path)
	case child.Broken() || c.Module.Installed:
	case !p.table.TagsBelow(child, f):
		return p.replacedByInput(c)
	case !p.planner.anyUnreachedBelow(c, f):
	case child.Installed:
		return diag.UnknownModule.Blocks("it has no input that brings %s to the resources that lack them", f)
	case child.Files[0].Outside:
		return diag.NotRewritten.Blocks("the module lies outside the project, and does not use a %s input yet; run %s first",
			f, p.settings.Command([]string{child.Path}))
	}
	return nil
}

// replacedByInput explains a call that passes tags and is left alone: nothing below takes them, and a change would do harm.
func (p *modulePlanner) replacedByInput(c *module.Call) *diag.Blocker {
	site := p.reach.InputSite(c, p.source.Family)
	if site.Attr == nil || p.source.Among(p.reach.Flow.Origins(site)) {
		return nil
	}
	if b := p.guard.CheckReaders(p.planner.merging(site, p.source)); b != nil && b.Rule == diag.ForcesReplacement {
		return b
	}
	return nil
}

// unreachedBelow yields the targets below a call that lack the source and could take it.
func (p *Planner) unreachedBelow(c *module.Call, f catalog.Family) iter.Seq[table.Row] {
	return func(yield func(table.Row) bool) {
		for row := range p.table.RowsIn(p.table.Below(c)) {
			wanted := row.Family == f && !row.Skipped && !p.table.BelowSkipped(row.In)
			editable := wanted && row.Uneditable == nil && row.Hazard() == nil
			if editable && !p.reach.Reaches(row) && !yield(row) {
				return
			}
		}
	}
}

func (p *Planner) anyUnreachedBelow(c *module.Call, f catalog.Family) bool {
	for range p.unreachedBelow(c, f) {
		return true
	}
	return false
}

// argument returns what to pass: the source, with the input's default if passing it would drop that.
func (p *Planner) argument(site flow.Site, s, input *reach.Source) (string, *diag.Blocker) {
	if input.Missing {
		return p.neverNull(s, site.Attr), nil
	}

	// Passing a value drops the input's default. That is harmless if the default is empty, or is not in use.
	variable := input.Module.Variable(input.Input)
	fallback := p.table.Sample(input.Module, variable.Attr("default"))
	nothingToLose := len(fallback.Entries) == 0 && fallback.Kind != eval.Unknown
	copesWithNull := variable.Attr("default") != nil && (variable.RefusesNull() || fallback.Kind == eval.Null)
	switch {
	case nothingToLose && copesWithNull:
		return s.Text, nil
	case nothingToLose || !p.usesDefault(site, variable):
		return p.neverNull(s, site.Attr), nil
	}

	// Otherwise the default is repeated at the call, if it is plain enough to write out.
	pairs, known := pairsOf(fallback)
	unset := site.Attr == nil || syntax.IsNull(site.Attr.Expr())
	if !known || !unset || syntax.IsTrue(variable.Attr("sensitive")) {
		return "", diag.HeldBack.Blocks("passing %s would drop its default, which tagfix cannot repeat here; merge the two by hand", input.Input)
	}
	return p.withDefault(s, pairs, site), nil
}

// usesDefault reports whether a call may leave an input to its default.
func (p *Planner) usesDefault(site flow.Site, variable *module.Decl) bool {
	mayBeNull := func(v *eval.Value) bool { return v.Kind != eval.Map || v.MaybeNull || (v.Open && len(v.Entries) == 0) }
	return site.Attr == nil || (variable.RefusesNull() && p.table.AnyValue(site.Module, site.Attr, mayBeNull))
}

// pairsOf returns a map's entries in the order written, and whether there are some and all are known.
func pairsOf(m *eval.Value) (pairs []splice.Pair, known bool) {
	for _, e := range slices.SortedStableFunc(slices.Values(m.Entries), eval.AsWritten) {
		if text, known := e.Value.String(); known {
			pairs = append(pairs, splice.Pair{Key: e.Key, Value: text})
		}
	}
	return pairs, len(pairs) > 0 && len(pairs) == len(m.Entries)
}

// withDefault words the merge of a source with the pairs of an input's default.
func (p *Planner) withDefault(s *reach.Source, pairs []splice.Pair, site flow.Site) string {
	const longestInline = 60
	if p.settings.Enabled(diag.ReservedKey) {
		pairs = slices.DeleteFunc(pairs, func(pair splice.Pair) bool { return catalog.Reserved(pair.Key) })
	}
	literal := splice.InlineObject(pairs)
	if len(literal) > longestInline && site.Attr == nil {
		literal = splice.Object(pairs)
	}
	switch {
	case len(pairs) == 0:
		return s.Text
	case p.settings.SourceWins:
		return "merge(" + literal + ", " + s.Text + ")"
	}
	return "merge(" + s.Text + ", " + literal + ")"
}
