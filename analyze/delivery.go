package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
)

// A delivery is a planned change that brings new keys to a map that is already in use.
type delivery struct {
	site   flow.Site
	family family
	// keys returns the new keys in an instance of the site's module, and what the map holds there now.
	keys func(in *eval.Instance) (added, now *eval.Value)
	// hoist asks for more: that the map be used only as the tags of targets that would be edited anyway.
	hoist bool
}

// noHoist rules a shared edit out. No one is told, since each user is then judged by itself.
func noHoist() *hold { return &hold{} }

// merging returns the delivery of the module's source into a site.
func (g *group) merging(site flow.Site, f family) delivery {
	known := map[*eval.Instance][2]*eval.Value{}
	return delivery{site: site, family: f, keys: func(in *eval.Instance) (added, now *eval.Value) {
		if both, done := known[in]; done {
			return both[0], both[1]
		}
		defer func() { known[in] = [2]*eval.Value{added, now} }()
		now = in.Scope().Eval(site.Attr)
		if site.Attr == nil && site.Owner.Root == "module" {
			if child := site.Module.Call(site.Owner.Name).Child; child != nil && child.Variable(site.Name) != nil {
				now = in.Scope().Eval(child.Variable(site.Name).Attr("default"))
			}
		}
		return without(g.future(in, f), now.Tags()), now.Tags()
	}}
}

// obstacle returns why a delivery must not be made.
func (g *group) obstacle(d delivery) *hold {
	return g.firstObstacle(d, g.flow.Uses(d.site, ""), map[*project.Provider]bool{})
}

func (g *group) firstObstacle(d delivery, uses []flow.Use, seen map[*project.Provider]bool) *hold {
	for _, u := range uses {
		kind, t := g.classify(u)
		var h *hold
		switch {
		case kind == passingUse || !d.hoist && (kind == otherUse || kind == triggerUse) && g.switchedOff(u):
		case kind == defaultsUse && d.hoist && u.Traits&(flow.Switched|flow.Mapped) != 0:
			h = noHoist()
		case kind == defaultsUse:
			h = g.defaultsObstacle(d, u.Module.Owner(u.Attr).Provider, g.instancesOf(u), u.Beats != "", seen)
		case kind == targetUse || kind == sideUse && !d.hoist || kind == foreignUse && t != nil && !d.hoist:
			h = g.targetObstacle(d, u, t, kind == targetUse)
		case kind == checkUse:
			h = g.failedValidation(d, u)
		case kind == fallbackUse:
			h = g.lostDefault(d, u)
		case kind == triggerUse && !d.hoist:
			if !g.AllowReplace {
				h = &hold{ForcesReplacement, fmt.Sprintf("a change to the %s is seen %s, and replaces that resource; use only the id there, or use --allow-replace", d.family, g.describeUse(u))}
			}
		case kind == outputUse && !project.IsTrue(u.Attr.Parent.Attr("sensitive")) && len(u.Module.Callers) == 0 && g.bringsSecret(d):
			h = &hold{HeldBack, fmt.Sprintf("the shared %s are sensitive, and would show %s, which Terraform refuses; mark that output sensitive", d.family, g.describeUse(u))}
		case kind == otherUse && u.Attr != nil && u.Module.Owner(u.Attr) != nil && slices.ContainsFunc(g.targetsOf(u.Module.Owner(u.Attr)), func(t *target) bool { return t.takes(u.Attr) }):
			h = &hold{HeldBack, fmt.Sprintf("the map is tested or taken apart %s, so new keys may displace %s that are there now; merge them there instead", g.describeUse(u), d.family)}
		case d.hoist || kind == otherUse || kind == keyUse && u.Soft && g.mayGain(d, u.Key):
			h = &hold{HeldBack, fmt.Sprintf("the same map is also used %s, which new keys may change; keep that use apart from the %s", g.describeUse(u), d.family)}
		}
		if h != nil {
			return h
		}
	}
	return nil
}

// switchedOff reports whether a use lies in a resource that the call it was reached through never creates.
func (g *group) switchedOff(u flow.Use) bool {
	if u.Attr == nil || u.Call == nil || u.Attr.Name == "count" || u.Attr.Name == "for_each" {
		return false
	}
	d := u.Module.Owner(u.Attr)
	return d != nil && !slices.ContainsFunc(g.instancesOf(u), func(in *eval.Instance) bool { return !switchedOff(d, in) })
}

// instancesOf returns the instances in which a use can be reached from where it was asked about.
func (g *group) instancesOf(u flow.Use) []*eval.Instance {
	if u.Call != nil {
		return g.instancesBelow(u.Call).byModule[u.Module]
	}
	return g.tree.Instances(u.Module)
}

// eachArrival visits the new keys of each instance of the delivery's module that can lead to in.
func (g *group) eachArrival(d delivery, in *eval.Instance, visit func(added, now *eval.Value) *hold) *hold {
	origins := g.tree.Instances(d.site.Module)
	for above := in; above != nil; above = above.Parent {
		if above.Module == d.site.Module {
			origins = []*eval.Instance{above}
			break
		}
	}
	for _, origin := range origins {
		if h := visit(d.keys(origin)); h != nil {
			return h
		}
	}
	return nil
}

func (g *group) targetObstacle(d delivery, u flow.Use, t *target, own bool) *hold {
	if d.hoist && !g.hoistServes(d, u, t) {
		return noHoist()
	}
	for _, in := range g.instancesOf(u) {
		p := placed{t, in}
		h := g.hazard(p)
		if h != nil && !d.hoist && switchedOff(t.Decl, in) {
			continue
		}
		if d.hoist && g.belowSkipped(in) {
			h = noHoist()
		}
		if h == nil && own {
			h = g.eachArrival(d, in, func(added, now *eval.Value) *hold {
				if a, b := caseTwins(added, now); a != "" && u.Traits&flow.Mapped != 0 {
					return &hold{HeldBack, fmt.Sprintf("a for expression on the way may make one key of %q and %q, which is an error; rename one", a, b)}
				}
				// A dynamic tag block does not merge with the static ones: it repeats their keys.
				wins := u.Beats != "" || t.kind.Form == catalog.TagBlocks && u.Traits&flow.Filtered == 0
				return g.breaks(p, arrival{keys: added, wins: wins, rekeyed: u.Traits&flow.Mapped != 0})
			})
		}
		if h != nil {
			return h.about(p.address())
		}
	}
	return nil
}

// caseTwins returns a key of each map that differ only in case, or "".
func caseTwins(a, b *eval.Value) (string, string) {
	for _, x := range a.Entries {
		for _, y := range b.Entries {
			if x.Key != y.Key && strings.EqualFold(x.Key, y.Key) {
				return x.Key, y.Key
			}
		}
	}
	return "", ""
}

// served returns the targets that take a provider configuration's defaults, below the given instances of its module.
func (g *group) served(provider *project.Provider, holders []*eval.Instance) []placed {
	var all []placed
	for _, in := range eval.Below(holders) {
		for _, t := range g.targets[in.Module] {
			if found, _ := in.Provider(t.provider); t.provider != "" && found == provider {
				all = append(all, placed{t, in})
			}
		}
	}
	return all
}

func (g *group) defaultsObstacle(d delivery, provider *project.Provider, holders []*eval.Instance, wins bool, seen map[*project.Provider]bool) *hold {
	if seen[provider] {
		return nil
	}
	seen[provider] = true
	for _, p := range g.served(provider, holders) {
		h := g.replacement(p)
		if h == nil && d.hoist && (p.skipped || g.excluded(p.target) || g.belowSkipped(p.in) || g.hazard(p) != nil || p.Module.Broken() || wins) {
			h = noHoist()
		}
		// Defaults that are to be created were asked for, so they need not match what other edits would do.
		if h == nil && d.hoist && provider.Defaults() != nil && !g.reachedIn(p) && !g.sameByDefault(p, g.source(d.site.Module, d.family)) {
			h = noHoist()
		}
		if h == nil {
			h = g.eachArrival(d, p.in, func(added, _ *eval.Value) *hold {
				return g.breaks(p, arrival{keys: added, byDefault: true, overDefaults: wins})
			})
		}
		if h != nil {
			return h.about(p.address())
		}
		// These attributes show the defaults too.
		for _, name := range [families][]string{{"tags_all"}, {"terraform_labels", "effective_labels"}}[p.family] {
			if p.Resource != nil && p.Attr(name) == nil {
				readers := d
				readers.hoist = false // reading them as tags is fine; what they feed was going to get the source anyway
				if h := g.firstObstacle(readers, g.flow.Uses(flow.ArgumentSite(p.Decl, name), ""), seen); h != nil {
					return h
				}
			}
		}
	}
	for _, in := range eval.Below(holders) {
		if d.hoist && (in.Module.Broken() || provider.Defaults() != nil && g.holdsUnknown(in, provider)) {
			return noHoist()
		}
		for _, r := range in.Module.Resources {
			if r.Type != "aws_default_tags" {
				continue
			}
			if found, _ := in.Provider(r.ProviderName()); found == provider {
				if h := g.firstObstacle(d, g.flow.Uses(flow.ArgumentSite(r.Decl, "tags"), ""), seen); h != nil {
					return h
				}
			}
		}
	}
	return nil
}
