package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
)

// An arrival is how new keys would come to a target.
type arrival struct {
	keys         *eval.Value
	byDefault    bool // through the provider
	wins         bool // over the target's own keys
	overDefaults bool // over the provider's other defaults
	rekeyed      bool // through a for expression, which may change the keys
}

// breaks returns why the keys of an arrival must not be added to a target.
func (g *group) breaks(p placed, a arrival) *hold {
	switch {
	case a.keys.Sensitive && (p.kind.Form == catalog.TagBlocks || p.remote.Explicit):
		return &hold{HeldBack, "the shared tags are sensitive, and Terraform's for_each cannot take a sensitive value; write its tag blocks by hand"}
	case !a.byDefault && g.before(p, "aws", 5) && g.reachedByDefault(p):
		return &hold{HeldBack, "it also gets the shared tags from default_tags, and aws before 5.0 cannot handle a tag in both; upgrade the provider"}
	}
	for _, set := range g.tagSets(p) {
		count := len(set.final.Entries)
		for _, e := range set.final.Entries {
			if reserved(e.Key) {
				count--
			}
		}
		had := count
		limit := p.kind.Limits.Count
		if limit > 0 && count >= limit && len(a.keys.Entries) == 0 && a.keys.Open {
			return &hold{HeldBack, fmt.Sprintf("it already has %d %s, and the limit is %d; remove some", count, p.family, limit)}
		}
		for _, e := range a.keys.Entries {
			_, has := set.final.Entry(e.Key)
			if reserved(e.Key) && (has || g.removable(e)) {
				continue
			}
			if !has {
				count++
			}
			if reason := g.clash(p, set, e, a); reason != "" {
				return &hold{HeldBack, reason}
			}
		}
		if limit > 0 && count > limit && count > had {
			return &hold{HeldBack, fmt.Sprintf("it would have %d %s, and the limit is %d; remove some", count, p.family, limit)}
		}
	}
	return nil
}

func (g *group) clash(p placed, set tagSet, e eval.Entry, a arrival) string {
	own, isOwn := set.written.Entry(e.Key)
	fallback, isDefault := set.defaults.Entry(e.Key)
	shielded := isOwn && !own.Maybe // its own key is sure to win
	switch {
	case reserved(e.Key) && p.kind.Cloud == catalog.AWS:
		return fmt.Sprintf("the shared tags hold %q, a key that AWS reserves; remove it", e.Key)
	case isOwn && a.wins && !g.SourceWins && !sameValue(own.Value, e.Value):
		return fmt.Sprintf("the shared value of %q would replace its own; put the shared tags first in its merge", e.Key)
	case (isOwn && a.byDefault || !isOwn && isDefault && !a.byDefault) && g.before(p, "aws", 5):
		return fmt.Sprintf("%q would be both in its tags and in default_tags, which aws before 5.0 cannot handle; upgrade the provider, or remove one", e.Key)
	case shielded || a.rekeyed:
		return ""
	case isDefault && (!a.byDefault || a.overDefaults) && !g.SourceWins && !sameValue(fallback.Value, e.Value):
		return fmt.Sprintf("the shared value of %q would replace the one in the provider's defaults; make them agree, or remove one", e.Key)
	case p.Call != nil && e.Key == "Name" && !a.byDefault:
		return `the shared "Name" may replace the names that the module gives its resources; take it out of the shared tags`
	}
	if problem := p.kind.Limits.CheckKey(e.Key); problem != "" {
		return fmt.Sprintf("the shared key %q %s; rename it", e.Key, problem)
	}
	if value, known := e.Value.String(); known && p.kind.Limits.CheckValue(value) != "" {
		return fmt.Sprintf("the shared value of %q %s; change it", e.Key, p.kind.Limits.CheckValue(value))
	}
	for _, other := range slices.Concat(set.final.Entries, a.keys.Entries) {
		if p.kind.Limits.FoldCase && other.Key != e.Key && strings.EqualFold(other.Key, e.Key) {
			return fmt.Sprintf("the keys %q and %q would differ only in case, which its cloud refuses; rename one", other.Key, e.Key)
		}
	}
	return ""
}

// before reports whether a target is of a provider whose version in force is earlier than a major version.
func (g *group) before(p placed, providerType string, major int) bool {
	version, _ := p.in.Version(providerType)
	return p.kind.Cloud == catalog.CloudOf(providerType) && version.Below(major, 0)
}

func sameValue(a, b *eval.Value) bool {
	x, xKnown := a.String()
	y, yKnown := b.String()
	return xKnown && yKnown && x == y || a.At == b.At && a.At.Attr != nil
}

// without returns the entries of m whose keys are not sure to be in other.
func without(m, other *eval.Value) *eval.Value {
	rest := eval.MapOf(slices.DeleteFunc(slices.Clone(m.Entries), func(e eval.Entry) bool {
		kept, has := other.Entry(e.Key)
		return has && !kept.Maybe
	}))
	rest.Open, rest.Sensitive = m.Open, m.Sensitive
	return rest
}
