package propagate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
)

// hoist makes the shared edits in a module: one in a provider's defaults or a local, instead of one on each user.
//
//	locals {                             locals {
//	  common = { App = "shop" }    =>      common = merge(var.tags, { App = "shop" })
//	}                                    }
//
// It must give each resource just what an edit of its own would. Where it would not, no one is told,
// since each resource is then judged by itself.
func (p *Planner) hoist(s *reach.Source) {
	hoisting := !p.settings.NoHoist
	// A module's wrapper of its input goes first, so that all other edits can use it.
	if hoisting && s.Wrapper.Text != "" {
		p.hoistIntoLocals(s, func(name string) bool { return "local."+name == s.Wrapper.Text })
	}
	if s.Wrapper.Text != "" && (hoisting || s.Follows) {
		s = p.plan.AdoptWrapper(s)
	}
	for _, provider := range s.Module.Providers {
		if provider.Defaults() == nil && provider.Cloud().Family == s.Family {
			p.createDefaults(provider)
		} else if provider.Defaults() != nil && hoisting {
			p.hoistIntoDefaults(s, provider)
		}
	}
	s = p.reach.Source(s.Module, s.Family)
	if oneMapForAll := s.DefaultsOf == "" && len(s.Choices) <= 1; hoisting && oneMapForAll {
		p.hoistIntoLocals(s, func(string) bool { return true })
	}
}

// A user is a target or a call of a local module that would need an edit of its own.
type user struct {
	*module.Decl
	origins func() []flow.Origin // they change as edits are planned
}

// users returns the blocks of a module that the source does not reach.
func (p *Planner) users(s *reach.Source) []user {
	var users []user
	for _, t := range p.table.Targets(s.Module) {
		origins := func() []flow.Origin { return t.Origins(p.reach.Flow) }
		if t.Family == s.Family && !t.Skipped && !p.reach.Everywhere(s.Module, s.Family, origins()) && !p.readsDefaults(t) {
			users = append(users, user{t.Decl, origins})
		}
	}
	for _, c := range s.Module.Calls {
		if c.Child == nil || c.Child.Broken() || p.table.SkippedCall(c) {
			continue
		}
		if site := p.reach.InputSite(c, s.Family); site.Attr != nil && p.anyUnreachedBelow(c, s.Family) {
			users = append(users, user{c.Decl, func() []flow.Origin { return p.reach.Flow.Origins(site) }})
		}
	}
	return users
}

// hoistIntoLocals tries the wanted locals, the one with most users first.
func (p *Planner) hoistIntoLocals(s *reach.Source, wanted func(name string) bool) {
	hasSource := func(u user) bool { return s.Among(u.origins()) }

	// Find the locals that flow whole into those who lack the source.
	usersOf := map[string][]user{}
	for _, u := range slices.DeleteFunc(p.users(s), hasSource) {
		for _, o := range u.origins() {
			if wholeLocal := o.Ref.Root == "local" && o.Path == "" && o.Traits&flow.Filtered == 0; wholeLocal && wanted(o.Ref.Name) {
				usersOf[o.Ref.Name] = append(usersOf[o.Ref.Name], u)
			}
		}
	}

	// Each merge may serve the users of a later local too, so those are counted again.
	mostUsed := func(a, b string) int { return cmp.Or(len(usersOf[b])-len(usersOf[a]), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(usersOf), mostUsed) {
		site := flow.LocalSite(s.Module, name)
		users := slices.DeleteFunc(usersOf[name], hasSource)
		if len(users) >= 2 && site.Attr != nil && p.mayHoistIntoLocal(s, site) {
			p.hoistIntoLocal(s, site, users)
		}
	}
}

func (p *Planner) hoistIntoLocal(s *reach.Source, site flow.Site, users []user) {
	d := diag.AtAttr(s.Module, site.Attr).
		Says(diag.MissingTags, "%s does not reach this value, which %d blocks take their %s from", s.Text, len(users), s.Family)
	var targets []*table.Target
	for _, u := range users {
		d.Through(u.File())
		if t := p.table.Target(u.Decl); t != nil {
			targets = append(targets, t)
			d.Affecting(t.Addresses()...)
			continue
		}
		for row := range p.unreachedBelow(u.Call, s.Family) {
			d.Affecting(row.Affected())
		}
	}
	p.plan.Merge(d, p.mergeInto(site.Attr, splice.NewArgument{}, s, s.Text), site, s, targets...)
}

func (p *Planner) mayHoistIntoLocal(s *reach.Source, site flow.Site) bool {
	switch {
	case p.plan.Unwritable(diag.MissingTags, diag.PositionOf(site.Attr)) != nil:
		return false
	case !p.table.MayBeTags(s.Module, site.Attr), len(p.ownKeys(s)) > 0:
		return false
	case p.table.AnyValue(s.Module, site.Attr, (*eval.Value).Nullable):
		return false // a merge would hide the null from whatever tests for it
	}
	return p.newHoist(s).sameAsOwnEdits(site) && p.guard.Check(p.merging(site, s)) == nil
}

// A hoist compares a shared edit with the edits that it would replace.
type hoist struct {
	common
	planner *Planner
	source  *reach.Source
	seen    map[*module.Provider]bool
}

func (p *Planner) newHoist(s *reach.Source) hoist {
	return hoist{p.common, p, s, map[*module.Provider]bool{}}
}

// sameAsOwnEdits reports whether the map at a site is used only as the tags of targets that would be edited anyway.
func (h hoist) sameAsOwnEdits(site flow.Site) bool {
	for u := range h.table.Uses(site, "") {
		same := false
		switch u.Kind {
		case table.InPassing, table.InCondition, table.OverDefault:
			same = true // the guard and the check of the result judge these
		case table.AsTags:
			same = h.sameOnTarget(u)
		case table.AsDefaults:
			plainly := u.Traits&(flow.Switched|flow.Mapped) == 0
			same = plainly && h.sameThroughProvider(u.Owner().Provider, u.Instances(), u.Beats != "")
		}
		if !same {
			return false
		}
	}
	return true
}

// sameOnTarget reports whether one use as tags gets from the shared edit just what an edit of its own would give it.
func (h hoist) sameOnTarget(u table.Use) bool {
	t := u.Target
	s := h.source
	beats := u.Beats
	traits := u.Traits
	if throughInput := u.Call != nil && u.Call.Module == s.Module && u.Input == h.reach.Source(u.Call.Child, s.Family).Input; throughInput {
		beats = u.BeatsOutside
		traits = u.TraitsOutside // an edit at the call would be subject to the same merges below it
	}

	// A shared edit must not reach what would get no edit of its own.
	inExcludedFile := u.Call == nil && t.Excluded()
	leftAlone := t.Skipped || t.Uneditable != nil || u.Module.Broken() || inExcludedFile
	blocked := func(in *eval.Instance) bool {
		return !h.plan.MayChange(t.At(in), "") || t.At(in).Hazard() != nil || h.table.BelowSkipped(in)
	}

	// The source must also win or lose against the same keys.
	wrongOrder := beats != "" && beats != s.Text
	if h.settings.SourceWins {
		wrongOrder = u.Traits&flow.Yields != 0
	}
	switch {
	case leftAlone, t.Family != s.Family, h.reach.Source(u.Module, s.Family).Problem != nil:
		return false
	case wrongOrder, traits&flow.Switched != 0, slices.ContainsFunc(u.Instances(), blocked):
		return false
	case t.Kind.Form == catalog.TagBlocks: // other blocks must not set the same keys
		return len(t.Nested(t.Argument())) == 1 || u.Traits&flow.Filtered != 0
	}
	return traits&flow.Mapped == 0
}
