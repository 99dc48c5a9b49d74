package analyze

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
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

func (g *group) hoistIntoDefaults(s *source, p *project.Provider) {
	site, holders := flow.DefaultsSite(p), g.tree.Instances(s.module)
	providerType := s.module.ProviderType(p.Name)
	if familyOf(catalog.CloudOf(providerType)) != s.family || s.module.Provider(p.Name) != p || s.among(g.flow.Origins(site)) {
		return
	}
	r := at(p.Decl)
	users, enough := map[*target]bool{}, 2
	for _, served := range g.served(p, holders) {
		if !g.reachedIn(served) {
			users[served.target] = true
			r.affecting(served.address())
			r.via = append(r.via, served.Base().File)
		}
		// A null removes a key from a merge, but not from the provider's defaults.
		if slices.ContainsFunc(g.tagSets(served), func(set tagSet) bool { return set.written.Kind == eval.Map && set.written.Tags() != set.written }) {
			return
		}
	}
	if site.Attr == nil {
		enough = 1
	}
	if len(users) < enough || !g.mayUseDefaults(s, p, providerType) {
		return
	}
	switch {
	case site.Attr != nil:
		r.fix.maps = g.mergeInto(site, s.text)
	case s.family == labelFamily:
		r.fix.edits = splice.AddArgument(p.Base(), "default_labels", s.text)
	case len(p.Nested("default_tags")) == 0:
		r.fix.edits = splice.AddBlock(p.Base(), "default_tags {\n  tags = "+s.text+"\n}")
	default:
		return
	}
	g.commit(r.says(MissingTags, "%s does not reach the provider's default %s", s.text, s.family.String()), site, s)
}

func (g *group) mayUseDefaults(s *source, p *project.Provider, providerType string) bool {
	site, holders := flow.DefaultsSite(p), g.tree.Instances(s.module)
	existing := site.Attr != nil
	if g.unwritable(MissingTags, p.Base().File, p.Base().Start) != nil || g.feedsSource(s.module, s.family, p.Ref) ||
		existing && (g.SourceWins || g.hasNulls(site) || site.Attr.Parent.Type == "content" || g.unwritable(MissingTags, site.Attr.File, site.Attr.Start) != nil) {
		return false
	}
	for _, in := range holders {
		// Before aws 5, a key that is also on a resource is an error, and the source's keys may not be known.
		if version, _ := in.Version(providerType); !catalog.HasDefaults(providerType, version) || version.Below(5, 0) {
			return false
		}
	}
	for _, in := range eval.Below(holders) {
		if in.Module.Broken() || existing && g.holdsUnknown(in, p) {
			return false
		}
	}
	d := g.merging(site, s.family)
	d.hoist = true
	return g.defaultsObstacle(d, p, holders, false, map[*project.Provider]bool{}) == nil
}

// holdsUnknown reports whether an instance uses a provider for a resource or module of which tagfix cannot judge the risk.
func (g *group) holdsUnknown(in *eval.Instance, provider *project.Provider) bool {
	uses := func(name string) bool {
		found, _ := in.Provider(name)
		return found == provider
	}
	for _, r := range in.Module.Resources {
		if r.Data || g.targetOf[r.Decl] != nil {
			continue
		}
		if _, known := g.kindIn(r, in); !known && uses(r.ProviderName()) {
			return true
		}
	}
	local, _, _ := strings.Cut(provider.Name, ".")
	return slices.ContainsFunc(in.Module.Calls, func(c *project.Call) bool {
		t := g.targetOf[c.Decl]
		return t != nil && (t.refusal != nil || t.skipped) && slices.ContainsFunc(append(c.PassedProviders(), local), func(name string) bool { return uses(c.Passes(name)) })
	})
}
