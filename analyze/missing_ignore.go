package analyze

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
)

const noPrefixes = "azurerm cannot ignore keys by prefix, since ignore_changes takes whole keys only; list each key, or use --ignore-all-tags"

// prefix returns the key without its closing "*", and whether it stands for all keys that start so.
func (k IgnoreKey) prefix() (string, bool) {
	key, star := strings.CutSuffix(k.Key, "*")
	return key, star || strings.HasSuffix(key, "/")
}

func (k IgnoreKey) appliesTo(t *target) bool {
	forCloud := len(k.Providers) == 0 || t.Call != nil && t.kind.Cloud == "" ||
		slices.ContainsFunc(k.Providers, func(p string) bool { return catalog.CloudOf(p) == t.kind.Cloud })
	return forCloud && (len(k.Types) == 0 || t.Resource != nil && matchesAny(k.Types, t.Resource.Type))
}

// spelling returns the key as a target's cloud would hold it.
func (k IgnoreKey) spelling(t *target) string {
	key, _ := k.prefix()
	if t.family == labelFamily {
		return catalog.LegalLabelKey(key)
	}
	return key
}

// policyKeys keeps each resource's ignore_changes in step with the keys that policy manages.
func (g *group) policyKeys() {
	g.ignoreInProviders()
	groupHabit := oneLineHabit(g.modules...)
	for _, m := range g.modules {
		oneLine := cmp.Or(oneLineHabit(m), groupHabit) > 0
		for _, t := range g.targets[m] {
			switch {
			case t.follower != "" || t.unwanted || m.Broken() || len(g.placements(t)) == 0:
			case t.Call != nil || m.Installed || t.kind.Form != catalog.Map:
				g.cannotIgnore(t)
				if t.Resource != nil && !m.Installed {
					g.ignoredTags(t, readIgnoreList(t), nil)
				}
			default:
				g.ignoreOn(t, oneLine)
			}
		}
	}
}

// uncovered returns the policy keys that a target's provider does not ignore for it: whole keys, and prefixes.
func (g *group) uncovered(t *target) (keys, prefixes []string) {
	for _, k := range g.IgnoreKeys {
		key := k.spelling(t)
		if key == "" || !k.appliesTo(t) || reserved(key) && t.kind.Cloud == catalog.AWS ||
			!slices.ContainsFunc(g.placements(t), func(p placed) bool { return !g.providerCovers(p, k) }) {
			continue
		}
		if _, isPrefix := k.prefix(); isPrefix {
			prefixes = append(prefixes, key)
		} else {
			keys = append(keys, key)
		}
	}
	return ordered.Distinct(keys), ordered.Distinct(prefixes)
}

func (g *group) ignoreOn(t *target, oneLine bool) {
	list := readIgnoreList(t)
	keys, prefixes := g.uncovered(t)
	change := splice.ListChange{Replace: map[int][]string{}}
	var reports []*report
	if len(list.dead) > 0 && g.wants(t, ReservedKey) {
		change.Remove = slices.Clone(list.dead)
		reports = append(reports, atWinner(t.Decl, list.attr).says(ReservedKey, "it ignores changes to aws: keys, which the provider never sees"))
	}
	narrowed := g.narrows(t, list)
	if narrowed || !list.coversAll() {
		g.refusePrefixes(t, prefixes)
	}
	keys = list.lacking(keys)
	switch {
	case narrowed:
		reports = append(reports, g.narrow(t, list, keys, &change))
	case list.coversAll() || !g.wants(t, MissingIgnore) || g.tagless(t):
		keys = nil
	case g.IgnoreAllTags:
		if keys = nil; slices.ContainsFunc(g.placements(t), func(p placed) bool { return !g.labelsAreShared(p) }) {
			change.Add = []string{ignoreEntry(t, "")}
			change.Remove = slices.AppendSeq(slices.AppendSeq(change.Remove, maps.Values(list.keys)), maps.Values(list.dotted))
			list.keys = nil
			reports = append(reports, atWinner(t.Decl, list.attr).says(MissingIgnore, "changes to its %s are not ignored", t.family.String()))
		}
	case len(keys) > 0:
		why := ""
		for _, key := range keys {
			if i, has := list.dotted[key]; has {
				change.Replace[i], why = []string{ignoreEntry(t, key)}, " (an entry with a dot before the key ignores nothing)"
			} else {
				change.Add = append(change.Add, ignoreEntry(t, key))
			}
		}
		reports = append(reports, atWinner(t.Decl, list.attr).says(MissingIgnore, "plans undo what policy does to %s, for lack of an ignore_changes entry%s", quotedList(keys), why))
	}
	g.changeIgnoreList(t, list, change, reports, oneLine)
	if narrowed {
		list.blanket = nil
	}
	g.ignoredTags(t, list, keys)
}

// tagless reports whether a resource takes no tags under the provider version of some instance.
func (g *group) tagless(t *target) bool {
	return slices.ContainsFunc(g.tree.Instances(t.Module), func(in *eval.Instance) bool {
		kind, _ := g.kindIn(t.Resource, in)
		return kind.Path == nil
	})
}

// changeIgnoreList gives all of a resource's reports the one edit that serves them together.
func (g *group) changeIgnoreList(t *target, list ignoreList, change splice.ListChange, reports []*report, oneLine bool) {
	for _, r := range reports {
		h := g.unwritable(r.rule, r.file, r.offset)
		if h == nil && list.attr != nil {
			h = g.unwritable(r.rule, list.attr.File, list.attr.Start)
		}
		switch {
		case list.attr != nil && list.tuple == nil:
			h = &hold{NotRewritten, "its ignore_changes is not a list; put that right"}
		case t.refusal != nil && t.refusal.rule == NotRewritten:
			h = t.refusal
		}
		if h != nil {
			r.unfixed(h)
		} else {
			r.fix.edits = list.edits(t, change, oneLine)
		}
		g.addHold(r.affecting(g.addresses(t.Module, t.Address())...))
	}
}

// narrows reports whether a blanket entry is to make way for the policy's keys.
func (g *group) narrows(t *target, list ignoreList) bool {
	if !g.Narrow || len(list.blanket) == 0 || list.all || !g.wants(t, IgnoredTags) ||
		!slices.ContainsFunc(g.IgnoreKeys, func(k IgnoreKey) bool { return k.appliesTo(t) }) {
		return false
	}
	_, prefixes := g.uncovered(t)
	h := (*hold)(nil)
	for _, p := range g.placements(t) {
		if h == nil {
			h = g.replacement(p)
		}
	}
	if h == nil && len(prefixes) > 0 {
		h = &hold{HeldBack, "nothing else ignores the keys that start with " + quotedList(prefixes)}
	}
	if h != nil {
		g.addHold(at(t.Decl).says(h.rule, "its ignore_changes is not narrowed, since that may change its %s: %s", t.family.String(), h.reason).affecting(g.addresses(t.Module, t.Address())...))
	}
	return h == nil
}

func (g *group) narrow(t *target, list ignoreList, keys []string, change *splice.ListChange) *report {
	var entries []string
	for _, key := range keys {
		entries = append(entries, ignoreEntry(t, key))
		if i, has := list.dotted[key]; has {
			change.Remove = append(change.Remove, i)
		}
	}
	if change.Remove = append(change.Remove, list.blanket[1:]...); len(entries) > 0 {
		change.Replace[list.blanket[0]] = entries
	} else {
		change.Remove = append(change.Remove, list.blanket[0])
	}
	if g.file(t.Base().File).Selected {
		g.notices = append(g.notices, "--narrow: the next apply removes every tag that was set outside Terraform, other than the policy's keys; read the plan first")
	}
	return atWinner(t.Decl, list.attr).says(IgnoredTags, "it ignores all changes to its %s, not just to the keys that policy manages", t.family.String())
}

// refusePrefixes says, once for each module, that a prefix has no entry in ignore_changes.
func (g *group) refusePrefixes(t *target, prefixes []string) {
	if len(prefixes) == 0 || !g.wants(t, MissingIgnore) || g.IgnoreAllTags {
		return
	}
	reason := noPrefixes
	switch t.kind.Cloud {
	case catalog.AWS:
		reason = "only ignore_tags can do that, and tagfix has no provider block to put it in; add key_prefixes where the provider is configured"
	case catalog.Azure:
	default:
		reason = "ignore_changes takes whole keys only; list each key"
	}
	key := moduleCloud{t.Module, t.kind.Cloud}
	if g.refused[key] == nil {
		g.refused[key] = at(t.Decl).says(NotRewritten, "keys that start with %s are not ignored: %s", quotedList(prefixes), reason)
		g.addHold(g.refused[key])
	}
	g.refused[key].affecting(g.addresses(t.Module, t.Address())...)
}

type moduleCloud struct {
	module *project.Module
	cloud  catalog.Cloud
}

// cannotIgnore says what does work for a target on which ignore_changes cannot name a key.
func (g *group) cannotIgnore(t *target) {
	keys, prefixes := g.uncovered(t)
	if keys = append(keys, prefixes...); len(keys) == 0 || !g.wants(t, MissingIgnore) {
		return
	}
	if t.Resource != nil {
		if list := readIgnoreList(t); list.coversAll() || t.Module.Installed && len(list.lacking(keys)) == 0 {
			return
		}
	}
	way := "the module must ignore it itself, or be passed the tag with the value that policy gives it"
	if t.kind.Cloud == catalog.AWS && t.kind.Form != catalog.KeyValueList {
		way = "the provider's ignore_tags can: set ignore_in_provider in .tagfix.hcl, or add it by hand"
	} else if t.Resource != nil && !t.Module.Installed {
		way = "set the tag to the value that policy gives it"
	}
	for _, p := range g.placements(t) {
		g.addHold(g.atCause(p).says(NotRewritten, "ignore_changes cannot cover %s here; %s", quotedList(keys), way).affecting(p.address()))
	}
}

func quotedList(texts []string) string {
	list := make([]string, len(texts))
	for i, text := range texts {
		list[i] = quoted(text)
	}
	return strings.Join(list, ", ")
}
