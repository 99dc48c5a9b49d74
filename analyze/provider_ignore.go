package analyze

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
	"github.com/tagfix/tagfix/internal/syntax"
)

// ignoreTags is an aws provider's ignore_tags.
type ignoreTags struct {
	keys, prefixes         []string
	moreKeys, morePrefixes bool // there may be some that are not known
}

func (i ignoreTags) has(key string) bool {
	return slices.Contains(i.keys, key) || slices.ContainsFunc(i.prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// awsProvider returns the aws configuration that a target uses, and the instance that holds it, or nils.
func awsProvider(p placed) (*project.Provider, *eval.Instance) {
	switch {
	case p.kind.Cloud != catalog.AWS || p.kind.Form == catalog.KeyValueList:
		return nil, nil
	case p.Call != nil:
		return p.in.Provider(p.Call.Passes("aws"))
	}
	return p.in.Provider(p.Resource.ProviderName())
}

// ignoredBy returns what a target's provider ignores, with the planned additions.
func (g *group) ignoredBy(p placed) ignoreTags {
	provider, holder := awsProvider(p)
	if provider == nil {
		return ignoreTags{}
	}
	planned := g.providerIgnores[provider]
	ignored := ignoreTags{keys: slices.Clone(planned.keys), prefixes: slices.Clone(planned.prefixes)}
	for _, b := range provider.Nested("ignore_tags") {
		read := func(name string, into *[]string) (more bool) {
			v := holder.Scope().Eval(b.Attr(name))
			for _, item := range v.Items {
				text, known := item.String()
				if more = more || !known; known {
					*into = append(*into, text)
				}
			}
			return more || v.Open || v.Kind == eval.Unknown || b.Type == "dynamic"
		}
		ignored.moreKeys, ignored.morePrefixes = read("keys", &ignored.keys), read("key_prefixes", &ignored.prefixes)
	}
	return ignored
}

// labelsAreShared reports whether a target's provider leaves the labels of others alone, as google does from 5.0.
func (g *group) labelsAreShared(p placed) bool {
	return p.kind.Cloud == catalog.Google && p.kind.Defaults && !g.before(p, "google", 5)
}

// providerCovers reports whether a key needs no ignore_changes entry, or may need none for all that is known.
func (g *group) providerCovers(p placed, k IgnoreKey) bool {
	ignored, key := g.ignoredBy(p), k.spelling(p.target)
	if _, isPrefix := k.prefix(); isPrefix {
		ignored.keys, ignored.moreKeys = nil, false
	}
	if g.labelsAreShared(p) || ignored.has(key) {
		return true
	}
	if provider, _ := awsProvider(p); ignored.moreKeys || ignored.morePrefixes {
		g.add(at(provider.Decl).says(Unknown, "whether its ignore_tags covers %s cannot be known, so nothing is added for it", quoted(key)).on(key))
		return true
	}
	return false
}

// ignoreInProviders adds prefixes to aws providers' ignore_tags, and whole keys too if that was asked for.
func (g *group) ignoreInProviders() {
	if len(g.IgnoreKeys) == 0 || !g.enabled(MissingIgnore) || g.IgnoreAllTags {
		return
	}
	var providers []*project.Provider
	users := map[*project.Provider][]placed{}
	g.eachPlaced(func(p placed) {
		if provider, _ := awsProvider(p); provider != nil {
			providers, users[provider] = append(providers, provider), append(users[provider], p)
		}
	})
	for _, provider := range ordered.Distinct(providers) {
		var add ignoreTags
		for _, k := range g.IgnoreKeys {
			key, isPrefix := k.prefix()
			wanted := (isPrefix || g.IgnoreInProvider && len(k.Types) == 0) && !reserved(key) &&
				slices.ContainsFunc(users[provider], func(p placed) bool { return k.appliesTo(p.target) && !g.providerCovers(p, k) })
			switch {
			case !wanted || g.setsIgnoredKey(provider, users[provider], k):
			case isPrefix:
				add.prefixes = ordered.Distinct(append(add.prefixes, key))
			default:
				add.keys = ordered.Distinct(append(add.keys, key))
			}
		}
		if len(add.keys)+len(add.prefixes) > 0 {
			g.extendIgnoreTags(provider, add, users[provider])
		}
	}
}

// setsIgnoredKey warns, and reports true, if a resource sets a key that its provider was to ignore.
func (g *group) setsIgnoredKey(provider *project.Provider, users []placed, k IgnoreKey) bool {
	wanted, isPrefix := k.prefix()
	for _, p := range users {
		for _, set := range g.tagSets(p) {
			for _, key := range g.afterwards(p, set).Keys() {
				if key == wanted || isPrefix && strings.HasPrefix(key, wanted) {
					g.addHold(at(provider.Decl).says(HeldBack, "%s is not added to ignore_tags: %s sets %s, and a key that is both set and ignored there never settles",
						quoted(wanted), p.address(), quoted(key)).on(wanted).affecting(p.address()))
					return true
				}
			}
		}
	}
	return false
}

func (g *group) extendIgnoreTags(provider *project.Provider, add ignoreTags, users []placed) {
	r := at(provider.Decl).says(MissingIgnore, "policy manages %s, but ignore_tags does not say so", quotedList(slices.Concat(add.keys, add.prefixes)))
	for _, p := range users {
		r.affecting(p.address())
		r.via = append(r.via, p.Base().File)
	}
	holder := provider.Base()
	blocks := provider.Nested("ignore_tags")
	if len(blocks) > 0 {
		holder = blocks[0]
	}
	if g.unwritable(MissingIgnore, r.file, r.offset) != nil || g.unwritable(MissingIgnore, holder.File, holder.Start) != nil || provider.Module.Broken() {
		return // each resource is told instead
	}
	var lines []string
	for _, list := range []struct {
		name  string
		items []string
	}{{"keys", add.keys}, {"key_prefixes", add.prefixes}} {
		items := make([]string, len(list.items))
		for i, item := range list.items {
			items[i] = splice.Quote(item)
		}
		switch literal := "[" + strings.Join(items, ", ") + "]"; {
		case len(items) == 0:
		case len(blocks) == 0:
			lines = append(lines, list.name+" = "+literal)
		case holder.Attr(list.name) == nil:
			r.fix.edits = append(r.fix.edits, splice.AddArgument(holder, list.name, literal)...)
		default:
			r.fix.edits = append(r.fix.edits, extendList(holder.Attr(list.name), items, literal)...)
		}
	}
	if len(lines) == 2 {
		lines[0] = strings.Replace(lines[0], "keys =", "keys         =", 1)
	}
	if len(lines) > 0 {
		r.fix.edits = splice.AddBlock(holder, "ignore_tags {\n  "+strings.Join(lines, "\n  ")+"\n}")
	}
	g.providerIgnores[provider] = add
	g.add(r)
}

func extendList(a *syntax.Attr, items []string, literal string) []splice.Edit {
	if tuple, ok := a.Expr().(*hclsyntax.TupleConsExpr); ok {
		return splice.ChangeList(a.File, tuple, splice.ListChange{Add: items})
	}
	if project.IsNull(a.Expr()) {
		return splice.SetValue(a, literal)
	}
	// Unlike concat, flatten takes a set too.
	return splice.Surround(a, "compact(flatten([", ", "+literal+"]))")
}
