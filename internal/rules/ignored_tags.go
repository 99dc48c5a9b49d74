package rules

import (
	"slices"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
)

var IgnoredTags = diag.NewRule("ignored-tags", diag.Warning, "ignore_changes or ignore_tags keeps a tag from reaching what is deployed.")

// ignoredTags warns where ignoring keeps a tag from what is deployed.
//
//	resource "aws_sqs_queue" "jobs" {
//	  tags = { Owner = "platform" }
//	  lifecycle { ignore_changes = [tags["Owner"]] }
//	}
var ignoredTags = &Check{
	Report: func(r *Review) {
		applies := func(row table.Row) bool { return row.IsResource() && !row.Module.Installed && row.Wants(IgnoredTags) }
		for _, row := range ordered.Filter(r.After.Rows, applies) {
			checkBlanket(r, row, row.IgnoreList())
		}
		for _, row := range ordered.Filter(r.After.EnvironmentRows(), applies) {
			checkIgnoredKeys(r, row, row.IgnoreList())
		}
	},
}

// checkBlanket warns that an edit does not reach a resource which ignores all its tags, unless that was asked for.
func checkBlanket(r *Review, row table.Row, list table.IgnoreList) {
	if !list.CoversAll() || r.Settings.IgnoreAllTags {
		return
	}
	if was, found := r.Before.SameRow(row); !found || !r.changes(was) {
		return
	}
	way := "use --narrow with --ignore-key"
	if len(list.Blanket) == 0 {
		way = "list what to ignore instead"
	}
	r.Warn(row, diag.At(row.Decl).
		Says(IgnoredTags, "ignore_changes covers all its %s, so new ones reach it only when it is next created; %s", row.Family, way))
}

func checkIgnoredKeys(r *Review, row table.Row, list table.IgnoreList) {
	byProvider := row.IgnoredByProvider()
	byKey := !list.CoversAll() && len(list.Keys) > 0
	if !byKey && len(byProvider.Keys)+len(byProvider.Prefixes) == 0 {
		return
	}
	for _, set := range row.TagSets() {
		for _, e := range set.Final.Entries {
			value, known := e.Value.String()
			_, listed := list.Keys[e.Key]

			// Setting a key once from a value such as timestamp(), and ignoring it after, is done on purpose.
			isPolicyKey := func(k settings.IgnoreKey) bool {
				return row.Manages(k) && !k.UnlessSet && row.Family.Key(k.Key) == e.Key
			}
			onPurpose := !known && !slices.ContainsFunc(r.Settings.IgnoreKeys, isPolicyKey)

			var problem string
			switch {
			case e.Maybe:
			case byProvider.Has(e.Key):
				problem = "%q is set here and is in the provider's ignore_tags, which gives a diff that never settles; remove one"
			case byKey && listed && !onPurpose:
				problem = "%q is both set and in ignore_changes, so this value does not reach what is already deployed; remove one"
			case byKey && known && value == "" && row.Cloud().EmptyValueDropsIgnored:
				problem = "the value of %q is empty, so the next tag change deletes the ignored tags; " +
					"give it a value, or use the provider's ignore_tags"
			}
			if problem != "" {
				r.Warn(row, row.Blame(e.At).Says(IgnoredTags, problem, e.Key).OnKey(e.Key))
			}
		}
	}
}
