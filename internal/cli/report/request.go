package report

import (
	"fmt"
	"slices"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/ordered"
)

// A Request is one thing that a run was asked to do to tags.
type Request struct {
	rule   analyze.Rule // of the findings that carry it out
	name   string       // as on a command line, less any new value, which may be a secret
	key    string       // a glob, for a removal
	newKey string       // of a rename
	oldKey string       // that is renamed to key
	old    string       // the value to replace
}

// Requests lists what some options ask for.
func Requests(o analyze.Options) (all []Request) {
	paths := o.AllPaths()
	for _, path := range paths {
		for _, key := range slices.Concat(ordered.Keys(path.Tags), ordered.Keys(path.TagExpressions)) {
			if !o.OperationsOnly || len(o.At) > 0 {
				all = append(all, Request{rule: analyze.MissingKey, name: "--tag " + key, key: key})
			}
		}
	}
	all = append(all, ordered.Collect(paths, operationsOf)...)
	if len(o.DropMaps) > 0 {
		all = append(all, Request{rule: analyze.OutdatedMap, name: "--drop-map"})
	} else if len(o.AddMaps) > 0 {
		all = append(all, Request{rule: analyze.OutdatedMap, name: "--add-map"})
	}
	if o.Dedupe {
		all = append(all, Request{rule: analyze.DuplicateKey, name: "--dedupe"})
	}
	return ordered.Distinct(all)
}

func operationsOf(o analyze.PathOptions) (all []Request) {
	oldKeys := map[string]string{}
	for _, key := range ordered.Keys(o.RenameKeys) {
		oldKeys[o.RenameKeys[key]] = key
		all = append(all, Request{rule: analyze.RenamedKey, name: "--rename-key " + key, key: key, newKey: o.RenameKeys[key]})
	}
	for _, key := range ordered.Keys(o.SetValues) {
		all = append(all, Request{rule: analyze.OutdatedValue, name: "--set-value " + key, key: key})
	}
	for _, key := range ordered.Keys(o.SetExpressions) {
		all = append(all, Request{rule: analyze.OutdatedValue, name: "--set-expr " + key, key: key})
	}
	for _, key := range ordered.Keys(o.ReplaceValues) {
		for _, old := range ordered.Keys(o.ReplaceValues[key]) {
			name := "--replace-value " + key + "=" + old
			all = append(all, Request{rule: analyze.OutdatedValue, name: name, key: key, oldKey: oldKeys[key], old: old})
		}
	}
	for _, pattern := range o.RemoveKeys {
		all = append(all, Request{rule: analyze.ForbiddenKey, name: "--remove-key " + pattern, key: pattern})
	}
	return all
}

func (q Request) action() analyze.Action {
	switch q.rule {
	case analyze.MissingKey:
		return analyze.Add
	case analyze.OutdatedValue:
		return analyze.Change
	}
	return analyze.Remove
}

// names reports whether the request is about a key, which may be spelt as a label.
func (q Request) names(key string) bool {
	return key == q.key || key == catalog.Labels.Key(q.key) || (q.rule == analyze.ForbiddenKey && glob.Address([]string{q.key}, key))
}

func (q Request) causes(c analyze.TagChange) bool {
	otherValue := q.old != "" && c.Before != nil && *c.Before != q.old && *c.Before != catalog.Labels.Value(q.old)
	underOldName := c.Action == analyze.Remove && c.Key == q.oldKey
	return !otherValue && (underOldName || (c.Action == q.action() && q.names(c.Key)))
}

// Outcomes says what became of each request, and returns the changes that none of them accounts for.
// A request that found nothing is named only if it is among mayBeIdle.
func Outcomes(requests []Request, impact analyze.Impact, findings []analyze.Finding, total int, mayBeIdle []Request) (
	phrases []string, rest []analyze.TagChange) {
	type keyOn struct{ module, address, key string }
	told := map[keyOn]bool{}
	for _, q := range requests {
		changes := ordered.Filter(impact.Changes, q.causes)
		for _, c := range changes {
			for _, key := range []string{c.Key, q.newKey, catalog.Labels.Key(q.newKey)} {
				told[keyOn{c.Module, c.Address, key}] = true
			}
		}

		// An edit may change no tag that is known, and a warning may keep it from some resources.
		edits := 0
		warned := false
		for _, f := range findings {
			isAbout := q.key == "" || q.names(f.Key)
			if isAbout && f.Fixable && f.Rule == q.rule && q.old == "" {
				edits++
			}
			holdsBack := !f.Fixable && f.Severity == analyze.Warning
			warned = warned || (isAbout && holdsBack && q.rule != analyze.DuplicateKey)
		}

		phrase := q.does(changes) + " " + countBlocks(changes, total)
		switch {
		case len(changes) > 0, slices.Contains(impact.Unplaced, q.key):
		case edits > 0, warned && q.key == "":
			phrase = q.name + " edits " + Plural(edits, "place")
			if q.key != "" && !slices.Contains(mayBeIdle, q) {
				phrase = "edits " + Plural(edits, "place") + " for " + q.key
			}
		case warned:
		case slices.Contains(mayBeIdle, q):
			phrase = q.name + " finds nothing to do"
		default:
			continue
		}
		if warned && len(changes) > 0 {
			phrase += " (see the warnings about it)"
		}
		phrases = append(phrases, phrase)
	}
	isTold := func(c analyze.TagChange) bool { return told[keyOn{c.Module, c.Address, c.Key}] }
	return ordered.Distinct(phrases), ordered.Without(impact.Changes, isTold)
}

// does words the request up to a count of resources. It names an old value only if its changes may show that.
func (q Request) does(changes []analyze.TagChange) string {
	isShown := func(c analyze.TagChange) bool { return c.Before != nil }
	switch {
	case q.newKey != "":
		return fmt.Sprintf("renames %s to %s on", q.key, q.newKey)
	case q.old != "" && len(changes) > 0 && ordered.All(changes, isShown):
		return fmt.Sprintf("changes %s from %s on", q.key, q.old)
	}
	return doing(q.action(), q.key)
}
