package analyze

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/internal/eval"
)

// A lack is a required key that one target is sure not to have.
type lack struct {
	placed
	set  tagSet
	rule requirement
}

// presence orders what can be known of a key, the worst last.
type presence int

const (
	present presence = iota + 1
	uncertain
	absent
)

// requiredKeys checks each target's final tags against the requirements.
func (g *group) requiredKeys() {
	for i, q := range g.requirements {
		var lacks []lack
		// votes weighs each map that goes into several targets' tags: does the key belong there?
		votes := map[eval.Place]int{}
		worst := map[*target]presence{}
		g.eachPlaced(func(p placed) {
			if !g.mustHave(p, q) {
				return
			}
			for _, set := range g.tagSets(p) {
				state := g.checkKey(p, set, q)
				worst[p.target] = max(worst[p.target], state)
				if state == absent {
					lacks = append(lacks, lack{p, set, q})
				}
				for _, part := range set.final.Parts {
					votes[part] += int(state - uncertain) // for if it is absent, against if it is present
				}
			}
		})
		for _, l := range lacks {
			g.reportLack(l, votes)
		}
		if !slices.ContainsFunc(g.requirements[:i], func(earlier requirement) bool { return earlier.Key == q.Key && slices.Equal(earlier.Types, q.Types) }) {
			g.countKey(q.Key, worst)
		}
	}
}

func (g *group) mustHave(p placed, q requirement) bool {
	applies := p.Resource != nil && q.AppliesTo(p.Resource.Type) || p.Call != nil && len(q.Types) == 0
	if !applies || p.follower != "" || p.unwanted || g.tflintExempt(p.target, q.tflintRule) {
		return false
	}
	if p.Resource != nil { // under an older provider it may have no tags at all
		kind, _ := g.kindIn(p.Resource, p.in)
		return kind.Path != nil
	}
	return true
}

func (g *group) countKey(key string, states map[*target]presence) {
	k := g.keys[key]
	for t, state := range states {
		switch {
		case !g.counts(t):
		case state == present:
			k.Present++
		case state == absent:
			k.Missing++
		default:
			k.Unknown++
		}
	}
	g.keys[key] = k
}

// presenceIn returns what is known of a key in a set of tags, and its entry.
func presenceIn(p placed, tags *eval.Value, q requirement) (presence, eval.Entry) {
	key, found := q.Find(p.kind, tags.Keys())
	e, _ := tags.Entry(key)
	switch {
	case found && !e.Maybe:
		return present, e
	case found || tags.Open || p.Call != nil: // a module may add keys of its own
		return uncertain, e
	}
	return absent, e
}

// afterwards returns a target's tags once the planned edits are made.
func (g *group) afterwards(p placed, set tagSet) *eval.Value {
	if !g.gains(p) || !g.reachedIn(p) || !g.enabled(MissingTags) && !g.reachedFirst[p] {
		return set.final
	}
	if g.outcomes[set.final] == nil {
		merged := []*eval.Value{g.future(p.in, p.family), set.written}
		if g.SourceWins {
			slices.Reverse(merged)
		}
		g.outcomes[set.final] = eval.Merge(set.defaults, eval.Merge(merged...).Tags())
	}
	return g.outcomes[set.final]
}

func (g *group) checkKey(p placed, set tagSet, q requirement) presence {
	state, e := presenceIn(p, set.final, q)
	// Asked only when it matters, since count often depends on much else.
	if state == absent && p.in.Absent(p.Decl) {
		return uncertain
	}
	if state == uncertain && p.Resource != nil && g.wants(p.target, Unknown) {
		g.add(at(p.Decl).says(Unknown, "whether it has the key %s cannot be known here; --verify-plan settles it", quoted(q.KeyFor(p.kind))).on(q.Key).affecting(p.address()))
	}
	if state != present {
		// The edits may bring the key, with a value that is written somewhere already.
		var after presence
		if after, e = presenceIn(p, g.afterwards(p, set), q); after != present {
			return state
		}
	}
	g.checkValue(p, e, q)
	return state
}

// checkValue reports a value only if every one that it can be is wrong.
func (g *group) checkValue(p placed, e eval.Entry, q requirement) {
	values, all := e.Value.Possible()
	var reports []*report
	for _, v := range values {
		text, _ := v.String()
		problem, suggestion := q.CheckValue(p.kind, text)
		if problem == "" {
			return
		}
		shown := "the value " + quoted(text)
		if suggestion != "" {
			problem += "; did you mean " + quoted(suggestion) + "?"
		}
		secret := v.Sensitive || e.Value.Sensitive
		if secret || text == "" {
			shown = "the value"
			problem, _, _ = strings.Cut(problem, "; did you mean")
		}
		r := g.atCause(p, v.At, e.At).says(InvalidValue, "%s of %s %s", shown, quoted(e.Key), problem)
		r.secret = secret
		reports = append(reports, r.on(q.Key).affecting(p.address()))
	}
	if !all || !g.wants(p.target, InvalidValue) || p.in.Absent(p.Decl) {
		return
	}
	seed := g.seeds[moduleFamily{p.in.Entry(), p.family}]
	for _, r := range reports {
		if seed != nil && slices.ContainsFunc(seed.reports[e.Key], func(fixed *report) bool {
			covered := fixed.rule == InvalidValue && fixed.file == r.file && fixed.fix.maps[0].attr.Start <= r.offset && r.offset < fixed.fix.maps[0].attr.End
			if covered {
				fixed.affecting(p.address())
			}
			return covered
		}) {
			continue
		}
		g.add(r)
	}
}

// atCause starts a report at the first of the places that is the user's to edit, else at the target or the call that leads to it.
func (g *group) atCause(p placed, places ...eval.Place) *report {
	r := at(p.Decl)
	for in := p.in; in.Module.Installed; in = in.Parent {
		r = at(in.Call.Decl)
	}
	file := r.file
	if i := slices.IndexFunc(places, editable); i >= 0 {
		r = atPlace(places[i])
	}
	r.via = append(r.via, file)
	return r
}

func editable(p eval.Place) bool { return p.Attr != nil && !p.Module.Installed }

func (g *group) reportLack(l lack, votes map[eval.Place]int) {
	if !g.wants(l.target, MissingKey) {
		return
	}
	key := l.rule.KeyFor(l.kind)
	after, _ := presenceIn(l.placed, g.afterwards(l.placed, l.set), l.rule)
	if seed := g.seeds[moduleFamily{l.in.Entry(), l.family}]; after != absent && seed != nil && seed.reports[key] != nil {
		for _, r := range seed.reports[key] {
			r.affecting(l.address())
			r.via = append(r.via, l.Base().File)
		}
		return
	}
	if after == present && g.enabled(MissingTags) {
		return // its cause is that the source does not reach it, which has its own finding
	}
	var r *report
	if near := l.rule.NearMiss(l.kind, l.set.final.Keys()); near != "" && !l.set.final.Sensitive {
		e, _ := l.set.final.Entry(near)
		r = g.atCause(l.placed, e.At).says(MissingKey, "the required key %s is missing; is %s meant to be it?", quoted(key), quoted(near))
	} else if after != absent {
		r = g.atCause(l.placed).says(MissingKey, "the required key %s is missing; the shared %s may hold it, once they reach this resource", quoted(key), l.family)
	} else if g.heldFor[l.target] {
		r = g.atCause(l.placed).says(MissingKey, "the required key %s is missing, and the shared %s are held back from it; weigh that warning, then add the key by hand or exempt it", quoted(key), l.family)
	} else {
		r = g.atHome(l.placed, likelyHome(l.set.final.Parts, votes)).says(MissingKey, "the required key %s is missing; add it here, or with --tag", quoted(key))
	}
	r.cured = after != absent
	g.add(r.on(l.rule.Key).affecting(l.address()))
}

// atHome is atCause, but takes a called module's default for the call that relies on it.
func (g *group) atHome(p placed, homes []eval.Place) *report {
	r := g.atCause(p, homes...)
	for in := p.in; in.Parent != nil; in = in.Parent {
		if in.Module == r.module && strings.HasPrefix(r.address, "var.") && !in.Parent.Module.Installed {
			call := at(in.Call.Decl)
			call.via = r.via
			return call
		}
	}
	return r
}

// likelyHome returns the maps in which a missing key may belong, the most widely shared first.
// One whose users mostly set the key for themselves is not among them.
func likelyHome(parts []eval.Place, votes map[eval.Place]int) []eval.Place {
	homes := slices.DeleteFunc(slices.Clone(parts), func(p eval.Place) bool { return votes[p] <= 0 })
	slices.SortStableFunc(homes, func(a, b eval.Place) int { return votes[b] - votes[a] })
	return homes
}

func quoted(s string) string { return strconv.Quote(s) }
