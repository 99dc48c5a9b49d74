package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog/schema"
)

// span is a run of sampled releases that agree about a type. An empty end is open.
type span struct {
	first, last string
	tags        schema.Tags
}

// historyRow finds a type in the table made from schemas, or else in the one made from providers' source.
func historyRow(resourceType string) (row string, found bool) {
	row, found = typesTable.Find(resourceType)
	if found {
		return row, true
	}
	return sourceTypesTable.Find(resourceType)
}

// parseHistory reads a historyRow, oldest span first.
func parseHistory(row string) []span {
	history := make([]span, 0, strings.Count(row, " ")+1)
	for field := range strings.SplitSeq(row, " ") {
		var s span
		if releases, tags, ranged := strings.Cut(field, "="); ranged {
			s.first, s.last, _ = strings.Cut(releases, "..")
			field = tags
		}
		s.tags = schema.ParseTags(field)
		history = append(history, s)
	}
	return history
}

// withLateTags adds the untagged start of a type that gained tags before its first sample.
func withLateTags(resourceType string, history []span) []span {
	since, ok := tagsSinceTable.Find(resourceType)
	if !ok {
		return history
	}
	history[0].first = since
	return slices.Insert(history, 0, span{last: "0.0"})
}

func (t *Type) setFromHistory(history []span, provider string, v Version) {
	// Find the span that holds the version, or the two on either side of it.
	next := slices.IndexFunc(history, func(s span) bool { return s.last == "" || v.compareRelease(s.last) <= 0 })
	tags := history[next].tags
	if first := history[next].first; first != "" && v.compareRelease(first) < 0 {
		tags = agreement(history[next-1].tags, tags)
	}
	t.setTags(tags)

	// If it has no tags now but gets them later, say from when.
	newest := history[len(history)-1].tags.Path
	if t.Path != nil || newest == "" {
		return
	}
	since := len(history) - 1
	for since > next && history[since-1].tags.Path == newest {
		since--
	}
	t.NewestPath = strings.Split(newest, ".")
	t.OtherVersions = fmt.Sprintf("takes %s from %s %s on", t.Cloud.Provider().Family, provider, history[since].first)
}

// agreement is what holds for a release between two samples.
func agreement(older, newer schema.Tags) schema.Tags {
	if older.Path != newer.Path || older.Form != newer.Form {
		return schema.Tags{}
	}
	newer.Defaults = newer.Defaults && older.Defaults
	newer.Replaced = newer.Replaced || older.Replaced
	newer.MayBeReplaced = newer.MayBeReplaced || older.MayBeReplaced
	return newer
}

func everTaggedAt(resourceType, path string) bool {
	row, ok := historyRow(resourceType)
	return ok && slices.ContainsFunc(parseHistory(row), func(s span) bool { return s.tags.Path == path })
}
