package analyze

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
)

// wantedValues returns the values to put into a family's source: those of --tag, and those that the stacks share.
func (g *group) wantedValues(m *project.Module, f family) []splice.Pair {
	values := map[string]string{}
	if f == tagFamily {
		maps.Copy(values, g.sharedStackTags())
	}
	maps.Copy(values, g.Tags)
	var pairs []splice.Pair
	for _, key := range slices.Sorted(maps.Keys(values)) {
		pair := splice.Pair{Key: key, Value: values[key]}
		if f == labelFamily || g.servesBoth(m) {
			pair = splice.Pair{Key: catalog.LegalLabelKey(key), Value: catalog.LegalLabelValue(values[key])}
		}
		if pair.Key != "" && !slices.ContainsFunc(pairs, func(p splice.Pair) bool { return p.Key == pair.Key }) {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// comingValues returns the wanted values that nothing holds back.
func (g *group) comingValues(s *source) []splice.Pair {
	return slices.DeleteFunc(g.wantedValues(s.module, s.family), func(pair splice.Pair) bool {
		return !g.enabled(g.seedRule()) || g.seedHold(s, pair.Key) != nil
	})
}

func pairsValue(pairs []splice.Pair) *eval.Value {
	var entries []eval.Entry
	for _, p := range pairs {
		entries = append(entries, eval.Entry{Key: p.Key, Value: eval.Text(p.Value)})
	}
	return eval.MapOf(entries)
}

// seedHold returns why a wanted key must not be put into a source. Keys are let in one by one, each
// judged together with those before it, since a count limit or a validation looks at them all.
func (g *group) seedHold(s *source, key string) *hold {
	if s.seedHolds == nil && !s.missing {
		s.seedHolds = map[string]*hold{}
		var accepted []splice.Pair
		for pending, before := g.wantedValues(s.module, s.family), -1; len(accepted) > before; {
			before = len(accepted)
			pending = slices.DeleteFunc(pending, func(pair splice.Pair) bool {
				h := g.refusesValues(s, append(slices.Clone(accepted), pair))
				if s.seedHolds[pair.Key] = h; h == nil {
					accepted = append(accepted, pair)
				}
				return h == nil
			})
		}
	}
	return s.seedHolds[key]
}

func (g *group) refusesValues(s *source, pairs []splice.Pair) *hold {
	added, top := pairsValue(pairs), g.tree.Instances(s.module)[0]
	places, _ := g.seedPlaces(s)
	for _, a := range places {
		now := top.Scope().Eval(a)
		if _, twin := caseTwins(added, now); twin != "" {
			return &hold{HeldBack, fmt.Sprintf("it has the key %q, which differs only in case; use that spelling", twin)}
		}
	}
	if s.isVariable() && s.input == "" {
		return &hold{HeldBack, "its type has fixed keys; add this one to the type"}
	}
	return g.obstacle(delivery{site: flow.NamedSite(s.module, s.Ref), family: s.family, keys: func(in *eval.Instance) (_, now *eval.Value) {
		return added, in.Lookup(s.text).Tags()
	}})
}
