package propagate

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
)

// hoistIntoDefaults merges the source into a provider's defaults.
//
//	default_tags {                     default_tags {
//	  tags = { App = "shop" }    =>      tags = merge(var.tags, { App = "shop" })
//	}                                  }
func (p *Planner) hoistIntoDefaults(s *reach.Source, provider *module.Provider) {
	site := flow.DefaultsSite(provider)
	cloud := provider.Cloud()
	isOwn := s.Module.Provider(provider.Name) == provider
	if cloud.Family != s.Family || !isOwn || s.Follows || s.Among(p.reach.Flow.Origins(site)) {
		return
	}
	holders := p.table.Instances(s.Module)
	served := p.table.Served(provider, holders)
	d, users := p.lackingDefaults(s, provider, served)

	// One user is enough where it can have no edit of its own, which would hide the defaults or might override one.
	mayOverride := func(in *eval.Instance) bool {
		return !s.Missing && s.Value(in).Tags().Open && len(in.Defaults(provider.Name).Entries) > 0
	}
	isAsked := p.settings.OperationsOnly && !s.Missing
	oneIsEnough := cloud.Defaults.GiveWay || slices.ContainsFunc(p.table.RunInstances(s.Module), mayOverride)
	hasTooFewUsers := users == 0 || (users == 1 && !oneIsEnough)
	if !isAsked && (p.settings.OperationsOnly || hasTooFewUsers) {
		return
	}
	cannotTake := func(row table.Row) bool {
		return row.RefusesRepeatedDefaults() || removesByNull(row, &eval.Value{Open: true})
	}
	isSafe := s.Problem == nil && p.mayEditDefaults(provider) && p.newHoist(s).sameThroughProvider(provider, holders, false) &&
		!slices.ContainsFunc(served, cannotTake) && p.guard.CheckDefaults(p.merging(site, s), provider) == nil
	if isSafe {
		p.plan.Merge(d, p.mergeInto(site.Attr, splice.NewArgument{}, s, s.Text), site, s)
	} else if isAsked {
		p.plan.Warn(diag.At(provider.Decl).Says(diag.HeldBack, "%s is not merged into the defaults that it has, "+
			"since that is not safe for all that it serves; run without --default-tags to see which resources can have it", s.Text))
	}
}

// lackingDefaults words the finding on a provider, and counts the targets that it serves which lack the source.
func (p *Planner) lackingDefaults(s *reach.Source, provider *module.Provider, served []table.Row) (*diag.Diagnostic, int) {
	d := diag.At(provider.Decl).Says(diag.MissingTags, "%s does not reach the provider's default %s", s.Text, s.Family)
	users := map[*table.Target]bool{}
	for _, row := range served {
		if !p.reach.Reaches(row) {
			users[row.Target] = true
			d.Affecting(row.Affected()).Through(row.File())
		}
	}
	return d, len(users)
}

// takesDefaults reports whether a provider's version in force has defaults.
func (p *Planner) takesDefaults(provider *module.Provider) bool {
	providerType := provider.Module.ProviderType(provider.Name)
	return ordered.All(p.table.Instances(provider.Module), func(in *eval.Instance) bool {
		version, _ := in.Version(providerType)
		return catalog.HasDefaults(providerType, version)
	})
}

func (p *Planner) mayEditDefaults(provider *module.Provider) bool {
	if !p.takesDefaults(provider) || p.plan.Unwritable(diag.MissingTags, diag.StartOf(provider.Base())) != nil {
		return false
	}
	a := provider.Defaults()
	// A null among the defaults would hide the source's key.
	hasNulls := p.table.AnyValue(provider.Module, a, func(v *eval.Value) bool { return v.Nullable() || v.HoldsNull() })
	dynamic := a.Parent.Type == "content"
	return !hasNulls && !dynamic && !p.settings.SourceWins && p.plan.Unwritable(diag.MissingTags, diag.PositionOf(a)) == nil
}

// removesByNull reports whether a resource may remove one of some keys with a null, which works in a merge but not on the defaults.
func removesByNull(row table.Row, added *eval.Value) bool {
	removes := func(e eval.Entry) bool { return e.Value.Nullable() && added.MayHave(e.Key) }
	return slices.ContainsFunc(row.TagSets(), func(set table.TagSet) bool { return slices.ContainsFunc(set.Written.Entries, removes) })
}

// sameThroughProvider is sameAsOwnEdits for all that a provider serves. wins says that the source would win over other defaults.
func (h hoist) sameThroughProvider(provider *module.Provider, holders []*eval.Instance, wins bool) bool {
	if h.seen[provider] {
		return true
	}
	h.seen[provider] = true
	for _, in := range eval.Below(holders) {
		if in.Module.Broken() || h.planner.servesUnknown(in, provider) {
			return false
		}
	}
	for _, row := range h.table.Served(provider, holders) {
		leftAlone := h.planner.leavesAlone(row) || row.Hazard() != nil
		if wins || leftAlone || (!h.reach.Reaches(row) && !h.defaultsGiveSameTags(row)) {
			return false
		}
	}
	return ordered.All(table.DefaultsReaders(provider, holders), h.sameAsOwnEdits)
}

// defaultsGiveSameTags reports whether the defaults would give a target what an edit of its own would. That edit, and those
// at the calls above it, must not be held back, nor bring it keys that a caller adds to the source on the way.
func (h hoist) defaultsGiveSameTags(row table.Row) bool {
	own := h.reach.Source(row.Module, row.Family)
	if own.Problem != nil || (!own.Among(row.Origins(h.reach.Flow)) && h.planner.targetBlocker(row.Target, own) != nil) {
		return false
	}
	holder := row.In
	for ; holder.Module != h.source.Module && holder.Parent != nil; holder = holder.Parent {
		if h.planner.callIsBlocked(holder.Call, row.Family) {
			return false
		}
	}

	// Each key that the source has down here must also arrive by default, with the same value.
	shared := h.planner.Forecast.Source(holder, row.Family)
	for _, passed := range h.planner.Forecast.Source(row.In, row.Family).Entries {
		for _, set := range row.TagSets() {
			_, isOwn := set.Written.Entry(passed.Key)
			byDefault, found := set.Defaults.Entry(passed.Key)
			if !found {
				byDefault, found = shared.Entry(passed.Key)
			}
			if same := found && byDefault.Value.Same(passed.Value); !isOwn && !same {
				return false
			}
		}
	}
	return true
}

// callIsBlocked reports whether a call lacks the source, and must not be given it.
func (p *Planner) callIsBlocked(c *module.Call, f catalog.Family) bool {
	site := p.reach.InputSite(c, f)
	s := p.reach.Source(c.Module, f)
	return p.blockedCalls.Of(site, func() bool {
		return s.Problem != nil || (!s.Among(p.reach.Flow.Origins(site)) && p.siteBlocker(c.Decl, site, c.Base(), s) != nil)
	})
}

// servesUnknown reports whether a provider serves, in one module instance, a resource or module whose risk cannot be judged.
func (p *Planner) servesUnknown(in *eval.Instance, provider *module.Provider) bool {
	for _, r := range in.Module.Resources {
		if r.Data || p.table.Target(r.Decl) != nil {
			continue
		}
		if _, known := p.table.KindIn(r, in); !known && table.UsesProvider(in, r.ProviderName(), provider) {
			return true
		}
	}
	unaliased, _, _ := strings.Cut(provider.Name, ".")
	return slices.ContainsFunc(in.Module.Calls, func(c *module.Call) bool {
		t := p.table.Target(c.Decl)
		served := func(name string) bool { return table.UsesProvider(in, c.Passes(name), provider) }
		return t != nil && (t.Uneditable != nil || t.Skipped) && slices.ContainsFunc(append(c.PassedProviders(), unaliased), served)
	})
}
