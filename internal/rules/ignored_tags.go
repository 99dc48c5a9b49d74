package rules

import (
	"slices"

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
	Name:     "ignored tags",
	Rules:    []*diag.Rule{IgnoredTags},
	Requires: []*Check{missingTags, tagValues, missingIgnore, duplicateKey},
	Run: func(p *Pass) {
		for i := range p.instances(IgnoredTags) {
			list, judged := p.ignoring[i.Target]
			if !judged {
				continue
			}
			if list.CoversAll() && !p.Settings.IgnoreAllTags && p.Changes(i) {
				way := "use --narrow with --ignore-key"
				if len(list.Blanket) == 0 {
					way = "list what to ignore instead"
				}
				p.Warn(diag.At(i.Decl).Affecting(i.Affected()).
					Says(IgnoredTags, "ignore_changes covers all its %s, so new ones reach it only when it is next created; %s", i.Family, way))
			}
			checkIgnoredKeys(p, i, list)
		}
	},
}

func checkIgnoredKeys(p *Pass, i table.Instance, list ignoreAfter) {
	byProvider := p.IgnoredByProvider(i)
	byKey := !list.CoversAll() && len(list.Keys)+len(list.added) > 0
	if !byKey && len(byProvider.Keys)+len(byProvider.Prefixes) == 0 {
		return
	}
	for _, set := range i.TagSets() {
		for _, e := range p.Planner.TagsAfter(i, set).Entries {
			value, known := e.Value.String()
			_, listed := list.Keys[e.Key]
			isPolicyKey := func(k settings.IgnoreKey) bool { return i.Manages(k) && !k.UnlessSet && i.Family.Key(k.Key) == e.Key }
			// Setting a key once from a value such as timestamp(), and ignoring it after, is done on purpose.
			onPurpose := !known && !slices.ContainsFunc(p.Settings.IgnoreKeys, isPolicyKey)
			ignored := slices.Contains(list.added, e.Key) || (listed && !onPurpose)
			problem := ""
			switch {
			case e.Maybe:
			case byProvider.Has(e.Key):
				problem = "%q is set here and is in the provider's ignore_tags, which gives a diff that never settles; remove one"
			case byKey && ignored:
				problem = "%q is both set and in ignore_changes, so this value does not reach what is already deployed; remove one"
			case byKey && known && value == "" && i.Cloud().EmptyValueDropsIgnored:
				problem = "the value of %q is empty, so the next tag change deletes the ignored tags; " +
					"give it a value, or use the provider's ignore_tags"
			}
			if problem != "" {
				p.Warn(i.Cause(e.At).Says(IgnoredTags, problem, e.Key).OnKey(e.Key).Affecting(i.Affected()))
			}
		}
	}
}
