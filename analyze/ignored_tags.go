package analyze

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
)

// ignoredTags warns where ignoring keeps a tag from what is deployed. adding has the keys that are about to be ignored.
func (g *group) ignoredTags(t *target, list ignoreList, adding []string) {
	if !g.wants(t, IgnoredTags) {
		return
	}
	perKey := !list.coversAll() && len(list.keys)+len(adding) > 0
	for _, p := range g.placements(t) {
		warn := func(r *report) { g.addHold(r.affecting(p.address())) }
		if list.coversAll() && !g.IgnoreAllTags && g.gains(p) {
			way := "use --narrow with --ignore-key"
			if len(list.blanket) == 0 {
				way = "list what to ignore instead"
			}
			warn(at(t.Decl).says(IgnoredTags, "ignore_changes covers all its %s, so new ones reach it only when it is next created; %s", t.family.String(), way))
		}
		inProvider := g.ignoredBy(p)
		if !perKey && len(inProvider.keys)+len(inProvider.prefixes) == 0 {
			continue
		}
		for _, set := range g.tagSets(p) {
			for _, e := range g.afterwards(p, set).Entries {
				_, listed := list.keys[e.Key]
				value, known := e.Value.String()
				switch {
				case e.Maybe:
				case inProvider.has(e.Key):
					warn(g.atCause(p, e.At).says(IgnoredTags, "%s is set here and is in the provider's ignore_tags, which gives a diff that never settles; remove one", quoted(e.Key)).on(e.Key))
				// Setting a key once from a value such as timestamp(), and ignoring it after, is done on purpose.
				case perKey && (slices.Contains(adding, e.Key) || listed && (known || g.managed(t, e))):
					warn(g.atCause(p, e.At).says(IgnoredTags, "%s is both set and in ignore_changes, so this value does not reach what is already deployed; remove one", quoted(e.Key)).on(e.Key))
				case perKey && known && value == "" && t.kind.Cloud == catalog.AWS:
					warn(g.atCause(p, e.At).says(IgnoredTags, "the value of %s is empty, so the next tag change deletes the ignored tags; give it a value, or use the provider's ignore_tags", quoted(e.Key)).on(e.Key))
				}
			}
		}
	}
}

func (g *group) managed(t *target, e eval.Entry) bool {
	return slices.ContainsFunc(g.IgnoreKeys, func(k IgnoreKey) bool { return k.appliesTo(t) && k.spelling(t) == e.Key })
}
