package analyze

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
)

// cloudLimits reports the tags that a cloud is sure to refuse.
func (g *group) cloudLimits() {
	if !g.enabled(InvalidKey) && !g.enabled(TooManyTags) && !g.enabled(ReservedKey) {
		return
	}
	g.eachPlaced(func(p placed) {
		var reports []*report
		for _, set := range g.tagSets(p) {
			reports = append(reports, g.refusals(p, set.final)...)
		}
		for _, r := range reports {
			if g.wants(p.target, r.rule) && !p.in.Absent(p.Decl) {
				g.add(r.affecting(p.address()))
			}
		}
	})
}

func (g *group) refusals(p placed, tags *eval.Value) []*report {
	limits := p.kind.Limits
	if p.Call != nil && p.remote.Provider == "" {
		return nil // which cloud it is for is only a guess
	}
	var reports []*report
	refuse := func(rule Rule, e eval.Entry, where eval.Place, format string, args ...any) {
		r := g.atCause(p, where, e.At).says(rule, format, args...).on(e.Key)
		r.secret = e.Value.Sensitive
		reports = append(reports, r)
	}
	count, folded := 0, map[string]string{}
	for _, e := range tags.Entries {
		if reserved(e.Key) && p.kind.Cloud == catalog.AWS {
			if !g.removed[anchorOf(e.At)] {
				refuse(ReservedKey, e, e.At, "AWS reserves the key %s, and refuses to set it; remove it by hand", quoted(e.Key))
			}
			continue
		}
		if e.Maybe {
			continue
		}
		count++
		if problem := limits.CheckKey(e.Key); problem != "" {
			refuse(InvalidKey, e, e.At, "the key %s %s%s", quoted(e.Key), problem, legalForm(p, catalog.LegalLabelKey(e.Key)))
		} else if value, known := e.Value.String(); known && limits.CheckValue(value) != "" {
			refuse(InvalidKey, e, e.Value.At, "the value of %s %s", quoted(e.Key), limits.CheckValue(value))
		}
		if limits.FoldCase {
			if other, seen := folded[strings.ToLower(e.Key)]; seen {
				first, _ := tags.Entry(other)
				later := slices.MaxFunc([]eval.Entry{e, first}, byOffset)
				refuse(InvalidKey, later, later.At, "the keys %s and %s differ only in case, and count as one here; remove one", quoted(other), quoted(e.Key))
			}
			folded[strings.ToLower(e.Key)] = e.Key
		}
	}
	if limits.Count > 0 && count > limits.Count {
		reports = append(reports, g.atCause(p).says(TooManyTags, "it has %d %s, its provider's defaults included, and the limit is %d; remove some",
			count, p.family, limits.Count))
	}
	return reports
}

func legalForm(p placed, legal string) string {
	if p.family != labelFamily || legal == "" {
		return ""
	}
	return "; write " + quoted(legal)
}

func anchorOf(p eval.Place) anchor {
	if p.Attr == nil {
		return anchor{}
	}
	return anchor{p.Attr.File, p.Offset}
}
