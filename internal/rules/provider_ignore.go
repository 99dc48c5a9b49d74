package rules

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// providerIgnore has aws providers ignore the prefixes that policy manages, and with
// ignore_in_provider the whole keys too. It reports under missing-ignore.
//
//	provider "aws" {}    =>    provider "aws" {
//	                             ignore_tags {
//	                               key_prefixes = ["kubernetes.io/"]
//	                             }
//	                           }
var providerIgnore = &Check{
	Requires: []*Check{missingTags, tagValues}, // a key that they bring must not be ignored
	Propose:  ignoreInProviders,
}

func ignoreInProviders(p *Pass) {
	if len(p.Settings.IgnoreKeys) == 0 || !p.Settings.Enabled(diag.MissingIgnore) || p.Settings.IgnoreAllTags {
		return
	}

	// Gather what each provider configuration serves.
	var providers []*module.Provider
	served := map[*module.Provider][]table.Row{}
	for _, row := range p.Table.Rows {
		if provider, _ := row.IgnoringProvider(); provider != nil {
			providers = append(providers, provider)
			served[provider] = append(served[provider], row)
		}
	}
	for _, provider := range ordered.Distinct(providers) {
		var add table.IgnoreTags
		for _, k := range p.Settings.IgnoreKeys {
			belongsHere := k.Prefix || (p.Settings.IgnoreInProvider && len(k.Types) == 0)
			needs := func(row table.Row) bool { return row.Manages(k) && !p.providerCovers(row, k) }
			switch {
			case !belongsHere || catalog.Reserved(k.Key) || !slices.ContainsFunc(served[provider], needs):
			case refuseSetKey(p, provider, served[provider], k), refuseReadKey(p, provider, k):
			case k.Prefix:
				add.Prefixes = ordered.Distinct(append(add.Prefixes, k.Key))
			default:
				add.Keys = ordered.Distinct(append(add.Keys, k.Key))
			}
		}
		if len(add.Keys)+len(add.Prefixes) > 0 {
			extendIgnoreTags(p, provider, add, served[provider])
		}
	}
}

// providerCovers reports whether a key needs no ignore_changes entry, or may need none for all that is known.
func (p *Pass) providerCovers(row table.Row, k settings.IgnoreKey) bool {
	ignored := p.ignoredByProvider(row)
	key := row.Family.Key(k.Key)
	if k.Prefix {
		ignored.Keys = nil
		ignored.MoreKeys = false
	}
	if row.LeavesOthersKeys() || ignored.Has(key) || row.ProviderIgnoresNamespaced(key) {
		return true
	}
	if !ignored.MoreKeys && !ignored.MorePrefixes {
		return false
	}
	provider, _ := row.IgnoringProvider()
	p.Plan.Report(diag.At(provider.Decl).OnKey(key).
		Says(diag.Unknown, "whether its ignore_tags covers %q cannot be known, so nothing is added for it", key))
	return true
}

// refuseSetKey warns, and reports true, if a resource sets a key that its provider was to ignore.
func refuseSetKey(p *Pass, provider *module.Provider, served []table.Row, k settings.IgnoreKey) bool {
	for _, row := range served {
		for _, set := range row.TagSets() {
			keys := p.Planner.Forecast.Tags(row, set).Keys()
			if n := slices.IndexFunc(keys, k.Covers); n >= 0 {
				p.Plan.Warn(diag.At(provider.Decl).OnKey(k.Key).Affecting(row.Affected()).Says(diag.HeldBack,
					"%q is not added to ignore_tags: %s sets %q, and a key that is both set and ignored there never settles",
					k.Key, row.FullAddress(), keys[n]))
				return true
			}
		}
	}
	return false
}

// refuseReadKey does the same if the code may read the key from a data source, from which the provider would hide it.
func refuseReadKey(p *Pass, provider *module.Provider, k settings.IgnoreKey) bool {
	for _, in := range eval.Below(p.Table.Instances(provider.Module)) {
		for _, r := range in.Module.Resources {
			if !r.Data || !table.UsesProvider(in, r.ProviderName(), provider) {
				continue
			}
			for u := range p.Table.Uses(flow.Site{Module: r.Module, Owner: r.Ref, Name: "tags"}, "") {
				if u.Kind == table.InPassing || u.Kind == table.AsOutput || (u.Key != "" && !k.Covers(u.Key)) {
					continue
				}
				p.Plan.Warn(diag.At(provider.Decl).OnKey(k.Key).Says(diag.HeldBack, "%q is not added to ignore_tags, which would also hide it "+
					"from %s, whose tags are read %s; get that value another way", k.Key, r.Address(), u.Where()))
				return true
			}
		}
	}
	return false
}

func extendIgnoreTags(p *Pass, provider *module.Provider, add table.IgnoreTags, served []table.Row) {
	name := served[0].Cloud().IgnoreBlock
	d := diag.At(provider.Decl).
		Says(diag.MissingIgnore, "policy manages %s, but %s does not say so", diag.QuoteAll(slices.Concat(add.Keys, add.Prefixes)), name)
	for _, row := range served {
		d.Affecting(row.Affected()).Through(row.File())
	}
	holder := provider.Base()
	var edits []splice.Patch
	if blocks := provider.Nested(name); len(blocks) > 0 {
		holder = blocks[0]
		edits = append(extendList(holder, "keys", add.Keys), extendList(holder, "key_prefixes", add.Prefixes)...)
	} else {
		edits = splice.AddBlock(holder, name+" {\n  "+ignoreArguments(add)+"\n}")
	}
	// Where it cannot be edited, each resource is told instead.
	if p.Plan.Unwritable(diag.MissingIgnore, d.Position, diag.StartOf(holder)) == nil && !provider.Module.Broken() {
		p.ignoring[provider] = add
		p.Plan.Propose(d, edit.Fix{Edits: edits})
	}
}

func ignoreArguments(add table.IgnoreTags) string {
	switch {
	case len(add.Prefixes) == 0:
		return "keys = " + splice.List(add.Keys)
	case len(add.Keys) == 0:
		return "key_prefixes = " + splice.List(add.Prefixes)
	}
	return "keys         = " + splice.List(add.Keys) + "\n  key_prefixes = " + splice.List(add.Prefixes)
}

// extendList adds items to a list argument of a block, however that is written.
func extendList(b *syntax.Block, name string, items []string) []splice.Patch {
	a := b.Attr(name)
	switch {
	case len(items) == 0:
		return nil
	case a == nil:
		return splice.AddArgument(b, name, splice.List(items))
	case syntax.IsNull(a.Expr()):
		return splice.SetValue(a, splice.List(items))
	}
	if tuple, ok := a.Expr().(*hclsyntax.TupleConsExpr); ok {
		return splice.ChangeList(a.File, tuple, splice.ListChange{Add: splice.QuoteEach(items)})
	}
	return splice.Surround(a, "compact(flatten([", ", "+splice.List(items)+"]))") // unlike concat, flatten takes a set too
}

// ignoredByProvider returns what a row's provider ignores, with what this check adds to that.
func (p *Pass) ignoredByProvider(row table.Row) table.IgnoreTags {
	ignored := row.IgnoredByProvider()
	provider, _ := row.IgnoringProvider()
	ignored.Keys = append(ignored.Keys, p.ignoring[provider].Keys...)
	ignored.Prefixes = append(ignored.Prefixes, p.ignoring[provider].Prefixes...)
	return ignored
}
