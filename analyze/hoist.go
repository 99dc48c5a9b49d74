package analyze

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
)

// hoist makes the shared edits in a module: one in a provider's defaults or a local, instead of one on each user.
func (g *group) hoist(s *source) {
	// The module's own spelling of the source goes first, so that all other edits can use it.
	if own, has := g.ownSpelling(s); has && !g.NoHoist {
		g.hoistIntoLocals(s, func(name string) bool { return "local."+name == own.text })
		g.respell(s)
	}
	for _, p := range s.module.Providers {
		if p.Defaults() != nil && !g.NoHoist || p.Defaults() == nil && g.CreateDefaultTags {
			g.hoistIntoDefaults(s, p)
		}
	}
	if !g.NoHoist {
		g.hoistIntoLocals(s, func(string) bool { return true })
	}
}

// A user is a target or call that would need an edit of its own.
type user struct {
	decl    *project.Decl
	origins func() []flow.Origin
}

func (g *group) users(s *source) []user {
	var users []user
	for _, t := range g.targets[s.module] {
		if t.family == s.family && !t.skipped && !g.reached(s.module, s.family, g.origins(t)) {
			users = append(users, user{t.Decl, func() []flow.Origin { return g.origins(t) }})
		}
	}
	for _, c := range s.module.Calls {
		if c.Child == nil || c.Child.Broken() || g.skippedCall(c) {
			continue
		}
		if site := flow.ArgumentSite(c.Decl, g.source(c.Child, s.family).input); site.Attr != nil && g.wanted(c, s.family) {
			users = append(users, user{c.Decl, func() []flow.Origin { return g.flow.Origins(site) }})
		}
	}
	return users
}

func (g *group) hoistIntoLocals(s *source, wanted func(name string) bool) {
	sharing := map[string][]user{}
	for _, u := range g.users(s) {
		if origins := u.origins(); !s.among(origins) {
			for _, o := range origins {
				if o.Ref.Root == "local" && o.Path == "" && o.Traits&flow.Filtered == 0 && wanted(o.Ref.Name) {
					sharing[o.Ref.Name] = append(sharing[o.Ref.Name], u)
				}
			}
		}
	}
	names := slices.SortedFunc(maps.Keys(sharing), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(sharing[b]), len(sharing[a])), cmp.Compare(a, b))
	})
	for _, name := range names {
		users := slices.DeleteFunc(sharing[name], func(u user) bool { return s.among(u.origins()) })
		site := flow.LocalSite(s.module, name)
		if len(users) < 2 || site.Attr == nil || !g.mayHoist(s, site) {
			continue
		}
		r := atAttr(s.module, site.Attr).says(MissingTags, "%s does not reach this value, which %d blocks take their %s from", s.text, len(users), s.family)
		for _, u := range users {
			r.via = append(r.via, u.decl.Base().File)
			if t := g.targetOf[u.decl]; t != nil {
				g.edited[t] = true
				r.affecting(g.addresses(s.module, t.Address())...)
				continue
			}
			for p := range g.waitingBelow(u.decl.Call, s.family) {
				r.affecting(p.address())
			}
		}
		r.fix.maps = g.mergeInto(site, s.text)
		g.commit(r, site, s)
	}
}

func (g *group) mayHoist(s *source, site flow.Site) bool {
	d := g.merging(site, s.family)
	d.hoist = true
	return g.unwritable(MissingTags, site.Attr.File, site.Attr.Start) == nil && !g.feedsSource(s.module, s.family, site.Owner) &&
		g.mayBeTags(s.module, site.Attr) && !g.hasNulls(site) && g.obstacle(d) == nil
}

// hasNulls reports whether a shared value may be null, which a merge would hide from whatever tests
// for that, or holds a null, which in a provider's defaults would hide the source's key.
func (g *group) hasNulls(site flow.Site) bool {
	return slices.ContainsFunc(g.tree.Instances(site.Module), func(in *eval.Instance) bool {
		v := in.Scope().Eval(site.Attr)
		return isNullable(v) || site.Name != "" && slices.ContainsFunc(v.Entries, func(e eval.Entry) bool { return isNullable(e.Value) })
	})
}

// hoistServes reports whether a shared edit gives a target just what an edit of its own would.
func (g *group) hoistServes(d delivery, u flow.Use, t *target) bool {
	s := g.source(d.site.Module, d.family)
	beats, traits := u.Beats, u.Traits
	if u.Call != nil && u.Call.Module == s.module && u.Input == g.source(u.Call.Child, d.family).input {
		beats, traits = u.BeatsOutside, u.TraitsOutside // an edit at the call would be subject to the same merges below it
	}
	switch {
	case t.skipped || t.family != d.family || t.refusal != nil || u.Module.Broken() || u.Call == nil && g.excluded(t):
		return false
	case traits&flow.Switched != 0 || g.source(u.Module, d.family).problem != nil:
		return false
	case g.SourceWins && u.Traits&flow.Yields != 0, !g.SourceWins && beats != "" && beats != s.text:
		return false
	case t.kind.Form == catalog.TagBlocks:
		return len(t.Nested(t.argument())) == 1 || u.Traits&flow.Filtered != 0
	}
	return traits&flow.Mapped == 0
}
