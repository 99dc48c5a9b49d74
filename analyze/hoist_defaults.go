package analyze

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
)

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

// sameByDefault reports whether a provider's defaults would give a target what an edit of its own would.
// That edit, and those at the calls above it, must not be held back, nor bring it keys that a caller adds to the source on the way.
func (g *group) sameByDefault(p placed, s *source) bool {
	own := g.source(p.Module, p.family)
	if own.problem != nil || !own.among(g.origins(p.target)) && g.targetHold(p.target, own) != nil {
		return false
	}
	holder := p.in
	for ; holder.Module != s.module && holder.Parent != nil; holder = holder.Parent {
		if g.feedIsHeld(holder.Call, p.family) {
			return false
		}
	}
	shared := g.future(holder, p.family)
	return !slices.ContainsFunc(g.tagSets(p), func(set tagSet) bool {
		return slices.ContainsFunc(g.future(p.in, p.family).Entries, func(e eval.Entry) bool {
			_, isOwn := set.written.Entry(e.Key)
			same, found := set.defaults.Entry(e.Key)
			if !found {
				same, found = shared.Entry(e.Key)
			}
			return !isOwn && (!found || !sameValue(same.Value, e.Value))
		})
	})
}

func (g *group) feedIsHeld(c *project.Call, f family) bool {
	key := callFamily{c, f}
	held, known := g.heldFeeds[key]
	if !known {
		s, input := g.source(c.Module, f), g.source(c.Child, f)
		site := flow.ArgumentSite(c.Decl, input.input)
		held = s.problem != nil || !s.among(g.flow.Origins(site)) && g.siteHold(c.Decl, site, c.Base(), s) != nil
		g.heldFeeds[key] = held
	}
	return held
}

type callFamily struct {
	call   *project.Call
	family family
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
