package analyze

import (
	"fmt"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
)

// A delivery is a planned change that brings new keys to a map that is already in use.
type delivery struct {
	site   flow.Site
	path   flow.Path
	family family
	// keys returns the new keys in an instance of the site's module, and what the map holds there now.
	keys func(in *eval.Instance) (added, now *eval.Value)
	// hoist asks for more: that the map be used only as the tags of targets that would be edited anyway.
	hoist bool
}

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
	return g.firstObstacle(d, g.flow.Uses(d.site, d.path), map[*project.Provider]bool{})
}

func (g *group) firstObstacle(d delivery, uses []flow.Use, seen map[*project.Provider]bool) *hold {
	for _, u := range uses {
		kind, t := g.classify(u)
		var h *hold
		switch {
		case kind == passingUse || !d.hoist && g.switchedOff(u):
		case kind == defaultsUse:
			h = g.defaultsObstacle(d, u.Module.Owner(u.Attr).Provider, g.instancesOf(u), u.Beats != "", seen)
		case kind == targetUse || kind == sideUse && !d.hoist || kind == foreignUse && t != nil && !d.hoist:
			h = g.targetObstacle(d, u, t, kind == targetUse)
		case kind == checkUse:
			h = g.failedValidation(d, u)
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
	kind, _ := g.classify(u)
	return kind == otherUse && d != nil && !slices.ContainsFunc(g.instancesOf(u), func(in *eval.Instance) bool { return !switchedOff(d, in) })
}

// instancesOf returns the instances in which a use can be reached from where it was asked about.
func (g *group) instancesOf(u flow.Use) []*eval.Instance {
	if u.Call != nil {
		return g.instancesBelow(u.Call).byModule[u.Module]
	}
	return g.tree.Instances(u.Module)
}

// eachArrival visits the new keys of each instance of the delivery's module that can lead to in.
func (g *group) eachArrival(d delivery, in *eval.Instance, visit func(added *eval.Value) *hold) *hold {
	origins := g.tree.Instances(d.site.Module)
	for above := in; above != nil; above = above.Parent {
		if above.Module == d.site.Module {
			origins = []*eval.Instance{above}
			break
		}
	}
	for _, origin := range origins {
		added, _ := d.keys(origin)
		if h := visit(added); h != nil {
			return h
		}
	}
	return nil
}

func (g *group) targetObstacle(d delivery, u flow.Use, t *target, own bool) *hold {
	if d.hoist && !g.hoistServes(d, u, t) {
		return &hold{HeldBack, "it is not for a shared edit"}
	}
	for _, in := range g.instancesOf(u) {
		p := placed{t, in}
		h := g.hazard(p)
		if h != nil && !d.hoist && switchedOff(t.Decl, in) {
			continue
		}
		if d.hoist && g.belowSkipped(in) {
			h = &hold{HeldBack, "it is skipped"}
		}
		if h == nil && own {
			h = g.eachArrival(d, in, func(added *eval.Value) *hold {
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
		if h == nil && d.hoist && (p.skipped || g.belowSkipped(p.in) || g.hazard(p) != nil || p.Module.Broken() || wins) {
			h = &hold{HeldBack, "it is not for a shared edit"}
		}
		if h == nil {
			h = g.eachArrival(d, p.in, func(added *eval.Value) *hold {
				return g.breaks(p, arrival{keys: added, byDefault: true, overDefaults: wins})
			})
		}
		if h != nil {
			return h.about(p.address())
		}
	}
	for _, in := range eval.Below(holders) {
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

// mayGain reports whether a delivery may add a key that is not there now.
func (g *group) mayGain(d delivery, key string) bool {
	return slices.ContainsFunc(g.tree.Instances(d.site.Module), func(in *eval.Instance) bool {
		added, now := d.keys(in)
		_, comes := added.Entry(key)
		e, there := now.Entry(key)
		return comes || added.Open && (!there || e.Maybe)
	})
}

// failedValidation holds a delivery back if a variable's validation is sure to refuse the result.
func (g *group) failedValidation(d delivery, u flow.Use) *hold {
	variable := u.Module.Owner(u.Attr)
	if u.Attr.Name != "condition" || variable == nil || variable.Ref.Root != "var" {
		return nil
	}
	for _, in := range g.instancesOf(u) {
		h := g.eachArrival(d, in, func(added *eval.Value) *hold {
			now := in.Named(variable.Ref)
			if now.Open {
				now = in.Scope().Eval(variable.Attr("default"))
			}
			passes := func(v *eval.Value) bool {
				ok, known := in.Scope().Assuming(variable.Ref.Name, v, u.Attr).Bool()
				return ok || !known
			}
			if len(added.Entries) > 0 && passes(now) && !passes(eval.Merge(eval.MapOf(slices.Clone(added.Entries)), now)) {
				return &hold{HeldBack, fmt.Sprintf("the new keys would fail the validation %s; widen it", g.describeUse(u))}
			}
			return nil
		})
		if h != nil {
			return h
		}
	}
	return nil
}
