package propagate

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/fix/guard"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
)

// judgeKeys works out which of the wanted keys a map must not get.
func (v *Values) judgeKeys(s *reach.Source, shared *sharedMap) {
	shared.refused = map[string]*diag.Blocker{}
	shared.filters = map[string][]filter{}

	// A variable that tagfix is about to declare has no uses yet, so no key can harm one.
	if s.DeclaresValues() && !s.Follows {
		return
	}

	// A count limit or a validation looks at all keys, so each is judged together with those accepted before it.
	// One that is refused may be fine beside a later one, so it is tried again until a round accepts no more.
	var accepted []wanted
	for before := -1; len(accepted) > before; {
		before = len(accepted)
		for _, pair := range v.wantedIn(s) {
			if slices.Contains(accepted, pair) {
				continue
			}
			shared.refused[pair.Key] = v.keyBlocker(s, shared, accepted, pair)
			if shared.refused[pair.Key] == nil {
				accepted = append(accepted, pair)
			}
		}
	}
}

// keyBlocker judges one pair beside those that are accepted, and records the filters that it needs.
func (v *Values) keyBlocker(s *reach.Source, shared *sharedMap, accepted []wanted, pair wanted) *diag.Blocker {
	shared.filters[pair.Key] = nil
	if shared.has(pair.Key) {
		return nil // nothing is added
	}

	released := false
	for _, h := range shared.homes {
		d := v.onKey(h.module(), h.attr, pair.Key)
		if b := cmp.Or(v.plan.Withdrawn(d), v.misplaced(s, h, pair)); b != nil {
			return b
		}
		released = released || v.plan.Released(d)

		now := eval.Merge(cmp.Or(shared.whole, h.value()), h.value())
		_, twin := guard.CaseTwins(mapOf([]wanted{pair}), now)
		if twin != "" && !released && !v.renamedTo(s, pair.Key, now) {
			return diag.HeldBack.Blocks("it has the key %q, which differs only in case; use that spelling, or --rename-key %s",
				twin, shell.Word(twin+"="+pair.Key))
		}
	}
	if isFixedObject := s.IsVariable() && s.Input == "" && !s.Generated; isFixedObject && shared.name == s.Text {
		return diag.HeldBack.Blocks("its type has fixed keys; add this one to the type")
	}
	if released {
		return nil
	}
	return v.useBlocker(s, shared, accepted, pair)
}

// useBlocker asks the guard about each use of the map. With auto, a use that cannot take the key gets a filter if it can.
func (v *Values) useBlocker(s *reach.Source, shared *sharedMap, accepted []wanted, pair wanted) *diag.Blocker {
	for _, c := range changedMaps(s, shared) {
		for u := range v.table.Uses(c.site, c.path) {
			arriving := ordered.Without(accepted, func(earlier wanted) bool { return shared.filtered(earlier.Key, u) })
			added := mapOf(append(arriving, pair))
			keysIn := func(in *eval.Instance) guard.Keys {
				now := c.now(in).Tags()
				return guard.Keys{Added: added.Without(now.Has), Now: now}
			}
			b := v.guard.CheckUse(guard.Change{Site: c.site, Family: s.Family, In: keysIn}, u)
			if b == nil {
				continue
			}
			f, possible := v.filterAt(u, pair.Key, b)
			if !s.Follows || !possible {
				return b
			}
			shared.filters[pair.Key] = append(shared.filters[pair.Key], f)
		}
	}
	return nil
}

// renamedTo reports whether a map has a key that is to get this name.
func (v *Values) renamedTo(s *reach.Source, key string, m *eval.Value) bool {
	return slices.ContainsFunc(v.settings.OperationsIn(s.Module.Name, s.Family).OldNames(key), m.Has)
}

// A changedMap is a map that gets a key, as its users know it.
type changedMap struct {
	site flow.Site
	path flow.Path
	now  func(*eval.Instance) *eval.Value
}

func changedMaps(s *reach.Source, shared *sharedMap) (all []changedMap) {
	// All homes of a variable are one map to its users.
	if shared.name == s.Text && s.IsVariable() {
		return []changedMap{{flow.NamedSite(s.Module, s.Ref), "", s.Value}}
	}
	for _, h := range shared.homes {
		site, _ := table.SiteOf(h.module(), h.attr)
		changed := changedMap{site: site, path: h.path}
		if h.input != nil {
			changed = h.input.as
		}
		changed.now = func(in *eval.Instance) *eval.Value { return home{in, h.attr, h.expr, h.path, h.input}.value() }
		if !slices.ContainsFunc(all, func(c changedMap) bool { return c.site == changed.site && c.path == changed.path }) {
			all = append(all, changed)
		}
	}
	return all
}
