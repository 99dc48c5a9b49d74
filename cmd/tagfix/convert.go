package main

import (
	"github.com/tagfix/tagfix/internal/diff"
	"github.com/tagfix/tagfix/rewrite"
)

func convertAll[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

func diffOf(change rewrite.Change) *diff.Diff {
	regions := convertAll(change.Regions, func(r rewrite.Region) diff.Region { return diff.Region(r) })
	return diff.New(change.File.Content, change.Content, regions)
}
